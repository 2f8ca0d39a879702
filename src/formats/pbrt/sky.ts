// Adds up the infinite lights. Their images are equal-area octahedral squares, and ours is equirectangular.
import { add, invert, multiply } from '../../scene/matrix.ts';
import type { Environment, Matrix4, RadianceMap, Rgb } from '../../scene/scene.ts';
import { loadTexels } from '../shared/image-paint.ts';
import { clamp, LARGEST_FLOAT } from '../shared/numbers.ts';
import { grey } from '../shared/paint.ts';
import type { Placed } from './description.ts';
import { checkedLight, strengthOf } from './lights.ts';
import { luminance } from './spectra.ts';
import type { Textures } from './textures.ts';
import { inverseOf } from './transforms.ts';

/** pbrt shows a small image's texels as they are, and so do we, on this many rows. */
const LEAST_ROWS = 512;
const MOST_ROWS = 4096;

interface Square {
  side: number;
  fetch(texel: number, channel: number): number;
  lightFromWorld: Matrix4;
}

/** Clarberg's mapping (2008). Writes where a unit direction falls on the square from 0 to 1. */
function squareFromSphere(x: number, y: number, z: number, out: Float64Array): void {
  const radius = Math.sqrt(Math.max(1 - Math.abs(z), 0));
  const up = (radius * Math.atan2(Math.abs(y), Math.abs(x)) * 2) / Math.PI;
  const across = radius - up;
  out[0] = 0.5 + (x < 0 ? -0.5 : 0.5) * (z < 0 ? 1 - up : across);
  out[1] = 0.5 + (y < 0 ? -0.5 : 0.5) * (z < 0 ? 1 - across : up);
}

/** Adds the square, times `tint`, to the map. Large images are interpolated, which keeps a small sun's energy. */
function addSquare({ width, height, rgb }: RadianceMap, { side, fetch, lightFromWorld: m }: Square, tint: Rgb): void {
  const turns = Array.from({ length: width }, (_, x) => 2 * Math.PI * ((x + 0.5) / width - 0.5));
  const [cosines, sines] = [turns.map(Math.cos), turns.map(Math.sin)];
  const point = new Float64Array(2);
  const tap = (to: number, x: number, y: number, weight: number): void => {
    const texel = clamp(y, 0, side - 1) * side + clamp(x, 0, side - 1);
    for (let channel = 0; channel < 3; channel++) {
      rgb[to + channel] = Math.min(rgb[to + channel] + weight * tint[channel] * fetch(texel, channel), LARGEST_FLOAT);
    }
  };
  for (let row = 0, to = 0; row < height; row++) {
    const [ring, up] = [Math.sin, Math.cos].map((wave) => wave((Math.PI * (row + 0.5)) / height));
    for (let column = 0; column < width; column++, to += 3) {
      const x = ring * (m[0] * cosines[column] + m[8] * sines[column]) + m[4] * up;
      const y = ring * (m[1] * cosines[column] + m[9] * sines[column]) + m[5] * up;
      const z = ring * (m[2] * cosines[column] + m[10] * sines[column]) + m[6] * up;
      squareFromSphere(x, y, z / Math.sqrt(x * x + y * y + z * z), point);
      const u = point[0] * side - 0.5;
      const v = point[1] * side - 0.5;
      const left = Math.floor(u);
      const top = Math.floor(v);
      if (2 * side <= height) tap(to, Math.round(u), Math.round(v), 1);
      else {
        tap(to, left, top, (left + 1 - u) * (top + 1 - v));
        tap(to, left + 1, top, (u - left) * (top + 1 - v));
        tap(to, left, top + 1, (left + 1 - u) * (v - top));
        tap(to, left + 1, top + 1, (u - left) * (v - top));
      }
    }
  }
}

/** On a surface that faces the light's +Z. The texels are of equal area, and that half of the sky is a diamond. */
function illuminanceOf({ side, fetch }: Square): number {
  let sum = 0;
  for (let texel = 0; texel < side * side; texel++) {
    const offset = (at: number): number => Math.abs((2 * at + 1) / side - 1);
    const radius = offset(texel % side) + offset(Math.floor(texel / side));
    if (radius < 1) sum += (1 - radius * radius) * luminance([fetch(texel, 0), fetch(texel, 1), fetch(texel, 2)]);
  }
  return (4 * Math.PI * sum) / (side * side);
}

/** `turnedFromWorld` is what will be done to the rest of the scene. */
export async function skyOf(lights: Placed[], textures: Textures, turnedFromWorld: Matrix4): Promise<Environment> {
  let even = grey(0);
  const squares: [Square, Rgb][] = [];
  for (const { entity, state } of lights) {
    const image = await textures.image(entity, 'filename');
    if (image && image.width !== image.height) {
      const remedy = 'Convert it with "imgtool makeequiarea", or pass it as --environment instead';
      entity.fail(`its image is ${image.width}x${image.height}, but must be an equal-area square`, remedy);
    }
    const lightFromWorld = multiply(inverseOf(state.transform, entity.at), invert(turnedFromWorld));
    const square = image && { side: image.width, fetch: (await loadTexels(image, 'srgb')).fetch, lightFromWorld };
    const strength = strengthOf(entity, 'illuminance', () => (square ? illuminanceOf(square) : Math.PI));
    const tint = checkedLight(entity, entity.color('L', true) ?? grey(1), strength);
    if (square) squares.push([square, tint]);
    else even = checkedLight(entity, add(even, tint), 1);
    entity.finish();
  }
  if (squares.length === 0) return { tint: even, rotationRadians: 0 };
  const height = squares.reduce((most, [{ side }]) => clamp(side, most, MOST_ROWS), LEAST_ROWS);
  const map = { width: 2 * height, height, rgb: new Float32Array(6 * height * height) };
  if (even.some(Boolean)) for (let at = 0; at < map.rgb.length; at++) map.rgb[at] = even[at % 3];
  for (const [square, tint] of squares) addSquare(map, square, tint);
  return { tint: grey(1), map, rotationRadians: 0 };
}
