// A mesh's vertices as plain floats, in the pose that its morph targets and bones give them.
import {
  type BufferAttribute,
  type InterleavedBufferAttribute,
  Matrix4,
  type Mesh,
  type SkinnedMesh,
  Vector3,
} from 'three';
import type { Pace } from '../api/internal-browser.ts';
import { idOf } from './memo.ts';

export type Attribute = BufferAttribute | InterleavedBufferAttribute;

export interface Vertices {
  positions: Float32Array;
  normals?: Float32Array;
  tangents?: Float32Array;
  uvs: (Float32Array | undefined)[];
  colors?: Float32Array;
}

/** What moves the vertices, copied at one instant. */
export interface Pose {
  weights: number[];
  /** From the mesh's space at rest to its space now, for each bone. */
  bones?: Matrix4[];
}

const UV_NAMES = ['uv', 'uv1', 'uv2', 'uv3'];
const CHUNK_VERTICES = 8192;

export function poseOf(mesh: Mesh): Pose {
  const influences = mesh.morphTargetInfluences ?? [];
  const weights = influences.some(Boolean) ? [...influences] : [];
  const { isSkinnedMesh, skeleton, bindMatrix, bindMatrixInverse } = mesh as SkinnedMesh;
  const { skinIndex, skinWeight } = mesh.geometry.attributes;
  if (!isSkinnedMesh || !skeleton || !skinIndex || !skinWeight) return { weights };
  const bones = skeleton.bones.map((bone, index) =>
    bindMatrixInverse.clone().multiply(bone.matrixWorld).multiply(skeleton.boneInverses[index]).multiply(bindMatrix),
  );
  return { weights, bones };
}

/** Changes when the app sets `needsUpdate`, or swaps the attribute. */
export function attributeKey(attribute: Attribute | null): string {
  return attribute ? `${idOf(attribute)}.${'data' in attribute ? attribute.data.version : attribute.version}` : '';
}

export function verticesKey({ geometry }: Mesh, { weights, bones }: Pose): string {
  const morphs = weights.length > 0 ? Object.values(geometry.morphAttributes).flat() : [];
  const attributes = [...Object.values(geometry.attributes), ...morphs].map(attributeKey);
  // Rounded, since moving a whole skinned mesh changes the last bits of its bones' matrices.
  return `${attributes} ${weights} ${bones?.map(({ elements }) => elements.map((value) => Math.round(value * 1e7)))}`;
}

async function eachVertex(count: number, pace: Pace, visit: (vertex: number) => void): Promise<void> {
  for (let start = 0; start < count; start += CHUNK_VERTICES) {
    for (let vertex = start; vertex < Math.min(count, start + CHUNK_VERTICES); vertex++) visit(vertex);
    await pace();
  }
}

/** A colour with no alpha gets 1. */
async function floatsOf(attribute: Attribute, size: number, pace: Pace): Promise<Float32Array> {
  const { array, count, itemSize } = attribute;
  if (array instanceof Float32Array && array.length === count * size && itemSize === size) return array.slice();
  const floats = new Float32Array(count * size).fill(size === 4 ? 1 : 0);
  // Half-float attributes decode only through these.
  const getters = [attribute.getX, attribute.getY, attribute.getZ, attribute.getW].slice(0, Math.min(size, itemSize));
  await eachVertex(count, pace, (vertex) => {
    for (let lane = 0; lane < getters.length; lane++)
      floats[size * vertex + lane] = getters[lane].call(attribute, vertex);
  });
  return floats;
}

async function morphed(
  mesh: Mesh,
  name: 'position' | 'normal' | 'color',
  weights: number[],
  pace: Pace,
): Promise<Float32Array> {
  const { attributes, morphAttributes, morphTargetsRelative } = mesh.geometry;
  const size = name === 'color' ? 4 : 3;
  const values = await floatsOf(attributes[name], size, pace);
  const targets = morphAttributes[name] ?? [];
  const rest = weights.length > 0 && !morphTargetsRelative ? values.slice() : undefined;
  for (const [index, weight] of weights.entries()) {
    if (!weight || !targets[index]) continue;
    const target = await floatsOf(targets[index], size, pace);
    await eachVertex(attributes[name].count, pace, (vertex) => {
      for (let at = size * vertex; at < size * vertex + 3; at++)
        values[at] += weight * (target[at] - (rest?.[at] ?? 0));
    });
  }
  return values;
}

async function skin(
  mesh: Mesh,
  { positions, normals, tangents }: Vertices,
  bones: Matrix4[],
  pace: Pace,
): Promise<void> {
  const joints = await floatsOf(mesh.geometry.attributes.skinIndex, 4, pace);
  const weights = await floatsOf(mesh.geometry.attributes.skinWeight, 4, pace);
  const blend = new Matrix4();
  const vector = new Vector3();
  await eachVertex(positions.length / 3, pace, (vertex) => {
    blend.elements.fill(0);
    for (let at = 4 * vertex; at < 4 * vertex + 4; at++) {
      const bone = weights[at] ? bones[joints[at]] : undefined;
      for (let cell = 0; bone && cell < 16; cell++) blend.elements[cell] += weights[at] * bone.elements[cell];
    }
    blend.elements[15] = 1;
    vector
      .fromArray(positions, 3 * vertex)
      .applyMatrix4(blend)
      .toArray(positions, 3 * vertex);
    if (normals)
      vector
        .fromArray(normals, 3 * vertex)
        .transformDirection(blend)
        .toArray(normals, 3 * vertex);
    if (tangents)
      vector
        .fromArray(tangents, 4 * vertex)
        .transformDirection(blend)
        .toArray(tangents, 4 * vertex);
  });
}

export async function readVertices(mesh: Mesh, { weights, bones }: Pose, pace: Pace): Promise<Vertices> {
  const { attributes } = mesh.geometry;
  const vertices: Vertices = {
    positions: await morphed(mesh, 'position', weights, pace),
    normals: attributes.normal && (await morphed(mesh, 'normal', weights, pace)),
    tangents: attributes.tangent && (await floatsOf(attributes.tangent, 4, pace)),
    colors: attributes.color && (await morphed(mesh, 'color', weights, pace)),
    uvs: [],
  };
  for (const name of UV_NAMES) vertices.uvs.push(attributes[name] && (await floatsOf(attributes[name], 2, pace)));
  if (bones) await skin(mesh, vertices, bones, pace);
  return vertices;
}
