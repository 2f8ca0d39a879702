// Evaluates a graph on the host, at many vertices together: for displacement, and for estimates.
import { cross, identity, invert, normalize, scale, transformDirection, transformPoint, vectorAt } from '../matrix.ts';
import type { TextureImage, Wrap } from '../texture.ts';
import type { Matrix4, Vec3 } from '../vectors.ts';
import type { Geometry } from '../vertices.ts';
import { calculate } from './arithmetic.ts';
import * as g from './build.ts';
import { type GraphNode, inOrder, type Quantity, rewrite, type Vec4, withoutRepeats } from './graph.ts';
import { imagesOf } from './needs.ts';
import { sampleNoise } from './noise.ts';

export type Vertices = Omit<Geometry, 'indices'>;
export type DecodedImages = Pick<ReadonlyMap<TextureImage, Uint8Array | Uint16Array>, 'get'>;

/** Few enough that every node's values stay in the cache. */
const BATCH = 256;

export async function decodeImages(root: GraphNode): Promise<DecodedImages> {
  return new Map(
    await Promise.all(imagesOf(inOrder([root])).map(async (image) => [image, await image.decode()] as const)),
  );
}

function withoutTangentSpace(node: GraphNode): GraphNode {
  if (node.op !== 'fromTangentSpace') return node;
  const axes = (['tangent', 'bitangent', 'normal'] as const).map((axis) => g.geometry(axis));
  return g.normalize(g.add(...axes.map((axis, lane) => g.multiply(axis, g.swizzle(node.inputs[0], lane)))));
}

function wrapped(index: number, size: number, wrap: Wrap): number {
  if (wrap === 'clamp') return Math.min(Math.max(index, 0), size - 1);
  const period = wrap === 'mirror' ? 2 * size : size;
  const within = index - period * Math.floor(index / period);
  return within < size ? within : period - 1 - within;
}

function sampleImage(
  { texture }: g.ImageNode,
  texels: ArrayLike<number>,
  out: Float32Array,
  [uv, isWanted]: Float32Array[],
): void {
  const { width, height, bitDepth } = texture.image;
  const unit = 1 / (2 ** bitDepth - 1);
  const snap = texture.filter === 'nearest' ? Math.round : Number;
  out.fill(0);
  for (let at = 0; at < out.length; at += 4) {
    const x = snap(uv[at] * width - 0.5);
    const y = snap(uv[at + 1] * height - 0.5);
    for (let tap = 0; tap < 4 && isWanted[at] !== 0; tap++) {
      const column = Math.floor(x) + (tap & 1);
      const row = Math.floor(y) + (tap >> 1);
      const weight = (1 - Math.abs(x - column)) * (1 - Math.abs(y - row));
      const first = 4 * (wrapped(row, height, texture.wrapV) * width + wrapped(column, width, texture.wrapU));
      for (let channel = 0; channel < 4; channel++) {
        const value = texels[first + channel] * unit;
        const isCurved = texture.encoding === 'srgb' && channel < 3;
        out[at + channel] +=
          weight * (!isCurved ? value : value <= 0.04045 ? value / 12.92 : ((value + 0.055) / 1.055) ** 2.4);
      }
    }
  }
}

/** In object space. The viewer looks straight at the surface. */
function quantityAt(
  { positions, normals, tangents, colors }: Vertices,
  quantity: Quantity,
  vertex: number,
): ArrayLike<number> {
  if (quantity === 'position') return vectorAt(positions, vertex);
  if (quantity === 'color') return colors?.subarray(4 * vertex, 4 * vertex + 4) ?? [1, 1, 1, 1];
  if (quantity === 'random' || quantity === 'edgeDistance') return [0.5, 0.5, 0.5, 0.5];
  const normal: Vec3 = normals ? normalize(vectorAt(normals, vertex)) : [0, 0, 1];
  if (quantity === 'normal' || quantity === 'flatNormal' || quantity === 'view') return normal;
  const [x, y, z, w] = tangents?.subarray(4 * vertex, 4 * vertex + 4) ?? [1, 1e-3, 0, 1];
  const across = normalize(cross(normal, [x, y, z]));
  if (quantity === 'tangent' || quantity === 'alongU') return cross(across, normal);
  return scale(across, quantity === 'alongV' ? -w : w);
}

function transposed(m: Matrix4): number[] {
  return Array.from(m, (_, index) => m[4 * (index & 3) + (index >> 2)]);
}

/** The graph's four lanes at each vertex. */
export function evaluate(
  root: GraphNode,
  vertices: Vertices,
  images: DecodedImages,
  worldFromObject: Matrix4 = identity(),
): Float32Array {
  const objectFromWorld = invert(worldFromObject);
  const matrices = {
    world: [worldFromObject, transposed(objectFromWorld)],
    object: [objectFromWorld, transposed(worldFromObject)],
  };
  const toWorld = (quantity: Quantity, value: Vec3): ArrayLike<number> => {
    if (quantity === 'position') return transformPoint(worldFromObject, value);
    if (value.length > 3) return value;
    const turned = transformDirection(matrices.world[Number(/normal|view/i.test(quantity))], value);
    return quantity.startsWith('along') ? turned : normalize(turned);
  };
  const nodes = inOrder(withoutRepeats(rewrite([root], withoutTangentSpace)));
  const count = vertices.positions.length / 3;
  const values = new Map(nodes.map((node) => [node, new Float32Array(4 * Math.min(BATCH, count))]));
  const result = new Float32Array(4 * count);
  for (let first = 0; first < count; first += BATCH) {
    const length = 4 * Math.min(BATCH, count - first);
    let out: Float32Array = result;
    const fill = (at: (vertex: number) => ArrayLike<number>): void => {
      for (let to = 0; to < length; to += 4) {
        const value = at(first + to / 4);
        for (let lane = 0; lane < value.length; lane++) out[to + lane] = value[lane];
      }
    };
    for (const node of nodes) {
      out = (values.get(node) as Float32Array).subarray(0, length);
      const inputs = node.inputs.map((input) => values.get(input) as Float32Array);
      if (node.op === 'constant') {
        if (first === 0) fill(() => node.value);
      } else if (node.op === 'uv') {
        const uvs = vertices.uvs[node.uvSet];
        if (uvs) fill((vertex) => [uvs[2 * vertex], uvs[2 * vertex + 1]]);
      } else if (node.op === 'geometry') {
        fill((vertex) => {
          const value = quantityAt(vertices, node.quantity, vertex);
          return node.space === 'world' ? toWorld(node.quantity, value as Vec3) : value;
        });
      } else if (node.op === 'transform') {
        const matrix = matrices[node.space][Number(node.isNormal)];
        fill((vertex) => transformDirection(matrix, vectorAt(inputs[0].subarray(4 * (vertex - first)), 0)));
      } else if (node.op === 'image') sampleImage(node, images.get(node.texture.image) ?? [], out, inputs);
      else if ('noise' in node) sampleNoise(node.op, node.noise, out, length, inputs);
      else if (node.op !== 'fromTangentSpace') calculate(node.op, out, length, inputs);
    }
    result.set(out, 4 * first);
  }
  return result.map((value) => (Number.isFinite(value) ? value : 0));
}

const SURVEY_POINTS = 256;

/** A graph's mean and greatest values over a ball of radius 1, for a quantity that must be the same everywhere. */
export async function survey(operand: g.Operand): Promise<{ mean: Vec4; peak: Vec4 }> {
  const constant = g.constantOf(operand);
  if (constant) return { mean: constant, peak: constant };
  const uvs = Array.from({ length: SURVEY_POINTS }, (_, index) => [
    (index * 0.618034) % 1,
    (index + 0.5) / SURVEY_POINTS,
  ]);
  const positions = Float32Array.from(
    uvs.flatMap(([u, v]) => {
      const radius = 2 * Math.sqrt(v * (1 - v));
      return [radius * Math.cos(2 * Math.PI * u), 2 * v - 1, radius * Math.sin(2 * Math.PI * u)];
    }),
  );
  const root = g.node(operand);
  const vertices = { positions, normals: positions, uvs: [Float32Array.from(uvs.flat())] };
  const values = evaluate(root, vertices, await decodeImages(root));
  const lanes = [0, 1, 2, 3].map((lane) => values.filter((_, at) => at % 4 === lane));
  return {
    mean: lanes.map((lane) => lane.reduce((sum, value) => sum + value / SURVEY_POINTS, 0)) as Vec4,
    peak: lanes.map((lane) => Math.max(...lane)) as Vec4,
  };
}
