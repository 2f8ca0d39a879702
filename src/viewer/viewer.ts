// Owns the renderer and the scene, and keeps the screen up with the live job.
import { createRenderer, type Frame, type Hit, type Renderer, type RendererOptions } from 'splitray';
import { mapJobFiles, type Size } from '../api/internal-browser.ts';
import { byId } from './dom.ts';
import type { Delivery } from './files.ts';
import { type Held, Holdings } from './holdings.ts';
import { type ExportedJob, exportJob, pictureStem } from './job-export.ts';
import { LiveJob } from './live-job.ts';
import { hideError, showError, showNote, showProgress, showStatus, showWarnings } from './messages.ts';
import { boundsOfModel, freeName, placementOf } from './placement.ts';
import { type Order, Progressive } from './progressive.ts';
import { Screen } from './screen.ts';
import { showRates, showWavefront } from './wavefront-panel.ts';

export type DeviceChoice = NonNullable<RendererOptions['device']>;

const FINEST_PIXEL_RATIO = 2;
/** How a map is shown while there is no model to light. */
const MAP_ALONE: LiveJob['fields'] = {
  camera: { position: [0, 0, 0], target: [1, 0, 0], fov: 70 },
  samples: 1,
  denoise: false,
};

export class Viewer {
  live?: LiveJob;
  device: DeviceChoice;
  /** A click on the picture picks a node, and does not focus. */
  isPicking = false;
  /** Called when what the controls show may have changed. */
  onChange: () => void = () => {};
  readonly #holdings = new Holdings();
  readonly #screen = new Screen();
  #open?: { renderer: Renderer; progressive: Progressive };
  #tasks: Promise<void> = Promise.resolve();
  #taskCount = 0;
  #warnings: string[] = [];
  /** The command's flags where it named no model, which hold for each that is opened. */
  #standing: Pick<Delivery, 'settings' | 'reading'> = {};
  #order?: Order;
  #isBuilt = false;
  #isStopped = false;

  constructor(device: DeviceChoice) {
    this.device = device;
  }

  get held(): Held {
    return this.#holdings.held;
  }

  /** The stage, in the pixels of a picture that fills it. A CPU is spared a dense screen's. */
  get stage(): Size {
    const { clientWidth, clientHeight } = byId('stage');
    const ratio = this.#open?.renderer.device.kind === 'gpu' ? Math.min(devicePixelRatio, FINEST_PIXEL_RATIO) : 1;
    const pixels = (side: number): number => Math.max(1, Math.round(side * ratio));
    return { width: pixels(clientWidth), height: pixels(clientHeight) };
  }

  /** If the files are bad, the error is shown and all stays as it was. */
  open(delivered: Promise<Delivery>): void {
    delivered.catch(() => {});
    hideError();
    this.#inTurn(async () => {
      const delivery = await delivered;
      const { model, settings, reading } = delivery;
      if (reading && !model) this.#standing = { settings, reading };
      const [mapBefore, staleCount] = [this.held.environment, this.#warnings.length];
      const scene = await this.#holdings.open(await this.#renderer(), { reading: this.#standing.reading, ...delivery });
      const isNewMap = this.held.environment !== mapBefore;
      if (!scene) return void (isNewMap && this.live?.setLight('map'));
      const keepsMap = !scene.hasEnvironment && (this.live ? this.live.light === 'map' : mapBefore !== undefined);
      this.#warnings.splice(0, staleCount);
      const hasMap = isNewMap || keepsMap;
      // A map that was dropped wins over the command's rig.
      const inherited = { ...this.#standing.settings, ...(hasMap && { rig: undefined }), ...this.live?.lastingFields };
      this.live = new LiveJob(scene, settings ?? inherited, hasMap);
    });
  }

  /** Puts a further model on the node that is picked, or else beside the scene, and frames them all. */
  add(delivered: Promise<Delivery>): void {
    delivered.catch(() => {});
    hideError();
    this.#inTurn(async () => {
      const [{ live }, { model }] = [this, await delivered];
      if (!live || !model) throw new Error('None of these files is a model.');
      const { bounds, tree } = live.scene;
      const on = live.picked === undefined ? undefined : tree[live.picked].path;
      const placement = placementOf(await boundsOfModel(model.source, this.held.reading), bounds, on);
      const name = freeName(model.name, tree);
      live.scene = await this.#holdings.add(await this.#renderer(), model, { name, ...placement });
      live.useCamera();
      if (placement.scale) showNote(`${model.name} is scaled by ${placement.scale} to suit the scene`);
    });
  }

  /** Reads the same models in another way, and frames them again. */
  reread(changes: Delivery['reading']): void {
    this.#inTurn(async () => {
      if (!this.live) return;
      this.live.scene = await this.#holdings.reload(await this.#renderer(), { ...this.held.reading, ...changes });
      this.live.useCamera();
    });
  }

  /** Starts afresh, which also brings back a device that was lost. */
  setDevice(device: DeviceChoice): void {
    this.device = device;
    hideError();
    this.#inTurn(async () => {
      await this.#open?.renderer.dispose();
      this.#open = undefined;
      this.#warnings = [];
      await this.#holdings.moveTo(await this.#renderer());
    });
  }

  /** With an edit, it is the user's doing, which leaves the last error behind. */
  change(edit?: (live: LiveJob) => void): void {
    const { live } = this;
    if (live && edit) {
      hideError();
      edit(live);
    }
    if (this.#open && this.#taskCount === 0) this.#bringUpToDate(this.#open.renderer, this.#open.progressive);
    this.onChange();
  }

  /** At shares of the picture's width and height, from its top left. */
  async pick(across: number, down: number): Promise<Hit | undefined> {
    if (!this.#order || !this.live) return undefined;
    const { settings } = this.#order;
    const pixel = (share: number, side: number): number => Math.max(0, Math.min(side - 1, share * side));
    return this.#open?.renderer.pick(settings, pixel(across, settings.width), pixel(down, settings.height));
  }

  save(): void {
    if (!this.live) return;
    const name = [pictureStem(this.held), this.live.pass].filter(Boolean).join('-');
    this.#screen.save(`${name}.png`, this.#order);
    if (this.#isStopped) this.#screen.giveUp();
  }

  exportJob(): ExportedJob | undefined {
    const environment = this.live?.light === 'map' ? this.held.environment : undefined;
    return this.live && exportJob(this.live.settings(this.stage), { ...this.held, environment });
  }

  #shown(live: LiveJob): Order['settings'] {
    return mapJobFiles(live.shown(this.stage), (path) => this.held.links?.[path] ?? path);
  }

  #bringUpToDate(renderer: Renderer, progressive: Progressive): void {
    const { live } = this;
    // A renderer's map gives way to a rig, but would add to the scene's own light.
    const map = live?.light === 'own' ? undefined : this.held.environment;
    if (!this.#holdings.isLitBy(map)) {
      const relight = (): Promise<void> =>
        this.#holdings.lightBy(renderer, map).catch((error) => {
          if (live?.light === 'map') live.setLight('studio');
          throw error;
        });
      return void this.#inTurn(relight);
    }
    if (!live && !map) return;
    const settings = live ? this.#shown(live) : { ...MAP_ALONE, ...this.stage };
    const order = { settings, profile: byId<HTMLDetailsElement>('wavefront').open };
    // Only a frame tells a live job where a camera that it has just chosen stands.
    if ((!live || live.camera) && JSON.stringify(order) === JSON.stringify(this.#order)) return;
    if (live) showStatus(this.#isBuilt ? 'tracing' : 'loading', this.#isBuilt ? 'Tracing' : 'Building');
    this.#order = order;
    this.#isStopped = false;
    this.#screen.fit(order);
    progressive.show(order);
  }

  /** The picture waits for these tasks, since its settings may not suit the scene that comes. */
  #inTurn(task: () => Promise<void>): void {
    this.#open?.progressive.stop();
    this.#order = undefined;
    this.#isBuilt = this.#isStopped = false;
    this.#taskCount++;
    showStatus('loading', 'Loading');
    this.#tasks = this.#tasks.then(async () => {
      const warnings = [...this.#warnings];
      await task().catch((error) => {
        this.#warnings = warnings;
        showError(error);
      });
      showWarnings(this.#warnings);
      if (--this.#taskCount > 0) return;
      if (!this.live) showStatus('empty', 'Ready');
      else if (!this.#open) this.#stop();
      this.change();
    });
  }

  #stop(): void {
    this.#isStopped = true;
    this.#screen.giveUp();
    if (this.live) showStatus('failed', 'Stopped');
  }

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
        this.#stop();
      },
    });
    const { kind, name, software } = renderer.device;
    byId('device-name').textContent = `${kind.toUpperCase()}: ${name}${software ? ' (software)' : ''}`;
    this.#open = { renderer, progressive };
    return renderer;
  }

  #show(frame: Frame, order: Order, isDraft: boolean): void {
    const { live } = this;
    this.#screen.paint(frame, order, isDraft);
    this.#isBuilt = true;
    if (order !== this.#order || !live) return;
    live.see(frame, order.settings);
    if (isDraft) {
      // The whole picture takes the draft's metering, so that it has the very fields of the job.
      order.settings = this.#shown(live);
      showStatus('tracing', 'Tracing');
      this.onChange();
      return;
    }
    showProgress(frame, order.settings);
    showRates(frame);
    if (order.profile) showWavefront(frame);
    this.#screen.saveAwaited(order);
  }
}
