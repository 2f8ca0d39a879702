// A model whose poses are fitted to their materials, as the stage fits them.
import { readAssetFile } from '../../src/formats/disk.ts';
import { Dresser } from '../../src/scene/dress.ts';
import { Model } from '../../src/scene/pose/model.ts';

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
