import type { BakedPicture, Baker } from '../bake/baker.ts';
import type { Device } from '../devices/device.ts';
import { WasmDevice } from '../devices/wasm/wasm-device.ts';
import { endGpuThread } from '../devices/webgpu/threaded-device.ts';
import type { Conversion, PixelRectangle } from '../finish/convert.ts';
import { Denoiser, isHuge, prepareDenoiser } from '../finish/denoise/denoiser.ts';
import { networkExposure } from '../finish/denoise/exposure.ts';
import { tracedPicture } from '../finish/denoise/noisy.ts';
import { meterStops } from '../finish/exposure.ts';
import type { PictureLabels } from '../finish/labels.ts';
import { featureKindsOf, PassGatherer, type PassValues } from '../finish/passes.ts';
import { createRaster, type Encoding, isLinear, type Raster } from '../formats/images/raster.ts';
import type { Job } from '../job/job.ts';
import type { Output } from '../job/outputs.ts';
import type { PassName } from '../job/passes.ts';
import { splitterProgram } from '../pack/bvh/splitter.ts';
import { borrowHelpers, endIdleHelpers } from '../pack/helpers.ts';
import type { Preview } from '../render/settings.ts';
import { type Tile, type TraceHooks, type TraceResult, Tracer, type TraceSettings } from '../render/tracer.ts';
import type { Size } from '../scene/projection.ts';
import { whiteBalanceGains } from '../stage/lighting.ts';
import type { LitScene } from '../stage/lit.ts';
import type { Shot } from '../stage/plan.ts';
import { withSweep } from '../stage/sweep.ts';
import { derive, tracedPasses } from './derived.ts';
import { hardLightOf } from './hard-light.ts';
import { Lane } from './lanes.ts';
import { samplingOf } from './sampling.ts';
import type { RenderOptions } from './types.ts';

const METER_SIDE_PIXELS = 64;
const METER_SAMPLES = 16;

/** What a shot is taken for, and with how much of the machine. */
export interface Target
  extends Pick<Output, 'format' | 'encoding' | 'passes'>,
    Pick<RenderOptions, 'threads' | 'memoryBytes' | 'profile'> {}

/** What becomes of the traced pixels. */
interface Finish {
  conversion: Conversion;
  encoding: Encoding;
  denoise?: boolean;
  passes?: readonly PassName[];
}

interface DevelopHooks extends Omit<TraceHooks, 'onTile' | 'workspace'> {
  /** Pictures that are taken at the same time need different ones. Default: 0. */
  lane?: number | 'probe';
  /** Whether nobody wants the picture that the signal has cut short. It then has no raster. */
  isAbandoned?(): boolean;
}

export interface TakeHooks extends Omit<DevelopHooks, 'onPreview'> {
  /** Is lent the picture so far, not denoised, a few times a second. Tracing waits for it. */
  onDraft?(raster: Raster, preview: Preview): Promise<void>;
  /** The one that planned the shot, which is then a map. */
  baker?: Baker;
}

export interface TakenPicture extends TraceResult, Pick<BakedPicture, 'model'> {
  /** Undefined if the signal came before any pixel did. */
  raster?: Raster;
  /** Undefined if the signal came at all. */
  passes?: PassValues;
  found?: PictureLabels;
}

/** A `coarseness` above 1 spends the same paths on fewer pixels. */
function thumbnailOf(settings: TraceSettings, coarseness = 1): TraceSettings {
  const shrink = METER_SIDE_PIXELS / coarseness / Math.max(settings.width, settings.height);
  const [width, height] = [settings.width, settings.height].map((side) => Math.ceil(side * shrink));
  return {
    ...settings,
    width,
    height,
    samples: METER_SAMPLES * coarseness ** 2,
    seed: 0,
    timeLimitSeconds: undefined,
    guiding: false,
  };
}

const RADIANCE: Conversion = { scale: 1, toneMap: 'none', dither: false };

const denoises = ({ denoise }: Job, { encoding }: Target): boolean => denoise ?? !isLinear(encoding);

function settingsOf(shot: Shot, whiteRadiance?: number, memoryBytes?: number): TraceSettings {
  const { job, plan, camera } = shot;
  const { size, transparent, fileSettings } = plan;
  const sampling = samplingOf(job, whiteRadiance, fileSettings, plan.isIndoors);
  return { ...size, camera, transparent, memoryBytes, ...sampling, ...hardLightOf(shot) };
}

/** For a process with one job, which never packs while it traces. */
export function shareThreads(device: Device): void {
  if (device instanceof WasmDevice) borrowHelpers(device.threads);
}

/** Ends the threads that outlive a device, which a process would otherwise wait for as it exits. */
export function endThreads(): void {
  endIdleHelpers();
  endGpuThread();
}

/**
 * The one way from a shot to a picture: pack, trace and finish. The command, the library, batches, the farm and pages
 * all take it. It stays warm from one picture, or one job, to the next.
 */
export class Session {
  readonly device: Promise<Device>;
  readonly tracer: Tracer;
  /** Probing has a lane of its own, so that it can be done while a picture is on the film. */
  private readonly lanes = new Map<number | 'probe', Lane>();
  private lit?: LitScene;

  constructor(device: Promise<Device>) {
    this.device = device;
    this.tracer = new Tracer(device);
  }

  private async lane(name: number | 'probe' = 0): Promise<Lane> {
    const device = await this.device;
    const lane = this.lanes.get(name) ?? new Lane(device);
    this.lanes.set(name, lane);
    return lane;
  }

  /** Compiles the kernels that build trees and finish a picture ahead of need. A failure shows when they are used. */
  warmUp(job: Job, target: Target): void {
    Promise.resolve()
      .then(splitterProgram)
      .catch(() => {});
    const denoise = denoises(job, target);
    if (target.encoding !== 'float' || denoise)
      this.lane()
        .then(({ converter }) => converter.prepare())
        .catch(() => {});
    if (denoise) this.device.then(prepareDenoiser).catch(() => {});
  }

  isSetUpFor({ lit }: Shot): boolean {
    return lit === this.lit;
  }

  /** Puts the shot's scene on the device. If it is `moving`, each mesh keeps a tree of its own. The signal leaves none. */
  async setUp(shot: Shot, target: Target, moving: boolean, signal: AbortSignal): Promise<void> {
    if (this.isSetUpFor(shot)) return;
    this.lit = undefined;
    const { scene, sweep, ...surroundings } = shot.lit;
    const options = { ...surroundings, threads: target.threads, animated: moving, signal };
    const features = [
      ...(denoises(shot.job, target) ? (['guides'] as const) : []),
      ...featureKindsOf(tracedPasses(shot, target.passes)),
    ];
    try {
      await this.tracer.setScene(withSweep(scene, sweep), options, {
        transparent: shot.plan.transparent,
        windows: shot.job.windows,
        features,
      });
      this.lit = shot.lit;
    } catch (error) {
      if (!signal.aborted || error !== signal.reason) throw error;
    }
  }

  /** The exposure in stops, from a thumbnail: the same whatever the picture's size, samples, seed and tiles. */
  async meter(shot: Shot, { memoryBytes }: Target, signal?: AbortSignal): Promise<number> {
    if (shot.plan.meteredStops !== undefined) return shot.plan.meteredStops;
    // In a room few paths find light, and a pixel that none of them did would count as darkness.
    const settings = thumbnailOf(settingsOf(shot, undefined, memoryBytes), shot.plan.isIndoors ? 4 : 1);
    const { raster } = await this.develop(settings, { conversion: RADIANCE, encoding: 'float' }, { signal });
    return raster ? meterStops(raster.samples) : 0;
  }

  /** The radiance of the shot, which has been set up, in small: as `take` traces it at this exposure. */
  async thumbnail(shot: Shot, { encoding, memoryBytes }: Target, stops: number): Promise<Raster | undefined> {
    const settings = thumbnailOf(settingsOf(shot, isLinear(encoding) ? undefined : 2 ** -stops, memoryBytes));
    return (await this.develop(settings, { conversion: RADIANCE, encoding: 'float' }, {})).raster;
  }

  /** The shot, which has been set up, at this exposure. */
  async take(
    shot: Shot,
    target: Target,
    stops: number,
    { onDraft, baker, ...hooks }: TakeHooks,
  ): Promise<TakenPicture> {
    const { job, plan, fadeMargins } = shot;
    const { format, encoding, passes, memoryBytes, profile } = target;
    const scale = 2 ** stops;
    const conversion = {
      scale,
      toneMap: job.toneMap ?? 'neutral',
      dither: format === 'png',
      gains: whiteBalanceGains(job),
      backdrop: plan.backdrop,
      plate: await plan.backplate?.cover(plan.size.width, plan.size.height),
      fadeMargins,
    };
    const settings = { ...settingsOf(shot, isLinear(encoding) ? undefined : 1 / scale, memoryBytes), profile };
    const denoise = denoises(job, target);
    const lane = await this.lane(hooks.lane);
    if (baker)
      return baker.take({ ...lane, tracer: this.tracer }, shot, settings, { conversion, encoding, denoise }, hooks);
    let draft: Raster | undefined;
    const onPreview = async (preview: Preview): Promise<void> => {
      const isWhole = preview.width === settings.width && preview.height === settings.height;
      // The finished picture would be the same.
      if (isWhole && preview.samples >= settings.samples && !denoise) return;
      draft ??= createRaster(settings.width, settings.height, encoding);
      await lane.converter.convert(preview, conversion, draft);
      await onDraft?.(draft, preview);
    };
    const finish = { conversion, encoding, denoise, passes: tracedPasses(shot, passes) };
    const taken = await this.develop(settings, finish, { ...hooks, onPreview: onDraft && onPreview });
    return taken.passes ? { ...taken, ...(await derive(shot, passes, taken.passes)) } : taken;
  }

  /** Passes of the shot's view at another size, from one ray a pixel. */
  async probe(shot: Shot, size: Size, passes: readonly PassName[]): Promise<PassValues> {
    const settings = {
      ...settingsOf(shot),
      ...size,
      samples: 1,
      maxBounces: 0,
      noiseThreshold: 0,
      timeLimitSeconds: undefined,
    };
    const finish = { conversion: RADIANCE, encoding: 'float', passes } as const;
    return (await this.develop(settings, finish, { lane: 'probe' })).passes ?? {};
  }

  /** Traces a picture and finishes each part as it comes, so that the host holds little but the file's own samples. */
  private async develop(settings: TraceSettings, finish: Finish, hooks: DevelopHooks): Promise<TakenPicture> {
    const { conversion, encoding } = finish;
    const { signal, isAbandoned } = hooks;
    const lane = await this.lane(hooks.lane);
    const { converter, workspace } = lane;
    const denoiser = finish.denoise ? await this.denoiserFor(lane, settings, signal) : undefined;
    const { arrangement } = this.tracer;
    const gatherer =
      finish.passes?.length && arrangement ? new PassGatherer(finish.passes, settings, arrangement) : undefined;
    let raster: Raster | undefined;
    const target = (): Raster => {
      raster ??= createRaster(settings.width, settings.height, encoding);
      return raster;
    };
    const convert = (pixels: PixelRectangle): Promise<void> => converter.convert(pixels, conversion, target());
    const result = await this.tracer.trace(settings, {
      ...hooks,
      workspace,
      async onTile(tile) {
        if (isAbandoned?.()) return;
        await (denoiser ? denoiser.add(tile, convert) : convert(tile));
        if (!signal?.aborted) await gatherer?.add(tile);
      },
    });
    if (isAbandoned?.()) return result;
    await denoiser?.flush(convert);
    return { ...result, raster, passes: result.complete ? gatherer?.values : undefined };
  }

  private async denoiserFor(
    { scratch, workspace }: Lane,
    settings: TraceSettings,
    signal?: AbortSignal,
  ): Promise<Denoiser> {
    let exposure: number | undefined;
    if (isHuge(settings)) {
      // Its first rows are denoised before the last are traced, and all need one exposure. The thumbnail is one tile.
      const onTile = async (tile: Tile): Promise<void> => {
        exposure = await networkExposure(scratch, tracedPicture(tile));
      };
      await this.tracer.trace({ ...thumbnailOf(settings), memoryBytes: undefined }, { signal, workspace, onTile });
    }
    return new Denoiser(scratch, settings, { signal, exposure, alpha: settings.transparent });
  }

  dispose(): void {
    this.tracer.dispose();
    for (const lane of this.lanes.values()) lane.dispose();
  }
}
