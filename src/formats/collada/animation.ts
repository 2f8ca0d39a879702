// Channels, each of which drives some of the numbers of one transform or one list of morph weights.
import { type CurveKey, sampleCurve } from '../shared/animated-number.ts';
import { clamp } from '../shared/numbers.ts';
import { cached } from '../shared/report.ts';
import { childrenOf, localName, type XmlElement } from '../shared/xml.ts';
import { type ColladaDocument, inputOf, nameOf, type Source, subtree } from './document.ts';

export interface Channel {
  /** `node/sid` for a transform, or the id of a morph's weights. */
  target: string;
  endSeconds: number;
  /** Writes its share of the target's numbers. */
  apply(values: number[], seconds: number): void;
}

export interface ColladaClip {
  name: string;
  startSeconds: number;
  endSeconds: number;
  channels: Channel[];
}

const MEMBERS = new Map(Object.entries({ X: 0, Y: 1, Z: 2, ANGLE: 3 }));

/** A handle is a time and a value, or in older files a value alone. */
function handleOf(
  tangents: Source,
  key: number,
  component: number,
  width: number,
): [seconds: number | undefined, value: number] {
  const { values, stride } = tangents;
  const at = stride * key;
  return stride >= 2 * width
    ? [values[at + 2 * component], values[at + 2 * component + 1]]
    : [undefined, values[at + component]];
}

function readChannel(channel: XmlElement, document: ColladaDocument): Channel[] {
  const sampler = document.follow(channel, 'source', 'sampler');
  const [times, output, leaving, arriving] = ['INPUT', 'OUTPUT', 'OUT_TANGENT', 'IN_TANGENT'].map((semantic) => {
    const input = inputOf(sampler, semantic);
    return input && document.source(input);
  });
  if (!times?.count || !output) return [];
  const width = Math.floor(output.values.length / times.count);
  const isUsable = (value: number): boolean => Math.abs(value) < 1e30;
  if (width < 1 || !times.values.every(isUsable) || !output.values.every(isUsable)) {
    throw document.fault(channel, 'its sampler should have a finite time and value for each key');
  }
  const shapes = document.names(inputOf(sampler, 'INTERPOLATION'));
  const curveOf = cached((component: number) =>
    Array.from(times.values, (seconds, key): CurveKey => {
      const [value, shape] = [output.values[width * key + component], shapes[key] ?? shapes[0]];
      if (shape !== 'BEZIER' || !leaving || !arriving)
        return { seconds, value, next: shape === 'STEP' ? 'hold' : 'line' };
      const span = times.values[key + 1] - seconds;
      const [early = seconds + span / 3, first] = handleOf(leaving, key, component, width);
      const [late = seconds + (2 * span) / 3, second] = handleOf(arriving, key + 1, component, width);
      return {
        seconds,
        value,
        next: isUsable(first + second)
          ? [clamp((early - seconds) / span), first, clamp((late - seconds) / span), second]
          : 'line',
      };
    }),
  );
  const { target: address = '' } = channel.attributes;
  const [suffix = '', member, index = '0', second] = /(?:\.(X|Y|Z|ANGLE)|\((\d+)\)(?:\((\d+)\))?)$/.exec(address) ?? [];
  // A matrix's element is addressed by its column, and then its row.
  const first = MEMBERS.get(member) ?? Number(index) + 4 * Number(second ?? 0);
  const apply: Channel['apply'] = (values, seconds) => {
    for (let at = 0; at < width && first + at < values.length; at++)
      values[first + at] = sampleCurve(curveOf(at), seconds);
  };
  return [
    { target: address.slice(0, address.length - suffix.length), endSeconds: times.values[times.count - 1], apply },
  ];
}

/** Without clips, all the animations are one. */
export function readClips(document: ColladaDocument): ColladaClip[] {
  const channelOf = cached((channel: XmlElement) => readChannel(channel, document));
  const channelsIn = (animations: (XmlElement | undefined)[]): Channel[] =>
    [...new Set(animations)]
      .flatMap(subtree)
      .filter((one) => localName(one) === 'channel')
      .flatMap(channelOf);
  const lastOf = (channels: Channel[]): number =>
    channels.reduce((last, { endSeconds }) => Math.max(last, endSeconds), 0);
  const clips = document.library('animation_clip').map((clip, index): ColladaClip => {
    const channels = channelsIn(
      childrenOf(clip, 'instance_animation').map((instance) => document.follow(instance, 'url', 'animation')),
    );
    const [start, end] = [clip.attributes.start, clip.attributes.end].map((text) => clamp(Number(text), 0, 1e9));
    return {
      name: nameOf(clip) || String(index),
      startSeconds: start,
      endSeconds: end > start ? end : lastOf(channels),
      channels,
    };
  });
  if (clips.length > 0) return clips;
  const channels = channelsIn(document.library('animation'));
  return channels.length > 0 ? [{ name: '0', startSeconds: 0, endSeconds: lastOf(channels), channels }] : [];
}
