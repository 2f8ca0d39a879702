// The exposure that the network was trained with.
import { EXPOSURE_CELL_PIXELS, METER_DARKEST_STOPS, METER_STEPS_PER_STOP } from '../../kernels/generated/layouts.ts';
import { sumWords } from '../../render/reduce.ts';
import type { Scratch } from '../../render/scratch.ts';
import { loadNetwork } from './network.ts';
import type { NoisyPicture } from './noisy.ts';
import { portionLaunch } from './portion.ts';
import { areaOf, rectOf, split } from './rect.ts';
import { TILE_SIDE } from './unet.ts';

const MIDDLE_GREY = 0.18;

/** The scale that brings the geometric mean of the cells' luminance, black ones aside, to middle grey. */
export async function networkExposure(scratch: Scratch, picture: NoisyPicture): Promise<number> {
  const { device } = scratch;
  const { measureCells } = await loadNetwork(device);
  const [columns, rows] = [picture.width, picture.height].map((side) => Math.ceil(side / EXPOSURE_CELL_PIXELS));
  const cells = rectOf({ width: columns, height: rows });
  const cellWords = scratch.buffer("the denoiser's exposure", 8 * areaOf(cells));
  for (const area of split(cells, TILE_SIDE / EXPOSURE_CELL_PIXELS)) {
    const [left, right] = [area.left, area.right].map((column) => Math.floor((column * picture.width) / columns));
    const [top, bottom] = [area.top, area.bottom].map((row) => Math.floor((row * picture.height) / rows));
    const noisy = picture.window({ left, top, right, bottom }, false);
    device.queue([portionLaunch(measureCells, { scratch, picture, noisy }, area, { cellWords })]);
  }
  const sums = [0, areaOf(cells)].map((first) => sumWords(scratch, cellWords, first, areaOf(cells)));
  const [steps, lit] = await Promise.all(sums);
  if (lit === 0n) return 1;
  return MIDDLE_GREY / 2 ** (Number(steps) / Number(lit) / METER_STEPS_PER_STOP + METER_DARKEST_STOPS);
}
