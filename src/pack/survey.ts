// A scene, with what all its packers need to know about it.
import { TRIANGLE_EMISSIVE } from '../kernels/generated/layouts.ts';
import { createMaterial, type Material } from '../scene/material.ts';
import type { Scene } from '../scene/scene.ts';
import { layeredForm, MediaTable } from './media.ts';
import type { SceneOptions } from './options.ts';
import type { Arrangement, Part } from './parts.ts';
import { layoutTextures, type TextureLayout } from './textures.ts';
import { triangleFlags } from './triangle-sets.ts';

const FLOOR_MATERIAL = createMaterial({ metallic: 0, specular: 0 });

export interface Survey {
  scene: Scene;
  options: SceneOptions;
  arrangement: Arrangement;
  /** Those in world space, then those of the instanced meshes. */
  parts: Part[];
  /** The scene's in their layered form, then the shadow floor's. */
  materials: Material[];
  mediaTable: MediaTable;
  textures: TextureLayout;
  materialOf(part: Part): Material;
  /** The TRIANGLE_ flags of its triangles. */
  flagsOf(part: Part): number;
  glows(part: Part): boolean;
}

export function surveyOf(scene: Scene, options: SceneOptions, arrangement: Arrangement): Survey {
  const materials = [...scene.materials.map(layeredForm), FLOOR_MATERIAL];
  const materialOf = (part: Part): Material => materials[part.primitive.material];
  const flagsOf = (part: Part): number => triangleFlags(part.primitive, materialOf(part), options.backfaces);
  return {
    scene,
    options,
    arrangement,
    parts: [...arrangement.world, ...arrangement.meshes.flatMap((mesh) => mesh.parts)],
    materials,
    mediaTable: new MediaTable(scene, materials),
    textures: layoutTextures(materials),
    materialOf,
    flagsOf,
    glows: (part) => (flagsOf(part) & TRIANGLE_EMISSIVE) !== 0,
  };
}
