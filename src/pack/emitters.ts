// Finds the glowing parts of a scene, for the light tree.
import type { Material, TextureImage } from '../scene/material.ts';
import { identity } from '../scene/matrix.ts';
import type { Emitter, EmitterPart } from './lights/pack.ts';
import { type Arrangement, type Part, writePositions } from './parts.ts';

export type DecodedImages = ReadonlyMap<TextureImage, Uint8Array | Uint16Array>;

function emitterPart(part: Part, material: Material, decoded: DecodedImages): EmitterPart {
  const { firstTriangle, indices, sourceVertices } = part;
  const positions = new Float32Array(3 * sourceVertices.length);
  writePositions(part, positions, 0, 3);
  const image = material.textures.emissive?.image;
  const uvs = part.primitive.uvs.map(
    (set) =>
      image &&
      set &&
      new Float32Array(2 * sourceVertices.length).map((_, i) => set[2 * sourceVertices[i >> 1] + (i & 1)]),
  );
  return {
    firstTriangle,
    positions,
    indices,
    uvs,
    material,
    shape: part.shape,
    emissiveTexels: image && decoded.get(image),
  };
}

export function findEmitters(
  arrangement: Arrangement,
  materials: readonly Material[],
  glows: (part: Part) => boolean,
  decoded: DecodedImages,
): Emitter[] {
  const glowing = (parts: Part[]): EmitterPart[] =>
    parts.filter(glows).map((part) => emitterPart(part, materials[part.primitive.material], decoded));
  const meshes = arrangement.meshes.map(({ parts }) => glowing(parts));
  return [
    { instance: 0, worldFromObject: identity(), parts: glowing(arrangement.world) },
    ...arrangement.instances.map(({ mesh, worldFromObject }, index) => ({
      instance: index + 1,
      worldFromObject,
      parts: meshes[mesh],
    })),
  ].filter(({ parts }) => parts.length > 0);
}
