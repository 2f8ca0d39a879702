import { boundInstance, hasTriangles, outlineOf, writeInstanceRecord, writeShapeRecord } from './instances.ts';
import { primitiveCount } from './job.ts';
import { bodyRowCount, instanceRow, placeSubtree, type Subtree } from './rows.ts';
import { SHAPES } from './shapes.ts';
import { buildTrees } from './trees.ts';
import type { BvhFormat, BvhInput, BvhInstance, TriangleSet } from './types.ts';

/** What earlier builds made of each `TriangleSet`, kept for as long as that object lives. It must not change. */
export interface BvhCache {
  outlines: WeakMap<TriangleSet, Float32Array>;
  /** A set's last tree in each format, and the boxes of the instances that were in that tree too. */
  trees: Record<BvhFormat, WeakMap<TriangleSet, { instanceBoxes: Float32Array; tree: Subtree }>>;
}

export interface BvhOptions {
  threads: number;
  cache?: BvhCache;
  /** Stops a build in workers, which rejects with its reason. */
  signal?: AbortSignal;
}

export function createBvhCache(): BvhCache {
  return { outlines: new WeakMap(), trees: { wide4: new WeakMap(), wide8: new WeakMap() } };
}

function boundInstances(meshes: TriangleSet[], instances: BvhInstance[], cache: BvhCache): Float32Array {
  const boxes = new Float32Array(instances.length * 6);
  instances.forEach(({ mesh, worldFromObject }, i) => {
    const outline = cache.outlines.get(meshes[mesh]) ?? outlineOf(meshes[mesh]);
    cache.outlines.set(meshes[mesh], outline);
    boundInstance(outline, worldFromObject, boxes, i * 6);
  });
  return boxes;
}

async function findOrBuildTrees(
  wanted: { set: TriangleSet; instanceBoxes: Float32Array }[],
  format: BvhFormat,
  { threads, signal }: BvhOptions,
  cache: BvhCache,
): Promise<Subtree[]> {
  const trees: Subtree[] = [];
  const missing = wanted.flatMap(({ set, instanceBoxes }, index) => {
    const known = cache.trees[format].get(set);
    if (
      known?.instanceBoxes.length === instanceBoxes.length &&
      known.instanceBoxes.every((value, i) => value === instanceBoxes[i])
    ) {
      trees[index] = known.tree;
      return [];
    }
    return [{ index, primitives: { positions: set.positions, indices: set.indices, words: set.words, instanceBoxes } }];
  });
  // The largest start first, since their first splits are what the other threads wait for.
  missing.sort((a, b) => primitiveCount(b.primitives) - primitiveCount(a.primitives));
  const built = await buildTrees(
    missing.map(({ primitives }) => primitives),
    format,
    threads,
    signal,
  );
  missing.forEach(({ index, primitives }, i) => {
    trees[index] = built[i];
    cache.trees[format].set(wanted[index].set, { instanceBoxes: primitives.instanceBoxes, tree: built[i] });
  });
  return trees;
}

/**
 * Builds the top tree and those of the meshes into one array of 16-byte rows, addressed by row number: the top tree's
 * root, the instance records, the rest of the top tree, the meshes' trees. A triangle may be in several leaves. The
 * bits depend on neither the threads nor the cache.
 */
export async function buildBvh(input: BvhInput, format: BvhFormat, options: BvhOptions): Promise<Uint32Array> {
  const { cache = createBvhCache() } = options;
  const shape = SHAPES[format];
  const isSolid = input.meshes.map(hasTriangles);
  const instances = input.instances.filter(({ mesh }) => isSolid[mesh]);
  const usedMeshes = [...new Set(instances.map(({ mesh }) => mesh))];
  const wanted = [
    { set: input.world, instanceBoxes: boundInstances(input.meshes, instances, cache) },
    ...usedMeshes.map((mesh) => ({ set: input.meshes[mesh], instanceBoxes: new Float32Array(0) })),
  ];
  const trees = await findOrBuildTrees(wanted, format, options, cache);

  const recordsEnd = instanceRow(instances.length);
  const rowCount = trees.reduce(
    (sum, tree) => sum + bodyRowCount(tree, shape),
    recordsEnd + usedMeshes.length * shape.nodeRows,
  );
  const words = new Uint32Array(rowCount * 4);
  let row = placeSubtree(words, trees[0], shape, 0, recordsEnd);
  const rootRows = new Uint32Array(input.meshes.length);
  usedMeshes.forEach((mesh, i) => {
    rootRows[mesh] = row;
    row = placeSubtree(words, trees[i + 1], shape, row, row + shape.nodeRows);
  });
  const floats = new Float32Array(words.buffer);
  instances.forEach((instance, i) => {
    writeInstanceRecord(words, floats, instanceRow(i), instance, rootRows[instance.mesh]);
    writeShapeRecord(words, floats, instanceRow(i), input.meshes[instance.mesh]);
  });
  return words;
}
