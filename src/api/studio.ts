import type { Device } from '../devices/device.ts';
import { createRaster, type Encoding, type Raster } from '../formats/images/raster.ts';
import { meterStops } from '../job/exposure.ts';
import type { Stage } from '../job/plan.ts';
import type { SceneOptions } from '../pack/scene-store.ts';
import { type Conversion, Converter } from '../render/convert.ts';
import { BandDenoiser, bandRowsOf } from '../render/denoise/bands.ts';
import { prepareDenoiser } from '../render/denoise/denoise.ts';
import { networkExposure } from '../render/denoise/exposure.ts';
import type { PassName } from '../render/pass-kinds.ts';
import { PassGatherer, type PassValues } from '../render/passes.ts';
import { Scratch } from '../render/scratch.ts';
import {
  type KernelHints,
  type Tile,
  type TraceHooks,
  type TraceResult,
  Tracer,
  type TraceSettings,
} from '../render/tracer.ts';

const METER_SIDE_PIXELS = 64;
const METER_SAMPLES = 16;

type StageOptions = Omit<SceneOptions, 'environment' | 'ground'>;

/** What becomes of the traced pixels. */
export interface Finish {
  conversion: Conversion;
  encoding: Encoding;
  denoise?: boolean;
  passes?: readonly PassName[];
}

interface TakeHooks extends Omit<TraceHooks, 'onTile'> {
  /** Whether nobody wants the picture that the signal has cut short. It then has no raster. */
  isAbandoned?(): boolean;
}

export interface TakenPicture extends TraceResult {
  /** Undefined if the signal came before any pixel did. */
  raster?: Raster;
  /** Undefined if the signal came at all. */
  passes?: PassValues;
}

/** A device with its tracer and film kernels. It stays warm from one picture, or one job, to the next. */
export class Studio {
  readonly device: Promise<Device>;
  readonly tracer: Tracer;
  private readonly scratch: Promise<Scratch>;
  private readonly converter: Promise<Converter>;
  private stage?: Stage;

  constructor(device: Promise<Device>) {
    this.device = device;
    this.tracer = new Tracer(device);
    this.scratch = device.then((opened) => new Scratch(opened));
    this.converter = device.then((opened) => new Converter(opened));
    for (const part of [this.scratch, this.converter]) part.catch(() => {});
  }

  /** Compiles the kernels that finish a picture ahead of need. A failure shows when they are used. */
  warmUp({ convert, denoise }: { convert: boolean; denoise: boolean }): void {
    if (convert || denoise) this.converter.then((converter) => converter.prepare()).catch(() => {});
    if (denoise) this.device.then(prepareDenoiser).catch(() => {});
  }

  async setStage(stage: Stage, options: StageOptions, hints: KernelHints): Promise<void> {
    if (stage === this.stage) return;
    this.stage = undefined;
    const { scene, environment, ground } = stage;
    await this.tracer.setScene(scene, { environment, ground, ...options }, hints);
    this.stage = stage;
  }

  /** Traces a picture and finishes each part as it comes, so that the host holds little but the file's own samples. */
  async take(settings: TraceSettings, finish: Finish, hooks: TakeHooks): Promise<TakenPicture> {
    const { conversion, encoding } = finish;
    const { signal, isAbandoned } = hooks;
    const converter = await this.converter;
    const denoiser = finish.denoise ? await this.denoiserFor(settings, signal) : undefined;
    const { arrangement } = this.tracer;
    const gatherer =
      finish.passes?.length && arrangement ? new PassGatherer(finish.passes, settings, arrangement) : undefined;
    let raster: Raster | undefined;
    const target = (): Raster => {
      raster ??= createRaster(settings.width, settings.height, encoding);
      return raster;
    };
    const convertRows = (pixels: Float32Array, top: number): Promise<void> =>
      converter.convertRows(pixels, top, conversion, target());
    let lastTile: Tile | undefined;
    const result = await this.tracer.trace(settings, {
      ...hooks,
      async onTile(tile) {
        if (isAbandoned?.()) return;
        lastTile = tile;
        await (denoiser ? denoiser.add(tile, convertRows) : converter.convert(tile, conversion, target()));
        if (!signal?.aborted) await gatherer?.add(tile);
      },
    });
    if (isAbandoned?.()) return result;
    const noisy = lastTile && denoiser?.rest(lastTile);
    if (noisy?.pixels.length) await convertRows(noisy.pixels, noisy.top);
    return { ...result, raster, passes: result.complete ? gatherer?.values : undefined };
  }

  /** The exposure for a picture, from a thumbnail of it: the same whatever its size, samples, seed and tiles. */
  async meter(settings: TraceSettings, signal?: AbortSignal): Promise<number> {
    const raster = await this.thumbnail(settings, signal);
    return raster ? meterStops(raster.samples) : 0;
  }

  private async thumbnail(settings: TraceSettings, signal?: AbortSignal): Promise<Raster | undefined> {
    const shrink = METER_SIDE_PIXELS / Math.max(settings.width, settings.height);
    const [width, height] = [settings.width, settings.height].map((side) => Math.ceil(side * shrink));
    const small = { ...settings, width, height, samples: METER_SAMPLES, seed: 0, timeLimitSeconds: undefined };
    const conversion: Conversion = { scale: 1, toneMap: 'none', dither: false };
    return (await this.take(small, { conversion, encoding: 'float' }, { signal })).raster;
  }

  private async denoiserFor(settings: TraceSettings, signal?: AbortSignal): Promise<BandDenoiser> {
    // Bands that each found their own exposure would meet in seams.
    const whole = bandRowsOf(settings) < settings.height ? await this.thumbnail(settings, signal) : undefined;
    const exposure = whole && networkExposure(whole.samples as Float32Array, whole.width, whole.height);
    return new BandDenoiser(await this.scratch, settings, { signal, exposure, alpha: settings.transparent });
  }

  dispose(): void {
    this.tracer.dispose();
    for (const part of [this.scratch, this.converter]) part.then((made) => made.dispose()).catch(() => {});
  }
}
