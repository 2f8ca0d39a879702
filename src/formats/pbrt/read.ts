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
import { parseScene } from './parse.ts';
import { Shapes } from './shapes.ts';
import { skyOf } from './sky.ts';
import { Textures } from './textures.ts';

export async function readPbrt(files: SceneFiles, options: ReadOptions): Promise<Asset> {
  const description = await parseScene(files, notesTo(options.warn), options);
  const settings = settingsOf(description);
  const { camera, isMirrored } = cameraOf(description, settings);
  const textures = new Textures(description.textures, new Images(files, options));
  const materials = new Materials(description, textures);
  const isSky = ({ entity }: Placed): boolean => entity.kind === 'infinite';
  const scene: StillScene = {
    file: files.name,
    camera,
    cameraMedium: materials.medium(description.camera?.state.outside),
    lamps: description.lights.filter((light) => !isSky(light)).map(lampOf),
    instances: await new Assembly(new Shapes(files, options), materials).instancesOf(description, options.limits),
    materials: materials.list,
  };
  const environment = await skyOf(
    description.lights.filter(isSky),
    textures,
    options.up === 'z' ? Y_UP_FROM_Z_UP : identity(),
  );
  return { ...stillAsset(scene), settings, environment, isMirrored };
}
