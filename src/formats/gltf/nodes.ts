// What a node carries, placed in the world: copies of a mesh, joints, a lamp, a camera.
import type { Camera as GltfCamera, Node, Skin } from '@gltf-transform/core';
import type { InstancedMesh, Light } from '@gltf-transform/extensions';
import {
  add,
  column,
  compose,
  cross,
  determinant,
  fromColumns,
  invert,
  length,
  lookAt,
  multiply,
  normalize,
  scale,
} from '../../scene/matrix.ts';
import type { Camera, Lamp, Matrix4 } from '../../scene/scene.ts';
import { findNotFinite, floatsOf } from './accessors.ts';
import type { NodePose } from './animation.ts';
import { storedMatrices } from './document.ts';
import { brightness, nonNegative } from './materials.ts';

/** Makes the error for a problem with the node at hand. */
export type Fail = (problem: string) => Error;

/** The thickness, against its other sizes, that is left to a mesh scaled flat. */
const FLAT_THICKNESS = 1e-4;

function parentFromNode(node: Node, pose?: NodePose): Matrix4 {
  const stored = storedMatrices.get(node);
  if (stored && !pose?.translation && !pose?.rotation && !pose?.scale) return stored;
  return compose(
    pose?.translation ?? node.getTranslation(),
    pose?.rotation ?? node.getRotation(),
    pose?.scale ?? node.getScale(),
  );
}

/** `worldFromNode` for the roots and all below them. */
export function worldMatrices(roots: Node[], poses: Map<Node, NodePose>): Map<Node, Matrix4> {
  const matrices = new Map(roots.map((root) => [root, parentFromNode(root, poses.get(root))]));
  // A map's iterator reaches the entries added on the way, so depth costs no stack.
  for (const [node, worldFromNode] of matrices) {
    for (const child of node.listChildren()) {
      matrices.set(child, multiply(worldFromNode, parentFromNode(child, poses.get(child))));
    }
  }
  return matrices;
}

/** Rays need a matrix that can be inverted. Undefined if it shrinks a mesh to a line or a point, which hides it. */
export function invertible(m: Matrix4): Matrix4 | undefined {
  const [x, y, z] = [column(m, 0), column(m, 1), column(m, 2)];
  const cofactors = [cross(y, z), cross(z, x), cross(x, y)];
  const area = Math.hypot(...cofactors.map(length));
  if (area === 0) return undefined;
  if (Math.abs(determinant(m)) > 1e-12 * area ** 1.5) return m;
  // The cofactors of a flat matrix take the lost direction to the normal of the plane.
  const [dx, dy, dz] = cofactors.map((cofactor) => scale(cofactor, FLAT_THICKNESS / Math.sqrt(area)));
  return fromColumns(add(x, dx), add(y, dy), add(z, dz), column(m, 3));
}

/** One matrix for each of EXT_mesh_gpu_instancing's copies, or the node's own. */
export function placeCopies(node: Node, worldFromNode: Matrix4, fail: Fail): Matrix4[] {
  const batch = node.getExtension<InstancedMesh>('EXT_mesh_gpu_instancing');
  const count = batch?.listAttributes()[0]?.getCount();
  if (!batch || count === undefined) return [worldFromNode];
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
  return Array.from({ length: count }, (_, copy) =>
    multiply(worldFromNode, compose(translation(copy), rotation(copy), size(copy))),
  );
}

/**
 * A skin's joint matrices, and the frame that they lead into. The frame sits at the first joint and mirrors when
 * that does, so skinned vertices keep their precision far from the origin and their winding under a mirror.
 */
export function placeJoints(
  skin: Skin,
  worldFrom: (node: Node) => Matrix4,
  fail: Fail,
): { worldFromObject: Matrix4; joints: Float64Array } {
  const nodes = skin.listJoints();
  const accessor = skin.getInverseBindMatrices();
  const binds = accessor && floatsOf(accessor);
  if (nodes.length === 0 || (binds && (binds.length < 16 * nodes.length || findNotFinite(binds) >= 0))) {
    throw fail('its skin needs joints, and a finite inverse bind matrix for each');
  }
  const worldFromRest = nodes.map((node, joint) =>
    binds ? multiply(worldFrom(node), binds.subarray(16 * joint, 16 * joint + 16)) : worldFrom(node),
  );
  const mirror = determinant(worldFromRest[0]) < 0 ? -1 : 1;
  const worldFromObject = fromColumns([mirror, 0, 0], [0, 1, 0], [0, 0, 1], column(worldFrom(nodes[0]), 3));
  const objectFromWorld = invert(worldFromObject);
  return { worldFromObject, joints: new Float64Array(worldFromRest.flatMap((m) => multiply(objectFromWorld, m))) };
}

export function placeLamp(light: Light, worldFromNode: Matrix4, fail: Fail): Lamp | undefined {
  const common = { name: light.getName(), color: nonNegative(light.getColor()) };
  const intensity = brightness(light.getIntensity());
  const range = Number(light.getRange());
  const point = {
    ...common,
    positionWorld: column(worldFromNode, 3),
    intensityCandela: intensity,
    range: range > 0 ? range : undefined,
  };
  const type = light.getType();
  if (type === 'point') return { type, ...point };
  const directionWorld = normalize(scale(column(worldFromNode, 2), -1));
  if (length(directionWorld) === 0) return undefined;
  if (type === 'directional') return { type, ...common, directionWorld, illuminanceLux: intensity };
  if (type !== 'spot') throw fail(`its light has the unknown type "${type}"`);
  const outerConeRadians = Math.min(Math.max(light.getOuterConeAngle(), 0), Math.PI / 2);
  const innerConeRadians = Math.min(Math.max(light.getInnerConeAngle(), 0), outerConeRadians);
  return { type, ...point, directionWorld, innerConeRadians, outerConeRadians };
}

/** A camera takes its node's place and direction, but not its scale. */
export function placeCamera(camera: GltfCamera, worldFromNode: Matrix4, fail: Fail): Camera {
  const back = column(worldFromNode, 2);
  if (length(back) === 0) throw fail('its camera is scaled to nothing, so it has no direction');
  const worldFromCamera = lookAt(back, [0, 0, 0], column(worldFromNode, 1));
  worldFromCamera.splice(12, 3, ...column(worldFromNode, 3));
  const ratio = (value: number | null): number | undefined => (value && value > 0 ? value : undefined);
  if (camera.getType() === 'orthographic') {
    const height = 2 * Math.abs(camera.getYMag());
    if (!(height > 0)) throw fail(`its camera's ymag is ${camera.getYMag()}`);
    const aspectRatio = ratio(Math.abs(camera.getXMag() / camera.getYMag()));
    return { worldFromCamera, projection: { type: 'orthographic', height }, aspectRatio };
  }
  const fovYRadians = camera.getYFov();
  if (!(fovYRadians > 0 && fovYRadians < Math.PI))
    throw fail(`its camera's yfov of ${fovYRadians} is not between 0 and pi`);
  return {
    worldFromCamera,
    projection: { type: 'perspective', fovYRadians },
    aspectRatio: ratio(camera.getAspectRatio()),
  };
}
