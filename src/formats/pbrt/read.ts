// Reads a pbrt-v4 scene: text to statements, statements to a description, and that to an asset.
import type { Asset } from '../../scene/asset.ts';
import { identity } from '../../scene/matrix.ts';
import { type StillScene, stillAsset } from '../../scene/still.ts';
import type { ReadOptions, SceneFiles } from '../reader.ts';
import { Images } from '../shared/images.ts';
import { Y_UP_FROM_Z_UP } from '../shared/upright.ts';
import { cameraOf, settingsOf } from './camera.ts';
import type { Placed } from './description.ts';
import { notesTo } from './entity.ts';
import { Assembly } from './instances.ts';
import { lampOf } from './lights.ts';
import { Materials } from './materials.ts';
import { animate, chainPaths, pathBetween, pathOf } from './motion.ts';
import { parseScene } from './parse.ts';
import { Shapes } from './shapes.ts';
import { skyOf } from './sky.ts';
import { Textures } from './textures.ts';
import { inverseOf, scaling } from './transforms.ts';
import { volumesOf } from './volumes.ts';

export async function readPbrt(files: SceneFiles, options: ReadOptions): Promise<Asset> {
  const description = await parseScene(files, notesTo(options.warn), options);
  const settings = settingsOf(description);
  const { camera, isMirrored } = cameraOf(description, settings);
  const textures = new Textures(description, new Images(files, options));
  const materials = new Materials(description, textures);
  const isSky = ({ entity }: Placed): boolean => entity.kind === 'infinite';
  const instances = await new Assembly(new Shapes(files, options), materials).instancesOf(description, options.limits);
  const scene: StillScene = {
    file: files.name,
    camera,
    cameraMedium: materials.medium(description.camera?.state.outside),
    lamps: description.lights.filter((light) => !isSky(light)).map(lampOf),
    instances: [...instances, ...volumesOf(description, materials)],
    materials: materials.list,
  };
  const environment = await skyOf(
    description.lights.filter(isSky),
    textures,
    options.up === 'z' ? Y_UP_FROM_Z_UP : identity(),
  );
  const asset = { ...stillAsset(scene), settings, environment, isMirrored };
  for (const { entity, state } of description.lights)
    if (pathOf(state)) entity.note('it stays where it starts, as in pbrt');
  const paths = instances.map(({ path }) => path);
  if (description.camera) {
    const { entity, state } = description.camera;
    const path = pathBetween(inverseOf(state.transform, entity.at), inverseOf(state.endTransform, entity.at));
    // Ours looks along -Z.
    paths[asset.nodes.findIndex((node) => node.camera)] = path && chainPaths(path, scaling(1, 1, -1));
  }
  return animate(asset, paths, description);
}
