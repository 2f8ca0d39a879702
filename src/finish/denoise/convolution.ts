// The host's side of `convolve.wesl`: how each variant wants its weights, and how a layer is launched.
import type { Device } from '../../devices/device.ts';
import {
  DIRECT_HEIGHT,
  DIRECT_SLICE_GROUPS,
  DIRECT_WIDTH,
  WINOGRAD_HEIGHT,
  WINOGRAD_SLICE_GROUPS,
  WINOGRAD_WIDTH,
} from '../../kernels/generated/layouts.ts';
import { type Rect, scaled, wordsOf } from './rect.ts';

export interface Filters {
  biases: Float32Array;
  /** [output][input][row][column] */
  taps: Float32Array;
  /** For each input channel, its place among those of the source's and the skip's groups. */
  inputLanes: readonly number[];
}

/** `Layer` in `layer.wesl`. */
export interface Layer {
  source: Rect;
  skip: Rect;
  result: Rect;
  sourceGroups: number;
  skipGroups: number;
  resultGroups: number;
  /** Only a layer with a skip can upsample. */
  upsample: boolean;
  pool: boolean;
  /** Without it, all of the result is computed. */
  wanted?: { squares: Rect; level: number; reach: number };
}

export interface Convolution {
  pack(filters: Filters): Float32Array;
  workgroups(layer: Layer): [number, number];
}

const LAYER_BYTES = 96;

export const groupsOf = (channels: number): number => Math.ceil(channels / 4);

export function layerWords(layer: Layer): Int32Array {
  const words = new Int32Array(LAYER_BYTES / 4);
  words.set([
    ...[layer.source, layer.skip, layer.result].flatMap(wordsOf),
    ...[layer.sourceGroups, layer.skipGroups, layer.resultGroups, Number(layer.upsample), Number(layer.pool)],
    ...(layer.wanted ? [layer.wanted.level, layer.wanted.reach, 0, ...wordsOf(layer.wanted.squares)] : []),
  ]);
  return words;
}

function cellsOf({ result, pool }: Layer, cellWidth: number, cellHeight: number): [number, number] {
  const { left, top, right, bottom } = scaled(result, pool ? 2 : 1);
  return [Math.ceil((right - (left & -2)) / cellWidth), Math.ceil((bottom - (top & -2)) / cellHeight)];
}

/** Room for the biases and for `terms` numbers a filter, with outputs padded to whole slices and inputs to groups. */
function allocate(
  { biases, inputLanes }: Filters,
  sliceChannels: number,
  terms: number,
): { packed: Float32Array; outputs: number; lanes: number } {
  const outputs = Math.ceil(biases.length / sliceChannels) * sliceChannels;
  const lanes = 4 * groupsOf(Math.max(...inputLanes) + 1);
  const packed = new Float32Array(outputs * (1 + terms * lanes));
  packed.set(biases);
  return { packed, outputs, lanes };
}

const direct: Convolution = {
  pack(filters) {
    const { biases, taps, inputLanes } = filters;
    const slice = 4 * DIRECT_SLICE_GROUPS;
    const { packed, outputs, lanes } = allocate(filters, slice, 9);
    let from = 0;
    for (let output = 0; output < biases.length; output++) {
      const within = output % slice;
      const first = outputs + 9 * lanes * (output - within) + 4 * (within & -4) + (within & 3);
      for (const lane of inputLanes) {
        const to = first + 9 * slice * (lane & -4) + 4 * (lane & 3);
        for (let tap = 0; tap < 9; tap++) packed[to + 4 * slice * tap] = taps[from++];
      }
    }
    return packed;
  },
  workgroups(layer) {
    const [columns, rows] = cellsOf(layer, DIRECT_WIDTH, DIRECT_HEIGHT);
    return [columns * Math.ceil(layer.resultGroups / DIRECT_SLICE_GROUPS), rows];
  },
};

/** Lavin and Gray's matrix G: three taps become six terms, written `stride` apart. */
function writeTerms(terms: Float32Array, at: number, stride: number, a: number, b: number, c: number): void {
  terms[at] = a / 4;
  terms[at + stride] = -(a + b + c) / 6;
  terms[at + 2 * stride] = -(a - b + c) / 6;
  terms[at + 3 * stride] = (a + 2 * b + 4 * c) / 24;
  terms[at + 4 * stride] = (a - 2 * b + 4 * c) / 24;
  terms[at + 5 * stride] = c;
}

const winograd: Convolution = {
  pack(filters) {
    const { biases, taps, inputLanes } = filters;
    const slice = 4 * WINOGRAD_SLICE_GROUPS;
    const { packed, outputs, lanes } = allocate(filters, slice, 36);
    const termStride = outputs * lanes;
    const half = new Float32Array(18);
    let from = 0;
    for (let output = 0; output < biases.length; output++) {
      const within = output % slice;
      for (const lane of inputLanes) {
        const to = outputs + lanes * (output - within) + slice * lane + within;
        for (let x = 0; x < 3; x++) writeTerms(half, x, 3, taps[from + x], taps[from + x + 3], taps[from + x + 6]);
        for (let y = 0; y < 6; y++)
          writeTerms(packed, to + 6 * y * termStride, termStride, half[3 * y], half[3 * y + 1], half[3 * y + 2]);
        from += 9;
      }
    }
    return packed;
  },
  workgroups: (layer) => cellsOf(layer, WINOGRAD_WIDTH, WINOGRAD_HEIGHT),
};

export function convolutionFor(device: Device): Convolution {
  return device.info.kind === 'cpu' ? winograd : direct;
}
