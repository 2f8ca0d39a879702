// What a second, short wavefront gathers about the surfaces in each pixel. film/feature_sums.wesl gives the words.
import type { Device, DeviceBuffer } from '../devices/device.ts';
import {
  FEATURE_SCALE,
  FINISH_FEATURES,
  GUIDE_FEATURES,
  POINT_FEATURES,
  SURFACE_FEATURES,
} from '../kernels/generated/layouts.ts';
import type { Rectangle } from './plan.ts';
import type { TraceSettings } from './settings.ts';

export const FEATURE_KINDS = {
  guides: GUIDE_FEATURES,
  surface: SURFACE_FEATURES,
  finish: FINISH_FEATURES,
  point: POINT_FEATURES,
};

export type FeatureKind = keyof typeof FEATURE_KINDS;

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
const MOST_SAMPLES = 64;
const GUIDE_BOUNCES = 8;

/** The picture's own first camera rays: 8 of 16 samples, 16 of 64, 32 of 256. */
export function featureSettings(kind: FeatureKind, settings: TraceSettings, pictureSamples: number): TraceSettings {
  const plain = { ...settings, noiseThreshold: 0, maxBounces: Math.min(settings.maxBounces, GUIDE_BOUNCES) };
  if (kind === 'point') {
    return { ...plain, samples: 1, filter: 'center', camera: { ...settings.camera, lens: undefined } };
  }
  const enough = 2 ** Math.ceil(Math.log2(pictureSamples) / 2 + 1);
  return { ...plain, samples: Math.min(pictureSamples, enough, MOST_SAMPLES) };
}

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
