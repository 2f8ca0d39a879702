// A photographer's sweep: a floor that curves up into a wall behind the model, large enough to fill the picture.
import { linearColor } from '../job/color.ts';
import type { SweepGround } from '../job/grounds.ts';
import { createMaterial, type Material } from '../scene/material.ts';
import {
  column,
  cross,
  fromColumns,
  invert,
  length,
  normalize,
  transformDirection,
  transformPoint,
} from '../scene/matrix.ts';
import { intrinsicsOf, type Size } from '../scene/projection.ts';
import { latest } from '../scene/same.ts';
import type { Camera, Matrix4, Mesh, Placement, Scene, Vec3 } from '../scene/scene.ts';
import { floorCentre } from './ground.ts';
import type { Hull } from './hull.ts';

/** In the model's radii. The curve starts behind the model and ends in the wall. */
const CURVE = { start: 1.25, radius: 2, segments: 32 };
const WALL = CURVE.start + CURVE.radius;
const LEAST_REACH = 4;
/** In the camera's distances, for a view that is too wide to fill. */
const MOST_REACH = 16;
const PAPER = 0.8;

export interface Sweep extends Placement {
  material: Material;
  /** All that its mesh depends on, so that two sweeps can be compared as text. */
  reach: Vec3;
}

/** It stands at the origin with its wall toward -Z, and the model's radius is 1. */
function sweepMesh(halfWidth: number, height: number, front: number, material: number): Mesh {
  const curve = Array.from({ length: CURVE.segments + 1 }, (_, step) => {
    const angle = (step / CURVE.segments) * (Math.PI / 2);
    const [sine, cosine] = [Math.sin(angle), Math.cos(angle)];
    return { y: CURVE.radius * (1 - cosine), z: -CURVE.start - CURVE.radius * sine, normal: [0, cosine, sine] };
  });
  const rows = [{ y: 0, z: front, normal: [0, 1, 0] }, ...curve, { y: height, z: -WALL, normal: [0, 0, 1] }];
  const primitive = {
    positions: Float32Array.from(rows.flatMap(({ y, z }) => [-halfWidth, y, z, halfWidth, y, z])),
    normals: Float32Array.from(rows.flatMap(({ normal }) => [...normal, ...normal])),
    indices: Uint32Array.from(rows.slice(1).flatMap((_, row) => [0, 1, 3, 0, 3, 2].map((corner) => 2 * row + corner))),
    uvs: [],
    material,
    isBackdrop: true,
  };
  return { name: 'sweep', primitives: [primitive] };
}

function worldFromSweep(hull: Hull, { worldFromCamera }: Camera): Matrix4 {
  const [x, , z] = column(worldFromCamera, 2);
  const [upX, , upZ] = column(worldFromCamera, 1);
  // Seen from straight above, the wall lies toward the top of the picture.
  const front = normalize(Math.hypot(x, z) > 1e-6 ? [x, 0, z] : [-upX, 0, -upZ]);
  const sized = (axis: Vec3): Vec3 => axis.map((value) => value * hull.radius) as Vec3;
  return fromColumns(sized(cross([0, 1, 0], front)), sized([0, 1, 0]), sized(front), floorCentre(hull));
}

/** Its half width, height and front, which hold the points where the picture's corners meet its floor or wall. */
function reachOf(sweepFromWorld: Matrix4, camera: Camera, size: Size): Vec3 {
  const inSweep = (point: Vec3): Vec3 => transformPoint(sweepFromWorld, transformPoint(camera.worldFromCamera, point));
  const most = MOST_REACH * Math.max(length(inSweep([0, 0, 0])), LEAST_REACH);
  if (camera.projection.type === 'equirectangular') return [most, LEAST_REACH, most];
  const { fx, fy, cx, cy } = intrinsicsOf(camera, size);
  const isParallel = camera.projection.type === 'orthographic';
  const points = [0, 1, 2, 3].map((corner) => {
    const [x, y] = [((corner & 1) * size.width - cx) / fx, (cy - (corner >> 1) * size.height) / fy];
    const origin = inSweep(isParallel ? [x, y, 0] : [0, 0, 0]);
    const ahead = transformDirection(camera.worldFromCamera, isParallel ? [0, 0, -1] : [x, y, -1]);
    const direction = normalize(transformDirection(sweepFromWorld, ahead));
    const distances = [-origin[1] / direction[1], (-WALL - origin[2]) / direction[2]];
    const distance = Math.min(most, ...distances.filter((along) => along > 0));
    return origin.map((value, axis) => value + distance * direction[axis]);
  });
  // Whole numbers, so that the views of a turntable share one mesh.
  const reach = (of: (point: number[]) => number): number => Math.ceil(1.25 * Math.max(LEAST_REACH, ...points.map(of)));
  return [reach(([x]) => Math.abs(x)), reach(([, y]) => y), reach(([, , z]) => z)];
}

/** Gives the sweep for each camera. It wears the material that follows a scene's own. */
export function sweeper(ground: SweepGround, hull: Hull, size: Size): (camera: Camera, scene: Scene) => Sweep {
  const { color = [PAPER, PAPER, PAPER], roughness = 1 } = ground;
  const baseColor = linearColor(color).map((albedo) => Math.min(albedo, 1)) as Vec3;
  const specular = roughness < 1 ? 1 : 0;
  const material = createMaterial({ name: 'sweep', baseColor, metallic: 0, roughness, specular });
  const meshOf = latest(sweepMesh);
  return (camera, { materials }) => {
    const worldFromObject = worldFromSweep(hull, camera);
    const reach = reachOf(invert(worldFromObject), camera, size);
    return { name: 'sweep', mesh: meshOf(...reach, materials.length), worldFromObject, material, reach };
  };
}

/** What is traced. Everything that counts or names the scene's parts goes by the scene without it. */
export function withSweep(scene: Scene, sweep: Sweep | undefined): Scene {
  if (!sweep) return scene;
  const { material, reach: _, ...placement } = sweep;
  const instances = [...scene.instances, { ...placement, id: -1 }];
  return { ...scene, instances, materials: [...scene.materials, material] };
}
