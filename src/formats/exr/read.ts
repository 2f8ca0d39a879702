// Reads the colours of an OpenEXR file: in rows or tiles, in one part or several, beside any other channels.
import { getHalfToFloatLut } from 'hdrify/dist/exr/halfFloat.js';
import type { RadianceMap } from '../../scene/scene.ts';
import { rowsPerBlock, unpackBlock } from './blocks.ts';
import { convertChroma, convertPrimaries } from './color.ts';
import { Cursor, FLOAT, HALF, type Header, readHeaders } from './header.ts';
import type { Plane } from './plane.ts';

const COLOR_NAMES = [
  ['R', 'G', 'B'],
  ['r', 'g', 'b'],
  ['RY', 'Y', 'BY'],
  ['Y', 'Y', 'Y'],
];

/** The positions of the channels that hold the picture. Without a bare set, a layer's will do, and Blender's first. */
function colorChannels({ channels }: Header): number[] | undefined {
  const positions = new Map(channels.map(({ name }, at) => [name, at]));
  const layers = [...positions.keys()].map((name) => name.slice(0, name.lastIndexOf('.') + 1));
  for (const layer of new Set(['', ...layers.filter((name) => name.endsWith('Combined.')), ...layers])) {
    const names = COLOR_NAMES.find((three) => three.every((name) => positions.has(layer + name)));
    if (names) return names.map((name) => positions.get(layer + name) as number);
  }
  return undefined;
}

/** Subsampled values are repeated, also in rows below the block, which a later block may write again. */
function placePlane(
  { channel, bytes, ...plane }: Plane,
  map: RadianceMap,
  left: number,
  top: number,
  lane: number,
): void {
  const { pixelType, xSampling, ySampling } = channel;
  const halves = getHalfToFloatLut();
  // Wider samples may lie at any even offset, and a copy is aligned.
  const samples =
    pixelType === HALF
      ? new Uint16Array(bytes.buffer, bytes.byteOffset, bytes.length / 2)
      : new (pixelType === FLOAT ? Float32Array : Uint32Array)(bytes.slice().buffer);
  const firstY = Math.ceil(top / ySampling) * ySampling;
  const [width, height] = [
    Math.min(plane.width * xSampling, map.width - left),
    Math.min(plane.height * ySampling, map.height - firstY),
  ];
  const { rgb } = map;
  for (let y = 0; y < height; y++) {
    const row = Math.floor(y / ySampling) * plane.width;
    for (let x = 0, to = 3 * ((firstY + y) * map.width + left) + lane; x < width; x++, to += 3) {
      const sample = samples[row + (xSampling === 1 ? x : Math.floor(x / xSampling))];
      rgb[to] = pixelType === HALF ? halves[sample] : sample;
    }
  }
}

/** Each block must be the one that its place in the table says, so the work is bounded by the file's size. */
function* blocksOf(
  bytes: Uint8Array,
  { tile, part, ...header }: Header,
): Generator<{ packed: Uint8Array; x: number; y: number; width: number; height: number }> {
  const rows = rowsPerBlock(header.compression);
  const [stepX, stepY] = tile ?? [header.width, rows];
  if (stepX < 1 || stepY < 1) throw new Error('its tiles have no size');
  const table = new Cursor(bytes, header.tableAt);
  for (let y = 0; y < header.height; y += stepY) {
    for (let x = 0; x < header.width; x += stepX) {
      const cursor = new Cursor(bytes, table.long());
      const label = [
        ...(part === undefined ? [] : [part]),
        ...(tile ? [x / stepX, y / stepY, 0, 0] : [header.top + y]),
      ];
      if (!label.every((value) => cursor.int() === value))
        throw new Error('its table of blocks is damaged or unfinished');
      const [width, height] = [Math.min(stepX, header.width - x), Math.min(stepY, header.height - y)];
      yield { packed: cursor.take(cursor.int()), x, y, width, height };
    }
  }
}

/** Throws a plain error that says what is wrong. */
export function decodeExr(bytes: Uint8Array, checkSize: (width: number, height: number) => void): RadianceMap {
  const header = readHeaders(bytes).find((part) => !part.isDeep && colorChannels(part));
  const colors = header && colorChannels(header);
  if (!header || !colors) throw new Error('it has no flat image with the channels R, G and B, or Y');
  if (header.isCubeMap) throw new Error('it is a cube map, not a map of latitude and longitude');
  const { width, height, channels, compression, chromaticities } = header;
  if (width < 1 || height < 1) throw new Error(`its size is ${width}x${height}`);
  checkSize(width, height);
  const blocks = [...blocksOf(bytes, header)];
  const map = { width, height, rgb: new Float32Array(3 * width * height) };
  for (const { packed, x, y, ...size } of blocks) {
    const planes = unpackBlock(packed, compression, channels, { top: header.top + y, ...size });
    for (const [lane, at] of colors.entries()) placePlane(planes[at], map, x, y, lane);
  }
  if (channels[colors[0]].name.endsWith('RY')) convertChroma(map.rgb, chromaticities);
  convertPrimaries(map.rgb, chromaticities);
  return map;
}
