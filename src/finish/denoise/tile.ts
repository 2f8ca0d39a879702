// Denoises one tile of a picture, all on the device.
import type { DeviceBuffer } from '../../devices/device.ts';
import {
  DENOISE_ALPHA,
  MARK_REACH,
  MARK_STEPS,
  NOISY_ALPHA,
  NOISY_COLOR,
  OUTLINE_PIXELS,
} from '../../kernels/generated/layouts.ts';
import type { Scratch } from '../../render/scratch.ts';
import { networkLaunches, PIXEL_BYTES } from './inference.ts';
import { loadNetwork, type Network } from './network.ts';
import type { NoisyPicture } from './noisy.ts';
import { type Portion, portionLaunch } from './portion.ts';
import { areaOf, grown, intersection, type Rect, rectOf, type Size } from './rect.ts';
import { planTile } from './unet.ts';
import { squaresOf, type Wanted, wantedIn } from './wanted.ts';

export interface TileOptions {
  exposure: number;
  /** Denoises alpha too, for a transparent background. Otherwise it is copied. */
  alpha?: boolean;
  /** With `false` there is black around the picture, as in Open Image Denoise. */
  isMirrored?: boolean;
  signal?: AbortSignal;
}

type CutOutPortion = Portion & Required<Pick<Portion, 'clean' | 'marked'>>;

const around = (rect: Rect, margin: number, picture: Size): Rect => intersection(grown(rect, margin), rectOf(picture));

/** The noisy pixels that a tile depends on. */
export function inputOf(tile: Rect, picture: Size): Rect {
  return planTile(around(tile, OUTLINE_PIXELS, picture), rectOf(picture)).input;
}

/** Marks the exact regions, and gives what is left for the network: in colour, and in alpha. */
async function findNoise(network: Network, portion: CutOutPortion): Promise<[DeviceBuffer, ...(Wanted | undefined)[]]> {
  const { scratch, marked } = portion;
  const { rect } = portion.clean;
  const turns = [0, 1].map((turn) => scratch.buffer(`the denoiser's marks (${turn})`, 4 * areaOf(marked)));
  const steps = Array.from({ length: MARK_STEPS }, (_, mode) =>
    portionLaunch(network.markPixels, { ...portion, mode }, marked, {
      marks: turns[mode % 2],
      nextMarks: turns[1 - (mode % 2)],
    }),
  );
  const marks = turns[MARK_STEPS % 2];
  const squares = squaresOf(rect);
  const noisySquares = scratch.buffer("the denoiser's noisy squares", 4 * areaOf(squares));
  const search = portionLaunch(network.findNoise, portion, squares, { marks, noisySquares });
  scratch.device.queue([...steps, search]);
  const bytes = await scratch.device.read(noisySquares, 0, 4 * areaOf(squares));
  return [marks, ...[NOISY_COLOR, NOISY_ALPHA].map((flag) => wantedIn(rect, new Int32Array(bytes), flag))];
}

/** Gives premultiplied linear rgba, which stays in the scratch memory until the next tile. */
export async function denoiseTile(
  scratch: Scratch,
  picture: NoisyPicture,
  tile: Rect,
  { exposure, alpha, isMirrored, signal }: TileOptions,
): Promise<DeviceBuffer> {
  const { device } = scratch;
  const network = await loadNetwork(device);
  signal?.throwIfAborted();
  const rect = alpha ? around(tile, OUTLINE_PIXELS, picture) : tile;
  const clean = { rect, pixels: scratch.buffer('denoised pixels', PIXEL_BYTES * areaOf(rect)) };
  const noisy = picture.window(inputOf(tile, picture), true);
  const portion = { scratch, picture, noisy, clean, marked: around(rect, MARK_REACH, picture), exposure, isMirrored };
  if (!alpha) {
    await device.run(networkLaunches(network, portion, { bounds: tile }), signal);
    signal?.throwIfAborted();
    return clean.pixels;
  }
  const [marks, noisyColor, noisyAlpha] = await findNoise(network, portion);
  const finishedPixels = scratch.buffer('the denoised cut-out', PIXEL_BYTES * areaOf(tile));
  const alphaPortion = { ...portion, exposure: 1, mode: DENOISE_ALPHA };
  await Promise.all([
    noisyColor && device.run(networkLaunches(network, portion, noisyColor), signal),
    noisyAlpha && device.run(networkLaunches(network, alphaPortion, noisyAlpha), signal),
    device.run([portionLaunch(network.finishCutOut, portion, tile, { marks, finishedPixels })], signal),
  ]);
  signal?.throwIfAborted();
  return finishedPixels;
}
