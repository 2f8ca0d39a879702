import type { Device } from '../devices/device.ts';
import { createRaster, type Encoding, type Raster } from '../formats/images/raster.ts';
import { meterStops } from '../job/exposure.ts';
import type { Stage } from '../job/plan.ts';
import { type Conversion, Converter } from '../render/convert.ts';
import { type TraceHooks, type TraceResult, Tracer, type TraceSettings } from '../render/tracer.ts';

const METER_SIDE_PIXELS = 64;
const METER_SAMPLES = 16;

export interface TakenPicture extends TraceResult {
  /** Undefined if the signal came before any pixel did. */
  raster?: Raster;
}

/** A device with its tracer and film kernels. It stays warm from one picture, or one job, to the next. */
export class Studio {
  readonly device: Promise<Device>;
  readonly tracer: Tracer;
  private readonly converter: Promise<Converter>;
  private stage?: Stage;

  constructor(device: Promise<Device>) {
    this.device = device;
    this.tracer = new Tracer(device);
    this.converter = device.then((opened) => new Converter(opened));
    this.converter.catch(() => {});
  }

  /** Compiles the film kernels ahead of need. A failure shows when they are used. */
  warmUp(): void {
    this.converter.then((converter) => converter.prepare()).catch(() => {});
  }

  async setStage(stage: Stage, options: { backfaces: 'cull' | 'show'; threads?: number }): Promise<void> {
    if (stage === this.stage) return;
    this.stage = undefined;
    await this.tracer.setScene(stage.scene, { environment: stage.environment, ground: stage.ground, ...options });
    this.stage = stage;
  }

  /** Traces a picture and converts each tile as it comes, so that the host holds only the file's own samples. */
  async take(
    settings: TraceSettings,
    conversion: Conversion,
    encoding: Encoding,
    hooks: Omit<TraceHooks, 'onTile'>,
  ): Promise<TakenPicture> {
    const converter = await this.converter;
    let raster: Raster | undefined;
    const result = await this.tracer.trace(settings, {
      ...hooks,
      onTile(tile) {
        raster ??= createRaster(settings.width, settings.height, encoding);
        return converter.convert(tile, conversion, raster);
      },
    });
    return { ...result, raster };
  }

  /** The exposure for a picture, from a thumbnail of it: the same whatever its size, samples, seed and tiles. */
  async meter(settings: TraceSettings, signal?: AbortSignal): Promise<number> {
    const shrink = METER_SIDE_PIXELS / Math.max(settings.width, settings.height);
    const [width, height] = [settings.width, settings.height].map((side) => Math.ceil(side * shrink));
    const thumbnail = { ...settings, width, height, samples: METER_SAMPLES, seed: 0, timeLimitSeconds: undefined };
    const { raster } = await this.take(thumbnail, { scale: 1, toneMap: 'none', dither: false }, 'float', { signal });
    return raster ? meterStops(raster.samples) : 0;
  }

  dispose(): void {
    this.tracer.dispose();
  }
}
