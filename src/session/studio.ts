import type { Device } from '../devices/device.ts';
import { type Conversion, Converter, type PixelRectangle } from '../finish/convert.ts';
import { Denoiser, isHuge, prepareDenoiser } from '../finish/denoise/denoiser.ts';
import { networkExposure } from '../finish/denoise/exposure.ts';
import { tracedPicture } from '../finish/denoise/noisy.ts';
import { meterStops } from '../finish/exposure.ts';
import { PassGatherer, type PassValues } from '../finish/passes.ts';
import { createRaster, type Encoding, type Raster } from '../formats/images/raster.ts';
import type { PassName } from '../job/passes.ts';
import type { SceneOptions } from '../pack/scene-store.ts';
import { Scratch } from '../render/scratch.ts';
import {
  type KernelHints,
  type Tile,
  type TraceHooks,
  type TraceResult,
  Tracer,
  type TraceSettings,
} from '../render/tracer.ts';
import type { Stage } from '../stage/plan.ts';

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

function thumbnailOf(settings: TraceSettings): TraceSettings {
  const shrink = METER_SIDE_PIXELS / Math.max(settings.width, settings.height);
  const [width, height] = [settings.width, settings.height].map((side) => Math.ceil(side * shrink));
  return { ...settings, width, height, samples: METER_SAMPLES, seed: 0, timeLimitSeconds: undefined };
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
    const convert = (pixels: PixelRectangle): Promise<void> => converter.convert(pixels, conversion, target());
    const result = await this.tracer.trace(settings, {
      ...hooks,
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

  /** The exposure for a picture, from a thumbnail of it: the same whatever its size, samples, seed and tiles. */
  async meter(settings: TraceSettings, signal?: AbortSignal): Promise<number> {
    const conversion: Conversion = { scale: 1, toneMap: 'none', dither: false };
    const { raster } = await this.take(thumbnailOf(settings), { conversion, encoding: 'float' }, { signal });
    return raster ? meterStops(raster.samples) : 0;
  }

  private async denoiserFor(settings: TraceSettings, signal?: AbortSignal): Promise<Denoiser> {
    const scratch = await this.scratch;
    let exposure: number | undefined;
    if (isHuge(settings)) {
      // Its first rows are denoised before the last are traced, and all need one exposure. The thumbnail is one tile.
      const onTile = async (tile: Tile): Promise<void> => {
        exposure = await networkExposure(scratch, tracedPicture(tile));
      };
      await this.tracer.trace({ ...thumbnailOf(settings), memoryBytes: undefined }, { signal, onTile });
    }
    return new Denoiser(scratch, settings, { signal, exposure, alpha: settings.transparent });
  }

  dispose(): void {
    this.tracer.dispose();
    this.scratch.then((scratch) => scratch.dispose()).catch(() => {});
  }
}
