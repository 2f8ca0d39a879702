// A framed picture that comes out black or blank should say why.
import type { Warn } from '../platform/errors.ts';
import { isTraceable } from '../scene/bounds.ts';
import type { Scene } from '../scene/scene.ts';
import type { Hull } from './hull.ts';

export function warnOfSize({ file }: Scene, hull: Hull, warn: Warn): void {
  if (isTraceable(hull)) return;
  const problem = `the model is ${(2 * hull.radius).toPrecision(2)} units across, so 32-bit arithmetic may lose its triangles`;
  warn(`${file}: ${problem}. Pass --normalize, or look for a stray vertex.`);
}

/** For a model that is inside out and lit from outside, while back faces are culled. */
export function warnOfDarkInside(scene: Scene, warn: Warn): void {
  const problem =
    'the camera looks through the back of single-sided surfaces, which keep light out, so what it sees may be dark';
  warn(`${scene.file}: ${problem}. Put the camera inside, or pass --backfaces show to see the outside.`);
}
