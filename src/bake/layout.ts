// Settles where in the map each triangle goes: by a UV set of the model's own, or by unwrapping it.
import type { JobBake } from '../job/bake.ts';
import { InputError, type Warn } from '../platform/errors.ts';
import type { Size } from '../scene/projection.ts';
import { crowdingOf, overlapOf, ownersOf } from './coverage.ts';
import { cornerUvs, type Sheet } from './sheet.ts';
import { adjacencyOf, chartsOf } from './topology.ts';
import { unwrap } from './unwrap.ts';

/** Shares: of texels that overlap, of rims that touch another chart, and of the surface that has no room in the map. */
const MOST_OVERLAP = 0.01;
const MOST_CROWDING = 0.01;
const MOST_LEFT_OUT = 0.001;
/** A layout that fills less of its map than this is not worth keeping. */
const LEAST_FILL = 0.2;
/** What an exporter's rounding may put beyond the square. */
const UV_SLACK = 1e-3;
const DEFAULT_MARGIN_TEXELS = 1;

export interface LayoutRequest {
  bake: JobBake;
  size: Size;
  mayGrow: boolean;
  /** Whether the model is written, and can take new UVs with it. */
  isModel: boolean;
  file: string;
}

export interface Layout {
  /** Of each atlas. The picture has them one below the other. */
  size: Size;
  atlases: number;
  atlasOfPiece: number[];
  /** For each corner, across the whole picture. */
  uvs: Float32Array;
  /** The model's own set, if that is what they are. */
  keptSet?: number;
  texelsPerUnit?: number;
  /** In texels, around each chart that was unwrapped. */
  margin?: number;
}

interface Fault {
  problem: string;
  /** Whether a map made in spite of it is of no use. */
  isFatal: boolean;
}

const percent = (share: number): string => `${Number((100 * share).toPrecision(2))}%`;

/** The share of the surface that is outside the square, or has no area in it. */
function leftOutOf({ areas }: Sheet, uvs: Float32Array): number {
  let [lost, all] = [0, 0];
  for (let triangle = 0, at = 0; triangle < areas.length; triangle++, at += 6) {
    const [u, v] = [uvs[at], uvs[at + 1]];
    let isLost = (uvs[at + 2] - u) * (uvs[at + 5] - v) === (uvs[at + 3] - v) * (uvs[at + 4] - u);
    for (let lane = at; lane < at + 6; lane++) isLost ||= Math.abs(uvs[lane] - 0.5) > 0.5 + UV_SLACK;
    all += areas[triangle];
    if (isLost) lost += areas[triangle];
  }
  return lost / all;
}

/** What is wrong with a UV set. One that is only a candidate must also leave room for filtering, and fill the map. */
function faultOf(sheet: Sheet, uvSet: number, size: Size, isCandidate: boolean): Fault | undefined {
  const bare = sheet.pieces.find(({ primitive }) => !primitive.uvs[uvSet]);
  if (bare) return { problem: `"${bare.instance.name}" has no UV set ${uvSet}`, isFatal: true };
  const leftOut = leftOutOf(sheet, cornerUvs(sheet, uvSet));
  const outside = `${percent(leftOut)} of the surface lies outside the square of UV set ${uvSet}, or has no area in it`;
  if (isCandidate && leftOut > MOST_LEFT_OUT) return { problem: outside, isFatal: false };
  const raster = { uvs: cornerUvs(sheet, uvSet, [size.width, size.height]), areas: sheet.areas, size };
  const { held, shared, layers } = overlapOf(raster);
  const isHopeless = held === 0 && leftOut > 0.5;
  if (shared > 0) {
    const triangle = layers.findIndex(Boolean);
    const { name } = sheet.pieces[sheet.firsts.findLastIndex((first) => first <= triangle)].instance;
    const problem = `the triangles of UV set ${uvSet} overlap in ${percent(shared / held)} of their texels, first in "${name}"`;
    if (shared > MOST_OVERLAP * held) return { problem, isFatal: true };
    if (shared > MOST_LEFT_OUT * held) return { problem, isFatal: false };
  }
  if (leftOut > MOST_LEFT_OUT) return { problem: outside, isFatal: isHopeless };
  if (!isCandidate) return undefined;
  const crowding = crowdingOf(ownersOf(raster, chartsOf(adjacencyOf(sheet), raster.uvs).labels), size);
  const isPoor = crowding > MOST_CROWDING || held < LEAST_FILL * size.width * size.height;
  return isPoor ? { problem: 'its charts touch, or are small', isFatal: false } : undefined;
}

/** The set to keep, or undefined to unwrap. */
function keptSetOf(sheet: Sheet, { bake, size, isModel, file }: LayoutRequest, warn: Warn): number | undefined {
  const { uvSet, unwrap: unwraps = bake.atlases || bake.margin ? true : undefined } = bake;
  if (unwraps) return undefined;
  if (isModel && unwraps === undefined && uvSet === undefined) {
    // Later sets are more often made for light maps.
    return [...sheet.pieces[0].primitive.uvs.keys()].findLast((set) => !faultOf(sheet, set, size, true));
  }
  const fault = faultOf(sheet, uvSet ?? 0, size, false);
  const remedy = isModel
    ? 'Give --unwrap in place of the set, or name another with --uv-set'
    : 'Name one "instance" or another "uvSet", or write a .glb, which is unwrapped as it needs';
  if (fault?.isFatal) throw new InputError({ file, place: 'bake', problem: fault.problem, remedy });
  if (fault) warn(`${file}: ${fault.problem}. ${remedy}.`);
  return uvSet ?? 0;
}

export function layOut(sheet: Sheet, request: LayoutRequest, warn: Warn): Layout {
  const keptSet = keptSetOf(sheet, request, warn);
  if (keptSet !== undefined) {
    const atlasOfPiece = sheet.pieces.map(() => 0);
    return { size: request.size, atlases: 1, atlasOfPiece, uvs: cornerUvs(sheet, keptSet), keptSet };
  }
  const { atlases = 1, margin = DEFAULT_MARGIN_TEXELS } = request.bake;
  const unwrapped = unwrap(sheet, { ...request, atlases, margin }, warn);
  const sides = [unwrapped.size.width, unwrapped.atlases * unwrapped.size.height];
  return { ...unwrapped, margin, uvs: unwrapped.uvs.map((texels, at) => texels / sides[at % 2]) };
}
