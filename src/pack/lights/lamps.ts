import { DIRECTIONAL_LAMP_ROWS, LAMP_ROWS } from '../../kernels/generated/layouts.ts';
import { add, cross, length, normalize, scale, subtract } from '../../scene/matrix.ts';
import type { AreaLamp, DirectionalLamp, PointLamp, SpotLamp, Vec3 } from '../../scene/scene.ts';
import type { LightArena } from '../arena.ts';
import { brightness } from './brightness.ts';
import { type Glow, spreadOf } from './clusters.ts';

/** Single precision cannot tell which directions lie in a smaller disc. */
const LEAST_DISC_RADIANS = 1e-4;
/** The length of a spot's axis. Below 1, so that the estimate of its intensity is above 0 all over its cone. */
const SPOT_AXIS = 0.7;

/** 0 for a lamp that is sampled as a single direction. */
export function discRadians({ angularRadiusRadians = 0 }: DirectionalLamp): number {
  return angularRadiusRadians < LEAST_DISC_RADIANS ? 0 : Math.min(angularRadiusRadians, Math.PI / 2);
}

/** Gives the first one's row. */
export function packDirectionalLamps(arena: LightArena, lamps: DirectionalLamp[]): number {
  const row = arena.allocate(DIRECTIONAL_LAMP_ROWS * lamps.length);
  for (const [index, lamp] of lamps.entries()) {
    const radius = discRadians(lamp);
    const toward = scale(normalize(lamp.directionWorld), -1);
    const values = [...toward, (2 * Math.sin(radius / 2)) ** 2, ...scale(lamp.color, lamp.illuminanceLux), radius];
    arena.floats.set(values, 4 * (row + DIRECTIONAL_LAMP_ROWS * index));
  }
  return row;
}

export interface PackedLamp {
  row: number;
  glow: Glow;
}

/**
 * The range of cosines over which a spot fades out. glTF leaves the curve between its two cones to the renderer. This is
 * Blender's, so a spot from there looks as its author saw it: the rim from inner to outer angle, as a share of the cone.
 */
function fadeWidth({ innerConeRadians, outerConeRadians }: SpotLamp): number {
  const blend = outerConeRadians > 0 ? 1 - innerConeRadians / outerConeRadians : 0;
  return Math.max(1e-6, blend * (1 - Math.cos(outerConeRadians)));
}

export function packPointLamp(arena: LightArena, lamp: PointLamp | SpotLamp): PackedLamp {
  const { positionWorld: centre, range } = lamp;
  const intensity = scale(lamp.color, lamp.intensityCandela);
  const row = arena.allocate(LAMP_ROWS);
  arena.floats.set([...centre, 0, ...intensity, range ? range ** -2 : 0, 0, 0, 0, 0, 0, 0, 0, 1], 4 * row);
  const power = brightness(intensity) / Math.sqrt(spreadOf(0));
  const glow: Glow = { min: centre, max: centre, centre, power, axis: [0, 0, 0], oneSided: 1, coneRadians: Math.PI };
  if (lamp.type === 'spot') {
    const direction = normalize(lamp.directionWorld);
    const coneScale = 1 / fadeWidth(lamp);
    arena.floats.set([...direction, coneScale, 0, 0, 0, -Math.cos(lamp.outerConeRadians) * coneScale], 4 * (row + 2));
    glow.axis = scale(direction, SPOT_AXIS);
    glow.power = brightness(intensity) / (2 * SPOT_AXIS);
    glow.coneRadians = lamp.outerConeRadians;
  }
  return { row, glow };
}

/** The word of an area lamp's rows that is left for its trail. */
export const AREA_LAMP_TRAIL_WORD = 11;

export function packAreaLamp(arena: LightArena, lamp: AreaLamp): PackedLamp {
  const { positionWorld: centre, halfWidthWorld, halfHeightWorld } = lamp;
  const radiance = scale(lamp.color, lamp.luminanceNits);
  const row = arena.allocate(LAMP_ROWS);
  arena.floats.set([...centre, 1, ...radiance, 0, ...halfWidthWorld, 0, ...halfHeightWorld, 0], 4 * row);
  const quarterArea = cross(halfWidthWorld, halfHeightWorld);
  const reach = centre.map((_, axis) => Math.abs(halfWidthWorld[axis]) + Math.abs(halfHeightWorld[axis])) as Vec3;
  const glow: Glow = {
    min: subtract(centre, reach),
    max: add(centre, reach),
    centre,
    power: 2 * length(quarterArea) * brightness(radiance),
    axis: normalize(quarterArea),
    oneSided: 1,
    coneRadians: Math.PI,
  };
  return { row, glow };
}
