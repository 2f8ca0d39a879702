import { NO_HIT, ROOT_ROWS } from '../../kernels/generated/layouts.ts';
import { identity } from '../../scene/matrix.ts';
import { sameItems } from '../../scene/same.ts';
import { type Allocate, floatsOf, ownWords } from '../words.ts';
import { canBeMet, outlineOf, outlineOfBoxes, writeInstanceRecord, writeShapeRecord } from './instances.ts';
import { primitiveCount } from './job.ts';
import { bodyRowCount, instanceRow, placeSubtree, type Subtree } from './rows.ts';
import { SHAPES } from './shapes.ts';
import { sweptInstanceBoxes } from './sweeps.ts';
import { buildTrees } from './trees.ts';
import type { BvhFormat, BvhInput, TriangleSet } from './types.ts';

/** What one tree is built over: a set's triangles, or the boxes of a body's items in one span. */
type Leaves = TriangleSet | Float32Array;

/** What earlier builds made of each `Leaves`, kept for as long as that object lives. It must not change. */
export interface BvhCache {
  outlines: WeakMap<Leaves, Float32Array>;
  /** The last tree in each format, and the boxes of the instances that were in that tree too. */
  trees: Record<BvhFormat, WeakMap<Leaves, { instanceBoxes: Float32Array; tree: Subtree }>>;
}

const NO_BOXES = new Float32Array(0);
const NO_TRIANGLES: TriangleSet = { positions: NO_BOXES, indices: new Uint32Array(0), words: new Uint32Array(0) };
/** This many of the world's triangles may be in every version of the top tree. More get a tree of their own. */
const MOST_REPEATED_TRIANGLES = 4096;
/** Rays lose less time on this many moving instances in boxes that are too large than on entering that tree. */
const FEW_MOVERS = 8;

export interface BvhOptions {
  threads: number;
  cache?: BvhCache;
  /** Stops a build in workers, which rejects with its reason. */
  signal?: AbortSignal;
  /** For the result. */
  allocate?: Allocate;
}

export function createBvhCache(): BvhCache {
  return { outlines: new WeakMap(), trees: { wide4: new WeakMap(), wide8: new WeakMap() } };
}

const versionsOf = (set: TriangleSet): Leaves[] => set.itemBoxes ?? [set];

function outlinesOf(set: TriangleSet, cache: BvhCache): Float32Array[] {
  return versionsOf(set).map((leaves) => {
    const outline = cache.outlines.get(leaves) ?? ('words' in leaves ? outlineOf(leaves) : outlineOfBoxes(leaves));
    cache.outlines.set(leaves, outline);
    return outline;
  });
}

/** The input with only the instances that rays can meet, and their boxes in each version of the top tree. */
function planTop(input: BvhInput, cache: BvhCache): BvhInput & { versions: Float32Array[] } {
  const { world, meshes } = input;
  const isSolid = meshes.map(canBeMet);
  const instances = input.instances.filter(({ mesh }) => isSolid[mesh]);
  const outlines = meshes.map((mesh, at) => (isSolid[at] ? outlinesOf(mesh, cache) : []));
  const isSmall = world.words.length <= MOST_REPEATED_TRIANGLES;
  const movers = instances.filter(({ keys, mesh }) => keys || outlines[mesh].length > 1).length;
  const versions = sweptInstanceBoxes(instances, outlines, isSmall || movers > FEW_MOVERS);
  if (versions.length === 1 || isSmall) return { world, meshes, instances, versions };
  const whole = { mesh: meshes.length, id: 0, worldFromObject: identity(), objectFromWorld: identity() };
  return planTop({ world: NO_TRIANGLES, meshes: [...meshes, world], instances: [...instances, whole] }, cache);
}

async function findOrBuildTrees(
  wanted: { leaves: Leaves; instanceBoxes: Float32Array }[],
  format: BvhFormat,
  { threads, signal }: BvhOptions,
  cache: BvhCache,
): Promise<Subtree[]> {
  const trees: Subtree[] = [];
  const missing = wanted.flatMap(({ leaves, instanceBoxes }, index) => {
    const known = cache.trees[format].get(leaves);
    if (known && sameItems(known.instanceBoxes, instanceBoxes)) {
      trees[index] = known.tree;
      return [];
    }
    // The builder takes items for instances. The kernels know the difference by the tree that they are in.
    if (!('words' in leaves)) return [{ index, primitives: { ...NO_TRIANGLES, instanceBoxes: leaves } }];
    return [
      {
        index,
        primitives: { positions: leaves.positions, indices: leaves.indices, words: leaves.words, instanceBoxes },
      },
    ];
  });
  // The largest start first, since their first splits are what the other threads wait for.
  missing.sort((a, b) => primitiveCount(b.primitives) - primitiveCount(a.primitives));
  const built = await buildTrees(
    missing.map(({ primitives }) => primitives),
    format,
    threads,
    signal,
  );
  missing.forEach(({ index }, i) => {
    trees[index] = built[i];
    cache.trees[format].set(wanted[index].leaves, { instanceBoxes: wanted[index].instanceBoxes, tree: built[i] });
  });
  return trees;
}

/**
 * Builds the top tree and those of the meshes into one array of 16-byte rows, addressed by row number: the top tree's
 * root, the instance records, the rest of the top tree, the meshes' trees. A triangle may be in several leaves. The
 * bits depend on neither the threads nor the cache.
 */
export async function buildBvh(input: BvhInput, format: BvhFormat, options: BvhOptions): Promise<Uint32Array> {
  const { cache = createBvhCache(), allocate = ownWords } = options;
  const shape = SHAPES[format];
  const { world, meshes, instances, versions } = planTop(input, cache);
  const usedMeshes = [...new Set(instances.map(({ mesh }) => mesh))];
  const wanted = [
    ...versions.map((instanceBoxes) => ({ leaves: world, instanceBoxes })),
    ...usedMeshes.flatMap((mesh) => versionsOf(meshes[mesh]).map((leaves) => ({ leaves, instanceBoxes: NO_BOXES }))),
  ];
  const trees = await findOrBuildTrees(wanted, format, options, cache);

  const rootRowsOf = (count: number): number => ROOT_ROWS * (count - 1) + shape.nodeRows;
  const counts = usedMeshes.map((mesh) => versionsOf(meshes[mesh]).length);
  // Nodes start on a cache line.
  let row = shape.nodeRows * Math.ceil(instanceRow(instances.length) / shape.nodeRows);
  const rootRowCount = [...counts, ...(input.moves ? [versions.length] : [])].reduce(
    (sum, count) => sum + rootRowsOf(count),
    0,
  );
  const words = allocate(4 * trees.reduce((sum, tree) => sum + bodyRowCount(tree, shape), row + rootRowCount));
  let next = 0;
  const place = (count: number): number => {
    const first = row;
    row += rootRowsOf(count);
    for (let span = 0; span < count; span++)
      row = placeSubtree(words, trees[next++], shape, first + ROOT_ROWS * span, row);
    return first;
  };
  if (input.moves) words.set([place(versions.length), NO_HIT, 0, versions.length]);
  else row = placeSubtree(words, trees[next++], shape, 0, row);
  const rootRows = new Map(usedMeshes.map((mesh, at) => [mesh, place(counts[at])]));
  const floats = floatsOf(words);
  instances.forEach((instance, i) => {
    const mesh = meshes[instance.mesh];
    writeInstanceRecord(
      words,
      floats,
      instanceRow(i),
      instance,
      rootRows.get(instance.mesh) ?? 0,
      versionsOf(mesh).length,
    );
    writeShapeRecord(words, floats, instanceRow(i), mesh);
  });
  return words;
}
