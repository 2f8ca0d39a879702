// How many pixels a unit of a mesh's length covers. The answer changes in steps, so that most moves of a camera keep it.
import type { Bounds } from '../bounds.ts';
import {
  add,
  column,
  dot,
  invert,
  length,
  multiply,
  normalize,
  scale,
  subtract,
  transformDirection,
  transformPoint,
} from '../matrix.ts';
import { intrinsicsOf, type Size } from '../projection.ts';
import type { Camera } from '../scene.ts';
import type { Matrix4, Vec3 } from '../vectors.ts';
import type { Density } from './dice.ts';

export interface Viewing {
  cameras: Camera[];
  size: Size;
}

/** A camera near the mesh, in the mesh's space. */
interface Eye {
  position: Vec3;
  forward: Vec3;
  /** Of the angle from `forward` that the picture stays within. */
  cosine: number;
  focalPixels: number;
  nearest: number;
}

/** Plain data, which tells whether a mesh must be diced again. */
export interface Sight {
  /** For the cameras that see all of the mesh at about one scale. */
  even: number;
  eyes: Eye[];
}

const MOST_EYES = 8;
/** What lies outside the picture shows only in shadows and reflections. */
const UNSEEN_SHARE = 1 / 8;

const roundedUp = (value: number): number => 2 ** (Math.ceil(2 * Math.log2(value)) / 2);
const snapped = (vector: Vec3, step: number): Vec3 => vector.map((value) => Math.round(value / step) * step) as Vec3;

export function sightOf({ min, max }: Bounds, placements: Matrix4[], { cameras, size }: Viewing): Sight {
  const [centre, radius] = [scale(add(min, max), 0.5), length(subtract(max, min)) / 2];
  const sight: Sight = { even: 0, eyes: [] };
  for (const worldFromObject of placements) {
    const stretch = Math.max(...[0, 1, 2].map((axis) => length(column(worldFromObject, axis))));
    for (const camera of cameras) {
      const { fx, fy } = intrinsicsOf(camera, size);
      const focalPixels = Math.max(fx, fy);
      const distance =
        length(subtract(column(camera.worldFromCamera, 3), transformPoint(worldFromObject, centre))) / stretch;
      const objectFromCamera = multiply(invert(worldFromObject), camera.worldFromCamera);
      const position = column(objectFromCamera, 3);
      if (camera.projection.type === 'orthographic')
        sight.even = Math.max(sight.even, roundedUp(focalPixels * stretch));
      else if (distance > 2 * radius)
        sight.even = Math.max(sight.even, roundedUp(focalPixels / (distance - radius / 2)));
      else if (position.every(Number.isFinite)) {
        const outside = length(
          position.map((value, axis) => Math.max(min[axis] - value, value - max[axis], 0)) as Vec3,
        );
        const nearest = roundedUp(Math.max(outside, radius / 256));
        const reach = Math.hypot(size.width / fx, size.height / fy) * (0.5 + Math.hypot(...(camera.shift ?? [])));
        sight.eyes.push({
          position: snapped(position, nearest / 2),
          forward: normalize(snapped(normalize(transformDirection(objectFromCamera, [0, 0, -1])), 0.2)),
          cosine: camera.projection.type === 'perspective' ? Math.cos(Math.atan(reach) + 0.4) : -1,
          focalPixels: roundedUp(focalPixels),
          nearest,
        });
      }
    }
  }
  return { ...sight, eyes: sight.eyes.sort((a, b) => a.nearest - b.nearest).slice(0, MOST_EYES) };
}

/** For edges of that many pixels. */
export function densityOf({ even, eyes }: Sight, edgePixels: number): Density {
  return (point) => {
    let most = even;
    for (const { position, forward, cosine, focalPixels, nearest } of eyes) {
      const offset = subtract(point, position);
      const distance = length(offset);
      const share = dot(offset, forward) >= cosine * distance ? 1 : UNSEEN_SHARE;
      most = Math.max(most, (share * focalPixels) / Math.max(distance, nearest));
    }
    return most / edgePixels;
  };
}
