// Colours for a pass. Those that a PNG can hold look as they do in the command's files.
import type { PassName } from 'splitray';
import { PASSES } from '../api/internal-browser.ts';

/** One channel of one pixel, from 0 to 1. */
type Shade = (pixel: number, channel: number) => number;

const srgb = (light: number): number => (light <= 0.0031308 ? 12.92 * light : 1.055 * light ** (1 / 2.4) - 0.055);

function idShade(ids: Float32Array): Shade {
  // Hues a golden angle apart tell neighbours from each other.
  return (pixel, channel) => ids[pixel] && 0.55 + 0.4 * Math.cos(2.4 * ids[pixel] - (channel * 2 * Math.PI) / 3);
}

/** Stretches what the surfaces hold over the range of a display. 0 is no surface. */
function rangeShade(values: Float32Array, read: Shade, nearIsBright: boolean): Shade {
  let [least, most] = [Infinity, -Infinity];
  for (const value of values) {
    if (value !== 0 && value < least) least = value;
    if (value !== 0 && value > most) most = value;
  }
  return (pixel, channel) => {
    const value = read(pixel, channel);
    const share = (value - least) / (most - least || 1);
    return value && (nearIsBright ? 1 - 0.85 * share : share);
  };
}

function shadeOf(name: PassName, values: Float32Array): Shade {
  const { channels, display } = PASSES[name];
  const count = channels.length;
  const read: Shade = (pixel, channel) =>
    count === 1 ? values[pixel] : channel < count ? values[count * pixel + channel] : 0;
  if (display === 'linear') return read;
  if (display === 'srgb') return (pixel, channel) => srgb(read(pixel, channel));
  if (display === 'signed') return (pixel, channel) => 0.5 + 0.5 * read(pixel, channel);
  if (name === 'uv') return (pixel, channel) => read(pixel, channel) - Math.floor(read(pixel, channel));
  return name.endsWith('Id') ? idShade(values) : rangeShade(values, read, count === 1);
}

export function passPixels(name: PassName, values: Float32Array): Uint8ClampedArray<ArrayBuffer> {
  const shade = shadeOf(name, values);
  const pixels = new Uint8ClampedArray((4 * values.length) / PASSES[name].channels.length).fill(255);
  for (let pixel = 0; 4 * pixel < pixels.length; pixel++) {
    for (let channel = 0; channel < 3; channel++) pixels[4 * pixel + channel] = 255 * shade(pixel, channel);
  }
  return pixels;
}
