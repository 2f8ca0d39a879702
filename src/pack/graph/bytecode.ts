// Writes the programs that kernels/graph/interpreter.wesl runs.
import * as layouts from '../../kernels/generated/layouts.ts';
import type { GraphNode } from '../../scene/graph/graph.ts';
import { PERLIN_PERMUTATION } from '../../scene/graph/noise.ts';
import { programOf } from '../../scene/graph/program.ts';
import type { Vec3 } from '../../scene/vectors.ts';
import type { Arena } from '../arena.ts';
import { imageRow, type TextureLayout } from '../textures.ts';

export interface Output {
  node: GraphNode;
  slot: number;
  least: number;
  greatest: number;
}

/** The kernels' constant for a name such as `multiplyAdd`. */
function codeOf(prefix: string, name: string): number {
  return CODES[`${prefix}_${name.replace(/[A-Z]/g, '_$&').toUpperCase()}`] as number;
}

const CODES: Readonly<Record<string, unknown>> = layouts;

function kindOf(node: GraphNode): number {
  const bits = (...flags: [boolean | undefined, number][]): number =>
    flags.reduce((all, [isSet, bit]) => (isSet ? all | bit : all), 0);
  if (node.op === 'uv') return node.uvSet;
  if (node.op === 'geometry')
    return node.space === 'object' ? layouts.QUANTITY_OBJECT_POSITION : codeOf('QUANTITY', node.quantity);
  if (node.op === 'transform')
    return bits([node.space === 'object', layouts.TRANSFORM_TO_OBJECT], [node.isNormal, layouts.TRANSFORM_NORMAL]);
  if (!('noise' in node)) return 0;
  const { dimensions, isVector, isPbrt, isTurbulent, givesPoint } = node.noise;
  return bits(
    [dimensions === 3, layouts.NOISE_3D],
    [isVector, layouts.NOISE_VECTOR],
    [isPbrt, layouts.NOISE_PBRT],
    [isTurbulent, layouts.NOISE_TURBULENT],
    [givesPoint, layouts.NOISE_POINT],
  );
}

export class ProgramWriter {
  readonly #arena: Arena;
  readonly #textures: TextureLayout;
  readonly #originWorld: Vec3;
  #permutationRow?: number;

  constructor(arena: Arena, textures: TextureLayout, originWorld: Vec3) {
    this.#arena = arena;
    this.#textures = textures;
    this.#originWorld = originWorld;
  }

  /** Gives the program's first row, or 0 if there is nothing to run. Its constants lie just before it. */
  write(outputs: Output[]): number {
    if (outputs.length === 0) return 0;
    const arena = this.#arena;
    const { steps, registers, results } = programOf(outputs.map(({ node }) => node));
    const rows = new Map<string, number>();
    const constantRow = (value: number[]): number => {
      if (!rows.has(value.join())) rows.set(value.join(), arena.append(Float32Array.from(value)));
      return rows.get(value.join()) as number;
    };
    const operandOf = (node: GraphNode): number =>
      node.op === 'constant' ? constantRow(node.value) : (registers.get(node) as number);
    const code = steps.flatMap((step) => {
      const [a = 0, b = a, c = 0] = step.inputs.map(operandOf);
      const head = codeOf('OP', step.op) | (kindOf(step) << 8) | (operandOf(step) << 16);
      if (step.op !== 'geometry') return [head, a, b, this.#dataRow(step) ?? c];
      return [
        head,
        constantRow(step.quantity === 'position' && step.space === 'world' ? this.#originWorld : [0]),
        0,
        0,
      ];
    });
    const ends = outputs.flatMap(({ slot, least, greatest }, at) => [
      ...[operandOf(results[at]), slot],
      ...new Uint32Array(Float32Array.of(least, greatest).buffer),
    ]);
    const stepsEnd = arena.rows + 1 + steps.length;
    return arena.append(Uint32Array.from([stepsEnd, stepsEnd + outputs.length, 0, 0, ...code, ...ends]));
  }

  #dataRow(step: GraphNode): number | undefined {
    if (step.op === 'image') return this.#arena.append(Uint32Array.from(imageRow(step.texture, this.#textures)));
    if (!('noise' in step) || !step.noise.isPbrt) return undefined;
    this.#permutationRow ??= this.#arena.append(
      Uint32Array.from(PERLIN_PERMUTATION.flatMap((entry) => [entry, 0, 0, 0])),
    );
    return this.#permutationRow;
  }
}
