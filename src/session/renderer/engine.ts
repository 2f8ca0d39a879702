// The renderer itself: in Node on the caller's thread, and for a page in a worker.
import type { Device, DeviceInfo } from '../../devices/device.ts';
import type { Job } from '../../job/job.ts';
import { InputError, SplitrayError } from '../../platform/errors.ts';
import type { Asset } from '../../scene/asset.ts';
import type { RadianceMap } from '../../scene/scene.ts';
import type { Shot } from '../../stage/plan.ts';
import { Shelf } from '../../stage/shelf.ts';
import { checkSomeOptions } from '../options.ts';
import type {
  FileSet,
  FileSource,
  Frame,
  FrameOptions,
  Hit,
  LoadOptions,
  MapOptions,
  ObjectPlacement,
  PictureSettings,
  Renderer,
  RendererOptions,
  SceneEdit,
  SceneInfo,
  SceneSource,
} from '../renderer-types.ts';
import { Session, type Target } from '../session.ts';
import { abortable, FrameLoop } from './frame-loop.ts';
import { frameTarget, pickPixel, takeFrame } from './frames.ts';
import { jobOf, LoadedScene } from './loaded.ts';
import { type Disk, Sources } from './sources.ts';

const LOAD_OPTIONS = [
  'signal',
  'maxTextureSize',
  'up',
  'smooth',
  'allowMissing',
  'allowNetwork',
  'allowOutside',
  'limits',
] as const;

export class Engine implements Renderer {
  readonly device: DeviceInfo;
  readonly #options: RendererOptions;
  readonly #sources: Sources;
  readonly #warned = new Set<string>();
  /** One for each call that has not ended. */
  readonly #calls = new Set<AbortController>();
  readonly #disposing = new AbortController();
  /** Let go of by `dispose`, like the scene and the maps, so that a renderer that is still referred to holds nothing. */
  #open?: { device: Device; session: Session };
  #loaded?: LoadedScene;
  #limits: LoadOptions['limits'];
  #map?: RadianceMap;
  #idle: Promise<unknown> = Promise.resolve();
  #loop?: FrameLoop;
  #disposal?: Promise<void>;

  /** Takes over the device. */
  constructor(device: Device, options: RendererOptions, disk?: Disk) {
    this.device = device.info;
    this.#options = options;
    this.#sources = new Sources(disk);
    this.#open = { device, session: new Session(Promise.resolve(device)) };
  }

  async load(source: SceneSource, options: LoadOptions = {}): Promise<SceneInfo> {
    checkSomeOptions(options, ...LOAD_OPTIONS);
    const reading = { ...options, signal: undefined, warn: this.#warn };
    return this.#inTurn([options.signal], async (signal) => {
      this.#warned.clear();
      const read = (from: SceneSource): Promise<Asset> => this.#sources.asset(from, reading);
      const { files, main, objects } = Object(source) as FileSet;
      const first = await read(files && objects && main === undefined ? { instances: [] } : source);
      const loaded = new LoadedScene(new Shelf(this.#sources, reading), first);
      if (files && objects) await loaded.place(objects, (path) => read({ files, main: path }));
      const info = await loaded.describe();
      signal.throwIfAborted();
      this.#loaded = loaded;
      this.#limits = options.limits;
      return info;
    });
  }

  async add(source: SceneSource, placement: ObjectPlacement = {}, options: LoadOptions = {}): Promise<SceneInfo> {
    checkSomeOptions(options, ...LOAD_OPTIONS);
    return this.#inTurn([options.signal], async (signal) => {
      const loaded = this.#scene;
      const asset = await this.#sources.asset(source, { limits: this.#limits, ...options, warn: this.#warn });
      signal.throwIfAborted();
      await loaded.add(asset, placement);
      return loaded.describe();
    });
  }

  async loadEnvironment(source: FileSource | RadianceMap | undefined, options: MapOptions = {}): Promise<void> {
    checkSomeOptions(options, 'signal', 'limits');
    return this.#inTurn([options.signal], async (signal) => {
      const reading = { limits: options.limits ?? this.#limits, warn: this.#warn };
      const map = source === undefined ? undefined : await this.#sources.map(source, reading);
      signal.throwIfAborted();
      this.#map = map;
    });
  }

  edit(changes: SceneEdit): Promise<void> {
    return this.#inTurn([], () => this.#scene.edit(changes));
  }

  async render(settings: PictureSettings = {}, options: FrameOptions = {}): Promise<Frame> {
    checkSomeOptions(options, 'signal', 'profile');
    const job = jobOf(settings);
    return this.#inTurn([options.signal], async (signal, session) =>
      takeFrame(session, await this.#setUp(job, signal, session), this.#targetOf(job, options), { signal }),
    );
  }

  async *frames(settings: PictureSettings = {}, options: FrameOptions = {}): AsyncGenerator<Frame> {
    checkSomeOptions(options, 'signal', 'profile');
    const job = jobOf(settings);
    const loop = new FrameLoop();
    const work = this.#inTurn([options.signal, loop.ended], async (signal, session) => {
      const onFrame = (frame: Frame): Promise<void> => loop.offer(frame, signal);
      return takeFrame(session, await this.#setUp(job, signal, session), this.#targetOf(job, options), {
        signal,
        onFrame,
      });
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
    const pick = (shot: Shot, session: Session): Promise<Hit | undefined> => {
      const { width, height } = shot.plan.size;
      if (x >= 0 && x < width && y >= 0 && y < height) return pickPixel(session, shot, Math.floor(x), Math.floor(y));
      throw new InputError({ problem: `the pixel (${x}, ${y}) is not in a picture of ${width}x${height}` });
    };
    const beside =
      this.#loop &&
      (await this.#loop.between(async () => {
        const session = this.#open?.session;
        const shot = await this.#scene.shotOf(job, this.#map);
        return session?.isSetUpFor(shot) && { hit: await pick(shot, session) };
      }));
    if (beside) return beside.hit;
    return this.#inTurn([], async (signal, session) => pick(await this.#setUp(job, signal, session), session));
  }

  dispose(): Promise<void> {
    for (const call of [...this.#calls, this.#disposing]) call.abort(disposedError());
    this.#loop = undefined;
    this.#disposal ??= this.#idle.then(() => {
      this.#open?.session.dispose();
      this.#open?.device.dispose();
      this.#open = this.#loaded = this.#map = undefined;
    });
    return this.#disposal;
  }

  get #scene(): LoadedScene {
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
    work: (signal: AbortSignal, session: Session) => Promise<Result>,
  ): Promise<Result> {
    const session = this.#open?.session;
    if (this.#disposal || !session) return Promise.reject(disposedError());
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
      this.#sources.signal = call.signal;
      return work(call.signal, session);
    });
    const forget = (): void => {
      this.#calls.delete(call);
      for (const signal of signals) signal?.removeEventListener('abort', forward);
    };
    this.#idle = result.then(forget, forget);
    return abortable(result, call.signal);
  }

  #targetOf(job: Job, { profile }: FrameOptions = {}): Target {
    const { threads, memoryBytes } = this.#options;
    return { ...frameTarget(job), threads, memoryBytes, profile };
  }

  async #setUp(job: Job, signal: AbortSignal, session: Session): Promise<Shot> {
    const target = this.#targetOf(job);
    const shot = await this.#scene.shotOf(job, this.#map);
    // Planning a new scene holds the thread, so a signal may be waiting for its turn.
    if (!session.isSetUpFor(shot)) await new Promise((resolve) => setTimeout(resolve));
    signal.throwIfAborted();
    session.warmUp(job, target);
    // A tree is finished even for a picture that is no longer wanted, since the next one is likely to need it.
    await session.setUp(shot, target, this.#scene.isMoving, this.#disposing.signal);
    this.#disposing.signal.throwIfAborted();
    return shot;
  }
}

function disposedError(): SplitrayError {
  return new SplitrayError({ problem: 'the renderer has been disposed' });
}
