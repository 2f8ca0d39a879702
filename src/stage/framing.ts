import { type Orbit, orbitDirection, orbitUp } from '../scene/angles.ts';
import { add, column, dot, fromColumns, lookAt, scale, subtract } from '../scene/matrix.ts';
import { intrinsicsOf, type Optics, type Size } from '../scene/projection.ts';
import type { Vec3 } from '../scene/scene.ts';
import type { Hull } from './hull.ts';
import { levelAxes } from './level.ts';

export interface Framing {
  optics: Optics;
  size: Size;
  /** How much of the picture's width or height the model spans, in the view where it spans most. */
  fill: number;
  /** Every camera points at this. Without it they slide, all by the same amount, to centre the model's outline. */
  target?: Vec3;
  up?: Vec3;
  /** The cameras will be levelled, which makes their picture planes upright. */
  level?: boolean;
}

/** A hull's point along a camera's axes, from the pivot: z is toward the camera. */
type Visit = (x: number, y: number, z: number) => void;

/** The space in which a camera with a shifted lens is an ordinary one: what measures a point there, and what places it. */
function sheared([right, , back]: Vec3[], up: Vec3 = [0, 1, 0]): { measure: Vec3[]; place: Vec3[] } {
  const { axes, slope } = levelAxes(back, up);
  const [, upright, level] = axes;
  return {
    measure: [right, add(upright, scale(level, slope)), level],
    place: [right, upright, subtract(level, scale(upright, slope))],
  };
}

/** Where cameras at one distance from the model stand, so that it fits the picture from each of `orbits`. */
export function frame(hull: Hull, orbits: Orbit[], framing: Framing): number[][] {
  const pivot = framing.target ?? hull.center;
  const offsets = hull.points.map((point) => subtract(point, pivot));
  const axes = orbits.map((orbit) => {
    const rotation = lookAt(orbitDirection(orbit), [0, 0, 0], framing.up ?? orbitUp(orbit));
    return [column(rotation, 0), column(rotation, 1), column(rotation, 2)];
  });
  const perspective = framing.optics.projection.type === 'perspective';
  const spaces = axes.map((own) =>
    framing.level && perspective ? sheared(own, framing.up) : { measure: own, place: own },
  );
  const eachPoint = (visit: Visit): void => {
    for (const [x, y, z] of spaces.map(({ measure }) => measure))
      for (const offset of offsets) visit(dot(offset, x), dot(offset, y), dot(offset, z));
  };

  const { fx, fy } = intrinsicsOf(framing.optics, framing.size);
  const slopeX = perspective ? (framing.fill * framing.size.width) / 2 / fx : 0;
  const slopeY = perspective ? (framing.fill * framing.size.height) / 2 / fy : 0;
  // Push the four sides of the frustum, narrowed by `fill`, against the model.
  let [left, right, bottom, top, nearest] = [-Infinity, -Infinity, -Infinity, -Infinity, -Infinity];
  eachPoint((x, y, z) => {
    left = Math.max(left, slopeX * z - x);
    right = Math.max(right, slopeX * z + x);
    bottom = Math.max(bottom, slopeY * z - y);
    top = Math.max(top, slopeY * z + y);
    nearest = Math.max(nearest, z);
  });
  // A model that turns must stay on the picture's middle line.
  const slidesX = !framing.target && orbits.length === 1;
  const slidesY = !framing.target;
  const reach = (a: number, b: number, slides: boolean): number => (slides ? (a + b) / 2 : Math.max(a, b));
  const fitting = Math.max(reach(left, right, slidesX) / slopeX, reach(bottom, top, slidesY) / slopeY);
  const distance = perspective ? Math.max(fitting, nearest + hull.radius / 20) : nearest + 2 * hull.radius;

  let slideX = slidesX ? (right - left) / 2 : 0;
  let slideY = slidesY ? (top - bottom) / 2 : 0;
  // That centres the tight direction exactly. Newton's method evens out the margins of the other.
  for (let step = 0; perspective && slidesY && step < 2; step++) {
    const [across, upward] = [new Extremes(), new Extremes()];
    eachPoint((x, y, z) => {
      across.add(x - slideX, distance - z);
      upward.add(y - slideY, distance - z);
    });
    slideX += slidesX ? across.centringSlide() : 0;
    slideY += upward.centringSlide();
  }
  return spaces.map(({ place: [x, y, z] }, at) => {
    const position = [scale(x, slideX), scale(y, slideY), scale(z, distance)].reduce(add, pivot);
    return fromColumns(axes[at][0], axes[at][1], axes[at][2], position);
  });
}

/** The two points that fall farthest out along one axis of the picture. */
class Extremes {
  private low = { tangent: Infinity, depth: 1 };
  private high = { tangent: -Infinity, depth: 1 };

  add(offset: number, depth: number): void {
    const tangent = offset / depth;
    if (tangent < this.low.tangent) this.low = { tangent, depth };
    if (tangent > this.high.tangent) this.high = { tangent, depth };
  }

  /** How far the camera must slide for them to fall equally far from the middle. */
  centringSlide(): number {
    return (this.low.tangent + this.high.tangent) / (1 / this.low.depth + 1 / this.high.depth);
  }
}
