// Plans one picture after another as a job would, without working out again what has not changed.

import { checkJob } from '../../job/check.ts';
import type { Job, RigName } from '../../job/job.ts';
import { JOB_FIELDS } from '../../job/schema.ts';
import { checkValue, fields, optional, textLike } from '../../job/values.ts';
import { InputError, type Warn } from '../../platform/errors.ts';
import { checkPixelLimit, type Limits } from '../../scene/limits.ts';
import type { Instance, RadianceMap } from '../../scene/scene.ts';
import type { DressedModel as Model } from '../../stage/dressed.ts';
import { type Hull, hullOf } from '../../stage/hull.ts';
import { planJob, type Stage } from '../../stage/plan.ts';
import { rigMap } from '../../stage/rigs.ts';
import type { PosedShot } from '../recipe.ts';
import type { PictureSettings } from '../renderer-types.ts';
import type { GroundData } from '../scene-data.ts';

const { frames, fps, turntable, views, cameras, maxTextureSize, up, smooth, bitDepth, quality, ...pictureFields } =
  JOB_FIELDS;
const settingsSchema = fields(optional({ ...pictureFields, variant: textLike(/./, 'a name') }), "a picture's settings");

export function jobOf(settings: PictureSettings): Job {
  return checkJob({ ...checkValue(settingsSchema, settings), scene: 'the scene' });
}

export interface PlannedPicture extends PosedShot {
  job: Job;
}

interface PictureSources {
  model: Model;
  map?: RadianceMap;
  ground?: GroundData;
  limits?: Partial<Limits>;
}

const sameItems = <Item>(a: Item[], b: Item[], same: (x: Item, y: Item) => boolean = Object.is): boolean =>
  a.length === b.length && a.every((item, at) => same(item, b[at]));

const sameInstance = (a: Instance, b: Instance): boolean =>
  a === b || (a.mesh === b.mesh && sameItems(Array.from(a.worldFromObject), Array.from(b.worldFromObject)));

/** All of a stage that is small enough to compare as text. */
function summaryOf({ scene, environment, ...rest }: Stage, job: Job): string {
  const small = [{ ...scene, instances: undefined, materials: undefined }, environment, rest, job.backfaces];
  return JSON.stringify(small, (_, value) => (ArrayBuffer.isView(value) ? undefined : value));
}

export class Planner {
  readonly #rigMaps = new Map<RigName, RadianceMap>();
  /** Two, since a model that is normalised is measured before and after. */
  #hulls: { instances: Instance[]; hull: Hull }[] = [];
  #last?: { stage: Stage; summary: string };

  /** A picture with all the same things in front of the camera as the last has the same `stage` object. */
  plan(job: Job, sources: PictureSources, warn: Warn): PlannedPicture {
    const { model, map } = sources;
    const plan = planJob(job, { model, map, hullOf: this.#hullOf, rigMap: this.#rigMap }, warn);
    if (plan.shots.length > 1) {
      throw new InputError({ place: 'variant', problem: 'a picture shows one variant', remedy: 'Name it' });
    }
    checkPixelLimit('picturePixels', plan.size, sources.limits, {});
    const shot = plan.shots[0].prepare();
    const ground = job.ground === 'none' ? undefined : sources.ground;
    if (!ground) return { ...shot, job, plan, stage: this.#settle(shot.stage, job) };
    if (job.normalize) {
      throw new InputError({ place: 'normalize', problem: "it would move the model off the scene's own ground" });
    }
    return { camera: shot.camera, job, plan, stage: this.#settle({ ...shot.stage, ground }, job) };
  }

  #settle(stage: Stage, job: Job): Stage {
    const summary = summaryOf(stage, job);
    const last = this.#last;
    const same =
      last?.summary === summary &&
      last.stage.environment.map === stage.environment.map &&
      sameItems(last.stage.scene.materials, stage.scene.materials) &&
      sameItems(last.stage.scene.instances, stage.scene.instances, sameInstance);
    if (same) return last.stage;
    this.#last = { stage, summary };
    return stage;
  }

  readonly #hullOf = (instances: Instance[]): Hull => {
    const known = this.#hulls.find((other) => sameItems(other.instances, instances, sameInstance));
    if (known) return known.hull;
    const hull = hullOf(instances);
    this.#hulls = [{ instances, hull }, ...this.#hulls.slice(0, 1)];
    return hull;
  };

  readonly #rigMap = (name: RigName): RadianceMap => {
    const map = this.#rigMaps.get(name) ?? rigMap(name);
    this.#rigMaps.set(name, map);
    return map;
  };
}
