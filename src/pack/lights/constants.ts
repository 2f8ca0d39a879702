import type { Constants } from '../../kernels/program.ts';
import type { Environment, Lamp } from '../../scene/scene.ts';
import { discRadians } from './lamps.ts';

/** Which kinds of light the kernels must handle. Known before packing, so that they can compile meanwhile. */
export function lightConstants(environment: Environment, lamps: Lamp[], hasEmitters: boolean): Constants {
  const types = new Set(lamps.map((lamp) => lamp.type));
  return {
    HAS_ENVIRONMENT_MAP: environment.map !== undefined,
    HAS_DIRECTIONAL_LAMPS: types.has('directional'),
    HAS_SUN_DISCS: lamps.some((lamp) => lamp.type === 'directional' && discRadians(lamp) > 0),
    HAS_POINT_LAMPS: types.has('point') || types.has('spot'),
    HAS_SPOT_LAMPS: types.has('spot'),
    HAS_AREA_LAMPS: types.has('area'),
    HAS_EMITTERS: hasEmitters,
  };
}
