// Holds what a glTF declares against the limits, before any of its data is read.
// A count that is no number passes here, and is refused with the ranges.
import { Accessor, type GLTF } from '@gltf-transform/core';
import { checkLimit, checkVertexLimit, type Limits } from '../../scene/limits.ts';

const TRIANGLES = 4;
/** The reader widens every component to a float or an index. */
const COMPONENT_BYTES = 4;

const sum = (counts: number[]): number => counts.reduce((total, count) => total + (count > 0 ? Number(count) : 0), 0);

function unpackedBytes({ accessors = [], bufferViews = [] }: GLTF.IGLTF): number {
  const types = Object.values(Accessor.Type);
  const components = accessors.map(({ count, type }) =>
    types.includes(type) ? count * Accessor.getElementSize(type) : 0,
  );
  const meshoptBytes = bufferViews.map(({ extensions }) => {
    const packed = extensions?.EXT_meshopt_compression as { count: number; byteStride: number } | undefined;
    return packed ? packed.count * packed.byteStride : 0;
  });
  return COMPONENT_BYTES * sum(components) + sum(meshoptBytes);
}

function depthOf(nodes: GLTF.INode[]): number {
  const children = new Set(nodes.flatMap((node) => node.children ?? []));
  let depth = 0;
  for (let level = [...nodes.keys()].filter((node) => !children.has(node)); level.length > 0; depth++) {
    level = [...new Set(level.flatMap((node) => nodes[node].children ?? []))];
  }
  return depth;
}

/** The JSON's indices and hierarchy have been checked. */
export function checkDeclaredCounts(json: GLTF.IGLTF, file: string, limits: Partial<Limits> | undefined): void {
  const { accessors = [], meshes = [], nodes = [] } = json;
  const countOf = (accessor: number | undefined): number => accessors[accessor ?? -1]?.count ?? 0;
  const meshTriangles = meshes.map(({ primitives = [] }, mesh) =>
    sum(
      primitives.map(({ attributes, indices, mode = TRIANGLES }, primitive) => {
        const place = `/meshes/${mesh}/primitives/${primitive}`;
        checkVertexLimit(countOf(attributes?.POSITION), limits, { file, place });
        const corners = countOf(indices ?? attributes?.POSITION);
        return mode === TRIANGLES ? Math.floor(corners / 3) : mode > TRIANGLES ? corners - 2 : 0;
      }),
    ),
  );

  const morphs = meshes.map(({ primitives = [] }) => primitives.some(({ targets }) => targets?.length));
  const uses = meshes.map(() => ({ rigid: 0, deformed: 0 }));
  const copies = nodes.map(({ mesh, skin, extensions }) => {
    if (mesh === undefined) return 0;
    // A skin or a morph gives each node a mesh of its own.
    if (skin !== undefined || morphs[mesh]) uses[mesh].deformed++;
    else uses[mesh].rigid = 1;
    const batch = extensions?.EXT_mesh_gpu_instancing as { attributes?: Record<string, number> } | undefined;
    return Object.values(batch?.attributes ?? {}).reduce((most, accessor) => Math.max(most, countOf(accessor)), 1);
  });
  const triangles = meshTriangles.map((count, mesh) => count * Math.max(1, uses[mesh].rigid + uses[mesh].deformed));

  checkLimit('triangles', sum(triangles), limits, { file, place: '/meshes' });
  checkLimit('instances', sum(copies), limits, { file, place: '/nodes' });
  checkLimit('nodeDepth', depthOf(nodes), limits, { file, place: '/nodes' });
  checkLimit('decompressedBytes', unpackedBytes(json), limits, { file, place: '/accessors' });
}
