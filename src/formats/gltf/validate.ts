// glTF-Transform trusts its input. These checks turn what would be a crash or a silent misreading into a message.
import type { GLTF } from '@gltf-transform/core';
import { invalid, show } from './faults.ts';
import { isObject, visitPath, visitProperties } from './json.ts';

const PRIMITIVE = 'meshes/#/primitives/#';
const VARIANT_MAPPING = `${PRIMITIVE}/extensions/KHR_materials_variants/mappings/#`;
const LIGHTS = 'extensions/KHR_lights_punctual/lights';

/** For each list, the places that hold an index into it. */
const REFERENCES: Record<string, string[]> = {
  accessors: [
    `${PRIMITIVE}/attributes/#`,
    `${PRIMITIVE}/indices`,
    `${PRIMITIVE}/targets/#/#`,
    'skins/#/inverseBindMatrices',
    'animations/#/samplers/#/input',
    'animations/#/samplers/#/output',
    'nodes/#/extensions/EXT_mesh_gpu_instancing/attributes/#',
  ],
  buffers: ['bufferViews/#/buffer', 'bufferViews/#/extensions/EXT_meshopt_compression/buffer'],
  bufferViews: [
    'accessors/#/bufferView',
    'accessors/#/sparse/#/bufferView',
    'images/#/bufferView',
    `${PRIMITIVE}/extensions/KHR_draco_mesh_compression/bufferView`,
  ],
  cameras: ['nodes/#/camera'],
  images: ['textures/#/source', 'textures/#/extensions/#/source'],
  materials: [`${PRIMITIVE}/material`, `${VARIANT_MAPPING}/material`],
  meshes: ['nodes/#/mesh'],
  nodes: ['scenes/#/nodes/#', 'nodes/#/children/#', 'skins/#/joints/#', 'animations/#/channels/#/target/node'],
  samplers: ['textures/#/sampler'],
  scenes: ['scene'],
  skins: ['nodes/#/skin'],
  [LIGHTS]: ['nodes/#/extensions/KHR_lights_punctual/light'],
  'extensions/KHR_materials_variants/variants': [`${VARIANT_MAPPING}/variants/#`],
};

const MATERIAL_EXTENSION = 'materials/#/extensions/KHR_materials_';

/** For each kind of object, how many numbers each of its properties holds. */
const NUMBERS: Record<string, Record<string, number>> = {
  'nodes/#': { matrix: 16, translation: 3, rotation: 4, scale: 3 },
  'cameras/#/#': { yfov: 1, aspectRatio: 1, xmag: 1, ymag: 1 },
  [`${LIGHTS}/#`]: { color: 3, intensity: 1, 'spot/innerConeAngle': 1, 'spot/outerConeAngle': 1 },
  'materials/#': { emissiveFactor: 3, alphaCutoff: 1, 'normalTexture/scale': 1 },
  'materials/#/pbrMetallicRoughness': { baseColorFactor: 4, metallicFactor: 1, roughnessFactor: 1 },
  [`${MATERIAL_EXTENSION}anisotropy`]: { anisotropyStrength: 1, anisotropyRotation: 1 },
  [`${MATERIAL_EXTENSION}clearcoat`]: {
    clearcoatFactor: 1,
    clearcoatRoughnessFactor: 1,
    'clearcoatNormalTexture/scale': 1,
  },
  [`${MATERIAL_EXTENSION}diffuse_transmission`]: { diffuseTransmissionFactor: 1, diffuseTransmissionColorFactor: 3 },
  [`${MATERIAL_EXTENSION}dispersion`]: { dispersion: 1 },
  [`${MATERIAL_EXTENSION}emissive_strength`]: { emissiveStrength: 1 },
  [`${MATERIAL_EXTENSION}ior`]: { ior: 1 },
  [`${MATERIAL_EXTENSION}iridescence`]: {
    iridescenceFactor: 1,
    iridescenceIor: 1,
    iridescenceThicknessMinimum: 1,
    iridescenceThicknessMaximum: 1,
  },
  [`${MATERIAL_EXTENSION}pbrSpecularGlossiness`]: { diffuseFactor: 4, specularFactor: 3, glossinessFactor: 1 },
  [`${MATERIAL_EXTENSION}sheen`]: { sheenColorFactor: 3, sheenRoughnessFactor: 1 },
  [`${MATERIAL_EXTENSION}specular`]: { specularFactor: 1, specularColorFactor: 3 },
  [`${MATERIAL_EXTENSION}transmission`]: { transmissionFactor: 1 },
  [`${MATERIAL_EXTENSION}volume`]: { thicknessFactor: 1, attenuationColor: 3 },
  [`${MATERIAL_EXTENSION}volume_scatter`]: { multiscatterColor: 3, multiscatterColorFactor: 3, scatterAnisotropy: 1 },
};
const TEXTURE_TRANSFORM_NUMBERS = { offset: 2, rotation: 1, scale: 2 };
const MAX_UV_SETS = 100;

function checkNumbers(value: unknown, count: number, file: string, place: () => string): void {
  const list = count === 1 ? [value] : value;
  // Some exporters add an alpha to a colour, which does no harm.
  if (Array.isArray(list) && list.length >= count && list.every(Number.isFinite)) return;
  throw invalid(
    file,
    place(),
    `${show(value)} should be ${count === 1 ? 'a number' : `${count || 'a list of'} numbers`}`,
  );
}

export function checkIndex(index: unknown, count: number, list: string, file: string, place: () => string): void {
  if (typeof index === 'number' && Number.isInteger(index) && index >= 0 && index < count) return;
  throw invalid(file, place(), `index ${show(index)} is out of range for ${count} ${list}`);
}

function checkReferences(json: GLTF.IGLTF, file: string): void {
  for (const [list, patterns] of Object.entries(REFERENCES)) {
    let count = 0;
    visitPath(json, list, (items, place) => {
      if (!Array.isArray(items) || !items.every(isObject))
        throw invalid(file, place(), 'it should be a list of objects');
      count = items.length;
      for (const item of items) if (typeof item.name !== 'string') item.name = undefined;
    });
    const name = list.slice(list.lastIndexOf('/') + 1);
    for (const pattern of patterns)
      visitPath(json, pattern, (index, place) => checkIndex(index, count, name, file, place));
  }
  json.animations?.forEach(({ channels, samplers = [] }, animation) => {
    visitPath(channels, '#/sampler', (index, place) =>
      checkIndex(index, samplers.length, 'samplers', file, () => `/animations/${animation}/channels${place()}`),
    );
  });
}

function checkValues(json: GLTF.IGLTF, file: string): void {
  for (const [pattern, counts] of Object.entries(NUMBERS)) {
    for (const [key, count] of Object.entries(counts)) {
      visitPath(json, `${pattern}/${key}`, (value, place) => checkNumbers(value, count, file, place));
    }
  }
  for (const pattern of ['nodes/#/weights', 'meshes/#/weights']) {
    visitPath(json, pattern, (value, place) => checkNumbers(value, 0, file, place));
  }
  visitProperties(json.materials, '/materials', (owner, key, ownerPlace) => {
    const place = (): string => `${ownerPlace}/${key}`;
    if (key === 'texCoord') checkIndex(owner[key], MAX_UV_SETS, 'UV sets', file, place);
    if (key !== 'KHR_texture_transform') return;
    for (const [name, count] of Object.entries(TEXTURE_TRANSFORM_NUMBERS)) {
      visitPath(owner[key], name, (value) => checkNumbers(value, count, file, () => `${place()}/${name}`));
    }
  });
}

/** Nodes must form trees. */
function checkHierarchy({ nodes = [], scenes = [] }: GLTF.IGLTF, file: string): void {
  const parents = new Map<number, number>();
  nodes.forEach((node, parent) => {
    for (const child of node.children ?? []) {
      if ((parents.get(child) ?? parent) !== parent) {
        throw invalid(
          file,
          `/nodes/${parent}/children`,
          `node ${child} is already a child of node ${parents.get(child)}`,
        );
      }
      parents.set(child, parent);
    }
  });
  const roots = new Map([...nodes.keys()].filter((node) => !parents.has(node)).map((node) => [node, node]));
  for (const [node, root] of roots) for (const child of nodes[node].children ?? []) roots.set(child, root);
  let looped = nodes.findIndex((_, node) => !roots.has(node));
  if (looped >= 0) {
    // That node may only hang from the cycle; climbing far enough ends on it.
    for (const _ of nodes) looped = parents.get(looped) ?? looped;
    throw invalid(file, `/nodes/${looped}`, 'the node is its own ancestor, so the hierarchy is a cycle');
  }
  scenes.forEach((scene, index) => {
    // Some exporters list every node of a scene. glTF-Transform would tear those from their parents.
    const listed = new Set(scene.nodes);
    const stray = [...listed].find((node) => !listed.has(roots.get(node) ?? node));
    if (stray !== undefined) throw invalid(file, `/scenes/${index}/nodes`, `node ${stray} is not a root node`);
    scene.nodes = [...listed].filter((node) => !parents.has(node));
  });
}

/** Checks every index, every number that we use, and the node hierarchy. */
export function validateJson(json: GLTF.IGLTF, file: string): void {
  checkReferences(json, file);
  checkValues(json, file);
  checkHierarchy(json, file);
}
