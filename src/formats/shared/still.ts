import { InputError } from '../../platform/errors.ts';
import type { Scene } from '../../scene/scene.ts';
import type { Model } from '../model.ts';

/** The model of a file that has one pose. */
export function stillModel(scene: Scene): Model {
  const refuse = (kind: string, choice: string | number | undefined): void => {
    if (choice === undefined) return;
    const problem = `there is no ${kind} "${choice}"`;
    throw new InputError({ file: scene.file, problem, remedy: `Only glTF files have ${kind}s to choose from` });
  };
  return {
    variants: [],
    animations: [],
    cameras: [],
    scenes: [],
    durationSeconds: () => 0,
    pose({ animation, variant, gltfScene, gltfCamera } = {}) {
      refuse('animation', animation);
      refuse('variant', variant);
      refuse('scene', gltfScene);
      refuse('camera', gltfCamera);
      return scene;
    },
  };
}
