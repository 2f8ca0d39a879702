import type { Asset, AssetMesh, AssetPrimitive, NodeState } from '../asset.ts';

/** The asset with each mesh's primitives changed, which happens when they are first read. */
export function changePrimitives(
  asset: Asset,
  change: (primitive: AssetPrimitive, mesh: AssetMesh) => AssetPrimitive[],
): Asset {
  const meshes = new WeakMap<AssetMesh, AssetMesh>();
  const changed = (source: AssetMesh): AssetMesh => {
    let primitives: AssetPrimitive[] | undefined;
    const get = (): AssetPrimitive[] => {
      primitives ??= source.primitives.flatMap((primitive) => change(primitive, source));
      return primitives;
    };
    return Object.create(Object.prototype, {
      ...Object.getOwnPropertyDescriptors(source),
      primitives: { get, enumerable: true },
    });
  };
  const withMesh = <State extends NodeState>(state: State): State => {
    if (!state.mesh) return state;
    const mesh = meshes.get(state.mesh) ?? changed(state.mesh);
    meshes.set(state.mesh, mesh);
    return { ...state, mesh };
  };
  const clips = asset.clips?.map((clip) => ({
    ...clip,
    tracks: clip.tracks.map((track) => ({ ...track, at: (seconds: number) => withMesh(track.at(seconds)) })),
  }));
  return { ...asset, nodes: asset.nodes.map(withMesh), clips };
}
