import type { Accessor, Primitive as GltfPrimitive } from '@gltf-transform/core';
import type { Warn } from '../../platform/errors.ts';
import { chainLinks, strandGeometry } from '../../scene/strands.ts';
import { findNotFinite, type Geometry } from '../../scene/vertices.ts';
import { floatsOf } from './accessors.ts';
import { invalid } from './faults.ts';

/** Where a primitive is, for messages. */
export interface Site {
  file: string;
  place: string;
  meshName: string;
  warn: Warn;
}

const POINTS = 0;
const LINES = 1;
const LINE_LOOP = 2;
const TRIANGLES = 4;
const TRIANGLE_STRIP = 5;
const TRIANGLE_FAN = 6;

/** The floats of a vertex attribute, which must cover every vertex with one of `sizes` numbers each. */
export function readAttribute(
  accessor: Accessor,
  sizes: number[],
  vertexCount: number,
  { file, place, meshName, warn }: Site,
  path: string,
): Float32Array {
  const size = accessor.getElementSize();
  if (!sizes.includes(size)) throw invalid(file, `${place}/${path}`, `it cannot be of type ${accessor.getType()}`);
  if (accessor.getCount() < vertexCount) {
    throw invalid(file, `${place}/${path}`, `it has ${accessor.getCount()} values for ${vertexCount} vertices`);
  }
  // Integer colours and weights are fractions, even where an exporter forgot to say so.
  const normalized = accessor.getNormalized() || /COLOR|WEIGHTS/.test(path);
  const values = floatsOf(accessor, normalized).subarray(0, size * vertexCount);
  // What `Geometry` holds is mended for every format alike.
  const bad = /^attributes\/(?!JOINTS|WEIGHTS)/.test(path) ? -1 : findNotFinite(values);
  if (bad < 0) return values;
  const problem = `vertex ${Math.floor(bad / size)} of mesh "${meshName}" holds ${values[bad]}`;
  warn(`${file}: ${place}/${path}: ${problem}; such values are read as 0.`);
  return values.map((value) => (Number.isFinite(value) ? value : 0));
}

function readCorners(source: GltfPrimitive, vertexCount: number, { file, place }: Site): Uint32Array {
  const stored = source.getIndices()?.getArray();
  const corners =
    stored instanceof Uint32Array ? stored : stored ? new Uint32Array(stored) : new Uint32Array(vertexCount);
  if (!stored) for (let at = 0; at < vertexCount; at++) corners[at] = at;
  for (let at = 0; at < corners.length; at++) {
    if (corners[at] < vertexCount) continue;
    throw invalid(file, `${place}/indices`, `index ${corners[at]} is out of range for ${vertexCount} vertices`);
  }
  return corners;
}

/** The corners of each point, line or triangle in turn. */
function assemble(corners: Uint32Array, mode: number): Uint32Array {
  if (mode === POINTS) return corners;
  if (mode === LINES) return corners.subarray(0, corners.length - (corners.length % 2));
  if (mode < TRIANGLES) return chainLinks(corners, mode === LINE_LOOP);
  if (mode === TRIANGLES) return corners.subarray(0, corners.length - (corners.length % 3));
  const indices = new Uint32Array(3 * Math.max(corners.length - 2, 0));
  for (let first = 0, at = 0; at < indices.length; first++) {
    // Every other triangle of a strip is wound backward.
    const swap = mode === TRIANGLE_STRIP ? first & 1 : 0;
    indices[at++] = corners[mode === TRIANGLE_FAN ? 0 : first];
    indices[at++] = corners[first + 1 + swap];
    indices[at++] = corners[first + 2 - swap];
  }
  return indices;
}

function withAlpha(colors: Float32Array, vertexCount: number): Float32Array {
  if (colors.length === 4 * vertexCount) return colors;
  const rgba = new Float32Array(4 * vertexCount).fill(1);
  for (let vertex = 0; vertex < vertexCount; vertex++) {
    for (let channel = 0; channel < 3; channel++) rgba[4 * vertex + channel] = colors[3 * vertex + channel];
  }
  return rgba;
}

/** At rest. Undefined when it draws nothing. */
export function readGeometry(source: GltfPrimitive, site: Site): Geometry | undefined {
  const mode = source.getMode();
  const vertexCount = source.getAttribute('POSITION')?.getCount() ?? 0;
  const read = (semantic: string, ...sizes: number[]): Float32Array | undefined => {
    const accessor = source.getAttribute(semantic);
    return accessor ? readAttribute(accessor, sizes, vertexCount, site, `attributes/${semantic}`) : undefined;
  };
  const positions = read('POSITION', 3);
  if (!positions) {
    site.warn(`${site.file}: ${site.place} has no positions, and is left out.`);
    return undefined;
  }
  const indices = assemble(readCorners(source, vertexCount, site), mode);
  if (indices.length === 0) return undefined;
  const uvs: Geometry['uvs'] = [];
  for (const semantic of source.listSemantics()) {
    const set = /^TEXCOORD_(\d\d?)$/.exec(semantic);
    if (set) uvs[Number(set[1])] = read(semantic, 2);
  }
  const normals = read('NORMAL', 3);
  const colors = read('COLOR_0', 3, 4);
  // glTF has tangents ignored when there are no normals.
  const tangents = normals && read('TANGENT', 4);
  const vertices = { positions, uvs: [...uvs], colors: colors && withAlpha(colors, vertexCount) };
  if (mode < TRIANGLES) return strandGeometry(vertices, { type: mode === POINTS ? 'points' : 'lines', indices });
  return { ...vertices, indices, normals, tangents };
}
