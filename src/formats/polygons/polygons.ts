// A mesh of polygons as modelling tools keep it, before it is cut into triangles.

export interface Polygons {
  /** Face `f` has the corners from `starts[f]` up to `starts[f + 1]`. */
  starts: Int32Array;
  /** The point at each corner. */
  corners: Int32Array;
  pointCount: number;
}

/** `size` numbers for each point, face or corner, or for each index where there is one of those for each. */
export interface Channel {
  rate: 'point' | 'face' | 'corner';
  size: number;
  values: Float32Array;
  indices?: Int32Array;
}

/** Each side of a face goes by the corner at which it starts. */
export interface Edges {
  /** By corner. */
  ofSide: Int32Array;
  /** The corner that follows each, around its face. */
  next: Int32Array;
  /** By edge: the first side that lies on it, and how many do. */
  firstSides: Int32Array;
  sideCounts: Int32Array;
}

export function faceStarts(counts: ArrayLike<number>): Int32Array {
  const starts = new Int32Array(counts.length + 1);
  for (let face = 0; face < counts.length; face++) starts[face + 1] = starts[face] + counts[face];
  return starts;
}

/** Gives each corner its face's value. */
export function spreadToCorners({ starts }: Polygons, ofFace: (face: number) => number): Int32Array {
  const spread = new Int32Array(starts[starts.length - 1]);
  for (let face = 0, corner = 0; face + 1 < starts.length; face++) {
    for (const value = ofFace(face); corner < starts[face + 1]; corner++) spread[corner] = value;
  }
  return spread;
}

export function findEdges({ starts, corners, pointCount }: Polygons): Edges {
  const next = corners.map((_, corner) => corner + 1);
  for (let face = 1; face < starts.length; face++) {
    if (starts[face] > starts[face - 1]) next[starts[face] - 1] = starts[face - 1];
  }
  // Sides are chained by their lower point, and among those matched by the higher.
  const [heads, links] = [new Int32Array(pointCount).fill(-1), new Int32Array(corners.length)];
  for (let side = corners.length - 1; side >= 0; side--) {
    const low = Math.min(corners[side], corners[next[side]]);
    links[side] = heads[low];
    heads[low] = side;
  }
  const [ofSide, firstSides, sideCounts] = [0, 1, 2].map(() => new Int32Array(corners.length));
  const latestTo = new Int32Array(pointCount).fill(-1);
  let count = 0;
  for (let low = 0; low < pointCount; low++) {
    const first = count;
    for (let side = heads[low]; side >= 0; side = links[side]) {
      const high = corners[side] + corners[next[side]] - low;
      if (latestTo[high] < first) {
        firstSides[count] = side;
        latestTo[high] = count++;
      }
      ofSide[side] = latestTo[high];
      sideCounts[latestTo[high]]++;
    }
  }
  return { ofSide, next, firstSides: firstSides.slice(0, count), sideCounts: sideCounts.slice(0, count) };
}
