// Transforms that go from a start to an end. Each is taken apart into a stretch, a turn and a move, which are blended
// on their own (Shoemake and Duff, "Matrix Animation and Polar Decomposition", 1992).
import type { Asset } from '../../scene/asset.ts';
import { sampleKeys } from '../../scene/keyframes.ts';
import { column, compose, determinant, identity, invert, multiply } from '../../scene/matrix.ts';
import { sameItems } from '../../scene/same.ts';
import type { Matrix4 } from '../../scene/scene.ts';
import type { Description, Transforms } from './description.ts';

/** A matrix, by the share of the way from its start to its end. */
export type Path = (share: number) => Matrix4;

const POLAR_STEPS = 60;

const linearPart = (m: Matrix4): number[] => Array.from(m, (value, at) => (at >= 12 && at < 15 ? 0 : value));
const transposed = (m: Matrix4): number[] => Array.from(m, (_, at) => m[4 * (at % 4) + (at >> 2)]);

/** The nearest rotation. A mirror stays with the stretch. */
function turnOf(m: Matrix4): number[] {
  const size = Math.cbrt(determinant(m));
  if (!(Math.abs(size) > 1e-30)) return identity();
  let turn = linearPart(m).map((value, at) => (at < 12 ? value / size : value));
  for (let step = 0; step < POLAR_STEPS; step++) {
    const dual = transposed(invert(turn));
    if (turn.every((value, at) => Math.abs(value - dual[at]) < 1e-12)) break;
    turn = turn.map((value, at) => (value + dual[at]) / 2);
  }
  return turn;
}

/** Each row is the quaternion times one of its own components, and the longest is the most precise. */
function quaternionOf(m: Matrix4): number[] {
  const rows = [
    [1 + m[0] - m[5] - m[10], m[1] + m[4], m[2] + m[8], m[6] - m[9]],
    [m[1] + m[4], 1 - m[0] + m[5] - m[10], m[6] + m[9], m[8] - m[2]],
    [m[2] + m[8], m[6] + m[9], 1 - m[0] - m[5] + m[10], m[1] - m[4]],
    [m[6] - m[9], m[8] - m[2], m[1] - m[4], 1 + m[0] + m[5] + m[10]],
  ];
  const [best] = rows.toSorted((a, b) => Math.hypot(...b) - Math.hypot(...a));
  return best.map((value) => value / Math.hypot(...best));
}

/** Undefined if it holds still. */
export function pathBetween(start: Matrix4, end: Matrix4): Path | undefined {
  if (sameItems(start, end)) return undefined;
  const turns = [start, end].map(turnOf);
  const [from, to] = [start, end].map((m, at) => [...multiply(transposed(turns[at]), linearPart(m)), ...column(m, 3)]);
  const values = Float64Array.from(turns.flatMap(quaternionOf));
  const turning = { interpolation: 'linear', timesSeconds: Float32Array.of(0, 1), values, isRotation: true } as const;
  return (share) => {
    const blend = from.map((value, at) => value + share * (to[at] - value));
    return multiply(compose(blend.slice(16), sampleKeys(turning, share), [1, 1, 1]), blend.slice(0, 16));
  };
}

export const pathOf = (state: Transforms): Path | undefined => pathBetween(state.transform, state.endTransform);

/** The product of two matrices, of which either may move. */
export function chainPaths(outer: Path | Matrix4, inner: Path | Matrix4): Path | undefined {
  if (typeof outer !== 'function' && typeof inner !== 'function') return undefined;
  const at = (matrix: Path | Matrix4, share: number): Matrix4 =>
    typeof matrix === 'function' ? matrix(share) : matrix;
  return (share) => multiply(at(outer, share), at(inner, share));
}

/** Gives the asset its one clip and its camera's shutter, if anything moves. `paths` are by node. */
export function animate(asset: Asset, paths: (Path | undefined)[], { transformTimes, camera }: Description): Asset {
  const [startSeconds, endSeconds] = transformTimes;
  const shareAt = (seconds: number): number =>
    seconds <= startSeconds ? 0 : seconds >= endSeconds ? 1 : (seconds - startSeconds) / (endSeconds - startSeconds);
  const tracks = paths.flatMap((path, node) =>
    path ? { node, at: (seconds: number) => ({ parentFromNode: path(shareAt(seconds)) }) } : [],
  );
  if (tracks.length === 0) return asset;
  const [open, close] = [camera?.entity.number('shutteropen') ?? 0, camera?.entity.number('shutterclose') ?? 1];
  return {
    ...asset,
    clips: [{ name: 'motion', startSeconds, endSeconds, tracks }],
    settings: { ...asset.settings, time: Math.min(open, close), shutter: Math.abs(close - open) },
  };
}
