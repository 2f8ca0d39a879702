// Points, lines and curves: geometry that is a radius about a centre, and that rays meet exactly.
import type { Primitive, Strands } from './scene.ts';
import type { Geometry } from './vertices.ts';

export type Stranded<Base extends Geometry = Primitive> = Base & { strands: Strands };

/** The attributes that strands use. */
export type StrandVertices = Pick<Geometry, 'positions' | 'colors' | 'normals'> & Partial<Pick<Geometry, 'uvs'>>;

const NO_TRIANGLES = new Uint32Array(0);

export const hasStrands = <Base extends Geometry>(geometry: Base): geometry is Stranded<Base> =>
  geometry.strands !== undefined;

export const counting = (count: number): Uint32Array => new Uint32Array(count).map((_, index) => index);

export function strandGeometry({ positions, colors, normals, uvs = [] }: StrandVertices, strands: Strands): Geometry {
  const facing = strands.profile === 'ribbon' ? normals : undefined;
  return { positions, colors, normals: facing, uvs, indices: NO_TRIANGLES, strands };
}

/** A ball at every vertex. */
export function pointCloud(vertices: StrandVertices, radius?: Strands['radius']): Geometry {
  return strandGeometry(vertices, { type: 'points', indices: counting(vertices.positions.length / 3), radius });
}

/** The pairs of vertices that join a chain of them. */
export function chainLinks(chain: ArrayLike<number>, isClosed = false): Uint32Array {
  const count = isClosed && chain.length > 2 ? chain.length : Math.max(0, chain.length - 1);
  return new Uint32Array(2 * count).map((_, end) => chain[((end + 1) >> 1) % chain.length]);
}

/** How many balls, rods or segments there are. */
export const elementCount = ({ type, indices }: Strands): number => indices.length / (type === 'lines' ? 2 : 1);

export const radiusAt = ({ radius = 0 }: Strands, vertex: number): number =>
  typeof radius === 'number' ? radius : radius[vertex];

/** The weights of a Bézier segment's four vertices at `t`. */
export function bezierWeights(t: number): [number, number, number, number] {
  const s = 1 - t;
  return [s * s * s, 3 * s * s * t, 3 * s * t * t, t * t * t];
}

const CURVE_STOPS = [0, 0.25, 0.5, 0.75, 1].map(bezierWeights);

/** Visits balls that together reach about as far as the strands do. */
export function visitBalls(
  { positions: p, strands }: Stranded<Geometry>,
  visit: (x: number, y: number, z: number, radius: number) => void,
): void {
  const { indices } = strands;
  for (let index = 0; index < indices.length; index++) {
    const vertex = indices[index];
    if (strands.type !== 'curves') {
      visit(p[3 * vertex], p[3 * vertex + 1], p[3 * vertex + 2], radiusAt(strands, vertex));
      continue;
    }
    for (const weights of CURVE_STOPS) {
      let [x, y, z, radius] = [0, 0, 0, 0];
      for (let control = 0, at = 3 * vertex; control < 4; control++, at += 3) {
        x += weights[control] * p[at];
        y += weights[control] * p[at + 1];
        z += weights[control] * p[at + 2];
        radius += weights[control] * radiusAt(strands, vertex + control);
      }
      visit(x, y, z, radius);
    }
  }
}

/** Past this many, strands are thin beside the model, and their centres do for its outline. */
const MOST_OUTLINED_ELEMENTS = 20_000;

/** Vertices that reach as far as a primitive does, for framing it. */
export function extentPoints(geometry: Geometry): Pick<Geometry, 'positions' | 'indices' | 'strands'> {
  if (!hasStrands(geometry)) return geometry;
  const { strands } = geometry;
  const { type, indices } = strands;
  const isFew = indices.length <= MOST_OUTLINED_ELEMENTS;
  if (!isFew && type !== 'curves') return { positions: geometry.positions, indices, strands };
  const xyz: number[] = [];
  visitBalls(geometry, (x, y, z, r) => {
    if (isFew) xyz.push(x - r, y, z, x + r, y, z, x, y - r, z, x, y + r, z, x, y, z - r, x, y, z + r);
    else xyz.push(x, y, z);
  });
  return { positions: Float32Array.from(xyz), indices: counting(xyz.length / 3), strands };
}
