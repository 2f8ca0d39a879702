import type { GLTF } from '@gltf-transform/core';
import {
  EXTMeshGPUInstancing,
  EXTMeshoptCompression,
  EXTTextureAVIF,
  EXTTextureWebP,
  KHRDracoMeshCompression,
  KHRLightsPunctual,
  KHRMaterialsAnisotropy,
  KHRMaterialsClearcoat,
  KHRMaterialsDiffuseTransmission,
  KHRMaterialsDispersion,
  KHRMaterialsEmissiveStrength,
  KHRMaterialsIOR,
  KHRMaterialsIridescence,
  KHRMaterialsPBRSpecularGlossiness,
  KHRMaterialsSheen,
  KHRMaterialsSpecular,
  KHRMaterialsTransmission,
  KHRMaterialsUnlit,
  KHRMaterialsVariants,
  KHRMaterialsVolume,
  KHRMeshQuantization,
  KHRNodeVisibility,
  KHRTextureBasisu,
  KHRTextureTransform,
} from '@gltf-transform/extensions';
import { InputError, type Warn } from '../../platform/errors.ts';
import { isObject, visitPath, visitProperties } from './json.ts';
import { VOLUME_SCATTER } from './volume-scatter.ts';

export const EXTENSIONS = [
  EXTMeshGPUInstancing,
  EXTMeshoptCompression,
  EXTTextureAVIF,
  EXTTextureWebP,
  KHRDracoMeshCompression,
  KHRLightsPunctual,
  KHRMaterialsAnisotropy,
  KHRMaterialsClearcoat,
  KHRMaterialsDiffuseTransmission,
  KHRMaterialsDispersion,
  KHRMaterialsEmissiveStrength,
  KHRMaterialsIOR,
  KHRMaterialsIridescence,
  KHRMaterialsPBRSpecularGlossiness,
  KHRMaterialsSheen,
  KHRMaterialsSpecular,
  KHRMaterialsTransmission,
  KHRMaterialsUnlit,
  KHRMaterialsVariants,
  KHRMaterialsVolume,
  KHRMeshQuantization,
  KHRNodeVisibility,
  KHRTextureBasisu,
  KHRTextureTransform,
];

const SUPPORTED = new Set<string>([...EXTENSIONS.map((extension) => extension.EXTENSION_NAME), VOLUME_SCATTER]);
/** These describe a model without changing how it looks. */
const METADATA = new Set(['KHR_xmp', 'KHR_xmp_json_ld', 'EXT_mesh_features', 'EXT_structural_metadata']);
/** The ratified form of EXT_meshopt_compression has the same JSON, and one decoder reads both. */
const RATIFIED_MESHOPT = 'KHR_meshopt_compression';

/** Refuses or warns of the extensions that we lack, and leaves `extensionsUsed` naming exactly those to be read. */
export function settleExtensions(json: GLTF.IGLTF, file: string, warn: Warn): void {
  const isUnknown = (name: string): boolean => !SUPPORTED.has(name) && !METADATA.has(name) && name !== RATIFIED_MESHOPT;
  const refused = json.extensionsRequired?.filter(isUnknown) ?? [];
  if (refused.length) {
    const problem = `the file requires ${refused.join(' and ')}, which splitray does not support`;
    throw new InputError({ file, place: '/extensionsRequired', problem, remedy: 'Export the model without it' });
  }
  const used = new Set(json.extensionsUsed);
  // Some exporters forget to declare what they use.
  const note = (extensions: unknown): void => {
    if (!isObject(extensions)) return;
    if (extensions[RATIFIED_MESHOPT]) extensions.EXT_meshopt_compression = extensions[RATIFIED_MESHOPT];
    for (const name of Object.keys(extensions)) {
      used.add(name);
      // Otherwise its textures would be checked and read.
      if (!SUPPORTED.has(name) || extensions[name] === null) delete extensions[name];
    }
  };
  for (const owner of ['bufferViews/#/', 'meshes/#/primitives/#/', 'nodes/#/', 'textures/#/', '']) {
    visitPath(json, `${owner}extensions`, note);
  }
  visitProperties(json.materials, '/materials', (owner, key) => key === 'extensions' && note(owner[key]));
  for (const name of [...used].filter(isUnknown))
    warn(`${file}: the extension ${name} is not supported, and is ignored.`);
  json.extensionsUsed = [...used].filter((name) => SUPPORTED.has(name));
  json.extensionsRequired = [];
}
