// The kernels of a wavefront, in the order in which a round runs them.
import type { Device, DeviceBuffer, Kernel } from '../devices/device.ts';
import {
  EMITTER_QUEUE,
  FINISHED_QUEUE,
  MEDIUM_QUEUE,
  MISS_QUEUE,
  RAY_QUEUE,
  SHADOW_QUEUE,
  SURFACE_QUEUE,
  TRACE_LAUNCH,
} from '../kernels/generated/layouts.ts';
import crossing from '../kernels/generated/programs/cross_shadow.ts';
import dimming from '../kernels/generated/programs/dim_shadow.ts';
import emission from '../kernels/generated/programs/emission.ts';
import features from '../kernels/generated/programs/features.ts';
import flight from '../kernels/generated/programs/flight.ts';
import gather from '../kernels/generated/programs/gather.ts';
import ground from '../kernels/generated/programs/ground.ts';
import pathLog from '../kernels/generated/programs/path_log.ts';
import photonSource from '../kernels/generated/programs/photon_source.ts';
import photons from '../kernels/generated/programs/photons.ts';
import route from '../kernels/generated/programs/route.ts';
import scatter from '../kernels/generated/programs/scatter.ts';
import schedule from '../kernels/generated/programs/schedule.ts';
import shade from '../kernels/generated/programs/shade.ts';
import trace from '../kernels/generated/programs/trace.ts';
import type { Constants, Program } from '../kernels/program.ts';

export interface KernelCall {
  program: Program;
  entry: string;
  /** The row of the `launches` buffer that sizes it. Without one it runs a single invocation. */
  launch?: number;
  /** With `false`, it is left out. */
  when?: boolean;
  /** Constants for this kernel alone. */
  own?: Constants;
}

export interface CompiledCall {
  kernel: Kernel;
  launch?: number;
}

/** How the samples up to `end` are traced. */
export interface Leg {
  end: number;
  /** Without one, the plain round. */
  round?: CompiledCall[];
  buffers?: Record<string, DeviceBuffer>;
}

const IN_ORDER = { ORDERS_SHADOWS: true };
const CAUSTICS = { HAS_CAUSTICS: true };

/** From the paths that have ended to the queues of hits. */
function findHits(source: Program, hasMedia: boolean): KernelCall[] {
  return [
    { program: source, entry: 'regenerate', launch: FINISHED_QUEUE },
    { program: schedule, entry: 'sealRays' },
    { program: trace, entry: 'intersectClosest', launch: TRACE_LAUNCH },
    { program: flight, entry: 'crossMedia', launch: RAY_QUEUE, when: hasMedia },
    { program: route, entry: 'routeHits', launch: RAY_QUEUE },
    { program: schedule, entry: 'sealHits' },
  ];
}

/** A path's radiance is always summed in the same order: emission, then the light sample, bounce after bounce. */
export function pathRound(source: Program, constants: Constants): KernelCall[] {
  const has = (...names: string[]): boolean => names.some((name) => constants[`HAS_${name}`]);
  const [gathers, logs] = [Boolean(constants.GATHERS_PHOTONS), Boolean(constants.LOGS_PATHS)];
  return [
    { program: schedule, entry: 'sealShading' },
    { program: dimming, entry: 'dimShadow', launch: SHADOW_QUEUE, when: has('VOLUMES') },
    { program: trace, entry: 'intersectShadow', launch: TRACE_LAUNCH, when: !has('INTERFACES') },
    { program: crossing, entry: 'crossShadow', launch: SHADOW_QUEUE, when: has('INTERFACES', 'PANES'), own: IN_ORDER },
    { program: gather, entry: 'gatherOnFloor', launch: FINISHED_QUEUE, when: gathers && has('GROUND') },
    { program: pathLog, entry: 'logEnds', launch: FINISHED_QUEUE, when: logs },
    ...findHits(source, has('MEDIA')),
    { program: pathLog, entry: 'logRays', launch: RAY_QUEUE, when: logs },
    { program: emission, entry: 'shadeEnvironment', launch: MISS_QUEUE },
    { program: ground, entry: 'shadeGround', launch: MISS_QUEUE, when: has('GROUND') },
    { program: emission, entry: 'shadeEmitter', launch: EMITTER_QUEUE, when: has('EMITTERS', 'AREA_LAMPS') },
    { program: scatter, entry: 'shadeMedium', launch: MEDIUM_QUEUE, when: has('MEDIA') },
    { program: gather, entry: 'gatherPhotons', launch: SURFACE_QUEUE, when: gathers, own: CAUSTICS },
    { program: shade, entry: 'shadeSurface', launch: SURFACE_QUEUE },
  ];
}

/** Photons share the kernels that trace. */
export function photonRound({ HAS_PANES, HAS_GROUND }: Constants): KernelCall[] {
  return [
    { program: schedule, entry: 'sealShading' },
    { program: trace, entry: 'intersectShadow', launch: TRACE_LAUNCH },
    { program: crossing, entry: 'crossShadow', launch: SHADOW_QUEUE, when: Boolean(HAS_PANES), own: IN_ORDER },
    ...findHits(photonSource, false),
    { program: photons, entry: 'landOnFloor', launch: MISS_QUEUE, when: Boolean(HAS_GROUND) },
    { program: photons, entry: 'shadePhoton', launch: SURFACE_QUEUE },
  ];
}

/** The same round up to the hits, so that it shares those kernels. Only guides take anything from a miss. */
export function featureRound(source: Program, isGuide: boolean): KernelCall[] {
  return [
    { program: schedule, entry: 'sealShading' },
    ...findHits(source, false),
    { program: features, entry: 'guideEnvironment', launch: MISS_QUEUE, when: isGuide },
    { program: features, entry: 'shadeFeatures', launch: SURFACE_QUEUE },
  ];
}

export async function compileRound(
  device: Device,
  round: readonly KernelCall[],
  constants: Constants,
): Promise<CompiledCall[]> {
  // Shading comes last in a round and takes longest to compile, so it starts first.
  const compiled = round
    .filter(({ when = true }) => when)
    .reverse()
    .map(async ({ program, entry, launch, own }) => ({
      kernel: await device.compile(program, entry, { ...constants, ...own }),
      launch,
    }));
  return (await Promise.all(compiled)).reverse();
}
