// The renderer itself: in Node on the caller's thread, and for a page in a worker.
import type { Device, DeviceInfo } from '../../devices/device.ts';
import type { Job } from '../../job/job.ts';
import { InputError, SplitrayError } from '../../platform/errors.ts';
import type { RadianceMap } from '../../scene/scene.ts';
import { dressedModel } from '../../stage/dressed.ts';
import type {
  Abortable,
  FileSource,
  Frame,
  FrameOptions,
  Hit,
  LoadOptions,
  PictureSettings,
  Renderer,
  RendererOptions,
  SceneEdit,
  SceneInfo,
  SceneSource,
} from '../renderer-types.ts';
import type { GroundData } from '../scene-data.ts';
import { EditedModel } from './edited-model.ts';
import { abortable, FrameLoop } from './frame-loop.ts';
import { checkSomeOptions } from './options.ts';
import { Photographer } from './photographer.ts';
import { jobOf, type PlannedPicture, Planner } from './planner.ts';
import { type Disk, readEnvironment, readScene } from './sources.ts';

interface Loaded {
  edited: EditedModel;
  ground?: GroundData;
  limits: LoadOptions['limits'];
  planner: Planner;
  /** The times of its pictures, until there are two: then more are likely to follow. */
  times: Set<number>;
}

export class Engine implements Renderer {
  readonly device: DeviceInfo;
  readonly #options: RendererOptions;
  readonly #disk?: Disk;
  readonly #warned = new Set<string>();
  /** One for each call that has not ended. */
  readonly #calls = new Set<AbortController>();
  readonly #disposing = new AbortController();
  /** Let go of by `dispose`, like the scene and the maps, so that a renderer that is still referred to holds nothing. */
  #open?: { device: Device; photographer: Photographer };
  #loaded?: Loaded;
  #map?: RadianceMap;
  #namedMap?: { file: string; map: RadianceMap };
  #idle: Promise<unknown> = Promise.resolve();
  #loop?: FrameLoop;
  #disposal?: Promise<void>;

  /** Takes over the device. */
  constructor(device: Device, options: RendererOptions, disk?: Disk) {
    this.device = device.info;
    this.#options = options;
    this.#disk = disk;
    this.#open = { device, photographer: new Photographer(device, options) };
  }

  async load(source: SceneSource, options: LoadOptions = {}): Promise<SceneInfo> {
    checkSomeOptions(
      options,
      'signal',
      'maxTextureSize',
      'up',
      'smooth',
      'allowMissing',
      'allowNetwork',
      'allowOutside',
      'limits',
    );
    const reading = { ...options, warn: this.#warn };
    return this.#inTurn([options.signal], async (signal) => {
      this.#warned.clear();
      const { asset, ground } = await readScene(source, reading, signal, this.#disk);
      const edited = await EditedModel.of(await dressedModel(asset, this.#warn));
      signal.throwIfAborted();
      this.#loaded = { edited, ground, limits: options.limits, planner: new Planner(), times: new Set() };
      this.#namedMap = undefined;
      return edited.describe();
    });
  }

  async loadEnvironment(source: FileSource | RadianceMap | undefined, options: Abortable = {}): Promise<void> {
    checkSomeOptions(options, 'signal');
    return this.#inTurn([options.signal], async (signal) => {
      const map = source === undefined ? undefined : await readEnvironment(source, this.#warn, signal, this.#disk);
      signal.throwIfAborted();
      this.#map = map;
    });
  }

  edit(changes: SceneEdit): Promise<void> {
    return this.#inTurn([], () => this.#scene.edited.edit(changes));
  }

  async render(settings: PictureSettings = {}, options: FrameOptions = {}): Promise<Frame> {
    checkSomeOptions(options, 'signal', 'profile');
    const job = jobOf(settings);
    return this.#inTurn([options.signal], async (signal, photographer) =>
      photographer.take(await this.#setUp(job, signal, photographer), { signal, profile: options.profile }),
    );
  }

  async *frames(settings: PictureSettings = {}, options: FrameOptions = {}): AsyncGenerator<Frame> {
    checkSomeOptions(options, 'signal', 'profile');
    const job = jobOf(settings);
    const loop = new FrameLoop();
    const work = this.#inTurn([options.signal, loop.ended], async (signal, photographer) => {
      const onFrame = (frame: Frame): Promise<void> => loop.offer(frame, signal);
      const picture = await this.#setUp(job, signal, photographer);
      return photographer.take(picture, { signal, profile: options.profile, onFrame });
    });
    this.#loop = loop;
    this.#idle = this.#idle.then(() => {
      if (this.#loop === loop) this.#loop = undefined;
      return loop.runErrands();
    });
    loop.follow(work.catch((error) => (error === loop.ended.reason ? undefined : Promise.reject(error))));
    try {
      for (let frame = await loop.next(); frame; frame = await loop.next()) {
        const { final } = frame;
        yield frame;
        if (final) return;
      }
    } finally {
      loop.end();
    }
  }

  async pick(settings: PictureSettings, x: number, y: number): Promise<Hit | undefined> {
    const job = jobOf({ ...settings, denoise: false, passes: undefined });
    const pick = (picture: PlannedPicture, photographer: Photographer): Promise<Hit | undefined> => {
      const { width, height } = picture.plan.size;
      if (x >= 0 && x < width && y >= 0 && y < height) return photographer.pick(picture, Math.floor(x), Math.floor(y));
      throw new InputError({ problem: `the pixel (${x}, ${y}) is not in a picture of ${width}x${height}` });
    };
    const beside =
      this.#loop &&
      (await this.#loop.between(async () => {
        const photographer = this.#open?.photographer;
        const picture = await this.#plan(job, new AbortController().signal);
        return photographer?.isSetUpFor(picture) && { hit: await pick(picture, photographer) };
      }));
    if (beside) return beside.hit;
    return this.#inTurn([], async (signal, photographer) =>
      pick(await this.#setUp(job, signal, photographer), photographer),
    );
  }

  dispose(): Promise<void> {
    for (const call of [...this.#calls, this.#disposing]) call.abort(disposedError());
    this.#loop = undefined;
    this.#disposal ??= this.#idle.then(() => {
      this.#open?.photographer.dispose();
      this.#open?.device.dispose();
      this.#open = this.#loaded = this.#map = this.#namedMap = undefined;
    });
    return this.#disposal;
  }

  get #scene(): Loaded {
    if (this.#loaded) return this.#loaded;
    throw new InputError({ problem: 'the renderer has no scene', remedy: 'Call load() first' });
  }

  readonly #warn = (message: string): void => {
    if (!this.#warned.has(message)) this.#options.onWarning?.(message);
    this.#warned.add(message);
  };

  /** Ends any loop over frames, and does the work once all that came before it has stopped. */
  #inTurn<Result>(
    signals: (AbortSignal | undefined)[],
    work: (signal: AbortSignal, photographer: Photographer) => Promise<Result>,
  ): Promise<Result> {
    const photographer = this.#open?.photographer;
    if (this.#disposal || !photographer) return Promise.reject(disposedError());
    this.#loop?.end();
    this.#loop = undefined;
    // AbortSignal.any would leave something behind in a signal that outlives many calls.
    const call = new AbortController();
    const forward = (): void => call.abort(signals.find((signal) => signal?.aborted)?.reason);
    if (signals.some((signal) => signal?.aborted)) forward();
    for (const signal of signals) signal?.addEventListener('abort', forward);
    this.#calls.add(call);
    const result = this.#idle.then(() => {
      call.signal.throwIfAborted();
      return work(call.signal, photographer);
    });
    const forget = (): void => {
      this.#calls.delete(call);
      for (const signal of signals) signal?.removeEventListener('abort', forward);
    };
    this.#idle = result.then(forget, forget);
    return abortable(result, call.signal);
  }

  async #plan(job: Job, signal: AbortSignal): Promise<PlannedPicture> {
    const { edited, ground, limits, planner } = this.#scene;
    const { file, color } = job.environment ?? {};
    if (file !== undefined && file !== this.#namedMap?.file) {
      this.#namedMap = { file, map: await readEnvironment(file, this.#warn, signal, this.#disk) };
    }
    const map = file !== undefined ? this.#namedMap?.map : color || job.rig ? undefined : this.#map;
    const lit = map ? { ...job, environment: { ...job.environment, file: 'the environment' } } : job;
    return planner.plan(lit, { model: edited.model, map, ground, limits }, this.#warn);
  }

  async #setUp(job: Job, signal: AbortSignal, photographer: Photographer): Promise<PlannedPicture> {
    const picture = await this.#plan(job, signal);
    const { edited, times } = this.#scene;
    if (times.size < 2 && edited.model.animations.length > 0) times.add(job.time ?? 0);
    // Planning a new scene holds the thread, so a signal may be waiting for its turn.
    if (!photographer.isSetUpFor(picture)) await new Promise((resolve) => setTimeout(resolve));
    signal.throwIfAborted();
    // A tree is finished even for a picture that is no longer wanted, since the next one is likely to need it.
    await photographer.setUp(picture, edited.hasMoved || times.size > 1, this.#disposing.signal);
    return picture;
  }
}

function disposedError(): SplitrayError {
  return new SplitrayError({ problem: 'the renderer has been disposed' });
}
