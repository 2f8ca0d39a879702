// USD's built-in shapes. A sphere is exact, and the other round ones are turned from a profile.
import { compose } from '../../../scene/matrix.ts';
import { shapeMesh } from '../../../scene/shapes.ts';
import type { Geometry } from '../../../scene/vertices.ts';
import type { Moment } from '../compose/prim.ts';
import { keyOf, type Sketch } from './drawing.ts';

const SEGMENTS = 96;
const CAP_RINGS = 24;

/** A point of a profile, and the angle of its normal above the horizontal. */
type Ring = [radius: number, height: number, slopeRadians: number];
/** A position and a normal with the axis as Z, and texture coordinates with v running up. */
type Vertex = [number, number, number, number, number, number, number, number];

/** Each grid is rows of vertices, which face the viewer when they run rightward and the rows upward. */
function gridGeometry(grids: Vertex[][][], axis = 'Z'): Geometry {
  const indices: number[] = [];
  let first = 0;
  for (const rows of grids) {
    const width = rows[0].length;
    for (let at = 0; at < (rows.length - 1) * width; at++) {
      const [a, b] = [first + at, first + at + width];
      if ((at + 1) % width > 0) indices.push(a, a + 1, b + 1, a, b + 1, b);
    }
    first += rows.length * width;
  }
  const vertices = grids.flat(2);
  const order = axis === 'X' ? [2, 0, 1] : axis === 'Y' ? [1, 2, 0] : [0, 1, 2];
  const vectors = (start: number): Float32Array =>
    Float32Array.from(vertices.flatMap((vertex) => order.map((own) => vertex[start + own])));
  const uvs = Float32Array.from(vertices.flatMap((vertex) => [vertex[6], 1 - vertex[7]]));
  return { positions: vectors(0), normals: vectors(3), uvs: [uvs], indices: Uint32Array.from(indices) };
}

/** Each strip of rings runs from the bottom up. */
export function turned(strips: Ring[][], axis?: string): Geometry {
  const rowOf = ([radius, height, slope]: Ring, ring: number, rings: Ring[]): Vertex[] =>
    Array.from({ length: SEGMENTS + 1 }, (_, step) => {
      const angle = (2 * Math.PI * (step % SEGMENTS)) / SEGMENTS;
      const [x, y, level] = [Math.cos(angle), Math.sin(angle), Math.cos(slope)];
      return [
        radius * x,
        radius * y,
        height,
        level * x,
        level * y,
        Math.sin(slope),
        step / SEGMENTS,
        ring / (rings.length - 1),
      ];
    });
  return gridGeometry(
    strips.map((rings) => rings.map(rowOf)),
    axis,
  );
}

function frustum(bottom: number, top: number, height: number): Ring[][] {
  const [slope, up, half] = [Math.atan2(bottom - top, height), Math.PI / 2, height / 2];
  const strips: Ring[][] = [
    [
      [0, -half, -up],
      [bottom, -half, -up],
    ],
    [
      [bottom, -half, slope],
      [top, half, slope],
    ],
    [
      [top, half, up],
      [0, half, up],
    ],
  ];
  return strips.filter((rings) => rings.some(([radius]) => radius > 0));
}

/** Two balls, and the cone that touches both. */
function capsule(bottom: number, top: number, height: number): Ring[][] {
  const touch = Math.asin(Math.min(Math.max((bottom - top) / height || 0, -1), 1));
  const cap = (radius: number, centre: number, from: number, to: number): Ring[] =>
    Array.from({ length: CAP_RINGS + 1 }, (_, ring) => {
      const slope = from + ((to - from) * ring) / CAP_RINGS;
      return [radius * Math.cos(slope), centre + radius * Math.sin(slope), slope];
    });
  return [[...cap(bottom, -height / 2, -Math.PI / 2, touch), ...cap(top, height / 2, touch, Math.PI / 2)]];
}

/** At `depth` along its normal, which is `side` times the axis that lies `turns` after Z. */
function rectangle(width: number, length: number, depth: number, side: number, turns: number): Vertex[][] {
  const cycled = (vector: number[]): number[] => vector.map((_, axis) => vector[(axis + turns) % 3]);
  return [0, 1].map((v) =>
    [0, 1].map(
      (u) =>
        [
          ...cycled([side * (u - 0.5) * width, (v - 0.5) * length, side * depth]),
          ...cycled([0, 0, side]),
          u,
          v,
        ] as Vertex,
    ),
  );
}

export const SOLID_TYPE = /^(Sphere|Cube|Cone|Plane|(Cylinder|Capsule)(_1)?)$/;

export function solidSketch(at: Moment): Sketch {
  const type = at.prim.typeName.replace('_1', '');
  const size = (name: string, usual: number): number => Math.min(Math.abs(at.number(name) ?? usual), 1e30);
  const radius = size('radius', type === 'Capsule' ? 0.5 : 1);
  if (type === 'Sphere') {
    const primFromPieces = compose([0, 0, 0], [0, 0, 0, 1], [radius, radius, radius]);
    return {
      key: type,
      triangles: 1,
      primFromPieces,
      draw: () => [[shapeMesh({ type: 'sphere' }, 0).primitives[0], 0]],
    };
  }
  const [axis, edge, width, length] = [at.text('axis'), size('size', 2), size('width', 2), size('length', 2)];
  const [bottom, top] = [size('radiusBottom', radius), type === 'Cone' ? 0 : size('radiusTop', radius)];
  const height = size('height', type === 'Capsule' ? 1 : 2);
  const geometry = (): Geometry => {
    if (type === 'Cube')
      return gridGeometry(
        [0, 1, 2].flatMap((turns) => [1, -1].map((side) => rectangle(edge, edge, edge / 2, side, turns))),
      );
    // A plane's width lies along X, or along Z if it faces X.
    if (type === 'Plane')
      return gridGeometry(
        [/[XY]/.test(axis ?? '') ? rectangle(length, width, 0, 1, 0) : rectangle(width, length, 0, 1, 0)],
        axis,
      );
    return turned((type === 'Capsule' ? capsule : frustum)(bottom, top, height), axis);
  };
  const triangles =
    type === 'Cube' ? 12 : type === 'Plane' ? 2 : 2 * SEGMENTS * (type === 'Capsule' ? 2 * CAP_RINGS + 1 : 3);
  return { key: keyOf(type, axis, edge, width, length, bottom, top, height), triangles, draw: () => [[geometry(), 0]] };
}
