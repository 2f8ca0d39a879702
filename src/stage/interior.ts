// Pictures of a room. The default rig is a sky, which does not reach in, so a room with no light of its own gets lamps.
import { type Bounds, sceneBounds } from '../scene/bounds.ts';
import { firstMet } from '../scene/inside-out.ts';
import type { Lamp, Scene, Vec3 } from '../scene/scene.ts';

/** Each probe visits every instance. */
const MOST_INSTANCES = 10_000;
const MOST_LAMPS_ACROSS = 3;
/** In heights of the room. Lamps hang clear of beams and coving. */
const LAMP = { spacing: 1.2, side: 0.35, drop: 0.12 };
/** Where a lamp is tried within its part of the room, until one place has a ceiling above and room below. */
const SPOTS = [0.51, 0.32, 0.71];
/** With what the walls give back, white surfaces come out near 1, as under a rig. */
const FLOOR_LUX = 2;

/** From a point along an axis to the first surface; undefined if there is none. */
function reachAlong(scene: Scene, { min, max }: Bounds, from: Vec3, axis: number, sign: number): number | undefined {
  const span = 1.01 * (max[axis] - min[axis]);
  const { fraction } = firstMet(scene, from, from.with(axis, from[axis] + sign * span) as Vec3);
  return fraction < 1 ? fraction * span : undefined;
}

/** The box between the surfaces around a point, if it has a ceiling, a floor and at least three walls. */
export function roomAround(scene: Scene, point: Vec3): Bounds | undefined {
  const bounds = scene.instances.length <= MOST_INSTANCES ? sceneBounds(scene) : undefined;
  if (!bounds || point.some((at, axis) => at <= bounds.min[axis] || at >= bounds.max[axis])) return undefined;
  const room: Bounds = { min: [...bounds.min], max: [...bounds.max] };
  let openings = 0;
  for (const axis of [1, 0, 2]) {
    for (const sign of [1, -1]) {
      const reach = reachAlong(scene, bounds, point, axis, sign);
      if (reach !== undefined) (sign > 0 ? room.max : room.min)[axis] = point[axis] + sign * reach;
      else if (axis === 1 || ++openings > 1) return undefined;
    }
  }
  return room;
}

/** Panels that no camera sees, which shine down from under the ceiling. */
export function roomLamps(scene: Scene, room: Bounds): Lamp[] {
  const { min, max } = room;
  const bounds = sceneBounds(scene) ?? room;
  const [width, height, depth] = max.map((high, axis) => high - min[axis]);
  const [columns, rows] = [width, depth].map((side) =>
    Math.min(Math.max(Math.round(side / (LAMP.spacing * height)), 1), MOST_LAMPS_ACROSS),
  );
  const half = (LAMP.side * Math.min(height, width, depth)) / 2;
  const placeIn = (column: number, row: number, spot: number): Vec3 | undefined => {
    const probe: Vec3 = [
      min[0] + (width * (column + spot)) / columns,
      min[1] + 0.7 * height,
      min[2] + (depth * (row + spot)) / rows,
    ];
    const [above, below] = [1, -1].map((sign) => reachAlong(scene, bounds, probe, 1, sign));
    if (above === undefined || (below ?? 0) < 0.15 * height) return undefined;
    return probe.with(1, probe[1] + Math.max(above - LAMP.drop * height, 0)) as Vec3;
  };
  const luminanceNits = (FLOOR_LUX * width * depth) / (columns * rows * Math.PI * 4 * half * half);
  return Array.from({ length: columns * rows }).flatMap((_, at): Lamp[] => {
    const positionWorld = SPOTS.reduce<Vec3 | undefined>(
      (found, spot) => found ?? placeIn(at % columns, Math.floor(at / columns), spot),
      undefined,
    );
    if (!positionWorld || !(half > 0)) return [];
    return [
      {
        type: 'area',
        name: 'room',
        color: [1, 1, 1],
        positionWorld,
        halfWidthWorld: [half, 0, 0],
        halfHeightWorld: [0, 0, half],
        luminanceNits,
      },
    ];
  });
}
