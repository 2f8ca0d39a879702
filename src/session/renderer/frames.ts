// A session's pictures as frames in memory.
import type { Raster } from '../../formats/images/raster.ts';
import type { Job } from '../../job/job.ts';
import { type PassName, passesOf } from '../../job/passes.ts';
import type { Shot } from '../../stage/plan.ts';
import type { Frame, FrameStats, Hit } from '../renderer-types.ts';
import type { Session, Target } from '../session.ts';
import { describeCamera, pixelCamera } from './cameras.ts';

const PICK_PASSES: PassName[] = ['depth', 'position', 'objectId', 'materialId'];

interface FrameHooks {
  signal: AbortSignal;
  onFrame?(frame: Frame): Promise<void>;
}

/** The same pixels as a PNG's. */
export function frameTarget({ passes }: Job): Pick<Target, 'format' | 'encoding' | 'passes'> {
  return { format: 'png', encoding: 'srgb8', passes: passesOf(passes) };
}

/** Rejects with the signal's reason. */
export async function takeFrame(
  session: Session,
  shot: Shot,
  target: Target,
  { signal, onFrame }: FrameHooks,
): Promise<Frame> {
  signal.throwIfAborted();
  const { plan, camera } = shot;
  const exposure = plan.exposure === 'auto' ? await session.meter(shot, target, signal) : plan.exposure;
  const frameOf = (pixels: Raster['samples'], samples: number, stats: FrameStats): Frame => {
    const { renderSeconds, pathsPerSecond, raysPerSecond, queueFill, kernelSeconds } = stats;
    return {
      ...plan.size,
      pixels: new Uint8ClampedArray(pixels.buffer as ArrayBuffer),
      samples,
      final: false,
      passes: {},
      exposure,
      camera: describeCamera(camera, plan.size),
      stats: { renderSeconds, pathsPerSecond, raysPerSecond, queueFill, kernelSeconds },
    };
  };
  const taken = await session.take(shot, target, exposure, {
    signal,
    isAbandoned: () => signal.aborted,
    onDraft: onFrame && ((raster, { samples, stats }) => onFrame(frameOf(raster.samples.slice(), samples, stats))),
  });
  signal.throwIfAborted();
  const { samples: pixels } = taken.raster as Raster;
  return { ...frameOf(pixels, taken.samples, taken.stats), final: true, passes: taken.passes ?? {}, ...taken.found };
}

export async function pickPixel(session: Session, shot: Shot, x: number, y: number): Promise<Hit | undefined> {
  const camera = pixelCamera(shot.camera, shot.plan.size, x, y);
  const passes = await session.probe({ ...shot, camera }, { width: 1, height: 1 }, PICK_PASSES);
  const [[depth], [px, py, pz], [object], [material]] = PICK_PASSES.map((name) => passes[name] as Float32Array);
  return object ? { depth, position: [px, py, pz], instance: object - 1, material: material - 1 } : undefined;
}
