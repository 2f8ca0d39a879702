import type { Asset, AssetMesh, AssetNode } from './asset.ts';
import type { Mesh, Placement, Scene } from './scene.ts';

/** A scene whose instances have no ids yet. */
export interface StillScene extends Omit<Scene, 'instances' | 'fog'> {
  instances: Placement[];
}

/** The asset of a file that has no tree and one pose. */
export function stillAsset({ instances, lamps, camera, ...rest }: StillScene): Asset {
  const meshes = new Map<Mesh, AssetMesh>();
  const meshOf = (mesh: Mesh): AssetMesh => {
    const known = meshes.get(mesh) ?? {
      name: mesh.name,
      primitives: mesh.primitives.map(({ material, ...geometry }) => ({ geometry, material })),
    };
    meshes.set(mesh, known);
    return known;
  };
  const nodes = instances.map(
    ({ name, mesh, worldFromObject }): AssetNode => ({ name, mesh: meshOf(mesh), parentFromNode: worldFromObject }),
  );
  for (const lamp of lamps) nodes.push({ name: lamp.name, lamp });
  if (camera) {
    const { worldFromCamera, ...optics } = camera;
    nodes.push({ name: 'camera', camera: { ...optics, names: [] }, parentFromNode: worldFromCamera });
  }
  return { ...rest, nodes };
}
