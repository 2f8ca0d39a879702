import { InputError } from '../../platform/errors.ts';
import type { RadianceMap } from '../../scene/scene.ts';
import { clamp, LARGEST_FLOAT, textBetween } from './numbers.ts';

export function decodePfm(bytes: Uint8Array, file: string): RadianceMap {
  const [header = '', kind, ...numbers] =
    /^P([Ff])\s+(\d+)\s+(\d+)\s+([-+.\deE]+)\s/.exec(textBetween(bytes, 0, 256)) ?? [];
  const [width, height, factor] = numbers.map(Number);
  const channels = kind === 'F' ? 3 : 1;
  if (!(width * height > 0 && header.length + 4 * channels * width * height <= bytes.length)) {
    throw new InputError({ file, problem: 'this is not a whole PFM file', remedy: 'Download or save it again' });
  }
  const view = new DataView(bytes.buffer, bytes.byteOffset + header.length);
  const rgb = new Float32Array(3 * width * height);
  for (let y = 0, to = 0; y < height; y++) {
    for (let texel = (height - 1 - y) * width; texel < (height - y) * width; texel++) {
      for (let channel = 0; channel < 3; channel++) {
        const value = view.getFloat32(4 * (channels * texel + (channel % channels)), factor < 0);
        rgb[to++] = clamp(value * Math.abs(factor), 0, LARGEST_FLOAT);
      }
    }
  }
  return { width, height, rgb };
}
