// Takes planned pictures into memory, in the studio that writes a job's pictures to files.
import type { Device } from '../../devices/device.ts';
import { type Conversion, Converter } from '../../finish/convert.ts';
import { createRaster, type Raster } from '../../formats/images/raster.ts';
import { PASS_NAMES, type PassName } from '../../job/passes.ts';
import type { Preview } from '../../render/settings.ts';
import { Workspace } from '../../render/workspace.ts';
import type { Stage } from '../../stage/plan.ts';
import { Recipe } from '../recipe.ts';
import type { Frame, FrameStats, Hit } from '../renderer-types.ts';
import { samplingOf } from '../sampling.ts';
import { Studio } from '../studio.ts';
import type { DeviceOptions } from '../types.ts';
import { describeCamera, pixelCamera } from './cameras.ts';
import type { PlannedPicture } from './planner.ts';

const PICK_PASSES: PassName[] = ['depth', 'position', 'objectId', 'materialId'];

interface TakeOptions {
  signal: AbortSignal;
  profile?: boolean;
  onFrame?(frame: Frame): Promise<void>;
}

function frameStats({
  renderSeconds,
  pathsPerSecond,
  raysPerSecond,
  queueFill,
  kernelSeconds,
}: FrameStats): FrameStats {
  return { renderSeconds, pathsPerSecond, raysPerSecond, queueFill, kernelSeconds };
}

export class Photographer {
  readonly #studio: Studio;
  readonly #options: DeviceOptions;
  readonly #previewConverter: Converter;
  /** Picking has buffers of its own, so that it can be done while a picture is on the film. */
  readonly #pickWorkspace: Workspace;
  #stage?: Stage;

  constructor(device: Device, options: DeviceOptions) {
    this.#studio = new Studio(Promise.resolve(device));
    this.#options = options;
    this.#previewConverter = new Converter(device);
    this.#pickWorkspace = new Workspace(device);
  }

  isSetUpFor({ stage }: PlannedPicture): boolean {
    return stage === this.#stage;
  }

  /** With `moving`, each mesh keeps a tree of its own. Rejects with the signal's reason. */
  async setUp(picture: PlannedPicture, moving: boolean, signal: AbortSignal): Promise<void> {
    const recipe = this.#recipeOf(picture);
    recipe.warmUp();
    this.#stage = undefined;
    await recipe.setStage(picture, moving, signal);
    signal.throwIfAborted();
    this.#stage = picture.stage;
  }

  /** Rejects with the signal's reason. */
  async take(picture: PlannedPicture, { signal, profile, onFrame }: TakeOptions): Promise<Frame> {
    signal.throwIfAborted();
    const { plan, camera } = picture;
    const { size } = plan;
    const recipe = this.#recipeOf(picture, profile);
    const exposure = plan.exposure === 'auto' ? await recipe.meter(picture, signal) : plan.exposure;
    const { settings, finish } = recipe.expose(picture, exposure);
    const frameOf = (pixels: Raster['samples'], samples: number, stats: FrameStats): Frame => ({
      ...size,
      pixels: new Uint8ClampedArray(pixels.buffer as ArrayBuffer),
      samples,
      final: false,
      passes: {},
      exposure,
      camera: describeCamera(camera, size),
      stats: frameStats(stats),
    });

    let soFar: Raster | undefined;
    const onPreview = async (preview: Preview): Promise<void> => {
      const isWhole = preview.width === size.width && preview.height === size.height;
      // The final frame would be the same.
      if (isWhole && preview.samples >= settings.samples && !finish.denoise) return;
      soFar ??= createRaster(size.width, size.height, 'srgb8');
      await this.#previewConverter.convert(preview, finish.conversion, soFar);
      await onFrame?.(frameOf(soFar.samples.slice(), preview.samples, preview.stats));
    };
    const hooks = { signal, isAbandoned: () => signal.aborted, onPreview: onFrame && onPreview };
    const taken = await this.#studio.take(settings, finish, hooks);
    signal.throwIfAborted();
    const { samples: pixels } = taken.raster as Raster;
    return { ...frameOf(pixels, taken.samples, taken.stats), final: true, passes: taken.passes ?? {} };
  }

  async pick({ job, plan, camera }: PlannedPicture, x: number, y: number): Promise<Hit | undefined> {
    const settings = {
      ...samplingOf({ ...job, samples: 1, maxBounces: 0, timeLimit: undefined }, undefined),
      ...{ width: 1, height: 1, camera: pixelCamera(camera, plan.size, x, y), transparent: plan.transparent },
    };
    const conversion: Conversion = { scale: 1, toneMap: 'none', dither: false };
    const finish = { conversion, encoding: 'float', passes: PICK_PASSES } as const;
    const { passes = {} } = await this.#studio.take(settings, finish, { workspace: this.#pickWorkspace });
    const [[depth], [px, py, pz], [object], [material]] = PICK_PASSES.map((name) => passes[name] as Float32Array);
    return object ? { depth, position: [px, py, pz], instance: object - 1, material: material - 1 } : undefined;
  }

  dispose(): void {
    this.#studio.dispose();
    this.#pickWorkspace.dispose();
  }

  #recipeOf({ job }: PlannedPicture, profile?: boolean): Recipe {
    const passes = job.passes === 'all' ? PASS_NAMES : [...new Set(job.passes)];
    return new Recipe(this.#studio, job, { format: 'png', encoding: 'srgb8', passes }, { ...this.#options, profile });
  }
}
