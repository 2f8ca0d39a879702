import type { Warn } from '../platform/errors.ts';
import type { Asset } from '../scene/asset.ts';
import { Dresser } from '../scene/dress.ts';
import { Model } from '../scene/pose/model.ts';

export type DressedModel = Pick<
  Model,
  'asset' | 'variants' | 'animations' | 'cameras' | 'scenes' | 'durationSeconds' | 'pose'
>;

export async function dressedModel(asset: Asset, warn: Warn): Promise<DressedModel> {
  const [model, dresser] = [new Model(asset, warn), new Dresser()];
  await dresser.prepare(asset.materials);
  return {
    ...model,
    durationSeconds: (animation) => model.durationSeconds(animation),
    pose: (options) => dresser.dress(model.pose(options)),
  };
}
