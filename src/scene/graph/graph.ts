// A shader graph as plain data: a node is a value that varies over a surface, and stands for all that it is made of.
// Every value has four lanes. A single number fills them all, and the lanes past a vector's last mean nothing.

import type { Texture } from '../texture.ts';
import type { Arithmetic } from './arithmetic.ts';

export type Vec4 = [number, number, number, number];
export type Space = 'object' | 'world';

/** Directions are those of the triangle's front, whichever side is seen. */
export type Quantity =
  | 'position'
  | 'normal'
  /** The triangle's own. */
  | 'flatNormal'
  /** With the bitangent and the normal, the frame of normal maps. */
  | 'tangent'
  | 'bitangent'
  /** How the position changes with the first UV set. */
  | 'alongU'
  | 'alongV'
  /** The unit direction toward the viewer. */
  | 'view'
  /** The vertices' rgba, or white. */
  | 'color'
  /** To the nearest edge of the triangle, in the world. */
  | 'edgeDistance'
  /** From 0 to 1, anew at each hit. */
  | 'random';

export interface NoiseKind {
  dimensions: 2 | 3;
  /** Three values in place of one. */
  isVector?: boolean;
  /** Of `perlin`: pbrt's lattice in place of MaterialX's, and the sum of the octaves' sizes in place of their values. */
  isPbrt?: boolean;
  isTurbulent?: boolean;
  /** Of `worley`: where the nearest point lies, in place of the distances to the nearest three. */
  givesPoint?: boolean;
}

export type GraphNode = { inputs: GraphNode[] } & (
  | { op: Arithmetic }
  | { op: 'constant'; value: Vec4 }
  /** With v downward, as the mesh has it. */
  | { op: 'uv'; uvSet: number }
  | { op: 'geometry'; quantity: Quantity; space: Space }
  /** Takes a direction, or a normal, from the other space into this one. */
  | { op: 'transform'; space: Space; isNormal: boolean }
  /** The unit direction in the world of a vector along the tangent, bitangent and normal. */
  | { op: 'fromTangentSpace' }
  /** The rgba at its first input, or 0 at no cost where its second is 0. */
  | { op: 'image'; texture: Pick<Texture, 'image' | 'wrapU' | 'wrapV' | 'filter' | 'encoding'> }
  /** At its first input. The second holds Perlin's octaves, lacunarity and gain, or Worley's jitter. */
  | { op: 'perlin' | 'cell' | 'worley'; noise: NoiseKind }
);

/** Every node once, each after its inputs. */
export function inOrder(roots: readonly GraphNode[], inputsOf = (node: GraphNode) => node.inputs): GraphNode[] {
  const done = new Set<GraphNode>();
  const stack = [...roots].reverse();
  for (let node = stack.at(-1); node; node = stack.at(-1)) {
    const waiting = inputsOf(node).find((input) => !done.has(input));
    if (waiting) stack.push(waiting);
    else done.add(stack.pop() as GraphNode);
  }
  return [...done];
}

/** A copy in which `change` has had its say on every node, whose inputs are changed already. */
export function rewrite(roots: readonly GraphNode[], change: (node: GraphNode) => GraphNode): GraphNode[] {
  const changed = new Map<GraphNode, GraphNode>();
  const after = (node: GraphNode): GraphNode => changed.get(node) as GraphNode;
  for (const node of inOrder(roots)) {
    const isSame = node.inputs.every((input) => after(input) === input);
    changed.set(node, change(isSame ? node : { ...node, inputs: node.inputs.map(after) }));
  }
  return roots.map(after);
}

/** A copy in which nodes that do the same are one. */
export function withoutRepeats(roots: readonly GraphNode[]): GraphNode[] {
  const numbers = new Map<object, number>();
  const numberOf = (thing: object): number => numbers.get(thing) ?? numbers.set(thing, numbers.size).size - 1;
  const known = new Map<string, GraphNode>();
  return rewrite(roots, (node) => {
    const key = JSON.stringify({ ...node, inputs: node.inputs.map(numberOf) }, (name, value) =>
      name === 'image' ? numberOf(value) : value,
    );
    if (!known.has(key)) known.set(key, node);
    return known.get(key) as GraphNode;
  });
}
