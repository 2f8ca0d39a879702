import { fromColumns, multiply, transformDirection } from '../../scene/matrix.ts';
import type { Lamp, Scene, Vec3 } from '../../scene/scene.ts';
import type { Model } from '../model.ts';

/** Takes a file's +Z to +Y, and its front, which is -Y, to +Z. */
export const Y_UP_FROM_Z_UP = fromColumns([1, 0, 0], [0, 0, -1], [0, 1, 0], [0, 0, 0]);

function turnLamp(lamp: Lamp): Lamp {
  const vectors = Object.entries(lamp).filter(([name]) => name.endsWith('World'));
  const turned = vectors.map(([name, vector]) => [name, transformDirection(Y_UP_FROM_Z_UP, vector as Vec3)]);
  return { ...lamp, ...Object.fromEntries(turned) };
}

function turnScene({ instances, lamps, camera, ...rest }: Scene): Scene {
  return {
    ...rest,
    instances: instances.map((old) => ({ ...old, worldFromObject: multiply(Y_UP_FROM_Z_UP, old.worldFromObject) })),
    lamps: lamps.map(turnLamp),
    camera: camera && { ...camera, worldFromCamera: multiply(Y_UP_FROM_Z_UP, camera.worldFromCamera) },
  };
}

/** A model whose file has +Z up, stood up. */
export function upright(model: Model): Model {
  const turned = new WeakMap<Scene, Scene>();
  return {
    ...model,
    pose(options) {
      const scene = model.pose(options);
      if (!turned.has(scene)) turned.set(scene, turnScene(scene));
      return turned.get(scene) as Scene;
    },
  };
}
