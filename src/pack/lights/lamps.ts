import { DIRECTIONAL_LAMP_ROWS, LAMP_ROWS } from '../../kernels/generated/layouts.ts';
import { fadeWidth, type Profile } from '../../scene/beam.ts';
import { add, cross, length, normalize, scale, subtract } from '../../scene/matrix.ts';
import type { AreaLamp, DirectionalLamp, Lamp, PointLamp, SpotLamp, Vec3 } from '../../scene/scene.ts';
import type { LightArena } from '../arena.ts';
import { brightness } from './brightness.ts';
import { type Glow, spreadOf } from './clusters.ts';

/** Single precision cannot tell which directions lie in a smaller disc. */
const LEAST_DISC_RADIANS = 1e-4;
/** The length of a spot's axis. Below 1, so that the estimate of its intensity is above 0 all over its cone. */
const SPOT_AXIS = 0.7;
/** A profile that reaches no further than this from its nadir is weighed as a spot is. */
const WIDEST_AIMED_RADIANS = 1.6;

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
  /** The word that is left for its trail, if scattered rays can find it. */
  trailWord?: number;
}

type Bulb = PointLamp | SpotLamp;

/** The words of a lamp's rows that do not hold floats. */
const WORDS = { areaTrail: 11, profile: 13, ballTrail: 14 };
/** The square of a smaller one is lost in single precision. */
const LEAST_BALL_RADIUS = 1e-12;

export const isBall = (lamp: Lamp): boolean => 'radius' in lamp && (lamp.radius ?? 0) >= LEAST_BALL_RADIUS;
export const hasBeam = (lamp: Lamp): boolean => 'beam' in lamp && lamp.beam !== undefined;

function packProfile(arena: LightArena, { verticalRadians, horizontalRadians, shares }: Profile): number {
  const row = arena.append(Uint32Array.of(verticalRadians.length, horizontalRadians.length));
  const values = new Float32Array(verticalRadians.length + horizontalRadians.length + shares.length);
  values.set([...verticalRadians, ...horizontalRadians]);
  values.set(shares, values.length - shares.length);
  arena.append(values);
  return row;
}

/** How far from its axis a lamp shines, and its mean share of its intensity there. */
function coneOf(lamp: Bulb): { coneRadians: number; share: number } {
  const outer = lamp.type === 'spot' ? lamp.outerConeRadians : Math.PI;
  if (!lamp.beam) return { coneRadians: outer, share: 1 };
  const { verticalRadians, steradians } = lamp.beam.profile;
  const coneRadians = Math.min(outer, verticalRadians[verticalRadians.length - 1] + 1e-4);
  return { coneRadians, share: Math.min(1, steradians / (2 * Math.PI * (1 - Math.cos(coneRadians)))) };
}

function packPointLamp(arena: LightArena, lamp: Bulb, profileRows: Map<Profile, number>): PackedLamp {
  const { positionWorld: centre, range, beam } = lamp;
  const radius = isBall(lamp) ? (lamp.radius ?? 0) : 0;
  const intensity = scale(lamp.color, lamp.intensityCandela);
  const direction = lamp.type === 'spot' ? normalize(lamp.directionWorld) : (beam?.nadirWorld ?? [0, 0, 0]);
  const coneScale = lamp.type === 'spot' ? 1 / fadeWidth(lamp) : 0;
  const coneOffset = lamp.type === 'spot' ? -Math.cos(lamp.outerConeRadians) * coneScale : 1;
  const row = arena.allocate(LAMP_ROWS);
  arena.floats.set([...centre, 0, ...intensity, range ? range ** -2 : 0], 4 * row);
  arena.floats.set([...direction, coneScale, radius, 0, 0, coneOffset, ...(beam?.frontWorld ?? [])], 4 * (row + 2));
  arena.words[4 * row + WORDS.profile] = (beam && profileRows.get(beam.profile)) ?? 0;

  const { coneRadians, share } = coneOf(lamp);
  const isAimed = lamp.type === 'spot' || coneRadians < WIDEST_AIMED_RADIANS;
  const glow: Glow = {
    min: subtract(centre, [radius, radius, radius]),
    max: add(centre, [radius, radius, radius]),
    centre,
    power: (share * brightness(intensity)) / (isAimed ? 2 * SPOT_AXIS : Math.sqrt(spreadOf(0))),
    axis: isAimed ? scale(direction, SPOT_AXIS) : [0, 0, 0],
    oneSided: 1,
    coneRadians: isAimed ? coneRadians : Math.PI,
  };
  return { row, glow, trailWord: radius > 0 ? 4 * row + WORDS.ballTrail : undefined };
}

function packAreaLamp(arena: LightArena, lamp: AreaLamp): PackedLamp {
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
  return { row, glow, trailWord: 4 * row + WORDS.areaTrail };
}

/** The lamps of the light tree. Those that scattered rays can find come first, in rows that follow one another. */
export function packLocalLamps(arena: LightArena, lamps: Lamp[]): PackedLamp[] {
  const bulbs = lamps.filter((lamp) => lamp.type === 'point' || lamp.type === 'spot');
  const profiles = new Set(bulbs.flatMap(({ beam }) => beam?.profile ?? []));
  const profileRows = new Map([...profiles].map((profile) => [profile, packProfile(arena, profile)]));
  const [balls, points] = [bulbs.filter(isBall), bulbs.filter((lamp) => !isBall(lamp))];
  return [
    ...lamps.filter((lamp) => lamp.type === 'area').map((lamp) => packAreaLamp(arena, lamp)),
    ...[...balls, ...points].map((lamp) => packPointLamp(arena, lamp, profileRows)),
  ];
}
