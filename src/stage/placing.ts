// Where one of a job's objects goes: its size, its turn, and what it stands on.
import type { JobObject } from '../job/staging.ts';
import { InputError } from '../platform/errors.ts';
import { radians } from '../scene/angles.ts';
import { type Bounds, transformBounds } from '../scene/bounds.ts';
import { add, compose, multiply, scale, subtract, transformPoint, vectorAt } from '../scene/matrix.ts';
import { exactBounds } from '../scene/measure.ts';
import type { Matrix4, Placement, Vec3 } from '../scene/scene.ts';

/** Each is called only if the object needs it. */
export interface Surroundings {
  /** The object's instances, in its file's space. */
  own(): Placement[];
  /** Those of the job's `scene`. */
  scene(): Placement[];
  /** Those already placed that a name stands for. */
  named(key: string): Placement[];
  place: string;
}

/** Of an object's height, the part that it stands on. A lamp's shade may hang over things that its foot does not. */
const FOOT_SHARE = 0.05;
/** Of the scene's height, the part in which a surface counts as its floor. */
const FLOOR_SHARE = 0.15;
/** Of an object's size, so that its underside does not fight with what it stands on. */
const CLEARANCE = 1e-4;

const ORIGIN: Vec3 = [0, 0, 0];
const UNTURNED = [0, 0, 0, 1];
const UNSCALED = [1, 1, 1];

function turnAbout(axis: number, degrees: number): Matrix4 {
  const rotation = [0, 0, 0, Math.cos(radians(degrees) / 2)];
  rotation[axis] = Math.sin(radians(degrees) / 2);
  return compose(ORIGIN, rotation, UNSCALED);
}

export const translation = (move: Vec3): Matrix4 => compose(move, UNTURNED, UNSCALED);

/** The turns are about the fixed axes X, Y and Z, in that order. */
export function scaledAndTurned(size: Vec3, degrees: Vec3): Matrix4 {
  const scaled: Matrix4 = compose(ORIGIN, UNTURNED, size);
  return degrees.reduce((before, angle, axis) => multiply(turnAbout(axis, angle), before), scaled);
}

/** Thousands of objects may ask for the size of one model. */
const knownBounds = new WeakMap<Placement[], Bounds | undefined>();

function boundsOf(instances: Placement[], place: string, what: string): Bounds {
  const bounds = knownBounds.get(instances) ?? exactBounds(instances);
  knownBounds.set(instances, bounds);
  if (bounds) return bounds;
  throw new InputError({ place, problem: `${what} has nothing to measure`, remedy: 'Give a position and a scale' });
}

function scaleOf({ scale: given = 1, size }: JobObject, { own, place }: Surroundings): Vec3 {
  if (size === undefined) return typeof given === 'number' ? [given, given, given] : given;
  const { min, max } = boundsOf(own(), `${place}.size`, 'the model');
  const sides = subtract(max, min);
  const wanted = typeof size === 'number' ? [] : [size.width, size.height, size.depth];
  const axis = wanted.findIndex((side) => side !== undefined);
  const factor = typeof size === 'number' ? size / Math.max(...sides) : (wanted[axis] as number) / sides[axis];
  if (Number.isFinite(factor)) return [factor, factor, factor];
  throw new InputError({ place: `${place}.size`, problem: 'the model is flat that way', remedy: 'Give another side' });
}

/** What is left of a polygon on the low side of a plane across one axis, or with `sign` -1 on the high side. */
function clip(polygon: Vec3[], axis: number, limit: number, sign: number): Vec3[] {
  return polygon.flatMap((from, at) => {
    const to = polygon[(at + 1) % polygon.length];
    const [a, b] = [sign * (from[axis] - limit), sign * (to[axis] - limit)];
    const crossing = a * b < 0 ? [add(from, scale(subtract(to, from), a / (a - b)))] : [];
    return a <= 0 ? [from, ...crossing] : crossing;
  });
}

function eachTriangle(instances: Placement[], visit: (corners: Vec3[]) => void): void {
  for (const { mesh, worldFromObject } of instances) {
    for (const { positions, indices } of mesh.primitives) {
      const corner = (at: number): Vec3 => transformPoint(worldFromObject, vectorAt(positions, indices[at]));
      for (let at = 0; at < indices.length; at += 3) visit([corner(at), corner(at + 1), corner(at + 2)]);
    }
  }
}

/** The highest point over the foot, of the triangles that lie wholly below `ceiling`. */
function topUnder({ min, max }: Bounds, support: Placement[], ceiling = Infinity): number {
  let top = -Infinity;
  eachTriangle(support, (corners) => {
    const highest = Math.max(corners[0][1], corners[1][1], corners[2][1]);
    if (highest > ceiling || highest <= top) return;
    let polygon = corners;
    for (const axis of [0, 2]) polygon = clip(clip(polygon, axis, max[axis], 1), axis, min[axis], -1);
    for (const [, y] of polygon) top = Math.max(top, y);
  });
  return top;
}

function footOf(own: Placement[], box: Bounds): Bounds {
  const ankle = box.min[1] + FOOT_SHARE * (box.max[1] - box.min[1]);
  const foot: Bounds = { min: [...box.max], max: [...box.min] };
  for (const { mesh, worldFromObject: m } of own) {
    for (const { positions: p, indices } of mesh.primitives) {
      for (let corner = 0; corner < indices.length; corner++) {
        const at = 3 * indices[corner];
        if (!(m[1] * p[at] + m[5] * p[at + 1] + m[9] * p[at + 2] + m[13] <= ankle)) continue;
        for (const [axis, value] of transformPoint(m, vectorAt(p, indices[corner])).entries()) {
          foot.min[axis] = Math.min(foot.min[axis], value);
          foot.max[axis] = Math.max(foot.max[axis], value);
        }
      }
    }
  }
  return foot.min[0] <= foot.max[0] ? foot : box;
}

/** The move that stands the object, scaled and turned, on its support. */
function moveOnto(on: string, position: Vec3 | undefined, own: Placement[], around: Surroundings): Vec3 {
  const place = `${around.place}.on`;
  const box = boundsOf(own, place, 'the model');
  const foot = footOf(own, box);
  const support = on === 'floor' ? around.scene() : around.named(on);
  const under = on === 'floor' ? exactBounds(support) : boundsOf(support, place, `"${on}"`);
  const centring =
    under && on !== 'floor' ? scale(subtract(add(under.min, under.max), add(foot.min, foot.max)), 0.5) : ORIGIN;
  const [x, lift, z] = position ?? [centring[0], 0, centring[2]];
  let height = 0;
  if (under) {
    const ceiling = on === 'floor' ? under.min[1] + FLOOR_SHARE * (under.max[1] - under.min[1]) : undefined;
    const top = topUnder(transformBounds(translation([x, 0, z]), foot), support, ceiling);
    height = top > -Infinity ? top : on === 'floor' ? under.min[1] : under.max[1];
  }
  return [x, height + lift - box.min[1] + CLEARANCE * Math.max(...subtract(box.max, box.min)), z];
}

/** `worldFromModel`. */
export function placeObject(object: JobObject, around: Surroundings): Matrix4 {
  const { position, rotation = ORIGIN, on } = object;
  const shaped = scaledAndTurned(scaleOf(object, around), rotation);
  const own = (): Placement[] =>
    around.own().map((instance) => ({ ...instance, worldFromObject: multiply(shaped, instance.worldFromObject) }));
  const move = on === undefined ? (position ?? ORIGIN) : moveOnto(on, position, own(), around);
  return multiply(translation(move), shaped);
}
