// Splits a mesh's triangles until their edges are short enough. An edge is known by where its ends lie, so it is split
// on both sides or on neither, across seams and primitives alike, and no crack can open.
import type { Vec3 } from '../vectors.ts';
import type { Geometry } from '../vertices.ts';

/** How many edges should fit into a unit of length at a point. */
export type Density = (point: Vec3) => number;

export interface Diced {
  geometry: Geometry;
  /** For each vertex, the number of its place. Those that coincide have the same, in all primitives. */
  places: Uint32Array;
}

/** From pairs of places to the place between them, by open addressing. */
class Midpoints {
  readonly #slots: Int32Array;

  constructor(most: number) {
    this.#slots = new Int32Array(3 * 2 ** Math.ceil(Math.log2(1.5 * most + 2))).fill(-1);
  }

  #find(a: number, b: number): number {
    const [low, high, mask] = [Math.min(a, b), Math.max(a, b), this.#slots.length / 3 - 1];
    let slot = (Math.imul(Math.imul(low, 0x9e3779b1) ^ high, 0x85ebca6b) >>> 7) & mask;
    const slots = this.#slots;
    while (slots[3 * slot + 2] >= 0 && (slots[3 * slot] !== low || slots[3 * slot + 1] !== high))
      slot = (slot + 1) & mask;
    slots[3 * slot] = low;
    slots[3 * slot + 1] = high;
    return 3 * slot + 2;
  }

  /** -1 if there is none. */
  get(a: number, b: number): number {
    return this.#slots[this.#find(a, b)];
  }

  set(a: number, b: number, place: number): void {
    this.#slots[this.#find(a, b)] = place;
  }
}

/** A primitive while it is diced. Each vertex after its own lies halfway between two earlier ones. */
interface Piece {
  source: Geometry;
  isDiced: boolean;
  indices: ArrayLike<number>;
  places: number[];
  parents: number[];
}

function interpolated({ source, places, parents }: Piece, values: Float32Array, size: number): Float32Array {
  const all = new Float32Array(size * places.length);
  all.set(values);
  for (let at = 0, to = (size * source.positions.length) / 3; at < parents.length; at += 2) {
    for (let lane = 0; lane < size; lane++)
      all[to++] = (all[size * parents[at] + lane] + all[size * parents[at + 1] + lane]) / 2;
  }
  return all;
}

class Dicer {
  readonly #density: Density;
  readonly #pieces: Piece[];
  /** Of each place: x, y, z and the density. */
  readonly #points: number[] = [];

  constructor(sources: Geometry[], isDiced: boolean[], density: Density) {
    this.#density = density;
    const known = new Map<string, number>();
    this.#pieces = sources.map((source, at) => {
      const { positions, indices } = source;
      const places = Array.from({ length: positions.length / 3 }, (_, vertex) => {
        const point: Vec3 = [positions[3 * vertex], positions[3 * vertex + 1], positions[3 * vertex + 2]];
        const key = point.join();
        if (!known.has(key)) known.set(key, this.#addPlace(point));
        return known.get(key) as number;
      });
      return { source, isDiced: isDiced[at], indices, places, parents: [] };
    });
  }

  #addPlace(point: Vec3): number {
    return this.#points.push(point[0], point[1], point[2], this.#density(point)) / 4 - 1;
  }

  #middle(a: number, b: number): Vec3 {
    const p = this.#points;
    return [(p[4 * a] + p[4 * b]) / 2, (p[4 * a + 1] + p[4 * b + 1]) / 2, (p[4 * a + 2] + p[4 * b + 2]) / 2];
  }

  #length(a: number, b: number): number {
    const p = this.#points;
    return Math.sqrt(
      (p[4 * a] - p[4 * b]) ** 2 + (p[4 * a + 1] - p[4 * b + 1]) ** 2 + (p[4 * a + 2] - p[4 * b + 2]) ** 2,
    );
  }

  /** For each corner of the diced pieces, how many times too long the edge to the next corner is. */
  #excesses({ indices, places, isDiced }: Piece): Float32Array {
    const excesses = new Float32Array(isDiced ? indices.length : 0);
    for (let corner = 0; corner < excesses.length; corner++) {
      const a = places[indices[corner]];
      const b = places[indices[corner % 3 === 2 ? corner - 2 : corner + 1]];
      excesses[corner] = this.#length(a, b) * Math.max(this.#points[4 * a + 3], this.#points[4 * b + 3]);
    }
    return excesses;
  }

  /** Splits the longest edges. False if none is too long, or the triangles would be too many. */
  pass(mostTriangles: number): boolean {
    const excesses = this.#pieces.map((piece) => this.#excesses(piece));
    const worst = excesses.reduce((most, list) => list.reduce((a, b) => Math.max(a, b), most), 0);
    // Long edges go first, which keeps triangles from growing thin.
    const bar = Math.max(worst * 0.6, 1);
    const splits = excesses.reduce((sum, list) => list.reduce((count, excess) => count + Number(excess > bar), sum), 0);
    const triangles = this.#pieces.reduce((sum, { indices, isDiced }) => sum + (isDiced ? indices.length / 3 : 0), 0);
    if (splits === 0 || triangles + splits > mostTriangles) return false;

    const midpoints = new Midpoints(splits);
    const firstNew = this.#points.length / 4;
    const isEnd = new Uint8Array(firstNew);
    for (const [at, { indices, places }] of this.#pieces.entries()) {
      for (let corner = 0; corner < excesses[at].length; corner++) {
        if (excesses[at][corner] <= bar) continue;
        const a = places[indices[corner]];
        const b = places[indices[corner % 3 === 2 ? corner - 2 : corner + 1]];
        if (midpoints.get(a, b) < 0) midpoints.set(a, b, this.#addPlace(this.#middle(a, b)));
        isEnd[a] = isEnd[b] = 1;
      }
    }
    for (const piece of this.#pieces) this.#split(piece, midpoints, isEnd);
    return true;
  }

  #split(piece: Piece, midpoints: Midpoints, isEnd: Uint8Array): void {
    const { indices, places, parents } = piece;
    const own = piece.source.positions.length / 3;
    const made = new Int32Array(this.#points.length / 4 - isEnd.length).fill(-1);
    const between = (a: number, b: number): number => {
      const place = isEnd[places[a]] && isEnd[places[b]] ? midpoints.get(places[a], places[b]) : -1;
      if (place < 0) return -1;
      const known = made[place - isEnd.length];
      // Across a seam, the other side's vertex has other parents.
      if (
        known >= 0 &&
        parents[2 * (known - own)] === Math.min(a, b) &&
        parents[2 * (known - own) + 1] === Math.max(a, b)
      )
        return known;
      parents.push(Math.min(a, b), Math.max(a, b));
      made[place - isEnd.length] = places.length;
      return places.push(place) - 1;
    };
    const out: number[] = [];
    const lengthOf = (a: number, b: number, middle: number): number =>
      middle < 0 ? -1 : this.#length(places[a], places[b]);
    // Halves a triangle across the longest of its split edges, and then the halves likewise.
    const halve = (a: number, b: number, c: number, ab: number, bc: number, ca: number): void => {
      const first = lengthOf(a, b, ab);
      const others = Math.max(lengthOf(b, c, bc), lengthOf(c, a, ca));
      if (others > first) halve(b, c, a, bc, ca, ab);
      else if (ab < 0) out.push(a, b, c);
      else {
        halve(a, ab, c, -1, -1, ca);
        halve(ab, b, c, -1, bc, -1);
      }
    };
    for (let first = 0; first < indices.length; first += 3) {
      const a = indices[first];
      const b = indices[first + 1];
      const c = indices[first + 2];
      halve(a, b, c, between(a, b), between(b, c), between(c, a));
    }
    piece.indices = out;
  }

  finish(): Diced[] {
    return this.#pieces.map((piece) => {
      const { positions, normals, tangents, uvs, colors } = piece.source;
      const geometry = {
        indices: Uint32Array.from(piece.indices),
        positions: interpolated(piece, positions, 3),
        normals: normals && interpolated(piece, normals, 3),
        tangents: tangents && interpolated(piece, tangents, 4),
        colors: colors && interpolated(piece, colors, 4),
        uvs: uvs.map((set) => set && interpolated(piece, set, 2)),
      };
      return { geometry, places: Uint32Array.from(piece.places) };
    });
  }
}

/** Floats cannot tell apart the ends of an edge that has been halved more often. */
const MOST_PASSES = 48;

/** The primitives that are not `isDiced` are split only where they border those that are. */
export function dice(sources: Geometry[], isDiced: boolean[], density: Density, mostTriangles: number): Diced[] {
  const dicer = new Dicer(sources, isDiced, density);
  for (let pass = 0; pass < MOST_PASSES && dicer.pass(mostTriangles); ) pass++;
  return dicer.finish();
}
