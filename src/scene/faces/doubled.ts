// Finds faces that are doubled back to back: the same corners, wound the other way. SketchUp and ShapeNet give every
// face such a twin, so that a rasteriser that culls shows each side's own material.
import { type Alike, facesAlike, type Triangles } from './alike.ts';
import { isLarge, sampleOf } from './sample.ts';

/** The halves of a quad are bent by less than 60 degrees. A tetrahedron is two quads on the same corners too. */
const LEAST_QUAD_COSINE = 0.5;

const NORMALS = [0, 1, 2].map(() => new Float64Array(3));

function writeNormal({ positions: p, indices }: Triangles, triangle: number, out: Float64Array): Float64Array {
  const [a, b, c] = [3 * indices[3 * triangle], 3 * indices[3 * triangle + 1], 3 * indices[3 * triangle + 2]];
  for (let axis = 0, u = 1, v = 2; axis < 3; u = v, v = axis++) {
    out[axis] = (p[b + u] - p[a + u]) * (p[c + v] - p[a + v]) - (p[b + v] - p[a + v]) * (p[c + u] - p[a + u]);
  }
  return out;
}

function cosine(a: Float64Array, b: Float64Array): number {
  const lengths = Math.sqrt((a[0] ** 2 + a[1] ** 2 + a[2] ** 2) * (b[0] ** 2 + b[1] ** 2 + b[2] ** 2));
  return (a[0] * b[0] + a[1] * b[1] + a[2] * b[2]) / lengths;
}

/** Whether each of `count` corners of `a`, from `firstA` on, is among as many of `b`. */
function hasCornersIn(a: Triangles, firstA: number, b: Triangles, firstB: number, count: number): boolean {
  const [p, q] = [a.positions, b.positions];
  for (let own = firstA; own < firstA + count; own++) {
    const at = 3 * a.indices[own];
    let other = firstB;
    for (; other < firstB + count; other++) {
      const to = 3 * b.indices[other];
      if (p[at] === q[to] && p[at + 1] === q[to + 1] && p[at + 2] === q[to + 2]) break;
    }
    if (other === firstB + count) return false;
  }
  return true;
}

function areTwins(a: Triangles, firstA: number, b: Triangles, firstB: number, triangles: number): boolean {
  if (!hasCornersIn(a, 3 * firstA, b, 3 * firstB, 3 * triangles)) return false;
  const [own, other, half] = NORMALS;
  if (!(cosine(writeNormal(a, firstA, own), writeNormal(b, firstB, other)) < -LEAST_QUAD_COSINE)) return false;
  return (
    triangles === 1 ||
    (cosine(own, writeNormal(a, firstA + 1, half)) > LEAST_QUAD_COSINE &&
      cosine(other, writeNormal(b, firstB + 1, half)) > LEAST_QUAD_COSINE)
  );
}

function markDoubled(sets: Triangles[]): (Uint8Array | undefined)[] {
  const marks: (Uint8Array | undefined)[] = sets.map(() => undefined);
  const mark = (set: number, first: number, triangles: number): void => {
    marks[set] ??= new Uint8Array(sets[set].indices.length / 3);
    marks[set][first] = marks[set][first + triangles - 1] = 1;
  };
  const compare: Alike = (setA, firstA, setB, firstB, triangles) => {
    if (!areTwins(sets[setA], firstA, sets[setB], firstB, triangles)) return;
    mark(setA, firstA, triangles);
    mark(setB, firstB, triangles);
  };
  facesAlike(sets, compare);
  return marks;
}

/** For each of these, which lie in one space: 1 for every triangle with a twin in any of them, or nothing if none has. */
export function findDoubled(sets: Triangles[]): (Uint8Array | undefined)[] {
  if (!sets.some(isLarge)) return markDoubled(sets);
  const sampled = markDoubled(sampleOf(sets));
  return sets.some((set, at) => isLarge(set) && sampled[at]) ? markDoubled(sets) : sampled;
}
