// From the colours that an OpenEXR file stores to linear Rec. 709.
import { column, fromColumns, invert, multiply, scale, transformDirection } from '../../scene/matrix.ts';
import type { Matrix4, Vec3 } from '../../scene/scene.ts';

/** x and y of red, green, blue and white. */
const REC_709 = [0.64, 0.33, 0.3, 0.6, 0.15, 0.06, 0.3127, 0.329];
const ZERO: Vec3 = [0, 0, 0];
/** Bradford's cone responses (Lam, 1985). */
const CONES_FROM_XYZ = fromColumns(
  [0.8951, -0.7502, 0.0389],
  [0.2664, 1.7135, -0.0685],
  [-0.1614, 0.0367, 1.0296],
  ZERO,
);

const diagonal = ([x, y, z]: Vec3): Matrix4 => fromColumns([x, 0, 0], [0, y, 0], [0, 0, z], ZERO);

function xyzFromRgb(chromaticities: number[]): Matrix4 {
  const [red, green, blue, white] = [0, 2, 4, 6].map((at): Vec3 => {
    const [x, y] = chromaticities.slice(at);
    return [x, y, 1 - x - y];
  });
  const primaries = fromColumns(red, green, blue, ZERO);
  return multiply(primaries, diagonal(transformDirection(invert(primaries), scale(white, 1 / white[1]))));
}

/** To cone responses, as shares of those to the space's own white. */
function adaptedFromRgb(chromaticities: number[]): Matrix4 {
  const conesFromRgb = multiply(CONES_FROM_XYZ, xyzFromRgb(chromaticities));
  return multiply(invert(diagonal(transformDirection(conesFromRgb, [1, 1, 1]))), conesFromRgb);
}

/** In place. White stays white. */
export function convertPrimaries(rgb: Float32Array, chromaticities = REC_709): void {
  if (chromaticities.every((value, at) => Math.abs(value - REC_709[at]) < 1e-3)) return;
  const m = multiply(invert(adaptedFromRgb(REC_709)), adaptedFromRgb(chromaticities));
  if (!m.every(Number.isFinite)) throw new Error('its chromaticities describe no colour space');
  for (let at = 0; at < rgb.length; at += 3) {
    const [red, green, blue] = [rgb[at], rgb[at + 1], rgb[at + 2]];
    if (!Number.isFinite(red + green + blue)) continue;
    for (let row = 0; row < 3; row++) rgb[at + row] = m[row] * red + m[4 + row] * green + m[8 + row] * blue;
  }
}

/** In place, from RY, Y and BY: luminance, between red's and blue's excess over it as shares of it. */
export function convertChroma(rgb: Float32Array, chromaticities = REC_709): void {
  const [red, green, blue] = [0, 1, 2].map((primary) => column(xyzFromRgb(chromaticities), primary)[1]);
  for (let at = 0; at < rgb.length; at += 3) {
    const luminance = rgb[at + 1];
    rgb[at] = (1 + rgb[at]) * luminance;
    rgb[at + 2] = (1 + rgb[at + 2]) * luminance;
    rgb[at + 1] = (luminance - red * rgb[at] - blue * rgb[at + 2]) / green;
  }
}
