import type { Warn } from '../../platform/errors.ts';
import type { Rgb } from '../../scene/scene.ts';
import type { ImageUse } from '../shared/image-paint.ts';
import { quoted } from '../shared/numbers.ts';
import { Scanner } from '../shared/scanner.ts';

export interface MtlMap extends Pick<ImageUse, 'scale' | 'offset' | 'wrap' | 'channel'> {
  /** As written, relative to the MTL file. */
  path: string;
  bumpScale: number;
}

const VALUES = [
  'kd',
  'ks',
  'ke',
  'tf',
  'ns',
  'ni',
  'd',
  'tr',
  'illum',
  'pr',
  'pm',
  'ps',
  'pc',
  'pcr',
  'aniso',
  'anisor',
] as const;
const MAPS = ['kd', 'ks', 'ke', 'ns', 'd', 'pr', 'pm', 'ps', 'bump', 'norm'] as const;
/** Stand-ins for light that a path tracer finds by itself. */
const UNNEEDED = /^(ka|map_ka|map_ao|sharpness|map_aat)$/;
const CHANNELS = new Map<string, MtlMap['channel']>([
  ['r', 0],
  ['g', 1],
  ['b', 2],
  ['m', 3],
  ['l', 'mean'],
]);

export type MapName = (typeof MAPS)[number];

/** A material as the file states it, by keyword in lower case. One number fills all three. */
export interface MtlEntry {
  name: string;
  values: Partial<Record<(typeof VALUES)[number], Rgb>>;
  maps: Partial<Record<MapName, MtlMap>>;
}

/** The numbers that come next, up to `most`. */
function takeNumbers(scanner: Scanner, most: number): number[] {
  const numbers: number[] = [];
  for (let { end } = scanner; numbers.length < most; end = scanner.end) {
    if (!scanner.nextInLine() || Number.isNaN(scanner.value())) {
      scanner.end = end;
      break;
    }
    numbers.push(scanner.number());
  }
  return numbers;
}

export function plainMap(path: string): MtlMap {
  return { path, scale: [1, 1], offset: [0, 0], wrap: 'repeat', bumpScale: 1 };
}

function readMap(scanner: Scanner, skip: (what: string) => void): MtlMap {
  const map = plainMap('');
  const word = (): string => (scanner.nextInLine() ? scanner.word().toLowerCase() : '');
  for (let { end } = scanner; ; end = scanner.end) {
    const option = word();
    if (option === '-s' || option === '-o') {
      const pair = option === '-s' ? map.scale : map.offset;
      for (const [axis, value] of takeNumbers(scanner, 3).slice(0, 2).entries()) pair[axis] = value;
    } else if (option === '-bm') map.bumpScale = scanner.numberInLine();
    else if (option === '-clamp') map.wrap = word() === 'on' ? 'clamp' : 'repeat';
    else if (option === '-imfchan') map.channel = CHANNELS.get(word());
    else if (/^-(mm|t|boost|texres|blendu|blendv|cc|type|colorspace)$/.test(option)) {
      if (takeNumbers(scanner, 3).length === 0) word();
      skip(`the texture option ${option}`);
    } else {
      scanner.end = end;
      break;
    }
  }
  map.path = scanner.rest().replace(/^"(.*)"$/, '$1');
  // The options count v upward, and our textures downward.
  map.offset[1] = 1 - map.scale[1] - map.offset[1];
  return map;
}

export function parseMtl(bytes: Uint8Array, file: string, warn: Warn): MtlEntry[] {
  const scanner = new Scanner(bytes, file);
  const entries: MtlEntry[] = [];
  const skipped = new Set<string>();
  const skip = (what: string): void => {
    if (!skipped.has(what) && skipped.size < 20) warn(`${file}: ${scanner.place()}: ${what} is skipped.`);
    skipped.add(what);
  };
  for (; scanner.next(); scanner.skipLine()) {
    const keyword = scanner.word().toLowerCase();
    const entry = entries.at(-1);
    const value = VALUES.find((name) => name === keyword);
    const map = MAPS.find((name) => keyword === `map_${name}` || (!value && keyword === name));
    if (keyword === 'newmtl') entries.push({ name: scanner.rest(), values: {}, maps: {} });
    else if (entry && value) {
      const [first, second = first, third = second] = takeNumbers(scanner, 3);
      if (first !== undefined) entry.values[value] = [first, second, third];
      else if (scanner.nextInLine() && /^(spectral|xyz|-halo)$/i.test(scanner.word()))
        skip(`"${keyword} ${scanner.word()}"`);
      else scanner.expected('a number');
    } else if (entry && map) {
      const read = readMap(scanner, skip);
      if (read.path) entry.maps[map] = read;
    } else if (!UNNEEDED.test(keyword)) skip(quoted(scanner.word()));
  }
  return entries;
}
