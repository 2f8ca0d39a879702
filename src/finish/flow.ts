// Optical flow: how many pixels the point that each pixel shows has moved by the next picture.
import { add, invert, multiply, scale, transformPoint, vectorAt } from '../scene/matrix.ts';
import type { Size } from '../scene/projection.ts';
import { type Pixel, projectorOf } from '../scene/projector.ts';
import { sameItems } from '../scene/same.ts';
import type { Camera, Instance, Mesh, Vec3 } from '../scene/scene.ts';
import type { Moment } from '../stage/plan.ts';
import { canRasterise, rasterise } from './rasterise.ts';

/** The passes that flow and labels are made from. */
export interface Sighting extends Size {
  objectId: Float32Array;
  position: Float32Array;
  depth: Float32Array;
}

/** Whether its vertices have moved and its triangles are still the same ones. */
function isDeformed(from: Mesh, to: Mesh): boolean {
  const matches = sameItems(from.primitives, to.primitives, (a, b) => a.indices.length === b.indices.length);
  return matches && !sameItems(from.primitives, to.primitives, (a, b) => a.positions === b.positions);
}

/** Finds the triangle that each of the instance's pixels shows, and follows it. */
function followSurface(
  from: Instance,
  to: Instance,
  camera: Camera,
  seen: Sighting,
  land: (pixel: number, point: Vec3) => void,
): void {
  const misses = new Map<number, number>();
  rasterise(from, camera, seen, ({ pixel, depth, primitive, corner, weights }) => {
    const miss = Math.abs(depth - seen.depth[pixel]);
    if (seen.objectId[pixel] !== from.id + 1 || miss >= (misses.get(pixel) ?? Infinity)) return;
    misses.set(pixel, miss);
    const { positions, indices } = to.mesh.primitives[primitive];
    const corners = weights.map((weight, at) => scale(vectorAt(positions, indices[corner + at]), weight));
    land(pixel, transformPoint(to.worldFromObject, corners.reduce(add)));
  });
}

/** Right and down. It is 0 for what the next picture cannot show, and for a background that is not the environment. */
export function flowOf(now: Moment, next: Moment, seen: Sighting, showsEnvironment: boolean): Float32Array {
  const { width, height, objectId, position } = seen;
  const flow = new Float32Array(2 * width * height);
  const [before, after] = [projectorOf(now.camera, seen), projectorOf(next.camera, seen)];
  const centreOf = (pixel: number): Pixel => [(pixel % width) + 0.5, Math.floor(pixel / width) + 0.5];
  // A panorama's sides meet, so the short way may lead out of the picture.
  const wraps = now.camera.projection.type === 'equirectangular';
  const across = (step: number): number => (wraps ? step - width * Math.round(step / width) : step);
  const write = (pixel: number, from: Pixel | undefined, to: Pixel | undefined): void =>
    flow.set(from && to ? [across(to[0] - from[0]), to[1] - from[1]] : [0, 0], 2 * pixel);
  const later = new Map(next.scene.instances.map((instance) => [instance.id, instance]));
  const shown = new Set(objectId);
  const pairs = now.scene.instances.flatMap((from) => {
    const to = later.get(from.id);
    return to && shown.has(from.id + 1) ? [{ from, to }] : [];
  });
  const moves = new Map(
    pairs.map(({ from, to }) => [from.id + 1, multiply(to.worldFromObject, invert(from.worldFromObject))]),
  );
  for (let pixel = 0; pixel < width * height; pixel++) {
    const move = moves.get(objectId[pixel]);
    // The point's own place, and not the pixel's centre, so that the rounding of both ends cancels.
    const point = vectorAt(position, pixel);
    if (move) write(pixel, before.point(point), after.point(transformPoint(move, point)));
    else if (objectId[pixel] === 0 && showsEnvironment)
      write(pixel, centreOf(pixel), after.direction(before.directionAt(centreOf(pixel))));
  }
  for (const { from, to } of canRasterise(now.camera) ? pairs : []) {
    if (!isDeformed(from.mesh, to.mesh)) continue;
    followSurface(from, to, now.camera, seen, (pixel, point) => write(pixel, centreOf(pixel), after.point(point)));
  }
  return flow;
}
