// A model whose poses are fitted to their materials, as the stage fits them.
import { readAssetFile } from '../../src/formats/disk.ts';
import { Dresser } from '../../src/scene/dress.ts';
import { Model } from '../../src/scene/pose/model.ts';
import { Cast } from '../../src/stage/cast.ts';
import { hullOf } from '../../src/stage/hull.ts';
import { planJob } from '../../src/stage/plan.ts';
import { Planner } from '../../src/stage/planner.ts';
import { Shelf } from '../../src/stage/shelf.ts';

export async function modelOf(asset, warn = (_: string) => {}) {
  const [model, dresser] = [new Model(asset, warn), new Dresser()];
  await dresser.prepare(asset.materials);
  const { settings, environment, isMirrored } = asset;
  return {
    ...model,
    ...{ settings, environment, isMirrored },
    durationSeconds: (animation?) => model.durationSeconds(animation),
    pose: (options?) => dresser.dress(model.pose(options)),
  };
}

export const readModel = async (path, options) => modelOf(await readAssetFile(path, options), options.warn);

/** The plan of a job whose `scene` is this model. `files` stand in for the map and the cameras that it names. */
export function planOf(job, model, warn, { map, transforms } = {}) {
  const shelf = new Shelf({ map: async () => map, cameras: async () => transforms }, { warn });
  shelf.put('model', 'model', new Model(model.asset, warn));
  return new Planner(shelf).plan({ ...job, scene: 'model' });
}

/** At once, for a job that stages nothing. */
export function plainPlanOf(job, model, warn) {
  const cast = new Cast([{ model: new Model(model.asset, warn), place: 'scene' }], undefined, 0);
  const pose = (time) => cast.pose({ time, gltfCamera: job.gltfCamera, outlines: job.backfaces !== 'show' });
  return planJob(
    job,
    { stages: [{ cast, job, pose, refine: (scene) => scene }], hullOf, rigMap: () => undefined, settle: (lit) => lit },
    warn,
  );
}
