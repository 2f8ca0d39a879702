// The build bundles just this loader out of three.js.
import { TGALoader } from 'three/examples/jsm/loaders/TGALoader.js';
import type { TextureImage } from '../../scene/material.ts';

const HEADER_BYTES = 18;
const RUN_LENGTH_FLAG = 8;
const LONGEST_RUN = 128;

/** Throws a plain error that says what is wrong. The loader would make up whatever texels a file lacks. */
export function openTga(bytes: Uint8Array): Omit<TextureImage, 'name'> {
  const [width, height] = [12, 14].map((at) => bytes[at] + 256 * bytes[at + 1]);
  const leastBytes = (width * height * bytes[16]) / 8 / (bytes[2] & RUN_LENGTH_FLAG ? LONGEST_RUN : 1);
  if (!(leastBytes > 0 && HEADER_BYTES + leastBytes <= bytes.length)) throw new Error('it is no whole TGA file');
  const decode = async (): Promise<Uint8Array> =>
    new TGALoader().parse(new Uint8Array(bytes).buffer).data as Uint8Array;
  return { width, height, bitDepth: 8, decode };
}
