// The files that are open, and their copies in the renderer.
import type { Renderer, SceneInfo } from 'splitray';
import type { Delivery } from './files.ts';

export type Held = Omit<Delivery, 'settings'>;
type SkyMap = Held['environment'];

export class Holdings {
  held: Held = {};
  /** The map that the renderer has, which a failed `open` may leave different from the one that is held. */
  #map?: SkyMap;

  /** Holds all of the delivery, or if any of it is bad, none. Gives the new scene, if there is one. */
  async open(renderer: Renderer, { model, environment, reading }: Delivery): Promise<SceneInfo | undefined> {
    // The map goes first, since loading a model cannot be undone.
    if (environment) await this.#load(renderer, environment);
    const scene = model && (await renderer.load(model.source, reading));
    if (environment && !this.held.model && !model) await renderer.load({ instances: [] });
    // A map that was dropped with a scene that has a sky is that sky.
    const isOwn = scene?.hasEnvironment && environment?.isRelative;
    this.held = { ...this.held, ...(model && { model, reading }), ...(environment && !isOwn && { environment }) };
    return scene;
  }

  /** Gives a new renderer the scene. */
  async moveTo(renderer: Renderer): Promise<void> {
    const { model, reading } = this.held;
    this.#map = undefined;
    await renderer.load(model?.source ?? { instances: [] }, reading);
  }

  isLitBy(map: SkyMap): boolean {
    return map === this.#map;
  }

  /** Lets go of a map that can no longer be read, as when its file has changed. */
  async lightBy(renderer: Renderer, map: SkyMap): Promise<void> {
    await this.#load(renderer, map).catch((error) => {
      this.held.environment = this.#map = undefined;
      throw error;
    });
  }

  async #load(renderer: Renderer, map: SkyMap): Promise<void> {
    await renderer.loadEnvironment(map?.source);
    this.#map = map;
  }
}
