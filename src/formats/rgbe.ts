// Radiance's .hdr format: Ward, "Real Pixels", Graphics Gems II, 1991.
import type { RadianceMap } from '../scene/scene.ts';

const MAX_HEADER_BYTES = 65536;
const CUT_SHORT = 'it is cut short';

/** Expands a run-length coded row, which stores its four channels one after another. Returns where it ends. */
function expandRow(bytes: Uint8Array, start: number, row: Uint8Array): number {
  let from = start;
  for (let to = 0; to < row.length; ) {
    const code = bytes[from++];
    const end = to + (code > 128 ? code - 128 : code);
    if (from >= bytes.length) throw new Error(CUT_SHORT);
    if (code === 0 || end > row.length) throw new Error('a row is damaged');
    if (code > 128) {
      const value = bytes[from++];
      while (to < end) row[to++] = value;
    } else {
      while (to < end) row[to++] = bytes[from++];
    }
  }
  return from;
}

function convertRow(row: Uint8Array, planar: boolean, steps: Float32Array, rgb: Float32Array): void {
  const width = rgb.length / 3;
  const channelStride = planar ? width : 1;
  const texelStride = planar ? 1 : 4;
  for (let to = 0, from = 0; to < rgb.length; to += 3, from += texelStride) {
    const step = steps[row[from + 3 * channelStride]];
    rgb[to] = row[from] * step;
    rgb[to + 1] = row[from + channelStride] * step;
    rgb[to + 2] = row[from + 2 * channelStride] * step;
  }
}

/** Throws a plain error that says what is wrong. Like Blender and three.js, it ignores an EXPOSURE line. */
export function decodeRgbe(bytes: Uint8Array, checkSize: (width: number, height: number) => void): RadianceMap {
  const text = new TextDecoder('latin1').decode(bytes.subarray(0, MAX_HEADER_BYTES));
  const header = /^#\?[\s\S]*?\n\r?\n([-+])Y +(\d+) +\+X +(\d+)\r?\n/.exec(text);
  if (!header) throw new Error('it has no Radiance header with rows that run left to right');
  if (/^FORMAT=.*xyze/m.test(header[0])) throw new Error('its colours are XYZ, not RGB');
  const [height, width] = [Number(header[2]), Number(header[3])];
  if (width * height === 0) throw new Error(`its size is ${width}x${height}`);
  checkSize(width, height);
  const steps = Float32Array.from({ length: 256 }, (_, exponent) => exponent && 2 ** (exponent - 136));
  // Shared, since another thread prepares it.
  const rgb = new Float32Array(new SharedArrayBuffer(12 * width * height));
  const row = new Uint8Array(4 * width);
  let at = header[0].length;
  for (let y = 0; y < height; y++) {
    const coded =
      width < 32768 && bytes[at] === 2 && bytes[at + 1] === 2 && 256 * bytes[at + 2] + bytes[at + 3] === width;
    if (!coded) row.set(bytes.subarray(at, at + row.length));
    at = coded ? expandRow(bytes, at + 4, row) : at + row.length;
    if (at > bytes.length) throw new Error(CUT_SHORT);
    const start = 3 * width * (header[1] === '-' ? y : height - 1 - y);
    convertRow(row, coded, steps, rgb.subarray(start, start + 3 * width));
  }
  return { width, height, rgb };
}
