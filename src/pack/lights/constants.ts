import type { Constants } from '../../kernels/program.ts';
import type { Material } from '../../scene/material.ts';
import type { Environment, Lamp } from '../../scene/scene.ts';
import { brightness } from './brightness.ts';
import { meanOf } from './known-maps.ts';
import { discRadians, hasBeam, isBall } from './lamps.ts';

/** An emitter is sampled if it is this many times as bright as a map's mean. */
const WORTH_SAMPLING = 1.5;

/** A dimmer emitter is left to scattered rays, which find it with no more noise than they find the sky. */
export function isWorthSampling({ emissive, glowsUnseen }: Material, { map, tint }: Environment): boolean {
  return !map || glowsUnseen || Math.max(...emissive) > WORTH_SAMPLING * meanOf(map) * brightness(tint);
}

/** Which kinds of light the kernels must handle. Known before packing, so that they can compile meanwhile. */
export function lightConstants(environment: Environment, lamps: Lamp[], emissive: Material[]): Constants {
  const types = new Set(lamps.map((lamp) => lamp.type));
  return {
    HAS_ENVIRONMENT_MAP: environment.map !== undefined,
    HAS_DIRECTIONAL_LAMPS: types.has('directional'),
    HAS_SUN_DISCS: lamps.some((lamp) => lamp.type === 'directional' && discRadians(lamp) > 0),
    HAS_POINT_LAMPS: types.has('point') || types.has('spot'),
    HAS_SPOT_LAMPS: types.has('spot') || lamps.some(hasBeam),
    HAS_LAMP_PROFILES: lamps.some(hasBeam),
    HAS_AREA_LAMPS: types.has('area') || lamps.some(isBall),
    HAS_BALL_LAMPS: lamps.some(isBall),
    HAS_EMITTERS: emissive.length > 0,
    SAMPLES_EMITTERS: emissive.some((material) => isWorthSampling(material, environment)),
  };
}
