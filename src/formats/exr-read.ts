// The build bundles just this loader out of three.js, so users install none of the rest.
import { FloatType } from 'three';
import { EXRLoader } from 'three/examples/jsm/loaders/EXRLoader.js';
import type { RadianceMap } from '../scene/scene.ts';

const MAGIC = 20000630;
const TILED = 2;
const MULTI_PART = 16;

type CheckSize = (width: number, height: number) => void;

/** The loader never returns from a header that is cut short, and does not notice every short last block. */
function checkComplete(bytes: Uint8Array, checkSize: CheckSize): void {
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  if (bytes.length < 8 || view.getUint32(0, true) !== MAGIC) throw new Error('it has no OpenEXR header');
  const flags = bytes[5];
  const need = (end: number): number => {
    if (end > bytes.length) throw new Error('it is cut short');
    return end;
  };
  const afterString = (start: number): number => need(bytes.indexOf(0, start) + 1 || Infinity);
  const afterSized = (start: number): number => need(need(start + 4) + view.getUint32(start, true));
  let at = 8;
  // An attribute is a name, a type and a sized value. A zero ends each header, and another ends a list of them.
  do {
    while (bytes[at] !== 0) {
      const name = new TextDecoder().decode(bytes.subarray(at, afterString(at) - 1));
      const value = afterString(afterString(at)) + 4;
      at = afterSized(value - 4);
      const side = (offset: number): number => view.getInt32(offset + 8, true) - view.getInt32(offset, true) + 1;
      if (name === 'dataWindow') checkSize(side(value), side(value + 4));
    }
    at++;
  } while (flags & MULTI_PART && bytes[at] !== 0);
  if (flags & MULTI_PART) at++;
  // The table of block offsets runs up to the first block.
  let [first, last] = [Infinity, 0];
  for (; at < first; at += 8) {
    need(at + 8);
    const offset = Number(view.getBigUint64(at, true));
    [first, last] = [Math.min(first, offset), Math.max(last, offset)];
  }
  // A multi-part file's blocks differ from part to part, so only their start is checked.
  if (flags & MULTI_PART) need(last + 12);
  else afterSized(last + (flags & TILED ? 16 : 4));
}

/** Throws a plain error that says what is wrong. */
export function decodeExr(bytes: Uint8Array, checkSize: CheckSize): RadianceMap {
  checkComplete(bytes, checkSize);
  const { width = 0, height = 0, data } = new EXRLoader().setDataType(FloatType).parse(new Uint8Array(bytes).buffer);
  const bottomUpRgba = data as Float32Array;
  const rgb = new Float32Array(3 * width * height);
  for (let y = 0, to = 0; y < height; y++) {
    for (let x = 0, from = 4 * width * (height - 1 - y); x < width; x++, from += 4) {
      rgb[to++] = bottomUpRgba[from];
      rgb[to++] = bottomUpRgba[from + 1];
      rgb[to++] = bottomUpRgba[from + 2];
    }
  }
  return { width, height, rgb };
}
