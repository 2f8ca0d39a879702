import type { Animation, GLTF, Node } from '@gltf-transform/core';
import { findNotFinite, floatsOf } from './accessors.ts';
import { invalid } from './faults.ts';

type Path = 'translation' | 'rotation' | 'scale' | 'weights';

/** The animated properties of one node at one time. */
export type NodePose = Partial<Record<Path, number[]>>;

/** The keyframes of one property of one node. */
export interface Track {
  node: Node;
  path: Path;
  interpolation: GLTF.AnimationSamplerInterpolation;
  timesSeconds: Float32Array;
  /** `size` numbers for each key; a cubic spline has an in-tangent, a value and an out-tangent. */
  values: Float32Array;
  size: number;
}

const SIZES: Record<string, number> = { translation: 3, rotation: 4, scale: 3 };

export function readTracks(animation: Animation, file: string, place: string): Track[] {
  return animation.listChannels().flatMap((channel, index) => {
    const [node, path, sampler] = [channel.getTargetNode(), channel.getTargetPath(), channel.getSampler()];
    const [input, output] = [sampler?.getInput(), sampler?.getOutput()];
    // Other targets belong to extensions, which have had their warning.
    if (
      !node ||
      !path ||
      (path !== 'weights' && !Object.hasOwn(SIZES, path)) ||
      !sampler ||
      !input?.getCount() ||
      !output
    )
      return [];
    const [timesSeconds, values, interpolation] = [floatsOf(input), floatsOf(output), sampler.getInterpolation()];
    const size = values.length / timesSeconds.length / (interpolation === 'CUBICSPLINE' ? 3 : 1);
    if (!Number.isInteger(size) || size !== (SIZES[path] ?? size)) {
      const problem = `${values.length} numbers do not make ${timesSeconds.length} keyframes of ${path}`;
      throw invalid(file, `${place}/channels/${index}`, problem);
    }
    if (findNotFinite(timesSeconds) >= 0 || findNotFinite(values) >= 0) {
      throw invalid(file, `${place}/channels/${index}`, 'a keyframe holds NaN or infinity');
    }
    return [{ node, path, interpolation, timesSeconds, values, size }];
  });
}

/** The weights of two unit quaternions along the shorter arc between them. */
function slerpWeights(a: number[], b: number[], t: number): [number, number] {
  const cos = a.reduce((sum, value, at) => sum + value * b[at], 0);
  const sign = cos < 0 ? -1 : 1;
  const angle = Math.acos(Math.min(sign * cos, 1));
  if (angle < 1e-4) return [1 - t, sign * t];
  return [Math.sin((1 - t) * angle) / Math.sin(angle), (sign * Math.sin(t * angle)) / Math.sin(angle)];
}

/** Holds the first and last keys outside the track. A rotation may come out not quite of unit length. */
function sample({ timesSeconds, values, size, interpolation, path }: Track, seconds: number): number[] {
  const cubic = interpolation === 'CUBICSPLINE';
  const element = (index: number): number[] => Array.from(values.subarray(index * size, (index + 1) * size));
  // Key times are single precision, so 0.1 must be rounded the same way to land on its key.
  const rounded = Math.fround(seconds);
  const key = Math.max(
    timesSeconds.findLastIndex((time) => time <= rounded),
    0,
  );
  const from = element(cubic ? 3 * key + 1 : key);
  if (interpolation === 'STEP' || key === timesSeconds.length - 1 || rounded <= timesSeconds[key]) return from;
  const span = timesSeconds[key + 1] - timesSeconds[key];
  const t = (seconds - timesSeconds[key]) / span;
  const to = element(cubic ? 3 * key + 4 : key + 1);
  if (cubic) {
    const [leaving, arriving] = [element(3 * key + 2), element(3 * key + 3)];
    const eased = t * t * (3 - 2 * t);
    return from.map(
      (value, at) => value + eased * (to[at] - value) + span * t * (1 - t) * ((1 - t) * leaving[at] - t * arriving[at]),
    );
  }
  const [fromWeight, toWeight] = path === 'rotation' ? slerpWeights(from, to, t) : [1 - t, t];
  // A value that holds still must come out exactly, or its mesh would be rebuilt for nothing.
  if (from.every((value, at) => value === to[at])) return from;
  return from.map((value, at) => fromWeight * value + toWeight * to[at]);
}

/** Where several tracks drive one property, the first wins: it is the one that a viewer would play. */
export function sampleTracks(tracks: Track[], seconds: number): Map<Node, NodePose> {
  const poses = new Map<Node, NodePose>();
  for (const track of tracks) {
    const pose = poses.get(track.node) ?? {};
    pose[track.path] ??= sample(track, seconds);
    poses.set(track.node, pose);
  }
  return poses;
}
