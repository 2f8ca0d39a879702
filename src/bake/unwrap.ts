// Gives every triangle of a sheet its own place in an atlas, at one density.
import { InputError, type Warn } from '../platform/errors.ts';
import { dot, vectorAt } from '../scene/matrix.ts';
import type { Size } from '../scene/projection.ts';
import { type Chart, chartSheet } from './charting.ts';
import { overlapOf } from './coverage.ts';
import { type Box, largestScale, packBoxes } from './packing.ts';
import { labelsOf, type Sheet } from './sheet.ts';
import { adjacencyOf } from './topology.ts';

/** A ramp or a spiral stair lies on itself when it is projected. What does is charted anew, this many times at most. */
const MOST_ROUNDS = 7;
const MOST_LIFTED = 8;
/** The share of an atlas that its charts may take at their smallest. The rest is what tells large from small. */
const MOST_CROWDING = 0.75;
const ROOMY_CROWDING = 0.25;
const LARGEST_CHOSEN_SIDE = 4096;

export interface UnwrapRequest {
  /** Of each atlas. */
  size: Size;
  /** Whether the size may be doubled to suit the charts. */
  mayGrow: boolean;
  atlases: number;
  margin: number;
  file: string;
}

export interface Unwrapped {
  size: Size;
  /** For each corner, in texels of the atlases one below the other. */
  uvs: Float32Array;
  /** By piece. */
  atlasOfPiece: number[];
  atlases: number;
  texelsPerUnit: number;
}

/** A primitive has one texture, so each lies in one atlas: the largest first, into the emptiest. */
function dealPieces({ areas, firsts, pieces }: Sheet, atlases: number): number[] {
  const sizes = pieces.map((_, at) => areas.subarray(firsts[at], firsts[at + 1]).reduce((sum, area) => sum + area, 0));
  const loads = new Array<number>(atlases).fill(0);
  const dealt: number[] = [];
  for (const piece of [...sizes.keys()].sort((a, b) => sizes[b] - sizes[a])) {
    dealt[piece] = loads.indexOf(Math.min(...loads));
    loads[dealt[piece]] += sizes[piece];
  }
  return dealt;
}

const doubled = ({ width, height }: Size): Size => ({ width: 2 * width, height: 2 * height });

function settleSize(atlases: Chart[][], { size: asked, mayGrow, margin, file }: UnwrapRequest, warn: Warn): Size {
  const count = Math.max(...atlases.map(({ length }) => length));
  const side = 2 + 2 * margin;
  const crowding = ({ width, height }: Size): number => count / (Math.floor(width / side) * Math.floor(height / side));
  let roomy = asked;
  while (crowding(roomy) > ROOMY_CROWDING) roomy = doubled(roomy);
  let size = asked;
  while (mayGrow && size.width < Math.min(roomy.width, LARGEST_CHOSEN_SIDE)) size = doubled(size);
  const atlas = `an atlas of ${size.width}x${size.height}`;
  const remedy = `Give --size ${roomy.width}x${roomy.height}, or more --atlases${margin > 1 ? ', or a smaller --margin' : ''}`;
  if (crowding(size) > MOST_CROWDING) {
    throw new InputError({ file, problem: `${atlas} is too small for its ${count} charts`, remedy });
  }
  if (crowding(size) > ROOMY_CROWDING) warn(`${file}: ${atlas} leaves its ${count} charts little detail. ${remedy}.`);
  return size;
}

function place({ triangles }: Chart, box: Box, margin: number, shares: Float32Array, uvs: Float32Array): void {
  const inset = margin + 0.5;
  for (const triangle of triangles) {
    for (let at = 6 * triangle; at < 6 * triangle + 6; at += 2) {
      uvs[at] = box.x + inset + shares[at] * (box.width - 2 * inset);
      uvs[at + 1] = box.y + inset + shares[at + 1] * (box.height - 2 * inset);
    }
  }
}

/** A chart that lies much on itself is cut in two, halfway up. A small fold is only lifted off. */
function regroup(sheet: Sheet, charts: Chart[], layers: Uint8Array, groups: Int32Array, mayCut: boolean): void {
  let count = 0;
  // Those in no chart have no area, and stay out.
  groups.fill(-1);
  for (const { triangles } of charts) {
    const lifted = triangles.reduce((sum, triangle) => sum + Math.sign(layers[triangle]), 0);
    const isCut = mayCut && lifted > Math.max(MOST_LIFTED, triangles.length / 50);
    const up = vectorAt(sheet.faceNormals, triangles[0]);
    const heightOf = (triangle: number): number => dot(up, vectorAt(sheet.positions, 3 * triangle));
    const middle = isCut ? Float64Array.from(triangles, heightOf).sort()[triangles.length >> 1] : 0;
    const own: number[] = [];
    for (const triangle of triangles) {
      const part = isCut ? Number(heightOf(triangle) >= middle) : layers[triangle];
      own[part] ??= count++;
      groups[triangle] = own[part];
    }
  }
}

export function unwrap(sheet: Sheet, request: UnwrapRequest, warn: Warn): Unwrapped {
  const { margin } = request;
  const atlases = Math.min(request.atlases, sheet.pieces.length);
  const adjacency = adjacencyOf(sheet);
  const atlasOfPiece = dealPieces(sheet, atlases);
  const atlasOf = labelsOf(sheet, (_, piece) => atlasOfPiece[piece]);
  const area = sheet.areas.reduce((sum, value) => sum + value, 0);
  // About half of an atlas is surface.
  const texelArea = (2 * area) / (atlases * request.size.width * request.size.height);
  const groups = labelsOf(sheet, (_, piece) => piece);
  for (let round = 1; ; round++) {
    const { charts, shares } = chartSheet(sheet, adjacency, groups, texelArea);
    const dealt = Array.from({ length: atlases }, (): Chart[] => []);
    for (const chart of charts.toSorted((a, b) => b.width - a.width)) dealt[atlasOf[chart.triangles[0]]].push(chart);
    const warnings: string[] = [];
    const size = settleSize(dealt, request, (message) => warnings.push(message));
    const texelsPerUnit = largestScale(dealt, size, margin);
    const uvs = new Float32Array(shares.length).map((_, at) => (at % 2) * size.height * atlasOf[Math.floor(at / 6)]);
    for (const [atlas, own] of dealt.entries()) {
      for (const [at, box] of packBoxes(own, texelsPerUnit, size, margin)?.entries() ?? []) {
        place(own[at], { ...box, y: box.y + atlas * size.height }, margin, shares, uvs);
      }
    }
    const { shared, held, layers } = overlapOf({
      uvs,
      areas: sheet.areas,
      size: { ...size, height: atlases * size.height },
    });
    // A stray texel or two, in folds too small to see, are not worth another round.
    if (shared <= held / 50_000 || round === MOST_ROUNDS) {
      for (const message of warnings) warn(message);
      return { size, uvs, atlasOfPiece, atlases, texelsPerUnit };
    }
    regroup(sheet, charts, layers, groups, round < MOST_ROUNDS - 2);
  }
}
