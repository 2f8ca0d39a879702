// The exposure that the network was trained with.
import { EXPOSURE_CELL_PIXELS } from '../../kernels/generated/layouts.ts';
import type { Scratch } from '../../render/scratch.ts';
import { loadNetwork } from './network.ts';
import type { NoisyPicture } from './noisy.ts';
import { portionLaunch } from './portion.ts';
import { areaOf, rectOf, split } from './rect.ts';
import { TILE_SIDE } from './unet.ts';

const MIDDLE_GREY = 0.18;
const BLACK = 1e-8;

/** The scale that brings the geometric mean of the cells' luminance, black ones aside, to middle grey. */
export async function networkExposure(scratch: Scratch, picture: NoisyPicture): Promise<number> {
  const { device } = scratch;
  const { measureCells } = await loadNetwork(device);
  const [columns, rows] = [picture.width, picture.height].map((side) => Math.ceil(side / EXPOSURE_CELL_PIXELS));
  const cells = rectOf({ width: columns, height: rows });
  const cellLuminances = scratch.buffer("the denoiser's exposure", 4 * areaOf(cells));
  const measured = split(cells, TILE_SIDE / EXPOSURE_CELL_PIXELS).map((area) => {
    const [left, right] = [area.left, area.right].map((column) => Math.floor((column * picture.width) / columns));
    const [top, bottom] = [area.top, area.bottom].map((row) => Math.floor((row * picture.height) / rows));
    const noisy = picture.window({ left, top, right, bottom }, false);
    return device.run([portionLaunch(measureCells, { scratch, picture, noisy }, area, { cellLuminances })]);
  });
  const [bytes] = await Promise.all([device.read(cellLuminances, 0, 4 * areaOf(cells)), ...measured]);
  const lit = new Float32Array(bytes).filter((luminance) => luminance > BLACK);
  const logSum = lit.reduce((sum, luminance) => sum + Math.log(luminance), 0);
  return lit.length === 0 ? 1 : MIDDLE_GREY / Math.exp(logSum / lit.length);
}
