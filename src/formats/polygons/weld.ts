// Finds the corners of polygons that can share a vertex.
import { type Channel, type Polygons, spreadToCorners } from './polygons.ts';

export interface Welding {
  /** By corner. */
  vertices: Int32Array;
  /** By vertex: the first corner that has it. */
  firstCorners: Uint32Array;
}

/** Past this many vertices at one point, older ones are not looked at, which keeps the work linear. */
const MOST_COMPARED = 16;

/** The index of each corner's value. Undefined where that is the corner's own. */
export function valueIndices(polygons: Polygons, { rate, indices }: Channel): Int32Array | undefined {
  if (rate === 'face') return spreadToCorners(polygons, (face) => indices?.[face] ?? face);
  if (rate === 'corner') return indices;
  return indices ? polygons.corners.map((point) => indices[point]) : polygons.corners;
}

/** Corners at one point are welded if they agree in every channel: in value, or for one of size 0, in index. */
export function weld(polygons: Polygons, channels: Channel[]): Welding {
  const { corners, pointCount } = polygons;
  // Objects of one shape keep the comparison quick.
  const tests = channels.map((channel) => ({
    values: channel.values,
    size: channel.size,
    indices: valueIndices(polygons, channel),
  }));
  const agree = (a: number, b: number): boolean => {
    for (let test = 0; test < tests.length; test++) {
      const { indices, values, size } = tests[test];
      const ours = indices ? indices[a] : a;
      const theirs = indices ? indices[b] : b;
      if (ours === theirs) continue;
      if (size === 0) return false;
      for (let at = 0; at < size; at++) if (values[size * ours + at] !== values[size * theirs + at]) return false;
    }
    return true;
  };
  const latest = new Int32Array(pointCount).fill(-1);
  const [vertices, earlier] = [new Int32Array(corners.length), new Int32Array(corners.length)];
  const firstCorners = new Uint32Array(corners.length);
  let count = 0;
  for (let corner = 0; corner < corners.length; corner++) {
    let vertex = latest[corners[corner]];
    for (let tries = 1; vertex >= 0 && !agree(firstCorners[vertex], corner); tries++) {
      vertex = tries < MOST_COMPARED ? earlier[vertex] : -1;
    }
    if (vertex < 0) {
      vertex = count++;
      firstCorners[vertex] = corner;
      earlier[vertex] = latest[corners[corner]];
      latest[corners[corner]] = vertex;
    }
    vertices[corner] = vertex;
  }
  return { vertices, firstCorners: firstCorners.slice(0, count) };
}
