// The exposure that the network was trained with.
import { areaOf, split } from './rect.ts';

const MIDDLE_GREY = 0.18;
/** Averaging cells first keeps the noise from dragging the logarithms down. */
const CELL_PIXELS = 16;
const BLACK = 1e-8;

const usable = (value: number): number => (value > 0 && value < Number.POSITIVE_INFINITY ? value : 0);

/** The scale that brings the geometric mean of the luminance, black areas aside, to middle grey. */
export function networkExposure(color: Float32Array, width: number, height: number): number {
  let logSum = 0;
  let lit = 0;
  for (const cell of split({ left: 0, top: 0, right: width, bottom: height }, CELL_PIXELS)) {
    let sum = 0;
    for (let y = cell.top; y < cell.bottom; y++) {
      for (let at = 4 * (y * width + cell.left); at < 4 * (y * width + cell.right); at += 4) {
        sum += 0.212671 * usable(color[at]) + 0.71516 * usable(color[at + 1]) + 0.072169 * usable(color[at + 2]);
      }
    }
    const luminance = sum / areaOf(cell);
    if (luminance <= BLACK) continue;
    logSum += Math.log(luminance);
    lit++;
  }
  return lit === 0 ? 1 : MIDDLE_GREY / Math.exp(logSum / lit);
}
