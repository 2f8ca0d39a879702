// The host's side of `convolve.wesl`: how each variant launches a layer.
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
  /** The values of `SLICE_GROUPS` that it has kernels for, the largest first. */
  sliceGroups: readonly number[];
  /** The numbers that a filter takes. */
  terms: number;
  launchOf(layer: Layer): { sliceGroups: number; groups: [number, number] };
}

/** Workgroups enough to keep a large GPU busy. */
const AMPLE_WORKGROUPS = 1024;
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

const direct: Convolution = {
  sliceGroups: [DIRECT_SLICE_GROUPS, 2, 1],
  terms: 9,
  launchOf(layer) {
    const [columns, rows] = cellsOf(layer, DIRECT_WIDTH, DIRECT_HEIGHT);
    const isAmple = (size: number): boolean =>
      columns * rows * Math.floor(layer.resultGroups / size) >= AMPLE_WORKGROUPS;
    const sliceGroups = this.sliceGroups.find(isAmple) ?? 1;
    return { sliceGroups, groups: [columns * Math.ceil(layer.resultGroups / sliceGroups), rows] };
  },
};

const winograd: Convolution = {
  sliceGroups: [WINOGRAD_SLICE_GROUPS],
  terms: 36,
  launchOf: (layer) => ({
    sliceGroups: WINOGRAD_SLICE_GROUPS,
    groups: cellsOf(layer, WINOGRAD_WIDTH, WINOGRAD_HEIGHT),
  }),
};

export function convolutionFor(device: Device): Convolution {
  return device.info.kind === 'cpu' ? winograd : direct;
}
