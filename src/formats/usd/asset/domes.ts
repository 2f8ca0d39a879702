// Dome lights, as one environment.
import { column, length, multiply, normalize, transformDirection } from '../../../scene/matrix.ts';
import type { Environment, Matrix4, RadianceMap, Rgb } from '../../../scene/scene.ts';
import { type Image, imagePaint, loadTexels } from '../../shared/image-paint.ts';
import { clamp } from '../../shared/numbers.ts';
import { grey, samplerOf } from '../../shared/paint.ts';
import { Y_UP_FROM_Z_UP } from '../../shared/upright.ts';
import { emissionOf, inputName } from './lights.ts';
import { type Place, REST, type Reading } from './reading.ts';
import { ancestorFromPrim, inverseOf } from './transforms.ts';

/** In its own space, the top of its image is +Y and the centre is +Z. */
interface Dome {
  tint: Rgb;
  image?: Image;
  worldFromDome: Matrix4;
}

async function readDome(
  place: Place,
  worldFromStage: Matrix4,
  isZUp: boolean,
  { stacks, note }: Reading,
): Promise<Dome> {
  const { prim } = place;
  const at = prim.at(REST);
  const { color, nits } = emissionOf(at);
  const file = prim.attribute(inputName(at, 'texture:file'));
  const asset = file?.at(REST);
  const image =
    file && asset && typeof asset === 'string' ? await stacks.image(asset, file.layer, prim.path) : undefined;
  const format = at.text(inputName(at, 'texture:format')) ?? 'latlong';
  if (image && !/^(latlong|automatic)$/.test(format))
    note(prim, `its "${format}" image is read as a latitude-longitude map`);
  const pole = prim.typeName === 'DomeLight_1' ? (at.text('poleAxis') ?? 'scene') : 'Y';
  const worldFromLight = multiply(worldFromStage, ancestorFromPrim(place, at));
  const isTipped = pole === 'Z' || (pole === 'scene' && isZUp);
  if (at.used.some(({ varies }) => varies)) note(prim, 'dome lights are not animated');
  const worldFromDome = isTipped ? multiply(worldFromLight, inverseOf(Y_UP_FROM_Z_UP)) : worldFromLight;
  return { tint: color.map((value) => value * nits) as Rgb, image, worldFromDome };
}

async function radianceOf(image: Image): Promise<RadianceMap> {
  if ('rgb' in image) return image;
  const { width, height } = image;
  const { fetch } = await loadTexels(image, 'srgb');
  return { width, height, rgb: new Float32Array(3 * width * height).map((_, at) => fetch(Math.floor(at / 3), at % 3)) };
}

async function addDome({ width, height, rgb }: RadianceMap, { tint, image, worldFromDome }: Dome): Promise<void> {
  const use = { scale: [1, 1], offset: [0, 0], wrap: 'clamp', filter: 'linear', encoding: 'srgb' } satisfies Parameters<
    typeof imagePaint
  >[1];
  const sample = await samplerOf(image ? imagePaint(image, use) : grey(1));
  const domeFromWorld = inverseOf(worldFromDome);
  for (let row = 0, to = 0; row < height; row++) {
    const down = (Math.PI * (row + 0.5)) / height;
    for (let step = 0; step < width; step++) {
      const around = 2 * Math.PI * ((step + 0.5) / width - 0.5);
      const [x, y, z] = transformDirection(domeFromWorld, [
        Math.sin(down) * Math.cos(around),
        Math.cos(down),
        Math.sin(down) * Math.sin(around),
      ]);
      const texel = sample(0.5 - Math.atan2(x, z) / (2 * Math.PI), Math.atan2(Math.sqrt(x * x + z * z), y) / Math.PI);
      for (let channel = 0; channel < 3; channel++, to++)
        rgb[to] = clamp(rgb[to] + tint[channel] * texel[channel], 0, 1e36);
    }
  }
}

export async function environmentOf(
  places: Place[],
  worldFromStage: Matrix4,
  isZUp: boolean,
  reading: Reading,
): Promise<Environment | undefined> {
  if (places.length === 0) return undefined;
  const domes: Dome[] = [];
  for (const place of places) domes.push(await readDome(place, worldFromStage, isZUp, reading));
  const height = domes.reduce((most, { image }) => Math.max(most, image?.height ?? 0), 0);
  if (height === 0) {
    return {
      tint: grey(0).map((_, channel) => domes.reduce((sum, { tint }) => sum + tint[channel], 0)) as Rgb,
      rotationRadians: 0,
    };
  }
  const [{ tint, image, worldFromDome }] = domes;
  const [x, y, z] = [0, 1, 2].map((axis) => normalize(column(worldFromDome, axis)));
  const isUpright = length([x[0] - z[2], x[2] + z[0], y[1] - 1]) < 1e-5 && Math.abs(x[1]) + Math.abs(z[1]) < 1e-5;
  // Ours has +X at its centre.
  if (domes.length === 1 && image && isUpright)
    return { tint, map: await radianceOf(image), rotationRadians: Math.atan2(-z[2], z[0]) };
  const map = { width: 2 * height, height, rgb: new Float32Array(6 * height * height) };
  for (const dome of domes) await addDome(map, dome);
  return { tint: grey(1), map, rotationRadians: 0 };
}
