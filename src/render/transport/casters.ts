// The table from which photons pick their points, as kernels/caustics/photon_source.wesl describes it.
import { type PlacedPart, placedParts } from '../../pack/glazing.ts';
import type { Part } from '../../pack/parts.ts';
import type { PackedScene } from '../../pack/scene-store.ts';
import { primitiveBounds, transformBounds } from '../../scene/bounds.ts';
import { column, cross, length, subtract, vectorAt } from '../../scene/matrix.ts';
import type { Vec3 } from '../../scene/scene.ts';

/** A solid is mostly lit from outside, but may have a lamp in it. A sheet of metal is lit from either side. */
const SOLID_FRONT_CHANCE = 0.9;
const CASTER_WORDS = 8;

export interface Casters {
  words: Uint32Array;
  count: number;
  /** As the photons are spread: the area over which they would be as dense, and how far that is from the eye. */
  area: number;
  distance: number;
}

/** The running sums of its triangles' areas, from 0. */
function cumulativeAreas({ primitive: { positions, indices }, shape }: Part): Float64Array {
  if (shape) return Float64Array.of(0, 4 * Math.PI);
  const sums = new Float64Array(indices.length / 3 + 1);
  for (let triangle = 0; triangle + 1 < sums.length; triangle++) {
    const corner = (at: number): Vec3 => vectorAt(positions, indices[3 * triangle + at]);
    const a = corner(0);
    sums[triangle + 1] = sums[triangle] + (length(cross(subtract(corner(1), a), subtract(corner(2), a))) / 2 || 0);
  }
  return sums;
}

/** Roughly, for a transform that stretches unevenly. An error costs noise, never bias. */
function areaScale({ worldFromObject }: PlacedPart): number {
  const [x, y, z] = [0, 1, 2].map((axis) => column(worldFromObject, axis));
  return Math.hypot(length(cross(x, y)), length(cross(y, z)), length(cross(z, x))) / Math.sqrt(3);
}

function distanceTo({ part, worldFromObject }: PlacedPart, eye: Vec3): number {
  const { min, max } = transformBounds(worldFromObject, primitiveBounds(part.primitive));
  const outside = eye.map((at, axis) => Math.max(min[axis] - at, at - max[axis], 0)) as Vec3;
  return length(outside) + 0.25 * length(subtract(max, min));
}

/** Parts get photons by how large they look from `eye`, or without one by their area. */
export function packCasters({ arrangement, casters }: PackedScene, eye?: Vec3): Casters {
  const casts = (part: Part): boolean =>
    casters.has(part.primitive.material) && part.firstTriangle < arrangement.triangleCount;
  const placed = placedParts(arrangement, casts);
  const tables = new Map<Part, { word: number; sums: Float64Array }>();
  let wordCount = CASTER_WORDS * placed.length;
  const entries = placed.map((each) => {
    let table = tables.get(each.part);
    if (!table) {
      table = { word: wordCount, sums: cumulativeAreas(each.part) };
      tables.set(each.part, table);
      wordCount += table.sums.length;
    }
    const distance = eye ? distanceTo(each, eye) : 1;
    const area = table.sums[table.sums.length - 1] * areaScale(each);
    return { ...each, ...table, distance, weight: area / distance ** 2 || 0 };
  });
  const total = entries.reduce((sum, { weight }) => sum + weight, 0);
  const words = new Uint32Array(4 * Math.ceil(wordCount / 4));
  const floats = new Float32Array(words.buffer);
  for (const { word, sums } of tables.values())
    floats.set(
      sums.map((sum) => sum / sums[sums.length - 1] || 0),
      word,
    );
  let [before, logDistance] = [0, 0];
  for (const [at, { part, instance, word, sums, weight, distance }] of entries.entries()) {
    const start = Math.fround(before / total);
    before += weight;
    if (weight > 0) logDistance += (weight / total) * Math.log(distance);
    const frontChance = casters.get(part.primitive.material) === 'solid' ? SOLID_FRONT_CHANCE : 0.5;
    words.set([0, instance, part.firstTriangle, sums.length - 1, word], CASTER_WORDS * at);
    floats[CASTER_WORDS * at] = start;
    floats.set([frontChance, Math.fround(before / total) - start], CASTER_WORDS * at + 5);
  }
  const distance = Math.exp(logDistance);
  return { words, count: total > 0 ? entries.length : 0, area: total * distance ** 2, distance };
}
