// UsdGeomMesh, with its subsets.
import type { Moment } from '../compose/prim.ts';
import { type Drawing, keyOf, type Piece, type Sketch } from './drawing.ts';
import type { Materials, Outfit } from './materials.ts';
import { checkedPolygons, readTopology } from './mesh-data.ts';
import { MeshLayout, type MeshMotion, type MeshShape, ONLY_TILE, type Patch, sortFaces } from './mesh-layout.ts';
import { finiteFloats, movingPoints, readBuiltIn, readPrimvar } from './primvars.ts';
import { type Place, placeBelow, REST, type Reading } from './reading.ts';
import { readDeformation } from './skeleton.ts';

const NO_POINTS = new Float32Array(0);

/** Those that bind a material to faces. */
function subsetsOf(mesh: Place): Place[] {
  return [...mesh.prim.children.values()]
    .filter((child) => child.typeName === 'GeomSubset' && child.propertyNames('material:binding').length > 0)
    .filter((child) => (child.at(REST).text('elementType') ?? 'face') === 'face')
    .map((child) => placeBelow(mesh, child));
}

function readShape(mesh: Place, subsets: Place[], outfits: Outfit[], at: Moment, reading: Reading): MeshShape {
  const names = outfits.flatMap(({ uvNames, colorName, opacityName }) =>
    [...uvNames, colorName ?? [], opacityName ?? []].flat(),
  );
  return {
    topology: readTopology(mesh, at, reading),
    groups: outfits.map(({ uvNames, colorName, opacityName, tiled }, group) => ({
      uvNames,
      colorName,
      opacityName,
      faces: group > 0 ? at.of(subsets[group - 1].prim).numbers('indices') : undefined,
      tiling: tiled && { uvName: tiled.uvName, uvTransform: tiled.uvTransform },
    })),
    primvars: Object.fromEntries(
      names.filter((name) => name !== undefined).map((name) => [name, readPrimvar(mesh, at, name)]),
    ),
  };
}

export async function meshDrawing(mesh: Place, materials: Materials, reading: Reading): Promise<Drawing> {
  const { prim } = mesh;
  const subsets = subsetsOf(mesh);
  const outfits = [mesh, ...subsets].map((wearer) => materials.outfitOf(mesh, true, wearer));
  const read = (at: Moment): [MeshShape, MeshMotion] => {
    const shape = readShape(mesh, subsets, outfits, at, reading);
    const points = movingPoints(at, 'points', reading.timeCodesPerSecond) ?? NO_POINTS;
    const normals = shape.topology.smooth ? undefined : readBuiltIn(mesh, at, 'normals');
    return [shape, { points, normals, ...readDeformation(mesh, at, reading) }];
  };
  const layoutKey = (shape: MeshShape, { points, normals }: MeshMotion): string =>
    keyOf(shape, points.length, normals?.varies ? { ...normals, values: normals.values.length } : normals);

  const [restShape, restMotion] = read(prim.at(REST));
  let patches: Patch[] = outfits.map((_, group) => ({ group, tile: ONLY_TILE }));
  if (outfits.some(({ tiled }) => tiled)) {
    const polygons = checkedPolygons(restShape.topology, Math.floor(restMotion.points.length / 3), prim, reading);
    [, patches] = sortFaces(restShape, polygons, prim, reading);
  }
  const indices: number[] = [];
  for (const { group, tile } of patches) indices.push(await materials.indexOf(outfits[group], tile));
  const materialOf = ({ group, tile }: Patch): number =>
    Math.max(
      patches.findIndex((patch) => patch.group === group && patch.tile === tile),
      0,
    );

  // A mesh that only moves keeps the triangles that it has at rest, whichever time is asked for first.
  let restLayout: MeshLayout | undefined;
  const layoutFor = (shape: MeshShape, motion: MeshMotion, levels: number, moves: boolean): MeshLayout => {
    const isWhole = (points: MeshMotion['points']): boolean => finiteFloats(points) === points;
    const keepsLayout = moves && layoutKey(shape, motion) === layoutKey(restShape, restMotion);
    if (!keepsLayout || !isWhole(motion.points) || !isWhole(restMotion.points))
      return new MeshLayout(shape, motion, levels, prim, reading);
    restLayout ??= new MeshLayout(restShape, restMotion, levels, prim, reading);
    return restLayout;
  };
  const sketchAt = (at: Moment): Sketch => {
    const [shape, motion] = read(at);
    const { counts, corners, smooth } = shape.topology;
    const moves = at.used.some(({ varies }) => varies);
    const draw = (levels: number): Piece[] => {
      if (motion.points.length === 0 || indices.length === 0) return [];
      const layout = layoutFor(shape, motion, levels, moves);
      return layout.geometries(motion).map((geometry, part) => [geometry, materialOf(layout.patches[part])]);
    };
    const triangles = Math.max(corners.length - 2 * counts.length, 0);
    return { key: keyOf(shape, motion), triangles, smoothCorners: smooth && corners.length, draw };
  };
  return { materials: indices, sketchAt };
}
