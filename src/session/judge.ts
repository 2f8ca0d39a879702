// Judges a picture, because nobody looks at twenty thousand of them.

import { isLinear, type Raster, srgbFromLinear } from '../formats/images/raster.ts';
import { type Bounds, sceneBounds } from '../scene/bounds.ts';
import type { Size } from '../scene/projection.ts';
import type { Scene } from '../scene/scene.ts';
import type { Shot } from '../stage/plan.ts';
import type { Session } from './session.ts';

/** Pixels along the longer side of the mask. The finer one is for a model that slips between the first one's rays. */
const MASK_SIDES = [96, 768];
const TINY_COVERAGE = 0.01;
const BLACK_BRIGHTNESS = 0.03;
const LUMA = [0.2126, 0.7152, 0.0722];

type PictureFlag = 'empty' | 'tiny' | 'cropped' | 'black';

export interface Inspection {
  /** The share of the picture that shows the model. */
  coverage: number;
  /** As displayed, from 0 to 1: of the whole picture, and of the model alone. */
  meanBrightness: number;
  modelBrightness: number;
  flags: PictureFlag[];
}

export type Counts = Record<'triangles' | 'instances' | 'materials' | 'textures' | 'lamps', number>;

/** Above 0 where a pixel's centre shows the model. */
interface Mask extends Size {
  distances: Float32Array;
}

async function traceMask(session: Session, shot: Shot, side: number): Promise<Mask> {
  const { size } = shot.plan;
  const shrink = Math.min(1, side / Math.max(size.width, size.height));
  const [width, height] = [size.width, size.height].map((pixels) => Math.ceil(pixels * shrink));
  const passes = await session.probe(shot, { width, height }, ['distance']);
  if (!passes.distance) throw new Error('the mask was not traced');
  return { width, height, distances: passes.distance };
}

function fromHalf(bits: number): number {
  const [exponent, fraction] = [(bits >> 10) & 31, (bits & 1023) / 1024];
  return (bits & 0x8000 ? -1 : 1) * (exponent ? (1 + fraction) * 2 ** (exponent - 15) : fraction * 2 ** -14);
}

/** As a display shows the pixel, over black. */
function brightnessAt({ samples, encoding }: Raster, pixel: number): number {
  let luma = 0;
  for (let channel = 0; channel < 3; channel++) {
    const sample = samples[4 * pixel + channel];
    luma += LUMA[channel] * (encoding === 'half' ? fromHalf(sample) : sample);
  }
  if (isLinear(encoding)) return srgbFromLinear(Math.max(luma, 0));
  return (luma * samples[4 * pixel + 3]) / (256 ** samples.BYTES_PER_ELEMENT - 1) ** 2;
}

function judge({ width, height, distances }: Mask, raster: Raster): Inspection {
  let [covered, light, modelLight, touchesEdge] = [0, 0, 0, false];
  for (let y = 0; y < height; y++) {
    const row = Math.floor(((y + 0.5) * raster.height) / height);
    for (let x = 0; x < width; x++) {
      const brightness = brightnessAt(raster, row * raster.width + Math.floor(((x + 0.5) * raster.width) / width));
      light += brightness;
      if (!(distances[y * width + x] > 0)) continue;
      covered++;
      modelLight += brightness;
      touchesEdge ||= x === 0 || y === 0 || x === width - 1 || y === height - 1;
    }
  }
  const coverage = covered / (width * height);
  const meanBrightness = light / (width * height);
  const modelBrightness = covered && modelLight / covered;
  const findings: Record<PictureFlag, boolean> = {
    empty: covered === 0,
    tiny: covered > 0 && coverage < TINY_COVERAGE,
    cropped: touchesEdge,
    black: covered > 0 && modelBrightness < BLACK_BRIGHTNESS,
  };
  const rounded = (value: number): number => Number(value.toPrecision(3));
  return {
    coverage: rounded(coverage),
    meanBrightness: rounded(meanBrightness),
    modelBrightness: rounded(modelBrightness),
    flags: (Object.keys(findings) as PictureFlag[]).filter((flag) => findings[flag]),
  };
}

/** `session` must still hold the picture's scene. A backdrop leaves no alpha, so the model's outline is traced. */
export async function inspectPicture(session: Session, shot: Shot, raster: Raster): Promise<Inspection> {
  const [coarse, fine] = MASK_SIDES;
  if (shot.job.bake) {
    // A map has no outline, and fills its picture.
    const whole = judge({ width: coarse, height: coarse, distances: new Float32Array(coarse ** 2).fill(1) }, raster);
    return { ...whole, flags: whole.flags.filter((flag) => flag === 'black') };
  }
  const inspection = judge(await traceMask(session, shot, coarse), raster);
  return inspection.coverage > 0 ? inspection : judge(await traceMask(session, shot, fine), raster);
}

/** Triangles count once for each instance that shows them. */
function countsOf({ instances, materials, lamps }: Scene): Counts {
  const worn = new Set<number>();
  let triangles = 0;
  for (const { mesh } of instances) {
    for (const { indices, material } of mesh.primitives) {
      triangles += indices.length / 3;
      worn.add(material);
    }
  }
  const images = new Set(
    [...worn].flatMap((index) => Object.values(materials[index].textures).flatMap((slot) => slot?.image ?? [])),
  );
  return { triangles, instances: instances.length, materials: worn.size, textures: images.size, lamps: lamps.length };
}

export function factsOf({ lit: { scene } }: Shot): { bounds?: Bounds; counts: Counts } {
  return { bounds: sceneBounds(scene), counts: countsOf(scene) };
}
