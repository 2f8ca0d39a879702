// Lays out points, lines and curves.
import {
  BODY_CURVES,
  BODY_FLAT,
  BODY_HOLLOW,
  BODY_LINES,
  BODY_POINTS,
  BODY_RIBBON,
  BODY_V_ACROSS,
  STRAND_GROUP,
} from '../../kernels/generated/layouts.ts';
import type { Material } from '../../scene/material.ts';
import { identity } from '../../scene/matrix.ts';
import type { Matrix4 } from '../../scene/scene.ts';
import { radiusAt, type Stranded } from '../../scene/strands.ts';
import type { Body } from './body.ts';
import { addBall, emptyBoxes, sweptBoxes } from './boxes.ts';
import { groupedOrder } from './groups.ts';
import { cutPieces } from './pieces.ts';

/** Writes a centre and a radius for each of the body's vertices. Those that only fill the last group have no radius. */
export function writeBalls(
  { positions, strands }: Stranded,
  { vertexCount, order }: Pick<Body, 'vertexCount' | 'order'>,
  roundFromObject: Matrix4 | undefined,
  target: Float32Array,
): Float32Array {
  const m = Float64Array.from(roundFromObject ?? identity());
  const count = order?.length ?? vertexCount;
  for (let index = 0; index < vertexCount; index++) {
    const vertex = order ? order[Math.min(index, count - 1)] : index;
    const x = positions[3 * vertex];
    const y = positions[3 * vertex + 1];
    const z = positions[3 * vertex + 2];
    for (let axis = 0; axis < 3; axis++) target[4 * index + axis] = m[axis] * x + m[4 + axis] * y + m[8 + axis] * z;
    target[4 * index + 3] = index < count ? radiusAt(strands, vertex) : 0;
  }
  return target;
}

function groupBoxes(balls: Float32Array): Float32Array {
  const boxes = emptyBoxes(balls.length / 4 / STRAND_GROUP);
  for (let at = 0; at < balls.length; at += 4)
    addBall(boxes, Math.floor(at / 4 / STRAND_GROUP), balls, at, balls[at + 3]);
  return boxes;
}

/** `keys` are one primitive at each key, or it alone. */
export function strandBody(primitive: Stranded, keys: Stranded[]): Body {
  const { positions, strands } = primitive;
  const order = strands.type === 'points' ? groupedOrder(positions, strands.indices, STRAND_GROUP) : undefined;
  const vertexCount = order ? STRAND_GROUP * Math.ceil(order.length / STRAND_GROUP) : positions.length / 3;
  const ballsAt = (key: Stranded): Float32Array =>
    writeBalls(key, { vertexCount, order }, strands.roundFromObject, new Float32Array(4 * vertexCount));
  if (order) {
    const boxes = sweptBoxes(keys.map((key) => groupBoxes(ballsAt(key))));
    return { kind: BODY_POINTS, elementCount: vertexCount, boxes, items: new Uint32Array(0), vertexCount, order };
  }
  const { rows, capsules, groupBoxes: boxes } = cutPieces(strands, keys.map(ballsAt));
  const kind = strands.type === 'lines' ? BODY_LINES : BODY_CURVES;
  return { kind, elementCount: rows.length / 4, boxes: sweptBoxes(boxes), items: rows, capsules, vertexCount };
}

function letsLightIn({ transmission, diffuseTransmission, alphaMode, media, isInterface, mix }: Material): boolean {
  return Boolean(transmission > 0 || diffuseTransmission > 0 || alphaMode !== 'opaque' || media || isInterface || mix);
}

/** The body's flags that depend on its material. The hair BSDF stands for a whole round fibre, which rays only enter. */
export function strandFlags({ strands, uvs, normals }: Stranded, material: Material): number {
  const across = strands.type === 'curves' && !uvs[0] ? BODY_V_ACROSS : 0;
  if (material.hair) return across;
  const { type, profile = 'round' } = strands;
  if (type === 'points' || profile === 'round')
    return across + (type === 'points' || letsLightIn(material) ? BODY_HOLLOW : 0);
  return across + (profile === 'ribbon' && normals ? BODY_RIBBON : BODY_FLAT);
}

/** The primitive's own, or for curves a u that runs from 0 to 1 along each chain of segments. */
export function strandUvs({ positions, uvs, strands: { type, indices } }: Stranded): Float32Array | undefined {
  if (uvs[0] || type !== 'curves') return uvs[0];
  const along = new Float32Array((2 * positions.length) / 3);
  for (let first = 0, end = 1; first < indices.length; first = end++) {
    while (indices[end] === indices[end - 1] + 3) end++;
    for (let step = 0; step <= 3 * (end - first); step++)
      along[2 * (indices[first] + step)] = step / (3 * (end - first));
  }
  return along;
}
