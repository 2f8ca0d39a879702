// Recognises the graphs that a plain texture can stand for.
import type { Texture } from '../texture.ts';
import { calculate } from './arithmetic.ts';
import * as g from './build.ts';
import type { GraphNode, Vec4 } from './graph.ts';
import { inOrder, rewrite } from './graph.ts';

/** In each lane, `scale` times the texel's channel that `channels` names, plus `bias`. */
export interface Lookup {
  texture: Texture;
  channels: Vec4;
  scale: Vec4;
  bias: Vec4;
}

/** The value of a graph of arithmetic alone, at these UVs. */
function valueAt(root: GraphNode, uv: number[]): Vec4 {
  const [result] = rewrite([root], (node) => {
    if (node.op === 'uv') return g.node(uv);
    if (node.op === 'constant') return node;
    const value: Vec4 = [0, 0, 0, 0];
    calculate(
      node.op as 'add',
      value,
      4,
      node.inputs.map((input) => g.constantOf(input) as Vec4),
    );
    return g.node(value);
  });
  return g.constantOf(result) as Vec4;
}

function isAffine({ op, inputs }: GraphNode): boolean {
  const isFixed = (at: number): boolean => inputs[at].op === 'constant';
  if (op === 'multiply' || op === 'dot' || op === 'swizzle') return isFixed(1);
  return op === 'select' ? isFixed(2) : ['constant', 'uv', 'add', 'subtract'].includes(op);
}

function placementOf(at: GraphNode): Pick<Texture, 'uvSet' | 'uvTransform'> | undefined {
  const nodes = inOrder([at]);
  const uvSets = new Set(nodes.flatMap((node) => (node.op === 'uv' ? [node.uvSet] : [])));
  if (uvSets.size !== 1 || !nodes.every(isAffine)) return undefined;
  const [origin, alongU, alongV] = [valueAt(at, [0, 0, 0]), valueAt(at, [1, 0, 0]), valueAt(at, [0, 1, 0])];
  const rows = [0, 1].flatMap((lane) => [alongU[lane] - origin[lane], alongV[lane] - origin[lane], origin[lane]]);
  const isMoved = rows.some((value, index) => Math.abs(value - [1, 0, 0, 0, 1, 0][index]) > 1e-12);
  return { uvSet: [...uvSets][0], uvTransform: isMoved ? (rows as Texture['uvTransform']) : undefined };
}

const lanesOf = (operand: g.Operand): Vec4 => g.constantOf(operand) as Vec4;

function lookupAfter(node: GraphNode, from: Lookup | undefined): Lookup | undefined {
  const [first, second, third] = node.inputs.map(g.constantOf);
  if (node.op === 'image') {
    const placement = placementOf(node.inputs[0]);
    if (!placement || !second?.[0]) return undefined;
    return { texture: { ...node.texture, ...placement }, channels: [0, 1, 2, 3], scale: lanesOf(1), bias: lanesOf(0) };
  }
  const other = node.op === 'add' ? (first ?? second) : second;
  if (!from || !other) return undefined;
  const { channels, scale, bias } = from;
  const each = (change: (lanes: Vec4, by: Vec4) => GraphNode, lanes: Vec4): Vec4 => lanesOf(change(lanes, other));
  if (node.op === 'add') return { ...from, bias: each(g.add, bias) };
  if (node.op === 'multiply') return { ...from, scale: each(g.multiply, scale), bias: each(g.multiply, bias) };
  if (node.op === 'swizzle') {
    return { ...from, channels: each(g.swizzle, channels), scale: each(g.swizzle, scale), bias: each(g.swizzle, bias) };
  }
  const isWithin = (value: number, lane: number): boolean => !!third && value >= other[lane] && value <= third[lane];
  return node.op === 'clamp' && bias.every(isWithin) && lanesOf(g.add(bias, scale)).every(isWithin) ? from : undefined;
}

export function asLookup(root: GraphNode): Lookup | undefined {
  const found = new Map<GraphNode, Lookup | undefined>();
  for (const node of inOrder([root])) {
    found.set(node, lookupAfter(node, found.get(node.inputs.find(({ op }) => op !== 'constant') ?? node)));
  }
  return found.get(root);
}

/** The texture as a graph. `encoding` is its slot's. */
export function textureNode(texture: Texture, encoding: Texture['encoding']): GraphNode {
  const { image, wrapU, wrapV, filter, uvSet, channel, uvTransform: m } = texture;
  const uv = g.uv(uvSet);
  const at = m && g.add(g.multiply(uv, [m[0], m[4]]), g.multiply(g.swizzle(uv, [1, 0]), [m[1], m[3]]), [m[2], m[5]]);
  const texel = g.image({ image, wrapU, wrapV, filter, encoding: texture.encoding ?? encoding }, at ?? uv);
  return channel === undefined ? texel : g.swizzle(texel, channel);
}
