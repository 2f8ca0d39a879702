// The kernels of a wavefront, in the order in which a round runs them.
import type { Device, Kernel } from '../devices/device.ts';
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
import camera from '../kernels/generated/programs/camera.ts';
import emission from '../kernels/generated/programs/emission.ts';
import features from '../kernels/generated/programs/features.ts';
import flight from '../kernels/generated/programs/flight.ts';
import ground from '../kernels/generated/programs/ground.ts';
import route from '../kernels/generated/programs/route.ts';
import scatter from '../kernels/generated/programs/scatter.ts';
import schedule from '../kernels/generated/programs/schedule.ts';
import shade from '../kernels/generated/programs/shade.ts';
import trace from '../kernels/generated/programs/trace.ts';
import type { Constants, Program } from '../kernels/program.ts';

export interface Stage {
  program: Program;
  entry: string;
  /** The row of the `launches` buffer that sizes it. Without one it runs a single invocation. */
  launch?: number;
}

export interface CompiledStage {
  kernel: Kernel;
  launch?: number;
}

/** A path's radiance is always summed in the same order: emission, then the light sample, bounce after bounce. */
export function pathStages(constants: Constants): Stage[] {
  const hasEmitters = constants.HAS_EMITTERS || constants.HAS_AREA_LAMPS;
  return [
    { program: schedule, entry: 'sealShading' },
    constants.HAS_INTERFACES
      ? { program: flight, entry: 'crossShadow', launch: SHADOW_QUEUE }
      : { program: trace, entry: 'intersectShadow', launch: TRACE_LAUNCH },
    { program: camera, entry: 'regenerate', launch: FINISHED_QUEUE },
    { program: schedule, entry: 'sealRays' },
    { program: trace, entry: 'intersectClosest', launch: TRACE_LAUNCH },
    ...(constants.HAS_MEDIA ? [{ program: flight, entry: 'crossMedia', launch: RAY_QUEUE }] : []),
    { program: route, entry: 'routeHits', launch: RAY_QUEUE },
    { program: schedule, entry: 'sealHits' },
    { program: emission, entry: 'shadeEnvironment', launch: MISS_QUEUE },
    ...(constants.HAS_GROUND ? [{ program: ground, entry: 'shadeGround', launch: MISS_QUEUE }] : []),
    ...(hasEmitters ? [{ program: emission, entry: 'shadeEmitter', launch: EMITTER_QUEUE }] : []),
    ...(constants.HAS_MEDIA ? [{ program: scatter, entry: 'shadeMedium', launch: MEDIUM_QUEUE }] : []),
    { program: shade, entry: 'shadeSurface', launch: SURFACE_QUEUE },
  ];
}

/** The same round up to the hits, so that it shares those kernels. Only guides take anything from a miss. */
export function featureStages(isGuide: boolean): Stage[] {
  const round = pathStages({}).filter(({ entry }) => entry !== 'intersectShadow' && !entry.startsWith('shade'));
  return [
    ...round,
    ...(isGuide ? [{ program: features, entry: 'guideEnvironment', launch: MISS_QUEUE }] : []),
    { program: features, entry: 'shadeFeatures', launch: SURFACE_QUEUE },
  ];
}

export function compileStages(
  device: Device,
  stages: readonly Stage[],
  constants: Constants,
): Promise<CompiledStage[]> {
  return Promise.all(
    stages.map(async ({ program, entry, launch }) => ({
      kernel: await device.compile(program, entry, constants),
      launch,
    })),
  );
}
