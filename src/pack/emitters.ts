// Finds the glowing parts of a scene, for the light tree.
import { meshBounds, transformBounds } from '../scene/bounds.ts';
import type { Material, TextureImage } from '../scene/material.ts';
import { identity } from '../scene/matrix.ts';
import type { Matrix4 } from '../scene/scene.ts';
import type { Body } from './bodies/body.ts';
import { elementGlows } from './bodies/glows.ts';
import { graphBrightness } from './graph/glow.ts';
import { brightness } from './lights/brightness.ts';
import type { Emitter, EmitterPart } from './lights/pack.ts';
import { type Arrangement, type PackedMesh, type Part, writePositions } from './parts.ts';
import { isWhollyCutAway, type Plane } from './section.ts';

export type DecodedImages = ReadonlyMap<TextureImage, Uint8Array | Uint16Array>;

function emitterPart(part: Part, material: Material, decoded: DecodedImages, body?: Body): EmitterPart {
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
    elements: body && elementGlows(part.primitive, body, brightness(material.emissive)),
    graphFactors:
      material.graph?.emissive &&
      graphBrightness(material.graph.emissive, part.primitive, decoded, part.placed?.worldFromObject),
    emissiveTexels: image && decoded.get(image),
  };
}

export function findEmitters(
  arrangement: Arrangement,
  materials: readonly Material[],
  glows: (part: Part) => boolean,
  decoded: DecodedImages,
  section?: Plane,
): Emitter[] {
  const materialOf = (part: Part): Material => materials[part.primitive.material];
  // What a section takes away needs no samples. The kernels see to the rest of it.
  const isGone = (parts: Part[], worldFromObject: Matrix4): boolean => {
    const bounds = section && meshBounds({ name: '', primitives: parts.map(({ primitive }) => primitive) });
    return bounds !== undefined && isWhollyCutAway(section as Plane, transformBounds(worldFromObject, bounds));
  };
  // Bindings share a light tree if their parts are as bright as each other in the same proportions.
  const shared = new Map<string, { parts: EmitterPart[]; level: number }>();
  const bindingsOf = ({ bindings, body }: PackedMesh, mesh: number): Pick<Emitter, 'parts' | 'gain'>[] =>
    bindings.map((all, binding) => {
      const lit = all.filter(glows);
      const levels = lit.map((part) => brightness(materialOf(part).emissive));
      const isPlain = lit.every(
        (part) =>
          !materialOf(part).textures.emissive &&
          !materialOf(part).graph?.emissive &&
          materialOf(part).alphaMode === 'opaque',
      );
      const key = `${mesh} ${isPlain ? lit.map((part, at) => [part.firstTriangle, (levels[at] / levels[0]).toPrecision(2)]) : binding}`;
      const known = shared.get(key) ?? {
        parts: lit.map((part) => emitterPart(part, materialOf(part), decoded, body)),
        level: levels[0],
      };
      shared.set(key, known);
      return { parts: known.parts, gain: levels[0] / known.level };
    });
  const meshes = arrangement.meshes.map(bindingsOf);
  const world = arrangement.world.filter(
    (part) => glows(part) && !isGone([part], part.placed?.worldFromObject ?? identity()),
  );
  return [
    {
      instance: 0,
      worldFromObject: identity(),
      parts: world.map((part) => emitterPart(part, materialOf(part), decoded)),
    },
    ...arrangement.instances.flatMap(({ mesh, binding, worldFromObject, keys }, index) => {
      const { parts, body } = arrangement.meshes[mesh];
      if (meshes[mesh][binding].parts.length === 0 || (!keys && !body && isGone(parts, worldFromObject))) return [];
      return {
        instance: index + 1,
        worldFromObject,
        keys: keys?.filter((key) => key !== undefined),
        ...meshes[mesh][binding],
      };
    }),
  ].filter(({ parts }) => parts.length > 0);
}
