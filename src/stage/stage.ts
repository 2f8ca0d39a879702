// Puts a job's models in their places and their materials, for each of its variants.
import type { Job } from '../job/job.ts';
import type { JobMaterial, JobObject, JobVariant, Staging } from '../job/staging.ts';
import { InputError } from '../platform/errors.ts';
import { type Bounds, sceneBounds } from '../scene/bounds.ts';
import { Dresser } from '../scene/dress.ts';
import { createMaterial } from '../scene/material.ts';
import { subtract } from '../scene/matrix.ts';
import { Model } from '../scene/pose/model.ts';
import { latest, sameItems } from '../scene/same.ts';
import type { Scene } from '../scene/scene.ts';
import { Cast, type Role } from './cast.ts';
import { clay } from './looks.ts';
import { withEdges } from './marks.ts';
import { materialChangeOf } from './materials.ts';
import { Names } from './names.ts';
import { applyBinding, type MaterialChange, Overrides, overrider } from './overrides.ts';
import type { Shelf } from './shelf.ts';
import { overrideVolumes } from './volumes.ts';

/** A job's models as one of its variants has them. */
export interface Stage {
  cast: Cast;
  /** The job, with the fields that the variant replaces. */
  job: Job;
  variant?: string;
  /** What has not changed keeps its identity, also from one variant to the next. */
  pose(timeSeconds: number): Scene;
  /** The two halves of `pose`, for a caller that changes meshes between them. */
  undressed(timeSeconds: number): Scene;
  dress(scene: Scene): Scene;
  refine: Dresser['refine'];
}

/** Some of a job's fields, and the words before their names in messages. */
type Layer = [staging: Staging, prefix: string];

/** A wireframe's lines are this share of the scene's longest side. */
const EDGE_SHARE = 1 / 600;
const UNIT_BOX: Bounds = { min: [0, 0, 0], max: [1, 1, 1] };

export const materialNamesOf = (cast: Cast): Names =>
  new Names(
    'material',
    cast.materials.map(({ name }) => [name]),
  );

/** Makes stages from what is on a shelf, and remembers the last for a caller that asks again. */
export class Stagehand {
  readonly #shelf: Shelf;
  readonly #dresser = new Dresser();
  readonly #inVariants = new WeakMap<Model, Map<string, Model>>();
  #cast?: { key: string; models: Model[]; cast: Cast };
  #stages?: { key: string; parts: unknown[]; stages: Stage[] };

  constructor(shelf: Shelf) {
    this.#shelf = shelf;
  }

  /** One for each variant that the job asks for. Every name is checked here. `edits` come before the job's own. */
  async stagesOf(job: Job, edits?: Overrides): Promise<Stage[]> {
    const { scene, objects, materials, instances, look, variants, variant, gltfScene, gltfCamera, animation } = job;
    const fields = [scene, objects, materials, instances, look, variants, variant, gltfScene, gltfCamera, animation];
    const key = JSON.stringify([fields, job.backfaces, job.normalize, objects && job.time]);
    const parts = [edits, ...this.#rolesOf(job).map(({ model }) => model)];
    if (this.#stages?.key !== key || !sameItems(this.#stages.parts, parts)) {
      const stages: Stage[] = [];
      for (const name of this.#variantsOf(job)) stages.push(await this.#stage(job, name, edits));
      this.#stages = { key, parts, stages };
    }
    return this.#stages.stages.map((stage) => ({ ...stage, job: jobIn(job, stage.variant) }));
  }

  async castOf(job: Job, variant?: string): Promise<Cast> {
    const roles: Role[] = [];
    const all = this.#rolesOf(job);
    const isNamed = all.some(({ model }) => variant !== undefined && model.variants.includes(variant));
    for (const role of all) {
      const wanted = !isNamed || role.model.variants.includes(variant ?? '') ? variant : undefined;
      roles.push({ ...role, model: await this.#inVariant(role.model, role.object?.variant ?? wanted) });
    }
    const models = roles.map(({ model }) => model);
    const time = job.objects?.some(({ on, size }) => on ?? size) ? (job.time ?? 0) : 0;
    const key = JSON.stringify([job.objects, job.gltfScene, time]);
    if (this.#cast?.key !== key || !sameItems(this.#cast.models, models)) {
      this.#cast = { key, models, cast: new Cast(roles, job.gltfScene, time) };
    }
    return this.#cast.cast;
  }

  #rolesOf({ scene, objects = [] }: Job): Role[] {
    const roleOf = (path: string, place: string, object?: JobObject): Role => ({
      model: this.#shelf.get('model', path),
      place,
      object,
    });
    return [
      ...(scene === undefined ? [] : [roleOf(scene, 'scene')]),
      ...objects.map((object, at) => roleOf(object.scene, `objects[${at}]`, object)),
    ];
  }

  async #inVariant(model: Model, variant: string | undefined): Promise<Model> {
    const { readVariant, variants } = model.asset;
    if (!readVariant || variant === undefined) return model;
    const known = this.#inVariants.get(model) ?? new Map<string, Model>();
    this.#inVariants.set(model, known);
    if (!known.has(variant)) {
      known.set(
        variant,
        new Model({ ...(await readVariant(variant)), readVariant, variants }, this.#shelf.options.warn),
      );
    }
    return known.get(variant) as Model;
  }

  #variantsOf(job: Job): (string | undefined)[] {
    const own = Object.keys(job.variants ?? {});
    const files = [...new Set(this.#rolesOf(job).flatMap(({ model }) => model.variants))];
    const { variant = own.length > 0 ? own : undefined } = job;
    if (variant !== 'all' || [...own, ...files].includes('all')) {
      const asked = [variant].flat();
      const known = new Names(
        'variant',
        [...own, ...files].map((name) => [name]),
      );
      // A file refuses a name itself, but would not list the job's.
      for (const name of own.length > 0 && files.length === 0 ? asked : []) known.find(name ?? '', 'variant');
      return asked;
    }
    if (own.length + files.length > 0) return own.length > 0 ? own : files;
    this.#shelf.options.warn('The model has no variants, so it is rendered as it is.');
    return [undefined];
  }

  async #stage(whole: Job, name: string | undefined, edits?: Overrides): Promise<Stage> {
    const own = ownVariant(whole, name);
    const job = jobIn(whole, name);
    const variant = own ? own.variant : name;
    if (job.scene === undefined && !job.objects?.length) {
      throw new InputError({ place: `variants.${name}`, problem: 'it has no model', remedy: 'Give it objects' });
    }
    const cast = await this.castOf(job, variant);
    const overrides = new Overrides(edits);
    if (job.look === 'clay') overrides.changeMaterials([...cast.materials.keys()], clay, cast.materials);
    if (job.look === 'wireframe') {
      const { min, max } = (!job.normalize && sceneBounds(cast.pose({ time: 0 }))) || UNIT_BOX;
      const width = EDGE_SHARE * Math.max(...subtract(max, min));
      overrides.changeMaterials(
        [...cast.materials.keys()],
        (material) => withEdges(clay(material), width),
        cast.materials,
      );
    }
    const layers: Layer[] = own
      ? [
          [whole, ''],
          [own, `variants.${name}.`],
        ]
      : [[whole, '']];
    await overrideVolumes(overrides, cast, this.#shelf.options.warn);
    for (const layer of layers) this.#override(overrides, cast, layer);

    const bound = [...new Set(overrides.bindings.values())].map((binding) => applyBinding(binding, createMaterial()));
    await this.#dresser.prepare([...cast.materials, ...overrides.materials.values(), ...bound]);
    const override = overrider(overrides, cast.materials);
    const choices = {
      variant,
      animation: job.animation?.toString(),
      gltfCamera: job.gltfCamera,
      outlines: job.backfaces !== 'show',
      visibility: overrides.visibility,
    };
    const undressed = (time: number): Scene => override(cast.pose({ ...choices, time }));
    const dress = (scene: Scene): Scene => this.#dresser.dress(scene);
    const pose = latest((time: number) => dress(undressed(time)));
    return {
      cast,
      job,
      variant: name,
      pose,
      undressed,
      dress,
      refine: (scene, viewing) => this.#dresser.refine(scene, viewing),
    };
  }

  #override(overrides: Overrides, cast: Cast, [{ materials = {}, instances = {} }, prefix]: Layer): void {
    const changeOf = (request: JobMaterial): MaterialChange => materialChangeOf(request, this.#shelf);
    let names: Names | undefined;
    for (const [key, request] of Object.entries(materials)) {
      names ??= materialNamesOf(cast);
      overrides.changeMaterials(names.find(key, `${prefix}materials`), changeOf(request), cast.materials);
    }
    for (const [key, { visible, material }] of Object.entries(instances)) {
      const nodes = cast.findNodes(key, `${prefix}instances`);
      if (material) overrides.bind(cast.idsBelow(nodes), changeOf(material));
      if (visible === undefined) continue;
      for (const node of cast.nodesBelow(nodes)) overrides.visibility.set(node, visible);
    }
  }
}

function ownVariant({ variants = {} }: Job, name: string | undefined): JobVariant | undefined {
  return name !== undefined && Object.hasOwn(variants, name) ? variants[name] : undefined;
}

function jobIn(job: Job, name: string | undefined): Job {
  const { materials: _, instances: __, variant: ___, ...replaced } = ownVariant(job, name) ?? {};
  return { ...job, ...replaced };
}
