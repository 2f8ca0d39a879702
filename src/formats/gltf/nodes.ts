// What a node carries besides its mesh: copies of it, a skin, a lamp, a camera.
import type { Camera as GltfCamera, Skin as GltfSkin, Node } from '@gltf-transform/core';
import type { InstancedMesh, Light } from '@gltf-transform/extensions';
import type { AssetCamera, Skin } from '../../scene/asset.ts';
import { compose, identity } from '../../scene/matrix.ts';
import type { Lamp, Matrix4, Vec3 } from '../../scene/scene.ts';
import { findNotFinite } from '../../scene/vertices.ts';
import { floatsOf } from './accessors.ts';
import { brightness, nonNegative } from './materials.ts';

/** Makes the error for a problem with the node at hand. */
export type Fail = (problem: string) => Error;

/** Those of EXT_mesh_gpu_instancing. */
export function readCopies(node: Node, fail: Fail): Matrix4[] | undefined {
  const batch = node.getExtension<InstancedMesh>('EXT_mesh_gpu_instancing');
  const count = batch?.listAttributes()[0]?.getCount();
  if (!batch || count === undefined) return undefined;
  const reader = (semantic: string, absent: number[]): ((copy: number) => ArrayLike<number>) => {
    const accessor = batch.getAttribute(semantic);
    if (!accessor) return () => absent;
    const values = floatsOf(accessor);
    if (values.length !== count * absent.length || findNotFinite(values) >= 0) {
      throw fail(`${semantic} should hold ${absent.length} finite numbers for each of ${count} instances`);
    }
    return (copy) => values.subarray(copy * absent.length, (copy + 1) * absent.length);
  };
  const translation = reader('TRANSLATION', [0, 0, 0]);
  const rotation = reader('ROTATION', [0, 0, 0, 1]);
  const size = reader('SCALE', [1, 1, 1]);
  return Array.from({ length: count }, (_, copy) => compose(translation(copy), rotation(copy), size(copy)));
}

export function readSkin(skin: GltfSkin, nodeIndices: Map<Node, number>, fail: Fail): Skin {
  const joints = skin.listJoints().map((joint) => nodeIndices.get(joint) ?? 0);
  const accessor = skin.getInverseBindMatrices();
  const binds = accessor && floatsOf(accessor);
  if (joints.length === 0 || (binds && (binds.length < 16 * joints.length || findNotFinite(binds) >= 0))) {
    throw fail('its skin needs joints, and a finite inverse bind matrix for each');
  }
  return { joints, jointFromRest: joints.map((_, at) => binds?.subarray(16 * at, 16 * at + 16) ?? identity()) };
}

export function readLamp(light: Light, fail: Fail): Lamp {
  const common = { name: light.getName(), color: nonNegative(light.getColor()) };
  const intensity = brightness(light.getIntensity());
  const range = Number(light.getRange());
  const positionWorld: Vec3 = [0, 0, 0];
  const point = { ...common, positionWorld, intensityCandela: intensity, range: range > 0 ? range : undefined };
  const type = light.getType();
  if (type === 'point') return { type, ...point };
  const directionWorld: Vec3 = [0, 0, -1];
  if (type === 'directional') return { type, ...common, directionWorld, illuminanceLux: intensity };
  if (type !== 'spot') throw fail(`its light has the unknown type "${type}"`);
  const outerConeRadians = Math.min(Math.max(light.getOuterConeAngle(), 0), Math.PI / 2);
  const innerConeRadians = Math.min(Math.max(light.getInnerConeAngle(), 0), outerConeRadians);
  return { type, ...point, directionWorld, innerConeRadians, outerConeRadians };
}

/** Its lens is checked only when a picture is taken through it, since a broken camera spoils no other. */
export function readCamera(camera: GltfCamera, names: string[], fail: Fail): AssetCamera {
  const isOrthographic = camera.getType() === 'orthographic';
  const ratio = isOrthographic ? Math.abs(camera.getXMag() / camera.getYMag()) : camera.getAspectRatio();
  return {
    names,
    aspectRatio: ratio && ratio > 0 ? ratio : undefined,
    get projection(): AssetCamera['projection'] {
      if (isOrthographic) {
        const height = 2 * Math.abs(camera.getYMag());
        if (height > 0) return { type: 'orthographic', height };
        throw fail(`its camera's ymag is ${camera.getYMag()}`);
      }
      const fovYRadians = camera.getYFov();
      if (fovYRadians > 0 && fovYRadians < Math.PI) return { type: 'perspective', fovYRadians };
      throw fail(`its camera's yfov of ${fovYRadians} is not between 0 and pi`);
    },
  };
}
