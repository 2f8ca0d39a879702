import type { Animation, Node } from '@gltf-transform/core';
import type { Clip } from '../../scene/asset.ts';
import { type Keyframes, sampleKeys } from '../../scene/keyframes.ts';
import { findNotFinite } from '../../scene/vertices.ts';
import { floatsOf } from './accessors.ts';
import { invalid } from './faults.ts';

const SIZES: Record<string, number> = { translation: 3, rotation: 4, scale: 3 };

export function readClip(animation: Animation, index: number, nodeIndices: Map<Node, number>, file: string): Clip {
  const clip: Clip = { name: animation.getName() || String(index), endSeconds: 0, tracks: [] };
  for (const [at, channel] of animation.listChannels().entries()) {
    const [target, path, sampler] = [channel.getTargetNode(), channel.getTargetPath(), channel.getSampler()];
    const node = target ? nodeIndices.get(target) : undefined;
    const [input, output] = [sampler?.getInput(), sampler?.getOutput()];
    // Other targets belong to extensions, which have had their warning.
    if (node === undefined || !path || (path !== 'weights' && !Object.hasOwn(SIZES, path))) continue;
    if (!sampler || !input?.getCount() || !output) continue;
    const place = `/animations/${index}/channels/${at}`;
    const [timesSeconds, values, named] = [floatsOf(input), floatsOf(output), sampler.getInterpolation()];
    const interpolation = named === 'CUBICSPLINE' ? 'cubic' : named === 'STEP' ? 'step' : 'linear';
    const size = values.length / timesSeconds.length / (interpolation === 'cubic' ? 3 : 1);
    if (!Number.isInteger(size) || size !== (SIZES[path] ?? size)) {
      throw invalid(file, place, `${values.length} numbers do not make ${timesSeconds.length} keyframes of ${path}`);
    }
    if (findNotFinite(timesSeconds) >= 0 || findNotFinite(values) >= 0) {
      throw invalid(file, place, 'a keyframe holds NaN or infinity');
    }
    const keys: Keyframes = { interpolation, timesSeconds, values, isRotation: path === 'rotation' };
    clip.tracks.push({ node, at: (seconds) => ({ [path]: sampleKeys(keys, seconds) }) });
    clip.endSeconds = Math.max(clip.endSeconds, timesSeconds.at(-1) ?? 0);
  }
  return clip;
}
