// Lays out triangles whose vertices move while the shutter is open.
import { BODY_TRIANGLES } from '../../kernels/generated/layouts.ts';
import type { Primitive } from '../../scene/scene.ts';
import type { Body } from './body.ts';
import { addBall, emptyBoxes, sweptBoxes } from './boxes.ts';
import { groupedTriangles } from './clusters.ts';

interface Numbered {
  primitive: Primitive;
  sourceVertices: Uint32Array;
  indices: Uint32Array;
}

/** The vertices of `key` that match a part's, by the corners that they are at. */
export function verticesIn(key: Primitive, { primitive, sourceVertices, indices }: Numbered): Uint32Array {
  if (key.indices === primitive.indices) return sourceVertices;
  const matching = new Uint32Array(sourceVertices.length);
  for (let corner = 0; corner < indices.length; corner++) matching[indices[corner]] = key.indices[corner];
  return matching;
}

function positionsIn(key: Primitive[], parts: Numbered[], vertexCount: number): Float32Array {
  const positions = new Float32Array(3 * vertexCount);
  let to = 0;
  for (const [at, part] of parts.entries()) {
    const source = key[at].positions;
    for (const vertex of verticesIn(key[at], part))
      for (let axis = 0; axis < 3; axis++) positions[to++] = source[3 * vertex + axis];
  }
  return positions;
}

/** `keys` have a primitive for each part. The parts' vertices are numbered on from one to the next. */
export function deformingBody(parts: Numbered[], keys: Primitive[][], groupSize: number): Body {
  const corners = new Uint32Array(parts.reduce((sum, { indices }) => sum + indices.length, 0));
  let [corner, vertexCount] = [0, 0];
  for (const { indices, sourceVertices } of parts) {
    for (const index of indices) corners[corner++] = vertexCount + index;
    vertexCount += sourceVertices.length;
  }
  const poses = keys.map((key) => positionsIn(key, parts, vertexCount));
  const order = groupedTriangles(poses[poses.length >> 1], corners, groupSize);
  const groupCount = order.length / groupSize;
  const items = new Uint32Array(4 * order.length);
  for (let row = 0; row < order.length; row++) {
    for (let at = 0; at < 3; at++) items[4 * row + at] = corners[3 * order[row] + at];
    items[4 * row + 3] = order[row];
  }
  const boxes = poses.map((positions) => {
    const atKey = emptyBoxes(groupCount);
    for (let at = 0; at < items.length; at++) {
      if (at % 4 < 3) addBall(atKey, Math.floor(at / 4 / groupSize), positions, 3 * items[at], 0);
    }
    return atKey;
  });
  return { kind: BODY_TRIANGLES, elementCount: 0, boxes: sweptBoxes(boxes), items, vertexCount };
}
