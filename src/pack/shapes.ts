// Exact spheres and disks, as kernels/geometry/shapes.wesl describes them.
import { SHAPE_FACES_IN, SHAPE_FACES_OUT } from '../kernels/generated/layouts.ts';
import type { Mesh } from '../scene/scene.ts';
import type { Shape } from '../scene/shapes.ts';
import type { TriangleSet } from './bvh/types.ts';
import type { Glow } from './lights/clusters.ts';

const standIns = new WeakMap<Mesh, Mesh>();

/** For a shape's mesh, the one triangle that the device knows it by. Any other mesh stays itself. */
export function standInFor(mesh: Mesh): Mesh {
  const { shape, material } = mesh.primitives[0] ?? {};
  if (!shape) return mesh;
  const standIn = standIns.get(mesh) ?? {
    name: mesh.name,
    primitives: [
      {
        positions: Float32Array.of(0, 0, 0, 1, 0, 0, 0, 1, 0),
        indices: Uint32Array.of(0, 1, 2),
        tangents: Float32Array.of(1, 0, 0, 1, 1, 0, 0, 1, 1, 0, 0, 1),
        // They cover the whole of an emissive texture once, for the estimate of its power.
        uvs: [Float32Array.of(0, 0, 2, 0, 0, 2)],
        material,
        shape,
      },
    ],
  };
  standIns.set(mesh, standIn);
  return standIn;
}

/** The kernels' `Form`. */
export function formOf({ type, innerRadius = 0, isReversed }: Shape): [innerRadius: number, side: number] {
  return [type === 'sphere' ? -1 : Math.min(Math.max(innerRadius, 0), 0.999999), isReversed ? -1 : 1];
}

/** Triangles on the corners of the shape's box, by which the top tree bounds it. No ray meets them. */
export function shapeSet(shape: Shape, word: number): TriangleSet {
  const z = shape.type === 'sphere' ? 1 : 0;
  const corners = [-z, z].flatMap((height) => [-1, -1, height, 1, -1, height, -1, 1, height, 1, 1, height]);
  return {
    positions: Float32Array.from(corners),
    indices: Uint32Array.of(0, 1, 2, 1, 3, 2, 4, 5, 6, 5, 7, 6),
    words: new Uint32Array(4).fill(word),
    shape: { facing: shape.isReversed ? SHAPE_FACES_IN : SHAPE_FACES_OUT, innerRadius: formOf(shape)[0] },
  };
}

export function shapeGlow(shape: Shape, radiance: number, isOneSided: boolean): Glow {
  const [innerRadius, side] = formOf(shape);
  const whole = { centre: [0, 0, 0], coneRadians: Math.PI } satisfies Partial<Glow>;
  if (shape.type === 'sphere') {
    return { ...whole, min: [-1, -1, -1], max: [1, 1, 1], power: 2 * Math.PI * radiance, axis: [0, 0, 0], oneSided: 0 };
  }
  const oneSided = Number(isOneSided);
  const power = (radiance * Math.PI * (1 - innerRadius ** 2)) / (1 + oneSided);
  return { ...whole, min: [-1, -1, 0], max: [1, 1, 0], power, axis: [0, 0, side], oneSided };
}
