// Nodes at one moment, and what they carry placed in the world: joints, a lamp, a camera.
import type { Asset, AssetCamera, AssetNode, Skin, Track } from '../asset.ts';
import { placeBeam } from '../beam.ts';
import {
  add,
  column,
  compose,
  cross,
  determinant,
  fromColumns,
  identity,
  invert,
  length,
  lookAt,
  multiply,
  normalize,
  scale,
  transformDirection,
  transformPoint,
} from '../matrix.ts';
import type { Camera, Lamp, Matrix4 } from '../scene.ts';

/** The thickness, against its other sizes, that is left to a mesh scaled flat. */
const FLAT_THICKNESS = 1e-4;

/** The nodes with what the tracks give them. Those that no track drives are the same objects. */
export function nodesAt(nodes: AssetNode[], tracks: Track[], seconds: number): AssetNode[] {
  if (tracks.length === 0) return nodes;
  const posed = [...nodes];
  for (const track of tracks.toReversed()) {
    const state = track.at(seconds);
    const decomposed = state.translation ?? state.rotation ?? state.scale;
    posed[track.node] = { ...posed[track.node], ...(decomposed && { parentFromNode: undefined }), ...state };
  }
  return posed;
}

/** Every node's index, each after its parent's. Depth costs no stack. */
export function parentsFirst(nodes: AssetNode[]): number[] {
  const order: number[] = [];
  const listed = new Uint8Array(nodes.length);
  const waiting: number[] = [];
  for (let start = 0; start < nodes.length; start++) {
    for (let at: number | undefined = start; at !== undefined && !listed[at]; at = nodes[at].parent) {
      listed[at] = 1;
      waiting.push(at);
    }
    while (waiting.length > 0) order.push(waiting.pop() as number);
  }
  return order;
}

function parentFromNode({ parentFromNode: matrix, translation, rotation, scale: size }: AssetNode): Matrix4 {
  if (matrix || !(translation || rotation || size)) return matrix ?? identity();
  return compose(translation ?? [0, 0, 0], rotation ?? [0, 0, 0, 1], size ?? [1, 1, 1]);
}

/** `worldFromNode` for every node. */
export function worldMatrices(nodes: AssetNode[], order: number[], worldFromAsset: Asset['worldFromAsset']): Matrix4[] {
  const matrices = new Array<Matrix4>(nodes.length);
  for (const index of order) {
    const node = nodes[index];
    const above = node.parent === undefined ? worldFromAsset : matrices[node.parent];
    matrices[index] = above ? multiply(above, parentFromNode(node)) : parentFromNode(node);
  }
  return matrices;
}

/** Rays need a matrix that can be inverted. Undefined if it shrinks a mesh to a line or a point, which hides it. */
export function invertible(m: Matrix4): Matrix4 | undefined {
  let squares = 0;
  for (let at = 0; at < 11; at++) squares += m[at] * m[at];
  // Nearly all pass this, which is the test below with a bound in the place of the area.
  if (Math.abs(determinant(m)) > 1e-12 * squares * Math.sqrt(squares)) return m;
  const [x, y, z] = [column(m, 0), column(m, 1), column(m, 2)];
  const cofactors = [cross(y, z), cross(z, x), cross(x, y)];
  const area = Math.hypot(...cofactors.map(length));
  if (area === 0) return undefined;
  if (Math.abs(determinant(m)) > 1e-12 * area ** 1.5) return m;
  // The cofactors of a flat matrix take the lost direction to the normal of the plane.
  const [dx, dy, dz] = cofactors.map((cofactor) => scale(cofactor, FLAT_THICKNESS / Math.sqrt(area)));
  return fromColumns(add(x, dx), add(y, dy), add(z, dz), column(m, 3));
}

/**
 * A skin's joint matrices, and the frame that they lead into. The frame sits at the first joint and mirrors when
 * that does, so skinned vertices keep their precision far from the origin and their winding under a mirror.
 */
export function placeJoints(skin: Skin, matrices: Matrix4[]): { worldFromObject: Matrix4; joints: Float64Array } {
  const worldFromRest = skin.joints.map((node, joint) => multiply(matrices[node], skin.jointFromRest[joint]));
  const mirror = determinant(worldFromRest[0]) < 0 ? -1 : 1;
  const worldFromObject = fromColumns([mirror, 0, 0], [0, 1, 0], [0, 0, 1], column(matrices[skin.joints[0]], 3));
  const objectFromWorld = invert(worldFromObject);
  return { worldFromObject, joints: new Float64Array(worldFromRest.flatMap((m) => multiply(objectFromWorld, m))) };
}

/** Undefined if the matrix leaves it no direction. */
export function placeLamp(lamp: Lamp, matrix: Matrix4): Lamp | undefined {
  const placed = { ...lamp };
  if ('positionWorld' in placed) placed.positionWorld = transformPoint(matrix, placed.positionWorld);
  if ('directionWorld' in placed) {
    placed.directionWorld = normalize(transformDirection(matrix, placed.directionWorld));
    if (length(placed.directionWorld) === 0) return undefined;
  }
  if ('beam' in placed && placed.beam) placed.beam = placeBeam(placed.beam, matrix);
  if ('radius' in placed && placed.radius) placed.radius *= Math.cbrt(Math.abs(determinant(matrix)));
  if (placed.type === 'area') {
    placed.halfWidthWorld = transformDirection(matrix, placed.halfWidthWorld);
    // A mirror would turn it to shine backward.
    const handedness = determinant(matrix) < 0 ? -1 : 1;
    placed.halfHeightWorld = scale(transformDirection(matrix, placed.halfHeightWorld), handedness);
  }
  return placed;
}

/** Undefined if the matrix leaves it no direction. */
export function placeCamera({ names: _, ...optics }: AssetCamera, worldFromNode: Matrix4): Camera | undefined {
  const back = column(worldFromNode, 2);
  if (length(back) === 0) return undefined;
  const worldFromCamera = lookAt(back, [0, 0, 0], column(worldFromNode, 1));
  worldFromCamera.splice(12, 3, ...column(worldFromNode, 3));
  return { ...optics, worldFromCamera };
}
