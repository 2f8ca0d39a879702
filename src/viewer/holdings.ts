// The files that are open, and their copies in the renderer.
import type { ObjectPlacement, Renderer, SceneInfo } from 'splitray';
import type { Delivery, GivenModel } from './files.ts';

export interface Held extends Omit<Delivery, 'settings'> {
  /** The models that were added to the first, in their order. */
  added?: { model: GivenModel; placement: ObjectPlacement }[];
}

type SkyMap = Held['environment'];

const NO_MODEL = { instances: [] };

export class Holdings {
  held: Held = {};
  /** The map that the renderer has, which a failed `open` may leave different from the one that is held. */
  #map?: SkyMap;

  /** Holds all of the delivery, or if any of it is bad, none. Gives the new scene, if there is one. */
  async open(renderer: Renderer, { model, environment, reading, links }: Delivery): Promise<SceneInfo | undefined> {
    // The map goes first, since loading a model cannot be undone.
    if (environment) await this.#light(renderer, environment);
    const scene = model && (await renderer.load(model.source, reading));
    if (environment && !this.held.model && !model) await renderer.load(NO_MODEL);
    // A map that was dropped with a scene that has a sky is that sky.
    const isOwn = scene?.hasEnvironment && environment?.isRelative;
    if (model) Object.assign(this.held, { model, reading, added: undefined });
    if (environment && !isOwn) this.held.environment = environment;
    if (links) this.held.links = links;
    return scene;
  }

  async add(renderer: Renderer, model: GivenModel, placement: ObjectPlacement): Promise<SceneInfo> {
    const scene = await renderer.add(model.source, placement, this.held.reading);
    this.held.added = [...(this.held.added ?? []), { model, placement }];
    return scene;
  }

  /** Reads all the models again. */
  async reload(renderer: Renderer, reading: Held['reading']): Promise<SceneInfo> {
    const { model, added = [] } = this.held;
    let scene = await renderer.load(model?.source ?? NO_MODEL, reading);
    Object.assign(this.held, { reading, added: undefined });
    for (const { model, placement } of added) scene = await this.add(renderer, model, placement);
    return scene;
  }

  /** Gives a new renderer the scene. */
  async moveTo(renderer: Renderer): Promise<void> {
    this.#map = undefined;
    await this.reload(renderer, this.held.reading);
  }

  isLitBy(map: SkyMap): boolean {
    return map === this.#map;
  }

  /** Lets go of a map that can no longer be read, as when its file has changed. */
  async lightBy(renderer: Renderer, map: SkyMap): Promise<void> {
    await this.#light(renderer, map).catch((error) => {
      this.held.environment = this.#map = undefined;
      throw error;
    });
  }

  async #light(renderer: Renderer, map: SkyMap): Promise<void> {
    await renderer.loadEnvironment(map?.source);
    this.#map = map;
  }
}
