import { LINK_TRIANGLE, NO_TRAIL } from '../../kernels/generated/layouts.ts';
import { transformBounds } from '../../scene/bounds.ts';
import {
  add,
  column,
  cross,
  dot,
  length,
  normalize,
  scale,
  subtract,
  transformPoint,
  vectorAt,
} from '../../scene/matrix.ts';
import type { Matrix4, Vec3 } from '../../scene/scene.ts';
import type { LightArena } from '../arena.ts';
import { shapeGlow } from '../shapes.ts';
import { type Cluster, type Glow, GlowList } from './clusters.ts';
import { type EmitterPart, outwardSign, triangleRadiances } from './emission.ts';
import { buildTree, linkTo } from './tree.ts';

export interface Emitter {
  /** No two emitters have the same. */
  instance: number;
  worldFromObject: Matrix4;
  /** The same array for all the instances of a mesh. */
  parts: EmitterPart[];
  /** How many times as bright as `parts` say it is. Default 1. */
  gain?: number;
  /** Where it is while the shutter is open. */
  keys?: Matrix4[];
}

/** A mesh's own light tree, which its instances share. */
export interface EmissiveMesh {
  rootLink: number;
  partsRow: number;
  partCount: number;
  whole: Cluster;
}

function triangleGlow({ positions, indices }: EmitterPart, triangle: number, radiance: number, outward: number): Glow {
  const a = vectorAt(positions, indices[3 * triangle]);
  const b = vectorAt(positions, indices[3 * triangle + 1]);
  const c = vectorAt(positions, indices[3 * triangle + 2]);
  const normal = cross(subtract(b, a), subtract(c, a));
  const oneSided = Math.abs(outward);
  return {
    min: [Math.min(a[0], b[0], c[0]), Math.min(a[1], b[1], c[1]), Math.min(a[2], b[2], c[2])],
    max: [Math.max(a[0], b[0], c[0]), Math.max(a[1], b[1], c[1]), Math.max(a[2], b[2], c[2])],
    centre: scale(add(add(a, b), c), 1 / 3),
    power: (radiance * length(normal)) / 2 / (1 + oneSided),
    axis: scale(normalize(normal), outward || 1),
    oneSided,
    coneRadians: Math.PI,
  };
}

const countOf = ({ elements, indices }: EmitterPart): number => elements?.length ?? indices.length / 3;

/** Undefined if nothing in it shines. `sceneSize` is the scene's greatest extent, in world units. */
export function packEmissiveMesh(arena: LightArena, emitter: Emitter, sceneSize: number): EmissiveMesh | undefined {
  const parts = emitter.parts.filter((part) => countOf(part) > 0).sort((a, b) => a.firstTriangle - b.firstTriangle);
  const triangles = parts.reduce((count, part) => count + countOf(part), 0);
  const stretch = Math.min(...[0, 1, 2].map((axis) => length(column(emitter.worldFromObject, axis))));
  const glows = new GlowList(triangles);
  const glowOfTriangle = new Int32Array(triangles).fill(-1);
  let first = 0;
  for (const part of parts) {
    const radiances = triangleRadiances(part);
    const outward = outwardSign(part, sceneSize / 3 / stretch);
    for (let triangle = 0; triangle < radiances.length; triangle++) {
      if (radiances[triangle] === 0) continue;
      const glow = part.shape
        ? shapeGlow(part.shape, radiances[0], part.material.emitsFromFrontOnly === true)
        : triangleGlow(part, triangle, radiances[triangle], outward);
      glowOfTriangle[first + triangle] = glows.add(glow, linkTo(LINK_TRIANGLE, part.firstTriangle + triangle));
    }
    for (const [element, glow] of part.elements?.entries() ?? []) {
      glowOfTriangle[first + element] = glows.add(glow, linkTo(LINK_TRIANGLE, part.firstTriangle + element));
    }
    first += countOf(part);
  }
  if (glows.count === 0) return undefined;

  const { rootLink, whole, trails } = buildTree(arena, glows);
  let trailWord = 4 * arena.append(Uint32Array.from(glowOfTriangle, (glow) => (glow < 0 ? NO_TRAIL : trails[glow])));
  const partsRow = arena.allocate(parts.length);
  for (const [index, part] of parts.entries()) {
    arena.words.set([part.firstTriangle, countOf(part), trailWord], 4 * (partsRow + index));
    trailWord += countOf(part);
  }
  return { rootLink, partsRow, partCount: parts.length, whole };
}

/** A whole mesh as one light of the top tree. */
export function instanceGlow({ whole }: EmissiveMesh, worldFromObject: Matrix4): Glow {
  const [x, y, z] = [column(worldFromObject, 0), column(worldFromObject, 1), column(worldFromObject, 2)];
  // These take a normal times an area to the world.
  const cofactors = [cross(y, z), cross(z, x), cross(x, y)];
  const normalSquares = [3, 4, 5].map((key) => whole.variances[key] + whole.means[key] ** 2);
  // An exact sphere has no normal of its own.
  const isRound = normalSquares.every((value) => value === 0);
  let areaScaleSquared = 0;
  let axis: Vec3 = [0, 0, 0];
  for (let k = 0; k < 3; k++) {
    areaScaleSquared += (isRound ? 1 / 3 : normalSquares[k]) * dot(cofactors[k], cofactors[k]);
    axis = add(axis, scale(cofactors[k], whole.axis[k]));
  }
  const { min, max } = transformBounds(worldFromObject, whole);
  return {
    min,
    max,
    centre: transformPoint(worldFromObject, whole.centre),
    power: whole.power * Math.sqrt(areaScaleSquared),
    // Short of 1, because even parallel triangles need not lie in one plane.
    axis: scale(normalize(axis), Math.sign(dot(x, cofactors[0])) * Math.min(length(whole.axis), 0.97)),
    oneSided: whole.oneSided,
    coneRadians: Math.PI,
  };
}
