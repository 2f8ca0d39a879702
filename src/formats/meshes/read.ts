// Makes a model of an OBJ, PLY, STL or XYZ file: one instance for each of its objects.

import type { Asset } from '../../scene/asset.ts';
import { checkLimit } from '../../scene/limits.ts';
import { createMaterial, type Material } from '../../scene/material.ts';
import { compose } from '../../scene/matrix.ts';
import type { Mesh } from '../../scene/scene.ts';
import { stillAsset } from '../../scene/still.ts';
import { copyVertices, type Geometry } from '../../scene/vertices.ts';
import type { ReadOptions, SceneFiles } from '../reader.ts';
import { baseName, readUnpacked } from '../shared/files.ts';
import { NumberList } from '../shared/numbers.ts';
import { FLAT_GROUP, smoothNormals } from '../shared/smooth.ts';
import { loadMaterials, readLibraries, textureLibrary } from './materials.ts';
import { parseObj } from './obj.ts';
import { parsePly } from './ply.ts';
import { parseStl } from './stl.ts';
import type { Surface } from './surface.ts';
import { parseXyz } from './xyz.ts';

const PARSERS = { obj: parseObj, ply: parsePly, stl: parseStl, xyz: parseXyz };

const DEFAULT_CREASE_DEGREES = 30;

/** What a mesh is made of when its file does not say: a grey plastic that shows form well against white. */
export const PLAIN: Partial<Material> = {
  name: 'default',
  baseColor: [0.3, 0.33, 0.38],
  metallic: 0,
  roughness: 0.45,
  doubleSided: true,
};

function lacksNormals({ normals }: Geometry): boolean {
  for (let at = 0; normals && at < normals.length; at += 3) {
    if (!normals[at] && !normals[at + 1] && !normals[at + 2]) return true;
  }
  return !normals;
}

/** `creaseDegrees` takes the place of the file's own normals and smoothing groups. */
function withNormals({ geometry, smoothingGroups: groups }: Surface, creaseDegrees: number | undefined): Geometry {
  if (creaseDegrees === 0) return { ...geometry, normals: undefined };
  if (creaseDegrees !== undefined) return smoothNormals(geometry, { creaseDegrees });
  if (!lacksNormals(geometry) || groups?.every((group) => group === FLAT_GROUP)) return geometry;
  return smoothNormals(geometry, { creaseDegrees: DEFAULT_CREASE_DEGREES, groups, keepGiven: true });
}

/** Each part's triangles, with only the vertices that they use. */
function split(geometry: Geometry, { parts, partIndices }: Surface): Geometry[] {
  if (parts.length === 1 || !partIndices) return [geometry];
  const corners = parts.map(() => new NumberList(Uint32Array));
  for (let at = 0; at < geometry.indices.length; at++)
    corners[partIndices[Math.floor(at / 3)]].push(geometry.indices[at]);
  const renumbered = new Uint32Array(geometry.positions.length / 3);
  return corners.map((list) => {
    const sources = new NumberList(Uint32Array);
    const indices = list.toArray().map((vertex) => {
      if (renumbered[vertex] >= sources.length || sources.values[renumbered[vertex]] !== vertex) {
        renumbered[vertex] = sources.length;
        sources.push(vertex);
      }
      return renumbered[vertex];
    });
    return copyVertices(geometry, sources.toArray(), indices);
  });
}

export async function readMesh(files: SceneFiles, format: keyof typeof PARSERS, options: ReadOptions): Promise<Asset> {
  const file = files.name;
  const surface: Surface = PARSERS[format](await readUnpacked(files, undefined, options.limits), file, options);
  const { parts, libraries, origin = [0, 0, 0] } = surface;
  checkLimit('instances', new Set(parts.map(({ object }) => object)).size, options.limits, { file });
  const used = parts.flatMap(({ material }) => material ?? []);
  const library = libraries ? await readLibraries(libraries, files, options) : textureLibrary(used);
  // Scanners write one material and never name it again.
  const [only] = library.size === 1 && used.length === 0 ? library.keys() : [];
  const names = new Set(only === undefined ? used : [only]);
  const named = await loadMaterials(names, library, files, options);

  const whole = withNormals(surface, options.smooth);
  const faces = split(whole, surface).map((geometry, part) => ({ part, geometry }));
  const materials: Material[] = [];
  const materialIndices = new Map<string, number>();
  const meshes = new Map<string, Mesh>();
  for (const { part: index, geometry: piece } of [...faces, ...(surface.strands ?? [])]) {
    if (piece.indices.length === 0 && !piece.strands) continue;
    const { object, material: name = only ?? '' } = parts[index];
    const material = named.get(name) ?? createMaterial(PLAIN);
    // Vertex colours take the place of a plain colour. Beside a texture they are only its coarse copy.
    const isPainted = !material.textures.baseColor && piece.colors?.some((value) => value < 1);
    const key = `${Boolean(isPainted)} ${named.has(name) && material.name}`;
    const at =
      materialIndices.get(key) ?? materials.push(isPainted ? { ...material, baseColor: [1, 1, 1] } : material) - 1;
    materialIndices.set(key, at);
    // These formats count v upward, and our textures downward.
    const uvs = piece.uvs.map((uv) => uv?.map((value, at) => (at % 2 ? 1 - value : value)));
    const geometry: Geometry = { ...piece, uvs, colors: isPainted ? piece.colors : undefined };
    const mesh = meshes.get(object) ?? { name: object || baseName(file), primitives: [] };
    mesh.primitives.push({ ...geometry, material: at });
    meshes.set(object, mesh);
  }
  const worldFromObject = compose(origin, [0, 0, 0, 1], [1, 1, 1]);
  const instances = [...meshes.values()].map((mesh) => ({ name: mesh.name, mesh, worldFromObject }));
  return stillAsset({ file, instances, materials, lamps: [] });
}
