// Where a smooth surface is cut between charts, makes bilinear filtering give the same on both sides.
import type { Size } from '../scene/projection.ts';
import { labelsOf } from './sheet.ts';
import type { Surface } from './surface.ts';
import { endOf } from './topology.ts';

/** Across a sharper crease, the light does differ. */
const SMOOTH_COSINE = 0.98;
const POINTS_PER_TEXEL = 1.5;
const SWEEPS = 8;
/** Below 1, so that where the two sides cannot agree at every point, they settle between. */
const RELAXATION = 0.6;

/** Writes the four texels around a point, and their weights, from `at` on. */
export function writeTaps(
  x: number,
  y: number,
  size: Size,
  texels: Int32Array,
  weights: Float32Array,
  at: number,
): void {
  const { width, height } = size;
  const [left, top] = [Math.floor(x - 0.5), Math.floor(y - 0.5)];
  for (let tap = 0; tap < 4; tap++) {
    const [column, row] = [left + (tap & 1), top + (tap >> 1)];
    texels[at + tap] = Math.min(height - 1, Math.max(0, row)) * width + Math.min(width - 1, Math.max(0, column));
    weights[at + tap] = (1 - Math.abs(x - 0.5 - column)) * (1 - Math.abs(y - 0.5 - row));
  }
}

/** The two corners of one side, the matching two of the other, and how many points to compare. */
type Seam = [start: number, end: number, otherStart: number, otherEnd: number, points: number];

function findSeams({ sheet, uvs, size, adjacency: { points, rings } }: Surface, isByMaterial: boolean): Seam[] {
  const { normals, areas } = sheet;
  const materials = labelsOf(sheet, ({ primitive }) => (isByMaterial ? primitive.material : 0));
  const apart = (a: number, b: number): number =>
    Math.abs(uvs[2 * a] - uvs[2 * b]) + Math.abs(uvs[2 * a + 1] - uvs[2 * b + 1]);
  const isSmooth = (a: number, b: number): boolean =>
    normals[3 * a] * normals[3 * b] +
      normals[3 * a + 1] * normals[3 * b + 1] +
      normals[3 * a + 2] * normals[3 * b + 2] >
    SMOOTH_COSINE;
  const isInside = (corner: number): boolean =>
    Math.abs(uvs[2 * corner] / size.width - 0.5) < 0.501 && Math.abs(uvs[2 * corner + 1] / size.height - 0.5) < 0.501;
  const seams: Seam[] = [];
  for (let start = 0; start < rings.length; start++) {
    const twin = rings[start];
    if (twin === start || (twin < start && rings[twin] === start)) continue;
    const end = endOf(start);
    const otherStart = points[twin] === points[start] ? twin : endOf(twin);
    const otherEnd = otherStart === twin ? endOf(twin) : twin;
    if (apart(start, otherStart) + apart(end, otherEnd) === 0) continue;
    const [own, other] = [Math.floor(start / 3), Math.floor(twin / 3)];
    if (materials[own] !== materials[other] || !(areas[own] > 0 && areas[other] > 0)) continue;
    if (!isSmooth(start, otherStart) || !isSmooth(end, otherEnd) || ![start, end, otherStart, otherEnd].every(isInside))
      continue;
    const length = Math.max(apart(start, end), apart(otherStart, otherEnd));
    seams.push([start, end, otherStart, otherEnd, Math.ceil(POINTS_PER_TEXEL * length)]);
  }
  return seams;
}

/** Kaczmarz's method: each point in turn changes its eight texels as little as takes its difference away. */
export function matchSeams(pixels: Float32Array, surface: Surface, isByMaterial: boolean): void {
  const { uvs, size } = surface;
  const seams = findSeams(surface, isByMaterial);
  const texels = new Int32Array(8 * seams.reduce((sum, seam) => sum + seam[4], 0));
  const weights = new Float32Array(texels.length);
  let at = 0;
  const addTaps = (start: number, end: number, along: number): void => {
    const x = uvs[2 * start] + along * (uvs[2 * end] - uvs[2 * start]);
    const y = uvs[2 * start + 1] + along * (uvs[2 * end + 1] - uvs[2 * start + 1]);
    writeTaps(x, y, size, texels, weights, at);
    at += 4;
  };
  for (const [start, end, otherStart, otherEnd, points] of seams) {
    for (let point = 0.5; point < points; point++) {
      addTaps(start, end, point / points);
      addTaps(otherStart, otherEnd, point / points);
      for (let tap = at - 4; tap < at; tap++) weights[tap] *= -1;
    }
  }
  for (let sweep = 0; sweep < SWEEPS; sweep++) {
    for (let first = 0; first < texels.length; first += 8) {
      for (let lane = 0; lane < 3; lane++) {
        let difference = 0;
        let norm = 0;
        for (let tap = first; tap < first + 8; tap++) {
          difference += weights[tap] * pixels[4 * texels[tap] + lane];
          norm += weights[tap] * weights[tap];
        }
        const step = (RELAXATION * difference) / norm;
        for (let tap = first; tap < first + 8; tap++) {
          const index = 4 * texels[tap] + lane;
          pixels[index] = Math.max(0, pixels[index] - step * weights[tap]);
        }
      }
    }
  }
}
