// What a second, short wavefront gathers about the surfaces in each pixel. film/feature_sums.wesl gives the words.
import type { Device, DeviceBuffer } from '../devices/device.ts';
import {
  FEATURE_SCALE,
  FINISH_FEATURES,
  GUIDE_FEATURES,
  POINT_FEATURES,
  SURFACE_FEATURES,
  VEIL_FEATURES,
} from '../kernels/generated/layouts.ts';
import type { Rectangle } from './plan.ts';

export const FEATURE_KINDS = {
  guides: GUIDE_FEATURES,
  surface: SURFACE_FEATURES,
  finish: FINISH_FEATURES,
  point: POINT_FEATURES,
  veil: VEIL_FEATURES,
};

/** `veil` is the second half of `point`, in a scene with blended surfaces. */
export type FeatureKind = Exclude<keyof typeof FEATURE_KINDS, 'veil'>;

interface Sums extends Rectangle {
  pixelWords: number;
  /** Turns a sum into a mean. */
  scale: number;
}

/** A tile's features, on the device. */
export interface FeatureFilm extends Sums {
  film: DeviceBuffer;
}

/** Some rows of them. The words are only lent. */
export interface FeatureRows extends Sums {
  words: Int32Array;
}

/** The first word of each of a pixel's two triples of sums. */
export const FIRST_TRIPLE = 2;
export const SECOND_TRIPLE = 5;

/** Features come back in parts, so that the host needs little memory for them. */
const READ_BYTES = 2 ** 25;

export const meanScale = (samples: number): number => 1 / (FEATURE_SCALE * samples);

/** Hands them over, top rows first. */
export async function readFeatures(
  device: Device,
  { film, ...tile }: FeatureFilm,
  onRows: (rows: FeatureRows) => void,
): Promise<void> {
  const rowBytes = 4 * tile.pixelWords * tile.width;
  const most = Math.floor(READ_BYTES / rowBytes);
  for (let row = 0; row < tile.height; row += most) {
    const height = Math.min(most, tile.height - row);
    await device.lend(film, row * rowBytes, height * rowBytes, (words) =>
      onRows({ ...tile, y: tile.y + row, height, words }),
    );
  }
}

/** A whole picture, top row first. */
export interface Plane {
  values: Float32Array;
  width: number;
  channels: number;
}

/** Writes the mean of a sum into each channel, from a pixel's `firstWord` on. */
export function copyMeans(rows: FeatureRows, firstWord: number, plane: Plane): void {
  const { words, pixelWords, scale } = rows;
  const { values, channels } = plane;
  for (let row = 0, from = firstWord; row < rows.height; row++) {
    let to = channels * ((rows.y + row) * plane.width + rows.x);
    for (let column = 0; column < rows.width; column++, from += pixelWords, to += channels) {
      for (let channel = 0; channel < channels; channel++) values[to + channel] = words[from + channel] * scale;
    }
  }
}
