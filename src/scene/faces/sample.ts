// A quick look at very large sets of triangles, nearly all of which have no doubled faces.
import { gather } from '../vertices.ts';
import { pointHashes, type Triangles } from './alike.ts';

const LEAST_LARGE_CORNERS = 3 * 2 ** 17;
/** One point in 2 to this power is looked at, by its hash, so that a face and its twin are taken together. */
const SAMPLE_BITS = 7;
const FILTER_MASK = 2 ** 20 - 1;

export const isLarge = ({ indices }: Triangles): boolean => indices.length >= LEAST_LARGE_CORNERS;

/** The triangles at the chosen points, each with those before and after it, which may complete a quad. */
function around(indices: Uint32Array, isChosen: Uint8Array): Uint32Array {
  const kept: number[] = [];
  for (let first = 0, next = 0; first < indices.length; first += 3) {
    if ((isChosen[indices[first]] | isChosen[indices[first + 1]] | isChosen[indices[first + 2]]) === 0) continue;
    for (next = Math.max(next, first - 3); next < Math.min(first + 6, indices.length); next++) kept.push(indices[next]);
  }
  return Uint32Array.from(kept);
}

/** The small sets whole, and of the large ones what lies at a sample of their points or at a point of a small one. */
export function sampleOf(sets: Triangles[]): Triangles[] {
  const known = new Map<Float32Array, Int32Array>();
  const hashesOf = (positions: Float32Array): Int32Array => {
    if (!known.has(positions)) known.set(positions, pointHashes(positions));
    return known.get(positions) as Int32Array;
  };
  const small = sets.filter((set) => !isLarge(set));
  const ofSmall = new Uint8Array(FILTER_MASK + 1);
  for (const { positions, indices } of small) {
    const hashes = hashesOf(positions);
    for (const vertex of indices) ofSmall[hashes[vertex] & FILTER_MASK] = 1;
  }
  const mask = small.length > 0 ? FILTER_MASK : 0;
  return sets.map((set) => {
    if (!isLarge(set)) return set;
    const hashes = hashesOf(set.positions);
    const isChosen = new Uint8Array(hashes.length);
    for (let vertex = 0; vertex < hashes.length; vertex++)
      isChosen[vertex] = hashes[vertex] >>> (32 - SAMPLE_BITS) === 0 ? 1 : ofSmall[hashes[vertex] & mask];
    const indices = around(set.indices, isChosen);
    return { positions: gather(set.positions, 3, indices), indices: indices.map((_, corner) => corner) };
  });
}
