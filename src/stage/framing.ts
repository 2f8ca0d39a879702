import { type Orbit, orbitDirection, orbitUp } from '../scene/angles.ts';
import { add, column, fromColumns, lookAt, scale, subtract } from '../scene/matrix.ts';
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

/** The space in which a camera with a shifted lens is an ordinary one: what measures a point there, and what places it. */
function sheared([right, , back]: Vec3[], up: Vec3 = [0, 1, 0]): { measure: Vec3[]; place: Vec3[] } {
  const { axes, slope } = levelAxes(back, up);
  const [, upright, level] = axes;
  return {
    measure: [right, add(upright, scale(level, slope)), level],
    place: [right, upright, subtract(level, scale(upright, slope))],
  };
}

/** Writes each point along a camera's axes, of which z is toward the camera. */
function measured(offsets: Float64Array, axes: Vec3[], points: Float64Array): Float64Array {
  for (const [axis, [x, y, z]] of axes.entries()) {
    for (let at = 0; at < offsets.length; at += 3) {
      points[at + axis] = offsets[at] * x + offsets[at + 1] * y + offsets[at + 2] * z;
    }
  }
  return points;
}

/** `sides` are how far out the left, right, bottom, top and near planes lie. */
function pushSides(sides: Float64Array, points: Float64Array, slopeX: number, slopeY: number): void {
  for (let at = 0; at < points.length; at += 3) {
    const x = points[at];
    const y = points[at + 1];
    const z = points[at + 2];
    if (slopeX * z - x > sides[0]) sides[0] = slopeX * z - x;
    if (slopeX * z + x > sides[1]) sides[1] = slopeX * z + x;
    if (slopeY * z - y > sides[2]) sides[2] = slopeY * z - y;
    if (slopeY * z + y > sides[3]) sides[3] = slopeY * z + y;
    if (z > sides[4]) sides[4] = z;
  }
}

/** Where cameras at one distance from the model stand, so that it fits the picture from each of `orbits`. */
export function frame(hull: Hull, orbits: Orbit[], framing: Framing): number[][] {
  const pivot = framing.target ?? hull.center;
  const offsets = new Float64Array(3 * hull.points.length);
  for (const [at, point] of hull.points.entries()) offsets.set(subtract(point, pivot), 3 * at);
  const axes = orbits.map((orbit) => {
    const rotation = lookAt(orbitDirection(orbit), [0, 0, 0], framing.up ?? orbitUp(orbit));
    return [column(rotation, 0), column(rotation, 1), column(rotation, 2)];
  });
  const perspective = framing.optics.projection.type === 'perspective';
  const spaces = axes.map((own) =>
    framing.level && perspective ? sheared(own, framing.up) : { measure: own, place: own },
  );
  const seen = new Float64Array(offsets.length);

  const { fx, fy } = intrinsicsOf(framing.optics, framing.size);
  const slopeX = perspective ? (framing.fill * framing.size.width) / 2 / fx : 0;
  const slopeY = perspective ? (framing.fill * framing.size.height) / 2 / fy : 0;
  // Push the four sides of the frustum, narrowed by `fill`, against the model.
  const sides = new Float64Array(5).fill(-Infinity);
  for (const { measure } of spaces) pushSides(sides, measured(offsets, measure, seen), slopeX, slopeY);
  const [left, right, bottom, top, nearest] = sides;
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
    for (const { measure } of spaces) {
      measured(offsets, measure, seen);
      if (slidesX) across.add(seen, 0, slideX, distance);
      upward.add(seen, 1, slideY, distance);
    }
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

  add(points: Float64Array, axis: number, slide: number, distance: number): void {
    for (let at = 0; at < points.length; at += 3) {
      const depth = distance - points[at + 2];
      const tangent = (points[at + axis] - slide) / depth;
      if (tangent < this.low.tangent) this.low = { tangent, depth };
      if (tangent > this.high.tangent) this.high = { tangent, depth };
    }
  }

  /** How far the camera must slide for them to fall equally far from the middle. */
  centringSlide(): number {
    return (this.low.tangent + this.high.tangent) / (1 / this.low.depth + 1 / this.high.depth);
  }
}
