// OpenEXR's PIZ: the 16-bit words that occur are numbered, the numbers go through a Haar wavelet, and that is
// Huffman coded.
import { hufUncompress } from 'hdrify/dist/exr/pizHuffman.js';
import { Cursor } from './header.ts';
import type { Plane } from './plane.ts';

/** With fewer distinct words than this, sums and differences fit in 16 bits. With more, they wrap around. */
const MOST_UNWRAPPED = 1 << 14;

/** Turns a mean and a difference, at `low` and `high`, back into two values. */
function unmix(words: Uint16Array, low: number, high: number, wraps: boolean): void {
  const difference = wraps ? words[high] : (words[high] << 16) >> 16;
  const second = words[low] - (difference >> 1);
  words[low] = second + difference - (wraps ? 0x8000 : 0);
  words[high] = second;
}

/** The plane's words lie `step` apart. */
function invertWavelet(words: Uint16Array, step: number, width: number, height: number, wraps: boolean): void {
  for (let span = (2 ** Math.floor(Math.log2(Math.min(width, height)))) >> 1; span >= 1; span >>= 1) {
    const [right, down] = [step * span, step * span * width];
    for (let y = 0; y + span <= height; y += 2 * span) {
      const hasBelow = y + 2 * span <= height;
      for (let x = 0, at = step * width * y; x + span <= width; x += 2 * span, at += 2 * right) {
        const hasRight = x + 2 * span <= width;
        if (hasBelow) unmix(words, at, at + down, wraps);
        if (hasBelow && hasRight) {
          unmix(words, at + right, at + right + down, wraps);
          unmix(words, at + down, at + down + right, wraps);
        }
        if (hasRight) unmix(words, at, at + right, wraps);
      }
    }
  }
}

export function unpackPiz(packed: Uint8Array, planes: Plane[]): void {
  const cursor = new Cursor(packed);
  const [firstByte, lastByte] = [cursor.short(), cursor.short()];
  const occurs = cursor.take(Math.max(lastByte - firstByte + 1, 0));
  const wordByNumber = new Uint16Array(1 << 16);
  // Zero always has the first number.
  let count = 1;
  for (let bit = firstByte === 0 ? 1 : 0; bit < 8 * occurs.length; bit++)
    if (occurs[bit >> 3] & (1 << (bit & 7))) wordByNumber[count++] = 8 * firstByte + bit;

  const coded = cursor.take(cursor.int());
  const words = new Uint16Array(planes[0].bytes.buffer);
  const view = new DataView(coded.buffer, coded.byteOffset, coded.length);
  hufUncompress(coded, view, { value: 0 }, coded.length, words, words.length);
  for (const { width, height, sampleBytes, bytes } of planes) {
    for (let word = 0; 2 * word < sampleBytes; word++)
      invertWavelet(
        words.subarray(bytes.byteOffset / 2 + word),
        sampleBytes / 2,
        width,
        height,
        count > MOST_UNWRAPPED,
      );
  }
  for (let at = 0; at < words.length; at++) words[at] = wordByNumber[words[at]];
}
