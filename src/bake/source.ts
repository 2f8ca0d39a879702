// The host's side of kernels/sources/bake.wesl.
import type { DeviceBuffer } from '../devices/device.ts';
import {
  FINISHED_QUEUE,
  MEASURES_BASE_COLOR,
  MEASURES_BUMPS,
  MEASURES_COLOR,
  MEASURES_DETAIL,
  MEASURES_FACING,
  MEASURES_FINISH,
  MEASURES_INDIRECT,
  MEASURES_LIGHT,
  MEASURES_OCCLUSION,
  RAY_QUEUE,
  TexelSource,
} from '../kernels/generated/layouts.ts';
import program from '../kernels/generated/programs/bake.ts';
import type { Constants } from '../kernels/program.ts';
import { encodeStruct } from '../kernels/struct.ts';
import type { KernelCall } from '../render/round.ts';
import type { RaySource } from '../render/settings.ts';
import { subtract } from '../scene/matrix.ts';
import type { Vec3 } from '../scene/scene.ts';

const MEASURES = {
  color: MEASURES_COLOR,
  light: MEASURES_LIGHT,
  indirect: MEASURES_INDIRECT,
  occlusion: MEASURES_OCCLUSION,
  detail: MEASURES_DETAIL,
  bumps: MEASURES_BUMPS,
  facing: MEASURES_FACING,
  baseColor: MEASURES_BASE_COLOR,
  finish: MEASURES_FINISH,
};

/** What the kernels can find out about a texel. */
export type Measure = keyof typeof MEASURES;

export const isLight = (measure: Measure): boolean => ['color', 'light', 'indirect'].includes(measure);

/** The table of kernels/sources/texel_sites.wesl, on the device, and what else all the maps of a surface share. */
export interface TexelSites {
  table: DeviceBuffer;
  firstRecord: number;
  firstTangent: number;
  distance: number;
  skyWorld: Vec3;
  unit: number;
}

const forBirths = (entry: string, when: boolean): KernelCall => ({ program, entry, launch: FINISHED_QUEUE, when });

function texelRound(calls: KernelCall[], measure: Measure): KernelCall[] {
  const after = (entry: string): number => calls.findIndex((call) => call.entry === entry) + 1;
  const shadows = calls.filter(({ entry }) => entry === 'intersectShadow' || entry === 'crossShadow');
  const toHits = [
    ...calls.slice(0, after('regenerate')),
    forBirths('leaveTexels', ['light', 'indirect', 'occlusion', 'detail'].includes(measure)),
    ...(measure === 'light' ? [{ program, entry: 'sealTexelShadows' }, ...shadows] : []),
    ...calls.slice(after('regenerate'), after('intersectClosest')),
    forBirths('landOnTexels', measure === 'color'),
    forBirths('measureTexels', !isLight(measure)),
  ];
  if (!isLight(measure)) {
    const ending = calls.filter(({ entry }) => entry === 'routeHits' || entry === 'sealHits');
    return [...toHits.filter((call) => !shadows.includes(call)), ...ending];
  }
  return [
    ...toHits,
    ...calls.slice(after('intersectClosest'), after('shadeEmitter')),
    { program, entry: 'noteFirstHits', launch: RAY_QUEUE },
    ...calls.slice(after('shadeEmitter')),
  ];
}

/** For irradiance, thinning out paths from their first hit on gives the least noise for the time. */
const lightConstants = (measure: Measure): Constants => (measure === 'color' ? {} : { ROULETTE_GROWTH: 1 });

export function texelRays({ table, skyWorld, ...sites }: TexelSites, measure: Measure): RaySource {
  return {
    program,
    constants: isLight(measure) ? lightConstants(measure) : { HAS_MEDIA: false, HAS_INTERFACES: false },
    buffers: { texelTable: table },
    excludesPixels: true,
    round: (calls) => texelRound(calls, measure),
    encode({ width }, { arrangement }) {
      const sky = subtract(skyWorld, arrangement.originWorld);
      return encodeStruct(TexelSource, { ...sites, skyWorld: sky, measure: MEASURES[measure], width });
    },
  };
}
