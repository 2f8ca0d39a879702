// Checks that lists are lists, objects are objects, and that what cannot be done without is there.
import type { GLTF } from '@gltf-transform/core';
import type { Warn } from '../../platform/errors.ts';
import { invalid, show } from './faults.ts';
import { isObject, type JsonObject, visitPath } from './json.ts';

const PRIMITIVE = 'meshes/#/primitives/#';
const DRACO = `${PRIMITIVE}/extensions/KHR_draco_mesh_compression`;
const VARIANTS = `${PRIMITIVE}/extensions/KHR_materials_variants`;
const MESHOPT = 'bufferViews/#/extensions/EXT_meshopt_compression';

type Kind = 'list' | 'object' | 'text' | 'whole' | readonly (string | number)[];

/** For each kind of object, the kinds of its properties. Those marked `!` must be there. Owners come before their parts. */
const PROPERTIES: Record<string, Record<string, Kind>> = {
  'accessors/#': { sparse: 'object' },
  'accessors/#/sparse': { 'indices!': 'object', 'values!': 'object' },
  'accessors/#/sparse/indices': { 'bufferView!': 'whole' },
  'accessors/#/sparse/values': { 'bufferView!': 'whole' },
  'animations/#': { channels: 'list', samplers: 'list' },
  'animations/#/channels/#': { 'target!': 'object', 'sampler!': 'whole' },
  'animations/#/samplers/#': { 'input!': 'whole', 'output!': 'whole' },
  'buffers/#': { uri: 'text' },
  'bufferViews/#': { 'buffer!': 'whole', byteStride: 'whole' },
  [MESHOPT]: {
    'mode!': ['ATTRIBUTES', 'TRIANGLES', 'INDICES'],
    filter: ['NONE', 'OCTAHEDRAL', 'QUATERNION', 'EXPONENTIAL', 'COLOR'],
    'count!': 'whole',
    'byteStride!': 'whole',
  },
  'cameras/#': { 'type!': ['perspective', 'orthographic'] },
  'images/#': { uri: 'text', mimeType: 'text' },
  'meshes/#': { primitives: 'list' },
  [PRIMITIVE]: { attributes: 'object', targets: 'list', mode: [0, 1, 2, 3, 4, 5, 6] },
  [`${PRIMITIVE}/targets/#`]: {},
  [DRACO]: { 'bufferView!': 'whole', 'attributes!': 'object' },
  [VARIANTS]: { 'mappings!': 'list' },
  [`${VARIANTS}/mappings/#`]: { 'variants!': 'list' },
  'nodes/#': { children: 'list' },
  'nodes/#/extensions/EXT_mesh_gpu_instancing': { attributes: 'object' },
  'nodes/#/extensions/KHR_lights_punctual': { 'light!': 'whole' },
  'scenes/#': { nodes: 'list' },
  'skins/#': { 'joints!': 'list' },
  'materials/#': { pbrMetallicRoughness: 'object' },
  'textures/#': {},
};

const TOP_LEVEL = ['animations', 'textures', 'extensionsUsed', 'extensionsRequired'];

/** Viewers read any other word as the first of these, so a file that holds one has been seen that way. */
const DEFAULTED_WORDS: Record<string, string[]> = {
  'materials/#/alphaMode': ['OPAQUE', 'MASK', 'BLEND'],
  'animations/#/samplers/#/interpolation': ['LINEAR', 'STEP', 'CUBICSPLINE'],
};

function isOfKind(value: unknown, kind: Kind): boolean {
  if (kind === 'list') return Array.isArray(value);
  // Some languages cannot tell an empty object from an empty list.
  if (kind === 'object') return isObject(value) && !(Array.isArray(value) && value.length > 0);
  if (typeof kind !== 'string') return kind.includes(value as string);
  return kind === 'text' ? typeof value === 'string' : Number.isInteger(value) && (value as number) >= 0;
}

function nameOf(kind: Kind): string {
  if (typeof kind !== 'string') return `one of ${kind.map(show).join(', ')}`;
  return { list: 'a list', object: 'an object', text: 'text', whole: 'a whole number of 0 or more' }[kind];
}

function checkObject(value: unknown, kinds: Record<string, Kind>, file: string, place: () => string): void {
  if (!isOfKind(value, 'object')) throw invalid(file, place(), `${show(value)} should be an object`);
  const owner = value as JsonObject;
  for (const [marked, kind] of Object.entries(kinds)) {
    const key = marked.replace('!', '');
    // Some exporters write null for what they leave out.
    if (owner[key] === null) delete owner[key];
    if (owner[key] === undefined ? key === marked : isOfKind(owner[key], kind)) continue;
    const problem = owner[key] === undefined ? 'it is missing, and' : show(owner[key]);
    throw invalid(file, `${place()}/${key}`, `${problem} should be ${nameOf(kind)}`);
  }
}

/** All that is read before the extensions are settled. */
export function checkTopLevel(json: GLTF.IGLTF, file: string): void {
  checkObject(json, Object.fromEntries(TOP_LEVEL.map((key) => [key, 'list'])), file, () => '');
}

export function checkStructure(json: GLTF.IGLTF, file: string, warn: Warn): void {
  for (const [pattern, kinds] of Object.entries(PROPERTIES)) {
    visitPath(json, pattern, (value, place) => checkObject(value, kinds, file, place));
  }
  visitPath(json, 'cameras/#', (camera, place) =>
    checkObject(camera, { [`${(camera as GLTF.ICamera).type}!`]: 'object' }, file, place),
  );
  for (const [pattern, words] of Object.entries(DEFAULTED_WORDS)) {
    visitPath(json, pattern, (word, place) => {
      if (word === null || isOfKind(word, words)) return;
      warn(`${file}: ${place()}: ${show(word)} is not ${nameOf(words)}, and is read as "${words[0]}".`);
    });
  }
}
