import type { Mesh, Shape } from './scene.ts';

export type { Shape };

const SEGMENTS = 32;

/** A mesh of one exact shape. Instances should share it. */
export function shapeMesh(shape: Shape, material: number): Mesh {
  const isSphere = shape.type === 'sphere';
  const rings = isSphere ? SEGMENTS / 2 : 1;
  const positions: number[] = [];
  const uvs: number[] = [];
  const indices: number[] = [];
  for (let ring = 0; ring <= rings; ring++) {
    const v = ring / rings;
    const radius = isSphere ? Math.sin(Math.PI * v) : 1 - v * (1 - (shape.innerRadius ?? 0));
    for (let step = 0; step <= SEGMENTS; step++) {
      const angle = (2 * Math.PI * step) / SEGMENTS;
      positions.push(radius * Math.cos(angle), radius * Math.sin(angle), isSphere ? -Math.cos(Math.PI * v) : 0);
      uvs.push(step / SEGMENTS, v);
      const [a, b] = [ring * (SEGMENTS + 1) + step, (ring + 1) * (SEGMENTS + 1) + step];
      if (ring < rings && step < SEGMENTS) indices.push(a, a + 1, b + 1, a, b + 1, b);
    }
  }
  if (shape.isReversed) indices.reverse();
  const arrays = { positions: Float32Array.from(positions), indices: Uint32Array.from(indices) };
  return { name: shape.type, primitives: [{ ...arrays, uvs: [Float32Array.from(uvs)], material, shape }] };
}
