// What a renderer has loaded and edited: the models of the jobs that its pictures are.
import { checkJob } from '../../job/check.ts';
import type { Job } from '../../job/job.ts';
import { JOB_FIELDS } from '../../job/schema.ts';
import { type JobObject, PLACEMENT_FIELDS } from '../../job/staging.ts';
import { checkValue, fields, name, optional } from '../../job/values.ts';
import { InputError } from '../../platform/errors.ts';
import type { Asset } from '../../scene/asset.ts';
import { sceneBounds } from '../../scene/bounds.ts';
import { checkPixelLimit } from '../../scene/limits.ts';
import { Model } from '../../scene/pose/model.ts';
import type { RadianceMap } from '../../scene/scene.ts';
import type { Cast } from '../../stage/cast.ts';
import { Overrides } from '../../stage/overrides.ts';
import type { Shot } from '../../stage/plan.ts';
import { Planner } from '../../stage/planner.ts';
import type { Shelf } from '../../stage/shelf.ts';
import type { ObjectPlacement, PictureSettings, SceneEdit, SceneInfo } from '../renderer-types.ts';
import { withEdit } from './edits.ts';

/** The names under which things that are no files lie on the shelf. */
const SCENE = 'the scene';
const ENVIRONMENT = 'the environment';

const {
  frames,
  fps,
  turntable,
  views,
  cameras,
  maxTextureSize,
  up,
  smooth,
  bitDepth,
  quality,
  variants,
  bake,
  extends: _,
  ...pictureFields
} = JOB_FIELDS;
const settingsSchema = fields(optional({ ...pictureFields, variant: name }), "a picture's settings");
const placementSchema = fields(optional(PLACEMENT_FIELDS), 'a placement');

export function jobOf(settings: PictureSettings): Job {
  return checkJob({ ...checkValue(settingsSchema, settings), scene: SCENE });
}

export class LoadedScene {
  readonly #planner: Planner;
  #objects: JobObject[] = [];
  #edits = new Overrides();
  /** The times of its pictures, until there are two: then more are likely to follow. */
  readonly #times = new Set<number>();

  constructor(shelf: Shelf, asset: Asset) {
    shelf.put('model', SCENE, new Model(asset, shelf.options.warn));
    this.#planner = new Planner(shelf);
  }

  /** Once something has moved, more moves are likely. */
  get isMoving(): boolean {
    return this.#edits.moves.size > 0 || this.#times.size > 1;
  }

  async describe(): Promise<SceneInfo> {
    const cast = await this.#cast(this.#objects);
    const rest = cast.pose({ outlines: false });
    const { variants, animations, tree, instanceNames: instances } = cast;
    return {
      ...structuredClone({ variants, animations, cameras: cast.main?.cameras ?? [], instances, tree }),
      durationSeconds: cast.durationSeconds(),
      hasEnvironment: cast.asset.environment !== undefined,
      isMirrored: Boolean(cast.asset.isMirrored),
      bounds: sceneBounds(rest),
      materials: cast.materials.map((material) => material.name),
      lamps: rest.lamps.map((lamp) => lamp.name),
    };
  }

  /** Before any `add`. Each file is read once. */
  async place(given: JobObject[], read: (path: string) => Promise<Asset>): Promise<void> {
    const { shelf } = this.#planner;
    const { objects = [] } = checkJob({ objects: given });
    for (const path of new Set(objects.map(({ scene }) => scene))) {
      shelf.put('model', path, new Model(await read(path), shelf.options.warn));
    }
    this.#objects = objects;
  }

  async add(asset: Asset, placement: ObjectPlacement): Promise<void> {
    const { shelf } = this.#planner;
    const scene = `${this.#objects.length}/${asset.file}`;
    const objects = [...this.#objects, { ...checkValue(placementSchema, placement, { place: 'placement' }), scene }];
    checkJob({ objects });
    shelf.put('model', scene, new Model(asset, shelf.options.warn));
    // Posing refuses a broken mesh, which must leave the scene as it was.
    (await this.#cast(objects)).pose({ outlines: false });
    this.#objects = objects;
  }

  async edit(changes: SceneEdit): Promise<void> {
    const cast = await this.#cast(this.#objects);
    const lamps = changes?.lamps ? cast.pose({ outlines: false }).lamps : [];
    this.#edits = withEdit(this.#edits, changes, cast, lamps);
  }

  /** `map` lights the picture unless the job has an environment or a rig of its own. */
  async shotOf(given: Job, map: RadianceMap | undefined): Promise<Shot> {
    const { shelf } = this.#planner;
    const job = { ...given };
    if (this.#objects.length > 0) job.objects = [...this.#objects, ...(given.objects ?? [])];
    if (map && !job.rig && !job.environment?.file && !job.environment?.color) {
      shelf.put('map', ENVIRONMENT, map);
      job.environment = { ...job.environment, file: ENVIRONMENT };
    }
    const plan = await this.#planner.plan(job, this.#edits);
    if (plan.shots.length > 1) {
      throw new InputError({ place: 'variant', problem: 'a picture shows one variant', remedy: 'Name it' });
    }
    checkPixelLimit('picturePixels', plan.size, shelf.options.limits, {});
    if (this.#times.size < 2 && plan.hasClips) this.#times.add(job.time ?? 0);
    return plan.shots[0].prepare();
  }

  #cast(objects: JobObject[]): Promise<Cast> {
    return this.#planner.stagehand.castOf({ scene: SCENE, objects: objects.length > 0 ? objects : undefined });
  }
}
