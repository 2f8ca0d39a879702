// The build bundles just this loader out of three.js, so users install none of the rest.
import { FloatType } from 'three';
import { EXRLoader } from 'three/examples/jsm/loaders/EXRLoader.js';
import type { RadianceMap } from '../scene/scene.ts';

/** Throws a plain error that says what is wrong. */
export function decodeExr(bytes: Uint8Array): RadianceMap {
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
