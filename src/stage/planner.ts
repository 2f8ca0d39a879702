// From a job to its plan: reads what it names, stages it and plans it, without doing again what has not changed.
import type { Job, RigName } from '../job/job.ts';
import { sameItems, samePlacement } from '../scene/same.ts';
import type { Instance, RadianceMap } from '../scene/scene.ts';
import { type Hull, hullOf } from './hull.ts';
import type { LitScene } from './lit.ts';
import type { Overrides } from './overrides.ts';
import { type Plan, planJob } from './plan.ts';
import { rigMap } from './rigs.ts';
import type { Shelf } from './shelf.ts';
import { Stagehand } from './stage.ts';

/** All of a lit scene that is small enough to compare as text. */
function summaryOf({ scene, ...rest }: LitScene): string {
  const small = [{ ...scene, instances: undefined, materials: undefined }, rest];
  return JSON.stringify(small, (_, value) => (ArrayBuffer.isView(value) ? undefined : value));
}

const sameInstance = (a: Instance, b: Instance): boolean =>
  a.id === b.id && a.motion === b.motion && samePlacement(a, b);

function sameLitScene(a: LitScene, b: LitScene): boolean {
  return (
    a.environment.map === b.environment.map &&
    sameItems(a.scene.materials, b.scene.materials) &&
    sameItems(a.scene.instances, b.scene.instances, sameInstance) &&
    summaryOf(a) === summaryOf(b)
  );
}

export class Planner {
  readonly shelf: Shelf;
  readonly stagehand: Stagehand;
  readonly #rigMaps = new Map<RigName, RadianceMap>();
  /** Two, since a model that is normalised is measured before and after. */
  #hulls: { instances: Instance[]; hull: Hull }[] = [];
  #last?: LitScene;

  constructor(shelf: Shelf) {
    this.shelf = shelf;
    this.stagehand = new Stagehand(shelf);
  }

  /** Everything about the scene that can be refused is refused here. */
  async plan(job: Job, edits?: Overrides): Promise<Plan> {
    const { shelf } = this;
    await shelf.stock(job);
    const stages = await this.stagehand.stagesOf(job, edits);
    const sources = { stages, shelf, hullOf: this.#hullOf, rigMap: this.#rigMap, settle: this.#settle };
    return planJob(job, sources, shelf.options.warn);
  }

  readonly #settle = (lit: LitScene): LitScene => {
    if (!this.#last || !sameLitScene(this.#last, lit)) this.#last = lit;
    return this.#last;
  };

  readonly #hullOf: typeof hullOf = (instances, ...rest) => {
    const known = this.#hulls.find((other) => sameItems(other.instances, instances, samePlacement));
    if (known) return known.hull;
    const hull = hullOf(instances, ...rest);
    this.#hulls = [{ instances, hull }, ...this.#hulls.slice(0, 1)];
    return hull;
  };

  readonly #rigMap = (name: RigName): RadianceMap => {
    const map = this.#rigMaps.get(name) ?? rigMap(name);
    this.#rigMaps.set(name, map);
    return map;
  };
}
