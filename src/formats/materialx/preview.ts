// The object on which a material is shown: a rounded block, 2 units across, that stands in a ring.
import type { Asset } from '../../scene/asset.ts';
import type { Material } from '../../scene/material.ts';
import { cross, normalize, scale, subtract } from '../../scene/matrix.ts';
import type { Vec3 } from '../../scene/vectors.ts';
import type { Geometry } from '../../scene/vertices.ts';

/** A surface that faces the viewer when u runs to the right and v upward. */
type Patch = (u: number, v: number) => Vec3;

const STEPS = 48;
/** 2 would be a ball. */
const SQUARENESS = 3;
const RING_RADIUS = 1.12;
const RING_THICKNESS = 0.16;
/** The ring's UVs repeat, so that a pattern is about as large there as on the block. */
const RING_REPEATS = 4;

function face(place: (s: number, t: number) => Vec3): Patch {
  return (u, v) => {
    const point = place(Math.tan((u - 0.5) * (Math.PI / 2)), Math.tan((v - 0.5) * (Math.PI / 2)));
    return scale(point, point.reduce((sum, value) => sum + Math.abs(value) ** SQUARENESS, 0) ** (-1 / SQUARENESS));
  };
}

function ringPart(part: number): Patch {
  return (u, v) => {
    const [around, across] = [(2 * Math.PI * (u + part)) / RING_REPEATS, 2 * Math.PI * v];
    const radius = RING_RADIUS - RING_THICKNESS * Math.cos(across);
    return [radius * Math.sin(around), RING_THICKNESS * (1 - Math.sin(across)) - 1, radius * Math.cos(around)];
  };
}

const BLOCK = [
  face((s, t) => [s, t, 1]),
  face((s, t) => [1, t, -s]),
  face((s, t) => [-s, t, -1]),
  face((s, t) => [-1, t, s]),
  face((s, t) => [s, 1, -t]),
  face((s, t) => [s, -1, t]),
];

function meshOf(patches: Patch[]): Geometry {
  const [positions, normals, uvs, indices]: number[][] = [[], [], [], []];
  for (const patch of patches) {
    for (let at = 0; at < (STEPS + 1) ** 2; at++) {
      const [u, v] = [(at % (STEPS + 1)) / STEPS, Math.floor(at / (STEPS + 1)) / STEPS];
      const [here, above] = [positions.length / 3, positions.length / 3 + STEPS + 1];
      const [alongU, alongV] = [
        subtract(patch(u + 1e-5, v), patch(u - 1e-5, v)),
        subtract(patch(u, v + 1e-5), patch(u, v - 1e-5)),
      ];
      // Rounded, so that the patches' edges meet exactly.
      positions.push(...patch(u, v).map((value) => Math.round(value * 2 ** 20) / 2 ** 20 + 0));
      normals.push(...normalize(cross(alongU, alongV)));
      uvs.push(u, 1 - v);
      if (u < 1 && v < 1) indices.push(here, here + 1, above + 1, here, above + 1, above);
    }
  }
  return {
    positions: Float32Array.from(positions),
    normals: Float32Array.from(normals),
    uvs: [Float32Array.from(uvs)],
    indices: Uint32Array.from(indices),
  };
}

export function previewOf(file: string, material: Material): Asset {
  const ring = Array.from({ length: RING_REPEATS }, (_, part) => ringPart(part));
  const mesh = { name: 'preview', primitives: [{ geometry: meshOf([...BLOCK, ...ring]), material: 0 }] };
  return { file, materials: [material], nodes: [{ name: 'preview', mesh, translation: [0, 1, 0] }] };
}
