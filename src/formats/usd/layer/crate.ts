// Reads a crate (.usdc) file: tables of tokens, fields and paths, and from them the layer.
import { InputError } from '../../../platform/errors.ts';
import { CrateBytes } from './crate-bytes.ts';
import { CrateValues, type Handle } from './crate-values.ts';
import {
  emptyPrim,
  type Layer,
  type LayerOptions,
  type PrimSpec,
  type PropertySpec,
  SKIPPED_FEATURES,
  type Value,
} from './layer.ts';

const [OLDEST_MINOR_VERSION, NEWEST_MINOR_VERSION] = [4, 14];
const [ATTRIBUTE, PRIM, ROOT, RELATIONSHIP, VARIANT] = [1, 6, 7, 8, 10];
const SPECIFIERS = ['def', 'over', 'class'] as const;

type Fields = Map<string, Handle>;

/** By a path's index: the index of the path above it, and its last step. */
interface PathTree {
  parents: number[];
  steps: string[];
}

const decoder = new TextDecoder();
const namesIn = (value: Value | undefined): string[] => (Array.isArray(value) ? value : []);

/** The tree is stored depth first. A jump tells whether a child follows, and how far off the next sibling is. */
function readPaths(bytes: CrateBytes, values: CrateValues): PathTree {
  const [total, count] = [bytes.i64(), bytes.i64()];
  const [indices, tokens, jumps] = [0, 1, 2].map(() => bytes.packedIntegers(count));
  const tree: PathTree = { parents: [], steps: [] };
  const waiting = [[0, -1]];
  for (let next = waiting.pop(); next && count > 0; next = waiting.pop()) {
    const [at, parent] = next;
    const index = indices[at];
    if (!(index >= 0 && index < total && index <= count) || index in tree.steps) bytes.fail('its paths form no tree');
    const step = parent < 0 ? '' : values.entry('tokens', Math.abs(tokens[at]));
    const above = values.paths[parent];
    tree.parents[index] = parent;
    tree.steps[index] = step;
    values.paths[index] = parent < 0 ? '' : step.startsWith('{') ? above : above + (tokens[at] < 0 ? '.' : '/') + step;
    if (jumps[at] >= 0) waiting.push([at + Math.max(jumps[at], 1), parent]);
    if (jumps[at] > 0 || jumps[at] === -1) waiting.push([at + 1, index]);
  }
  values.paths[indices[0]] = '/';
  // The empty path has an index, but no place in the tree.
  for (let index = 0; index <= count; index++) values.paths[index] ??= '';
  return tree;
}

function propertyOf(fields: Fields, values: CrateValues): PropertySpec {
  const property: PropertySpec = {};
  for (const [key, handle] of fields) {
    if (key === 'default') property.value = () => values.value(handle);
    else if (key === 'typeName') property.typeName = String(values.value(handle));
    else if (key === 'timeSamples') property.samples = values.samples(handle);
    else if (key === 'targetPaths' || key === 'connectionPaths') property.targets = values.names(handle);
    else if (key !== 'variability' && key !== 'custom') {
      property.metadata = (property.metadata ?? new Map()).set(key, values.value(handle));
    }
  }
  return property;
}

function primOf(fields: Fields, values: CrateValues): PrimSpec {
  const prim = emptyPrim();
  for (const [key, handle] of fields) {
    if (key === 'specifier') prim.specifier = SPECIFIERS[Number(values.value(handle))] ?? 'over';
    else if (key === 'typeName') prim.typeName = String(values.value(handle)) || undefined;
    else if (key === 'references' || key === 'payload') prim[key] = values.references(handle);
    else if (key === 'specializes' || key === 'apiSchemas') prim[key] = values.names(handle);
    else if (key === 'inheritPaths') prim.inherits = values.names(handle);
    else if (key === 'variantSetNames') prim.variantSets = values.names(handle);
    else if (key === 'variantSelection') prim.selections = values.selections(handle);
    else if (key === 'inactiveIds') prim.inactiveIds = values.ids(handle);
    else if (key === 'primOrder') prim.childOrder = namesIn(values.value(handle));
    else prim.metadata.set(key, values.value(handle));
  }
  return prim;
}

/** Returns a function that goes to a section by its name. */
function readContents(bytes: CrateBytes): (section: string) => void {
  bytes.at = 16;
  bytes.at = bytes.i64();
  const starts = new Map(
    bytes.list(() => {
      const [name, start] = [decoder.decode(bytes.take(16)).split('\0')[0], bytes.i64(), bytes.i64()];
      return [name, start];
    }),
  );
  return (section) => {
    bytes.at = starts.get(section) ?? bytes.fail(`it has no ${section} section`);
  };
}

export function readCrate(file: Uint8Array, options: LayerOptions): Layer {
  const bytes = new CrateBytes(file, options);
  const [major, minor] = bytes.take(16).subarray(8);
  if (major > 0 || minor < OLDEST_MINOR_VERSION || minor > NEWEST_MINOR_VERSION) {
    const problem = `its crate version is ${major}.${minor}, and 0.${OLDEST_MINOR_VERSION} to 0.${NEWEST_MINOR_VERSION} are read`;
    throw new InputError({ file: options.file, problem, remedy: 'Convert it to .usda with usdcat' });
  }
  const values = new CrateValues(bytes, minor);
  const goTo = readContents(bytes);

  goTo('TOKENS');
  const tokenCount = bytes.i64();
  // Tokens differ from each other, so they cannot pack into less than a byte each.
  if (tokenCount > file.length) bytes.fail(`it declares ${tokenCount} tokens`);
  values.tokens = decoder.decode(bytes.unpack(bytes.i64())).split('\0', Math.max(tokenCount, 0));
  goTo('STRINGS');
  values.strings = bytes.list(() => values.entry('tokens'));
  goTo('FIELDS');
  const fieldCount = bytes.i64();
  const fieldTokens = bytes.packedIntegers(fieldCount);
  const handles = new Uint32Array(bytes.unpack(8 * fieldCount).buffer);
  goTo('FIELDSETS');
  const fieldSets = bytes.packedIntegers(bytes.i64());
  goTo('PATHS');
  const { parents, steps } = readPaths(bytes, values);
  goTo('SPECS');
  const specCount = bytes.i64();
  if (specCount > steps.length) bytes.fail(`it declares ${specCount} specs for ${steps.length} paths`);
  const [specPaths, specFields, specTypes] = [0, 1, 2].map(() => bytes.packedIntegers(specCount));

  const layer: Layer = { file: options.file, root: emptyPrim(), sublayers: [], skipped: new Set() };
  const fieldsAt = (start: number): Fields => {
    const fields: Fields = new Map();
    for (let at = start; fieldSets[at] !== -1; at++) {
      const key = values.entry('tokens', fieldTokens[fieldSets[at]] ?? -1);
      if (fields.has(key)) bytes.fail(`a spec has the field ${key} twice`);
      const feature = SKIPPED_FEATURES.get(key);
      if (feature) layer.skipped.add(feature);
      fields.set(key, [handles[2 * fieldSets[at]], handles[2 * fieldSets[at] + 1]]);
    }
    return fields;
  };
  const prims = new Map<number, PrimSpec>();
  for (const [spec, type] of specTypes.entries()) {
    if (type !== PRIM && type !== VARIANT && type !== ROOT) continue;
    const prim = primOf(fieldsAt(specFields[spec]), values);
    prims.set(specPaths[spec], prim);
    if (type === ROOT) layer.root = prim;
  }
  const properties = new Map<number, PropertySpec>();
  for (const [spec, type] of specTypes.entries()) {
    const [path, fields] = [specPaths[spec], specFields[spec]];
    const [parent, prim, step] = [prims.get(parents[path]), prims.get(path), steps[path]];
    if (!parent) continue;
    if (prim && type === PRIM) parent.children.set(step, prim);
    else if (prim && type === VARIANT) parent.variants = (parent.variants ?? new Map()).set(step, prim);
    else if (type === ATTRIBUTE || type === RELATIONSHIP) {
      const property = properties.get(fields) ?? propertyOf(fieldsAt(fields), values);
      properties.set(fields, property);
      parent.properties.set(step, property);
    }
  }
  for (const prim of prims.values()) {
    const { children, metadata } = prim;
    prim.children = new Map();
    for (const name of namesIn(metadata.get('primChildren'))) {
      const child = children.get(name);
      if (child) prim.children.set(name, child);
    }
  }
  const clocks = layer.root.metadata.get('subLayerOffsets');
  layer.sublayers = namesIn(layer.root.metadata.get('subLayers')).map((asset, at) => {
    const [offset = 0, scale = 1] = clocks instanceof Float64Array ? clocks.subarray(2 * at) : [];
    return { asset, path: '', offset, scale };
  });
  return layer;
}
