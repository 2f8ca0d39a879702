// A scene, with what all its packers need to know about it.
import { TRIANGLE_EMISSIVE } from '../kernels/generated/layouts.ts';
import type { Material } from '../scene/material.ts';
import type { Scene } from '../scene/scene.ts';
import { layeredForm } from './extras.ts';
import { MediaTable } from './media.ts';
import type { SceneOptions } from './options.ts';
import type { Arrangement, Part } from './parts.ts';
import { layoutTextures, type TextureLayout } from './textures.ts';

export interface Survey {
  scene: Scene;
  options: SceneOptions;
  arrangement: Arrangement;
  /** Those in world space, then those of the instanced meshes, in each of their bindings. */
  parts: Part[];
  /** The scene's in their layered form. */
  materials: Material[];
  mediaTable: MediaTable;
  textures: TextureLayout;
  materialOf(part: Part): Material;
  glows(part: Part): boolean;
}

export function surveyOf(scene: Scene, options: SceneOptions, arrange: (materials: Material[]) => Arrangement): Survey {
  const materials = scene.materials.map(layeredForm);
  const materialOf = (part: Part): Material => materials[part.primitive.material];
  const arrangement = arrange(materials);
  return {
    scene,
    options,
    arrangement,
    parts: [...arrangement.world, ...arrangement.meshes.flatMap((mesh) => mesh.bindings.flat())],
    materials,
    mediaTable: new MediaTable(scene, materials),
    textures: layoutTextures(materials),
    materialOf,
    glows: (part) => (part.flags & TRIANGLE_EMISSIVE) !== 0,
  };
}
