// Traces pictures of a scene on any device.
import type { Device } from '../devices/device.ts';
import type { Arrangement } from '../pack/parts.ts';
import { type PackedScene, type SceneOptions, type SceneStats, SceneStore } from '../pack/scene-store.ts';
import type { Scene } from '../scene/scene.ts';
import type { FeatureKind } from './features.ts';
import { type KernelSettings, PictureKernels } from './picture-kernels.ts';
import { PictureTrace } from './picture-trace.ts';
import type { TraceHooks, TraceResult, TraceSettings } from './settings.ts';
import { Workspace } from './workspace.ts';

export type { FilmKeeper, RaySource, Tile, TraceHooks, TraceResult, TraceSettings } from './settings.ts';

/** What the pictures of a scene will need, so that their kernels can compile while it is packed. */
export interface KernelHints extends KernelSettings {
  features?: FeatureKind[];
}

export class Tracer {
  readonly #opened: Promise<{ device: Device; store: SceneStore; workspace: Workspace }>;
  #scene?: PackedScene;

  /** The device stays the caller's to dispose. */
  constructor(device: Device | Promise<Device>) {
    this.#opened = Promise.resolve(device).then((opened) => ({
      device: opened,
      store: new SceneStore(opened),
      workspace: new Workspace(opened),
    }));
    // A device that fails to open fails the calls that need it.
    this.#opened.catch(() => {});
  }

  get sceneStats(): SceneStats | undefined {
    return this.#scene?.stats;
  }

  get arrangement(): Arrangement | undefined {
    return this.#scene?.arrangement;
  }

  get typicalRadiance(): number | undefined {
    return this.#scene?.typicalRadiance;
  }

  /** Only what differs from the last scene, by object identity, is packed again. */
  async setScene(scene: Scene, options: SceneOptions, hints: KernelHints = {}): Promise<void> {
    const { device, store } = await this.#opened;
    this.#scene = undefined;
    this.#scene = await store.pack(scene, options, (constants) => {
      const kernels = new PictureKernels(device, constants, hints);
      kernels.forPaths().catch(() => {});
      for (const kind of hints.features ?? []) kernels.forFeatures(kind).catch(() => {});
      return kernels.loaded();
    });
  }

  async trace(settings: TraceSettings, hooks: TraceHooks): Promise<TraceResult> {
    const { device, workspace } = await this.#opened;
    if (!this.#scene) throw new Error('there is no scene to trace');
    return new PictureTrace(device, hooks.workspace ?? workspace, this.#scene, settings, hooks).run();
  }

  dispose(): void {
    this.#scene = undefined;
    this.#opened.then(
      ({ store, workspace }) => {
        store.dispose();
        workspace.dispose();
      },
      () => {},
    );
  }
}
