// Puts a graph in the order in which a kernel runs it, and gives each value a register.

import type { Fault } from '../../platform/errors.ts';
import { InputError } from '../../platform/errors.ts';
import type { GraphInput, Material } from '../material.ts';
import * as g from './build.ts';
import { type GraphNode, inOrder, rewrite, withoutRepeats } from './graph.ts';

/** kernels/graph/interpreter.wesl has the same. */
export const MOST_REGISTERS = 48;
export const MOST_STEPS = 4096;

export interface GraphProgram {
  /** Constants are no steps, and have no register. */
  steps: GraphNode[];
  registers: Map<GraphNode, number>;
  registerCount: number;
  /** What each root became. All are still in their registers at the end. */
  results: GraphNode[];
}

/** Kernels know the position in both spaces, and directions in the world. */
function inWorld(node: GraphNode): GraphNode {
  if (node.op !== 'geometry' || node.space === 'world' || node.quantity === 'position') return node;
  const direction = g.transform(g.geometry(node.quantity), 'object', /normal/i.test(node.quantity));
  return node.quantity.startsWith('along') ? direction : g.normalize(direction);
}

function fused(node: GraphNode): GraphNode {
  const at = node.op === 'add' ? node.inputs.findIndex(({ op }) => op === 'multiply') : -1;
  return at < 0 ? node : { op: 'multiplyAdd', inputs: [...node.inputs[at].inputs, node.inputs[1 - at]] };
}

/** The input that needs most registers comes first, while fewest are taken (Sethi and Ullman, 1970). */
function scheduled(roots: GraphNode[]): GraphNode[] {
  const needs = new Map<GraphNode, number>();
  const needOf = (node: GraphNode): number => needs.get(node) ?? 0;
  const sorted = (node: GraphNode): GraphNode[] => [...node.inputs].sort((a, b) => needOf(b) - needOf(a));
  for (const node of inOrder(roots)) {
    if (node.op !== 'constant')
      needs.set(node, Math.max(1, ...sorted(node).map((input, at) => needOf(input) && needOf(input) + at)));
  }
  return inOrder(roots, sorted).filter(({ op }) => op !== 'constant');
}

export function programOf(roots: readonly GraphNode[]): GraphProgram {
  const lowered = [inWorld, fused].reduce((graph, change) => rewrite(graph, change), [...roots]);
  const results = withoutRepeats(lowered);
  const steps = scheduled(results);
  const lastUses = new Map(steps.flatMap((step, at) => step.inputs.map((input) => [input, at] as const)));
  for (const result of results) lastUses.set(result, Infinity);
  const registers = new Map<GraphNode, number>();
  const free: number[] = [];
  let registerCount = 0;
  for (const [at, step] of steps.entries()) {
    for (const input of new Set(step.inputs))
      if (lastUses.get(input) === at && registers.has(input)) free.push(registers.get(input) as number);
    registers.set(step, free.pop() ?? registerCount++);
  }
  return { steps, registers, registerCount, results };
}

/** Each is a program of its own: traversal wants only alpha, and light sampling only emission. */
export function inputsByProgram({
  graph,
}: Material): Record<'surface' | 'alpha' | 'emissive', [GraphInput, GraphNode][]> {
  const entries = Object.entries(graph ?? {}) as [GraphInput, GraphNode][];
  return {
    surface: entries.filter(([input]) => !/^(alpha|emissive|displacement)$/.test(input)),
    alpha: entries.filter(([input]) => input === 'alpha'),
    emissive: entries.filter(([input]) => input === 'emissive'),
  };
}

export function checkProgramSize(material: Material, where: () => Pick<Fault, 'file' | 'place'> = () => ({})): void {
  for (const inputs of Object.values(inputsByProgram(material))) {
    const { steps, registerCount } = programOf(inputs.map(([, node]) => node));
    const excess =
      (steps.length > MOST_STEPS && `takes ${steps.length} steps, and the limit is ${MOST_STEPS}`) ||
      (registerCount > MOST_REGISTERS && `holds ${registerCount} values at once, and the limit is ${MOST_REGISTERS}`);
    if (excess)
      throw new InputError({
        ...where(),
        problem: `the graph of material "${material.name}" ${excess}`,
        remedy: 'Bake a part of it to an image',
      });
  }
}
