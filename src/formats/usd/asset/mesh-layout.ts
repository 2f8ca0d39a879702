// A mesh's triangles and vertices, which stay as they are while its points move.
import { skin } from '../../../scene/pose/deform.ts';
import { findNotFinite, type Geometry } from '../../../scene/vertices.ts';
import type { Channel, Polygons } from '../../polygons/polygons.ts';
import { type SmoothRules, SmoothSurface } from '../../polygons/smooth-surface.ts';
import { cutIntoParts, HOLE, type TrianglePart, vertexValues } from '../../polygons/triangles.ts';
import { valueIndices } from '../../polygons/weld.ts';
import { normalizeAll } from '../../shared/geometry.ts';
import type { Prim } from '../compose/prim.ts';
import type { Numbers } from '../layer/layer.ts';
import type { Needs } from './materials.ts';
import { cageOf, channelOf, checkedPolygons, softBorderPoints, type Topology } from './mesh-data.ts';
import type { UvTransform } from './network.ts';
import { finiteFloats, flipV, type Primvar } from './primvars.ts';
import { invalid, type Reading } from './reading.ts';
import { type Deformation, displaced, influencesOf } from './skeleton.ts';
import { tileAt } from './textures.ts';

/** Faces that wear one look. The first group has those that no subset takes. */
export interface Group extends Needs {
  faces?: Numbers;
  /** The coordinates that sort its faces into UDIM tiles. */
  tiling?: { uvName?: string; uvTransform: UvTransform };
}

/** The faces of a group that lie in one tile. */
export interface Patch {
  group: number;
  tile: number;
}

export interface MeshShape {
  topology: Topology;
  groups: Group[];
  primvars: Record<string, Primvar | undefined>;
}

export interface MeshMotion extends Deformation {
  points: Numbers;
  normals?: Primvar;
}

const PINNED_VALUES = new Map<string | undefined, SmoothRules['pinsValues']>([
  ['none', 'nowhere'],
  ['cornersOnly', 'corners'],
  ['boundaries', 'seams'],
  ['all', 'everywhere'],
]);
export const ONLY_TILE = tileAt(0, 0);

/** Each face's patch, as an index into the list that is returned with them. */
export function sortFaces(
  { groups, primvars }: MeshShape,
  polygons: Polygons,
  prim: Prim,
  reading: Reading,
): [Int32Array, Patch[]] {
  const { starts } = polygons;
  const faceGroups = new Int32Array(starts.length - 1);
  for (const [group, { faces = [] }] of groups.entries()) for (const face of faces) faceGroups[face] = group;
  if (!groups.some(({ tiling }) => tiling)) return [faceGroups, groups.map((_, group) => ({ group, tile: ONLY_TILE }))];
  const tilers = groups.map(({ tiling }) => {
    const primvar = primvars[tiling?.uvName ?? ''];
    const channel = primvar && channelOf(primvar, 2, polygons, prim, reading);
    if (!tiling || !channel) return () => ONLY_TILE;
    const [indices, m] = [valueIndices(polygons, channel), tiling.uvTransform];
    return (face: number): number => {
      let [u, v] = [0, 0];
      for (let corner = starts[face]; corner < starts[face + 1]; corner++) {
        const at = 2 * (indices?.[corner] ?? corner);
        u += channel.values[at] / (starts[face + 1] - starts[face]);
        v += channel.values[at + 1] / (starts[face + 1] - starts[face]);
      }
      return tileAt(m[0] * u + m[1] * v + m[2], m[3] * u + m[4] * v + m[5]);
    };
  });
  const [patches, known] = [[] as Patch[], new Map<number, number>()];
  const facePatches = faceGroups.map((group, face) => {
    const tile = tilers[group](face);
    const patch = known.get(tile * groups.length + group) ?? patches.push({ group, tile }) - 1;
    known.set(tile * groups.length + group, patch);
    return patch;
  });
  return [facePatches, patches];
}

function rgba(count: number, rgb?: Float32Array, alpha?: Float32Array): Float32Array | undefined {
  if (!rgb && !alpha) return undefined;
  const colors = new Float32Array(4 * count);
  for (let vertex = 0; vertex < count; vertex++) {
    for (let axis = 0; axis < 3; axis++) colors[4 * vertex + axis] = rgb ? Math.max(rgb[3 * vertex + axis], 0) : 1;
    colors[4 * vertex + 3] = alpha ? alpha[vertex] : 1;
  }
  return colors;
}

export class MeshLayout {
  /** One for each geometry. */
  readonly patches: Patch[];
  readonly #prim: Prim;
  readonly #reading: Reading;
  readonly #cage: Polygons;
  readonly #surface?: SmoothSurface;
  readonly #sign: 1 | -1;
  readonly #parts: (TrianglePart & Pick<Geometry, 'uvs' | 'colors'>)[];
  /** The surface of the motion that it was made with, until that is used. */
  #first?: [MeshMotion, Float32Array, Channel | undefined];

  constructor(shape: MeshShape, motion: MeshMotion, levels: number, prim: Prim, reading: Reading) {
    const { topology, groups, primvars } = shape;
    const { smooth, isClockwise } = topology;
    this.#prim = prim;
    this.#reading = reading;
    this.#sign = isClockwise ? -1 : 1;
    const polygons = checkedPolygons(topology, Math.floor(motion.points.length / 3), prim, reading);
    const cage = smooth && cageOf(polygons, smooth);
    const pinsValues = PINNED_VALUES.get(smooth?.faceVarying) ?? 'junctions';
    const surface =
      cage && new SmoothSurface(cage, { levels, pinsValues, pinsCorners: smooth.boundary !== 'edgeOnly' });
    this.#cage = polygons;
    this.#surface = surface;

    const [facePatches, patches] = sortFaces(shape, polygons, prim, reading);
    for (const face of topology.holes ?? []) facePatches[face] = HOLE;
    if (cage && smooth.boundary === 'none') this.#dropFacesAt(softBorderPoints(cage), facePatches);
    this.#dropFacesAt(this.#lostPoints(motion.points), facePatches);

    const channels = new Map<string, Channel | undefined>();
    const channelFor = (name: string | undefined, size: number): Channel | undefined => {
      const [primvar, key] = [primvars[name ?? ''], `${size} ${name}`];
      if (primvar && !channels.has(key)) {
        const own = channelOf(primvar, size, polygons, prim, reading);
        channels.set(key, own && (surface?.channel(own, primvar.interpolation === 'varying') ?? own));
      }
      return channels.get(key);
    };
    const final = surface?.polygons ?? polygons;
    const readers = groups.map(({ uvNames, colorName, opacityName }) =>
      [channelFor(colorName, 3), channelFor(opacityName, 1), ...uvNames.map((name) => channelFor(name, 2))].map(
        (channel) => channel && vertexValues(final, channel),
      ),
    );
    const [positions, normals] = this.#surfaceOf(motion);
    this.#first = [motion, positions, normals];
    // Normals that will change cannot be welded for being equal now.
    const mayChange = normals && (surface || motion.normals?.varies);
    const parts = cutIntoParts(final, positions, {
      faceParts: surface && levels > 0 ? surface.spreadFaces((face) => facePatches[face]) : facePatches,
      partCount: patches.length,
      isClockwise,
      channels: [...channels.values(), mayChange ? { ...normals, size: 0 } : normals].filter(
        (own) => own !== undefined,
      ),
    });
    this.patches = patches.filter((_, at) => parts[at].indices.length > 0);
    this.#parts = parts
      .filter(({ indices }) => indices.length > 0)
      .map((part, at) => {
        const [color, opacity, ...uvs] = readers[this.patches[at].group].map(
          (read) => read && finiteFloats(read(part)),
        );
        const colors = rgba(part.points?.length ?? final.pointCount, color, opacity);
        return { ...part, colors, uvs: uvs.some(Boolean) ? uvs.map((uv) => uv && flipV(uv)) : [] };
      });
  }

  geometries(motion: MeshMotion): Geometry[] {
    const [, points, normals] = this.#first?.[0] === motion ? this.#first : [motion, ...this.#surfaceOf(motion)];
    this.#first = undefined;
    const polygons = this.#surface?.polygons ?? this.#cage;
    const positionsOf = vertexValues(polygons, { rate: 'point', size: 3, values: points });
    const normalsOf = normals && vertexValues(polygons, normals);
    return this.#parts.map((part) => {
      const { indices, uvs, colors } = part;
      // The layer's own array must stay as it is.
      const unit = normalsOf && normalizeAll(normalsOf(part).slice());
      const geometry = { indices, uvs, colors, positions: positionsOf(part), normals: unit };
      return this.#surface ? geometry : this.#skinned(geometry, motion, part.points);
    });
  }

  /** A subdivision surface is skinned here, by its cage. Polygons are skinned later, with their normals. */
  #surfaceOf(motion: MeshMotion): [points: Float32Array, normals: Channel | undefined] {
    const points = displaced(finiteFloats(motion.points), motion.offsets, 'points');
    if (this.#surface) {
      const cage = { positions: points.subarray(0, 3 * this.#cage.pointCount), indices: new Uint32Array(0), uvs: [] };
      const smoothed = this.#surface.points(this.#skinned(cage, motion).positions);
      return [smoothed, this.#surface.normals(smoothed, this.#sign)];
    }
    const given = motion.normals && channelOf(motion.normals, 3, this.#cage, this.#prim, this.#reading);
    if (!given) return [points, undefined];
    const values =
      given.rate === 'point' && !given.indices ? displaced(given.values, motion.offsets, 'normals') : given.values;
    return [points, { ...given, values }];
  }

  #skinned(rest: Geometry, { skinning }: MeshMotion, points?: Uint32Array): Geometry {
    if (!skinning) return rest;
    const influences = influencesOf(skinning, this.#prim, this.#cage.pointCount, points);
    const posed = skin(rest, [influences], Float64Array.from(skinning.matrices), this.#reading.file);
    if (findNotFinite(posed.positions) >= 0) throw invalid(this.#prim, 'its skeleton takes a point to infinity');
    return { ...posed, normals: posed.normals && finiteFloats(posed.normals) };
  }

  #lostPoints(points: Numbers): Uint8Array | undefined {
    if (finiteFloats(points) === points) return undefined;
    const isLost = (point: number): boolean =>
      [0, 1, 2].some((axis) => !Number.isFinite(Math.fround(points[3 * point + axis])));
    const marks = new Uint8Array(this.#cage.pointCount).map((_, point) => Number(isLost(point)));
    if (marks.includes(1)) this.#reading.note(this.#prim, 'faces at points that are not finite are left out');
    return marks;
  }

  #dropFacesAt(marks: Uint8Array | undefined, facePatches: Int32Array): void {
    const { starts, corners } = this.#cage;
    for (let face = 0; marks && face < facePatches.length; face++) {
      if (corners.subarray(starts[face], starts[face + 1]).some((point) => marks[point])) facePatches[face] = HOLE;
    }
  }
}
