// Owns the renderer and the scene, and keeps the canvas up with the shot.
import { createRenderer, type Frame, type Hit, type Renderer, type RendererOptions } from 'splitray';
import type { PassName } from '../job/passes.ts';
import type { Size } from '../scene/projection.ts';
import { byId, download } from './dom.ts';
import type { Delivery } from './files.ts';
import { type ExportedJob, exportJob, stemOf } from './job-export.ts';
import { hideError, showError, showStatus, showWarnings } from './messages.ts';
import { passPixels } from './pass-colors.ts';
import { type Order, Progressive } from './progressive.ts';
import { Shot } from './shot.ts';
import { showRates, showWavefront } from './wavefront-panel.ts';

export type DeviceChoice = NonNullable<RendererOptions['device']>;

const FINEST_PIXEL_RATIO = 2;

export class Viewer {
  shot?: Shot;
  /** The model and the environment that were opened last. */
  held: Delivery = {};
  device: DeviceChoice;
  /** Called when what the controls show may have changed. */
  onChange: () => void = () => {};
  readonly #canvas = byId<HTMLCanvasElement>('picture');
  #open?: { renderer: Renderer; progressive: Progressive };
  #tasks: Promise<void> = Promise.resolve();
  #taskCount = 0;
  #warnings: string[] = [];
  /** The one that the renderer has. */
  #map?: Delivery['environment'];
  #order?: Order;
  /** The order whose whole picture, finished or not, is on the canvas. */
  #painted?: Order;
  #isBuilt = false;
  #wantsSaving = false;

  constructor(device: DeviceChoice) {
    this.device = device;
  }

  /** The stage, in the pixels of a picture that fills it. A CPU is spared a dense screen's. */
  get stage(): Size {
    const { clientWidth, clientHeight } = byId('stage');
    const ratio = this.#open?.renderer.device.kind === 'gpu' ? Math.min(devicePixelRatio, FINEST_PIXEL_RATIO) : 1;
    const pixels = (side: number): number => Math.max(1, Math.round(side * ratio));
    return { width: pixels(clientWidth), height: pixels(clientHeight) };
  }

  /** If the files are bad, the error is shown and the scene stays as it was. */
  open(delivery: Promise<Delivery>): void {
    delivery.catch(() => {});
    this.#inTurn(async () => {
      const { model, environment, settings, reading } = await delivery;
      const renderer = await this.#renderer();
      const staleCount = this.#warnings.length;
      if (environment) {
        await this.#useMap(environment);
        this.held = { ...this.held, environment };
        this.shot?.setLight('map');
        if (this.shot) this.shot.fields.background = undefined;
      }
      if (!model) return;
      const scene = await renderer.load(model.source, reading);
      const keepsMap = !scene.hasEnvironment && (this.shot ? this.shot.light === 'map' : this.#map !== undefined);
      this.#warnings.splice(0, staleCount);
      this.held = { ...this.held, model, reading };
      this.shot = new Shot(scene, settings ?? this.#keptFields(), environment !== undefined || keepsMap);
    });
  }

  /** Reads the same model in another way, and frames it again. */
  reread(changes: Delivery['reading']): void {
    this.#inTurn(async () => {
      const { shot, held } = this;
      if (!shot || !held.model) return;
      const reading = { ...held.reading, ...changes };
      shot.scene = await (await this.#renderer()).load(held.model.source, reading);
      this.held = { ...held, reading };
      shot.useCamera();
    });
  }

  /** Starts afresh, which also brings back a device that was lost. */
  setDevice(device: DeviceChoice): void {
    this.device = device;
    this.#inTurn(async () => {
      const { model, reading } = this.held;
      await this.#open?.renderer.dispose();
      this.#open = this.#map = undefined;
      this.#warnings = [];
      const renderer = await this.#renderer();
      if (model) await renderer.load(model.source, reading);
    });
  }

  change(edit: (shot: Shot) => void = () => {}): void {
    if (!this.shot) return;
    edit(this.shot);
    // A renderer's map gives way to a rig, but would add to the scene's own light.
    const map = this.shot.light === 'own' ? undefined : this.held.environment;
    if (this.#open && this.#taskCount === 0 && map !== this.#map)
      this.#inTurn(() => this.#useMap(map).catch(this.#dropMap));
    const order = { settings: this.shot.shown(this.stage), profile: byId<HTMLDetailsElement>('wavefront').open };
    // Only a frame tells a shot where a camera that it has just chosen stands.
    const isNew = !this.shot.camera || JSON.stringify(order) !== JSON.stringify(this.#order);
    if (this.#open && this.#taskCount === 0 && isNew) {
      if (this.#isBuilt) showStatus('tracing', 'Tracing');
      else showStatus('loading', 'Building');
      this.#order = order;
      this.#canvas.style.setProperty('--aspect', String(order.settings.width / order.settings.height));
      this.#open.progressive.show(order);
    }
    this.onChange();
  }

  /** At shares of the picture's width and height, from its top left. */
  async pick(across: number, down: number): Promise<Hit | undefined> {
    if (!this.#order) return undefined;
    const { settings } = this.#order;
    const pixel = (share: number, side: number): number => Math.max(0, Math.min(side - 1, share * side));
    return this.#open?.renderer.pick(settings, pixel(across, settings.width), pixel(down, settings.height));
  }

  /** As far as it has come. While a draft is on show, this waits for a whole frame. */
  save(): void {
    if (!this.shot) return;
    this.#wantsSaving = !this.#order || this.#painted !== this.#order;
    if (this.#wantsSaving) return;
    const name = [stemOf(this.held.model?.name ?? ''), this.shot.pass].filter(Boolean).join('-');
    this.#canvas.toBlob((blob) =>
      blob ? download(`${name}.png`, blob) : showError('The picture is too large to save.'),
    );
  }

  exportJob(): ExportedJob | undefined {
    const environment = this.shot?.light === 'map' ? this.held.environment : undefined;
    return this.shot && exportJob(this.shot.settings(this.stage), { ...this.held, environment });
  }

  /** What a new model takes over from the last. */
  #keptFields(): Shot['fields'] {
    const { width, height, samples, denoise, toneMap, background } = this.shot?.fields ?? {};
    return { width, height, denoise, toneMap, background, ...(samples && { samples }) };
  }

  /** The picture waits for these tasks, since its settings may not suit the scene that comes. */
  #inTurn(task: () => Promise<void>): void {
    this.#open?.progressive.stop();
    this.#order = undefined;
    this.#isBuilt = false;
    this.#taskCount++;
    hideError();
    showStatus('loading', 'Loading');
    this.#tasks = this.#tasks
      .then(task)
      .catch(showError)
      .then(() => {
        showWarnings(this.#warnings);
        if (--this.#taskCount > 0) return;
        showStatus(this.shot ? 'failed' : 'empty', this.shot ? 'Stopped' : 'Ready');
        this.change();
        this.onChange();
      });
  }

  async #useMap(map: Delivery['environment']): Promise<void> {
    await this.#open?.renderer.loadEnvironment(map?.source);
    this.#map = map;
  }

  /** For a map that can no longer be read, as when its file has changed. */
  readonly #dropMap = (error: unknown): never => {
    this.held.environment = this.#map = undefined;
    if (this.shot?.light === 'map') this.shot.setLight('studio');
    throw error;
  };

  async #renderer(): Promise<Renderer> {
    if (this.#open) return this.#open.renderer;
    const onWarning = (warning: string): void => {
      this.#warnings.push(warning);
      if (this.#taskCount === 0) showWarnings(this.#warnings);
    };
    const renderer = await createRenderer({ device: this.device, onWarning });
    const progressive = new Progressive(renderer, {
      onFrame: (frame, order, isDraft) => this.#show(frame, order, isDraft),
      onError: (error) => {
        showError(error);
        showStatus('failed', 'Stopped');
      },
    });
    const { kind, name, software } = renderer.device;
    byId('device-name').textContent = `${kind.toUpperCase()}: ${name}${software ? ' (software)' : ''}`;
    this.#open = { renderer, progressive };
    return renderer;
  }

  #show(frame: Frame, order: Order, isDraft: boolean): void {
    const { shot } = this;
    const [pass] = (order.settings.passes ?? []) as PassName[];
    const values = pass && frame.passes[pass];
    if (!pass || values) {
      const { width, height } = frame;
      if (this.#canvas.width !== width || this.#canvas.height !== height)
        Object.assign(this.#canvas, { width, height });
      const image = new ImageData(values ? passPixels(pass, values) : frame.pixels, width, height);
      this.#canvas.getContext('2d')?.putImageData(image, 0, 0);
      this.#canvas.hidden = false;
      this.#painted = isDraft ? undefined : order;
    }
    this.#isBuilt = true;
    if (order !== this.#order || !shot) return;
    shot.see(frame, order.settings);
    if (isDraft) {
      // The whole picture takes the draft's metering, so that it has the very fields of the job.
      order.settings = shot.shown(this.stage);
      showStatus('tracing', 'Tracing');
      this.onChange();
      return;
    }
    showProgress(frame, order);
    showRates(frame);
    if (order.profile) showWavefront(frame);
    if (this.#wantsSaving) this.save();
  }
}

function showProgress({ samples, final, stats }: Frame, { settings }: Order): void {
  const { width, height, samples: most = Infinity, timeLimit = Infinity, denoise = true } = settings;
  const size = `${width} × ${height}`;
  const count = `${samples} sample${samples === 1 ? '' : 's'}`;
  const fraction = Math.max(samples / most, stats.renderSeconds / timeLimit);
  if (final) showStatus('done', `${size} · ${count}${denoise ? ', denoised' : ''}`, 1);
  else showStatus('tracing', `${size} · ${fraction >= 1 && denoise ? 'denoising' : count}`, fraction);
}
