import type { Material } from '../scene/material.ts';
import { add, column, compose, multiply, scale, subtract } from '../scene/matrix.ts';
import { type Medium, scaledMedium } from '../scene/medium.ts';
import type { Camera, Lamp, Matrix4, Scene, Vec3 } from '../scene/scene.ts';
import type { Hull } from './hull.ts';

/** A point of the file goes to `point * scale + translation`. */
export interface Normalization {
  scale: number;
  translation: Vec3;
}

export function normalizationOf({ min, max, center }: Hull): Normalization {
  const factor = 1 / (Math.max(...subtract(max, min)) || 1);
  return { scale: factor, translation: scale(center, -factor) };
}

export const matrixOf = ({ scale: factor, translation }: Normalization): Matrix4 =>
  compose(translation, [0, 0, 0, 1], [factor, factor, factor]);

/** Makes a function that moves and scales whole scenes, so that each looks from its own camera as it did before. */
export function normalizer({ scale: factor, translation }: Normalization): (scene: Scene) => Scene {
  const matrix = matrixOf({ scale: factor, translation });
  const move = (point: Vec3): Vec3 => add(scale(point, factor), translation);

  const lamp = (old: Lamp): Lamp => {
    if (old.type === 'directional') return old;
    const positionWorld = move(old.positionWorld);
    if (old.type === 'area') {
      const [halfWidthWorld, halfHeightWorld] = [scale(old.halfWidthWorld, factor), scale(old.halfHeightWorld, factor)];
      return { ...old, positionWorld, halfWidthWorld, halfHeightWorld };
    }
    const intensityCandela = old.intensityCandela * factor ** 2;
    return {
      ...old,
      positionWorld,
      intensityCandela,
      range: old.range && old.range * factor,
      radius: old.radius && old.radius * factor,
    };
  };

  const camera = ({ worldFromCamera, projection, lens, ...rest }: Camera): Camera => ({
    ...rest,
    lens: lens && { apertureRadius: lens.apertureRadius * factor, focusDistance: lens.focusDistance * factor },
    worldFromCamera: [...Array.from(worldFromCamera).slice(0, 12), ...move(column(worldFromCamera, 3)), 1],
    projection: projection.type === 'orthographic' ? { ...projection, height: projection.height * factor } : projection,
  });

  const medium = (old?: Medium): Medium | undefined => old && scaledMedium(old, factor);

  const material = (old: Material): Material => ({
    ...old,
    volume: old.volume && { ...old.volume, attenuationDistance: old.volume.attenuationDistance * factor },
    subsurface: medium(old.subsurface),
    media: old.media && { inside: medium(old.media.inside), outside: medium(old.media.outside) },
  });
  // The tracer tells by identity what has changed between poses.
  const scaledMaterials = new WeakMap<Material[], Material[]>();

  return (scene) => {
    const materials = scaledMaterials.get(scene.materials) ?? scene.materials.map(material);
    scaledMaterials.set(scene.materials, materials);
    return {
      ...scene,
      instances: scene.instances.map((old) => ({ ...old, worldFromObject: multiply(matrix, old.worldFromObject) })),
      materials,
      lamps: scene.lamps.map(lamp),
      camera: scene.camera && camera(scene.camera),
      cameraMedium: medium(scene.cameraMedium),
    };
  };
}
