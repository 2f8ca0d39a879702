// Makes a shot's scene ready to be baked: chooses its instances, lays them out, and finds what each texel covers.
import type { JobBake } from '../job/bake.ts';
import { InputError, type Warn } from '../platform/errors.ts';
import { createMaterial, type Material } from '../scene/material.ts';
import type { Size } from '../scene/projection.ts';
import type { Camera, Instance, Primitive, Scene } from '../scene/scene.ts';
import { type AddTangents, tangentUvSet } from '../scene/tangents.ts';
import { copyVertices, gather } from '../scene/vertices.ts';
import type { Cast } from '../stage/cast.ts';
import type { LitScene } from '../stage/lit.ts';
import type { Stage } from '../stage/stage.ts';
import { ownersOf, type Raster } from './coverage.ts';
import { type Layout, type LayoutRequest, layOut } from './layout.ts';
import { cornerUvs, type Piece, type Sheet, sheetOf } from './sheet.ts';
import { type Adjacency, adjacencyOf, type Charts, type Column, chartsOf, splitVertices } from './topology.ts';

/** A piece as its file has it, and what the map adds. */
export interface MappedPiece extends Piece {
  /** Its position among the mesh's primitives. */
  slot: number;
  atlas: number;
  /** For each corner: its place in the whole picture, and for a normal map its tangent. */
  uvs: Float32Array;
  tangents?: Float32Array;
}

/** Its `uvs`, `areas` and `size` are those of `sheet`, which is the geometry as it is traced. */
export interface Surface extends Raster {
  lit: LitScene;
  sheet: Sheet;
  adjacency: Adjacency;
  charts: Charts;
  /** By texel: its chart, or -1. */
  owners: Int32Array;
  /** The first of two UV sets that hold the xy and zw of the map's tangents. */
  tangentSet?: number;
  layout: Layout;
  /** The scene before it was dressed, and its pieces that are baked. */
  undressed: Scene;
  mapped: MappedPiece[];
}

export interface SurfaceRequest extends Omit<LayoutRequest, 'file'> {
  stage: Stage;
  timeSeconds: number;
  lit: LitScene;
  /** It decides how finely displacement is diced. */
  camera: Camera;
  /** Given where the map needs tangents. */
  addTangents?: AddTangents;
}

/** No ray meets it. */
const GHOST = createMaterial({ alphaMode: 'mask', alpha: 0 });

function idsOf(cast: Cast, names: string | string[], place: string): Set<number> {
  return new Set([names].flat().flatMap((name) => cast.idsBelow(cast.findNodes(name, place))));
}

/** Glass shows what lies behind it, which no texture can. */
const takesColor = ({ transmission, isInterface }: Material): boolean => transmission === 0 && !isInterface;

function piecesOf(scene: Scene, ids: Set<number>, { bake, isModel }: SurfaceRequest, warn: Warn): Piece[] {
  const leavesGlass = isModel && (bake.map ?? 'color') === 'color';
  const chosen = scene.instances.filter(({ id }) => ids.has(id));
  const all = chosen.flatMap((instance) => instance.mesh.primitives.map((primitive) => ({ instance, primitive })));
  const pieces = all.filter(({ primitive }) => !leavesGlass || takesColor(scene.materials[primitive.material]));
  const { areas, firsts } = pieces.length > 0 ? sheetOf(pieces) : { areas: [], firsts: [] };
  const solid = pieces.filter((_, at) => areas.slice(firsts[at], firsts[at + 1]).some((area) => area > 0));
  const baked = new Set(solid.map(({ instance }) => instance));
  const flat = pieces.find(({ instance }) => !baked.has(instance))?.instance;
  if (solid.length > 0) {
    if (flat) warn(`${scene.file}: "${flat.name}" has no area, and is not baked. Check its scale and its triangles.`);
    return solid;
  }
  const fault = flat
    ? { problem: `"${flat.name}" has no area`, remedy: 'Check its scale and its triangles, or name another instance' }
    : all.length > 0
      ? { problem: 'all of it is glass, whose colour cannot be baked', remedy: 'Bake another map' }
      : {
          problem: 'it shows no triangles with an area',
          remedy: 'Name an instance that is visible and not scaled to 0',
        };
  throw new InputError({ file: scene.file, place: 'bake', ...fault });
}

/** The file's own if they go with the map's UVs, and otherwise MikkTSpace's. */
function cornerTangents(piece: MappedPiece, material: Material, { keptSet }: Layout, add: AddTangents): Float32Array {
  const { primitive, uvs } = piece;
  if (primitive.tangents && keptSet === (tangentUvSet(material) ?? 0)) {
    return gather(primitive.tangents, 4, primitive.indices);
  }
  const corners = primitive.indices.map((_, corner) => corner);
  const made = add({ ...copyVertices(primitive, primitive.indices, corners), uvs: [uvs] }, 0);
  return gather(made.tangents as Float32Array, 4, made.indices);
}

/** Dressing may divide a primitive or make its vertices anew, and UV sets are what comes through that. */
function withMapSets({ primitive, uvs, tangents }: MappedPiece, firstSet: number): Primitive {
  const halves = tangents ? [0, 2].map((lane) => uvs.map((_, at) => tangents[2 * at - (at % 2) + lane])) : [];
  const sets = [uvs, ...halves];
  const { indices, corners } = splitVertices(primitive.indices, ...sets.map((values): Column => [values, 2]));
  const sources = corners.map((corner) => primitive.indices[corner]);
  const geometry = copyVertices(primitive, sources, indices);
  for (const [at, values] of sets.entries()) geometry.uvs[firstSet + at] = gather(values, 2, corners);
  const own = primitive.tangents && gather(primitive.tangents, 4, sources);
  return { ...primitive, ...geometry, uvs: [...geometry.uvs], tangents: own, shape: undefined };
}

/** The shot's scene with the mapped pieces in the place of those that it had. */
function sceneWith(mapped: MappedPiece[], firstSet: number, undressed: Scene, request: SurfaceRequest): Scene {
  const changed = new Map<Instance, Primitive[]>();
  for (const piece of mapped) {
    const primitives = changed.get(piece.instance) ?? [...piece.instance.mesh.primitives];
    primitives[piece.slot] = withMapSets(piece, firstSet);
    changed.set(piece.instance, primitives);
  }
  const instances = undressed.instances.map((instance) => {
    const primitives = changed.get(instance);
    return primitives ? { ...instance, mesh: { ...instance.mesh, primitives } } : instance;
  });
  const { stage, camera, size } = request;
  const whole = stage.refine(stage.dress({ ...undressed, instances }), () => ({ cameras: [camera], size }));
  const dressed = new Map(whole.instances.map(({ id, mesh }) => [id, mesh]));
  const ids = new Set([...changed.keys()].map(({ id }) => id));
  const { scene } = request.lit;
  const rebuilt = (instance: Instance): Instance =>
    ids.has(instance.id)
      ? { ...instance, mesh: dressed.get(instance.id) ?? instance.mesh, motion: undefined }
      : instance;
  return { ...scene, instances: scene.instances.map(rebuilt) };
}

/** Only the detail is left for rays to meet. */
function detailScene(scene: Scene, targets: Set<number>, details: Set<number>): Scene {
  const material = scene.materials.length;
  const instances = scene.instances.flatMap((instance) => {
    if (!targets.has(instance.id)) return details.has(instance.id) ? instance : [];
    const primitives = instance.mesh.primitives.map((primitive) => ({ ...primitive, material }));
    return { ...instance, mesh: { ...instance.mesh, primitives } };
  });
  if (instances.some(({ id }) => !targets.has(id)))
    return { ...scene, instances, materials: [...scene.materials, GHOST] };
  const remedy = 'Name the detailed mesh, and leave it visible';
  throw new InputError({ place: 'bake.from', problem: 'it shows nothing besides what is baked', remedy });
}

function chosenIds(cast: Cast, { instance, from }: JobBake): { targets: Set<number>; details?: Set<number> } {
  const details = from === undefined ? undefined : idsOf(cast, from, 'bake.from');
  const others = [...cast.instanceNames.keys()].filter((id) => !details?.has(id));
  return { targets: instance === undefined ? new Set(others) : idsOf(cast, instance, 'bake.instance'), details };
}

export function surfaceOf(request: SurfaceRequest, warn: Warn): Surface {
  const { stage, bake, lit, addTangents } = request;
  const { targets, details } = chosenIds(stage.cast, bake);
  const places = new Map(lit.scene.instances.map(({ id, worldFromObject }) => [id, worldFromObject]));
  const posed = stage.undressed(request.timeSeconds);
  const placed = posed.instances.map((each) => ({
    ...each,
    worldFromObject: places.get(each.id) ?? each.worldFromObject,
  }));
  const undressed = { ...posed, instances: placed };
  const plain = sheetOf(piecesOf(undressed, targets, request, warn));
  const layout = layOut(plain, { ...request, file: undressed.file }, warn);
  const mapped = plain.pieces.map((piece, at): MappedPiece => {
    const slot = piece.instance.mesh.primitives.indexOf(piece.primitive);
    const uvs = layout.uvs.subarray(6 * plain.firsts[at], 6 * plain.firsts[at + 1]);
    const laid = { ...piece, slot, atlas: layout.atlasOfPiece[at], uvs };
    const material = undressed.materials[piece.primitive.material];
    return { ...laid, tangents: addTangents && cornerTangents(laid, material, layout, addTangents) };
  });

  const primitives = placed.flatMap(({ mesh }) => mesh.primitives);
  // A texture may name a set that its mesh lacks, and must not find the map's there.
  const textureSets = undressed.materials.flatMap(({ textures }) =>
    Object.values(textures).map((each) => each?.uvSet ?? 0),
  );
  const mapSet = primitives.reduce(
    (most, { uvs }) => Math.max(most, uvs.length),
    1 + Math.max(0, ...new Set(textureSets)),
  );
  const whole = sceneWith(mapped, mapSet, undressed, request);
  const scene = details ? detailScene(whole, targets, details) : whole;
  const sheet = sheetOf(
    scene.instances.flatMap((instance) =>
      instance.mesh.primitives.flatMap((primitive) => (primitive.uvs[mapSet] ? { instance, primitive } : [])),
    ),
  );
  const size: Size = { width: layout.size.width, height: layout.atlases * layout.size.height };
  const raster = { uvs: cornerUvs(sheet, mapSet, [size.width, size.height]), areas: sheet.areas, size };
  const adjacency = adjacencyOf(sheet);
  const charts = chartsOf(adjacency, raster.uvs);
  const owners = ownersOf(raster, charts.labels);
  const tangentSet = addTangents && mapSet + 1;
  return {
    ...raster,
    lit: { ...lit, scene, ground: undefined },
    sheet,
    adjacency,
    charts,
    owners,
    tangentSet,
    layout,
    undressed,
    mapped,
  };
}
