// Glowing strands, as the light tree sees them.
import { PIECE_VERTEX } from '../../kernels/generated/layouts.ts';
import { add, length, subtract, vectorAt } from '../../scene/matrix.ts';
import type { Primitive, Vec3 } from '../../scene/scene.ts';
import { hasStrands } from '../../scene/strands.ts';
import type { Glow } from '../lights/clusters.ts';
import type { Body } from './body.ts';
import { capsuleWord } from './pieces.ts';
import { writeBalls } from './strands.ts';

/** More than this are left to scattered rays: they are too many to miss, and their light tree would be slow to build. */
const MOST_SAMPLED_ELEMENTS = 2 ** 18;

/** One for each element. Undefined for triangles. */
export function elementGlows(primitive: Primitive, body: Body, radiance: number): Glow[] | undefined {
  if (!hasStrands(primitive)) return undefined;
  if (body.elementCount > MOST_SAMPLED_ELEMENTS) return [];
  const balls = writeBalls(primitive, body, primitive.strands.roundFromObject, new Float32Array(4 * body.vertexCount));
  const glow = (min: Vec3, max: Vec3, area: number): Glow => {
    const centre = add(min, max).map((sum) => sum / 2) as Vec3;
    return { min, max, centre, power: (radiance * area) / 2, axis: [0, 0, 0], oneSided: 0, coneRadians: Math.PI };
  };
  return Array.from({ length: body.elementCount }, (_, element) => {
    if (primitive.strands.type === 'points') {
      const [centre, radius] = [vectorAt(balls.subarray(4 * element), 0), balls[4 * element + 3]];
      const reach: Vec3 = [radius, radius, radius];
      return glow(subtract(centre, reach), add(centre, reach), 4 * Math.PI * radius ** 2);
    }
    const capsule = body.capsules?.[0].subarray(capsuleWord(element)) ?? [];
    const centre: Vec3 = [capsule[0], capsule[4], capsule[8]];
    const half: Vec3 = [capsule[12], capsule[16], capsule[20]];
    const reach = half.map((value) => Math.abs(value) + capsule[24]) as Vec3;
    const diameter =
      balls[4 * body.items[4 * element] + 3] + balls[4 * (body.items[4 * element + 1] & PIECE_VERTEX) + 3];
    // Those that only fill a group have no capsule.
    return glow(
      subtract(centre, reach),
      add(centre, reach),
      Math.PI * diameter * (2 * length(half) + Math.min(capsule[24], diameter)),
    );
  });
}
