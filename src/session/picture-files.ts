// Writes one picture with its passes.

import type { PictureLabels } from '../finish/labels.ts';
import type { PassValues } from '../finish/passes.ts';
import { encodeImage, type FileOptions } from '../formats/images/encode.ts';
import { type ExrChannel, encodeExr } from '../formats/images/exr.ts';
import { createRaster, type Raster, srgbFromLinear } from '../formats/images/raster.ts';
import type { PictureFiles } from '../job/outputs.ts';
import { PASSES, type PassName } from '../job/passes.ts';
import type { Warn } from '../platform/errors.ts';
import { writeAtomically } from '../platform/index.ts';
import type { Shot } from '../stage/plan.ts';
import { writeLabels } from './label-files.ts';

export interface FinishedPicture {
  raster: Raster;
  /** Left out of a picture that was cut short. */
  passes?: PassValues;
  found?: PictureLabels;
  shot: Shot;
}

const DISPLAYS = {
  linear: (value: number): number => value,
  srgb: srgbFromLinear,
  signed: (value: number): number => 0.5 + 0.5 * value,
};

function exrChannels(name: PassName, samples: Float32Array, names: string[]): ExrChannel[] {
  const stride = PASSES[name].channels.length;
  return names.map((channel, offset) =>
    // A stride of 0 fills the third channel of a pair with the zero that it is given.
    offset < stride
      ? { name: channel, samples, offset, stride }
      : { name: channel, samples: new Float32Array(1), offset: 0, stride: 0 },
  );
}

/** A single channel becomes grey. */
function passRaster(name: PassName, values: Float32Array, { width, height, encoding }: Raster): Raster {
  const { channels, display = 'linear' } = PASSES[name];
  const raster = createRaster(width, height, encoding);
  const largest = 256 ** raster.samples.BYTES_PER_ELEMENT - 1;
  const encode = (value: number): number =>
    encoding === 'float' ? value : Math.round(largest * Math.min(1, Math.max(0, DISPLAYS[display](value))));
  const count = channels.length;
  for (let pixel = 0; pixel < width * height; pixel++) {
    for (let lane = 0; lane < (count === 2 ? 2 : 3); lane++) {
      raster.samples[4 * pixel + lane] = encode(values[count * pixel + (lane % count)]);
    }
  }
  return raster;
}

function describeIds({ lit }: Shot, passes: PassValues): string {
  const { instances, materials } = lit.scene;
  const worn = new Set(
    [...new Set(instances.map(({ mesh }) => mesh))].flatMap(({ primitives }) => primitives.map((p) => p.material)),
  );
  const named = (entries: [number, { name: string }][]): Record<number, string> =>
    Object.fromEntries(entries.map(([index, { name }]) => [index + 1, name]));
  const objectId = passes.objectId && named(instances.map((instance) => [instance.id, instance]));
  const materialId = passes.materialId && named([...materials.entries()].filter(([index]) => worn.has(index)));
  return `${JSON.stringify({ objectId, materialId }, undefined, 2)}\n`;
}

/** The colour goes last, so that where it exists, the passes do. */
export async function writePicture(
  files: PictureFiles,
  { raster, passes, found, shot }: FinishedPicture,
  options: FileOptions,
  warn: Warn,
): Promise<void> {
  const layers: ExrChannel[] = [];
  for (const [name, values] of Object.entries(passes ?? {}) as [PassName, Float32Array][]) {
    const letters = [...PASSES[name].channels];
    const file = files.passes[name];
    if (file === undefined) {
      const names = letters.map((letter) => `${name}.${letter}`);
      layers.push(...exrChannels(name, values, names));
    } else if (/\.exr$/i.test(file)) {
      // Readers that know no layers find only these names.
      const channels = exrChannels(name, values, letters.length === 1 ? ['Y'] : ['R', 'G', 'B']);
      await writeAtomically(file, await encodeExr(raster.width, raster.height, channels));
    } else {
      const plain = { ...options, alpha: false };
      await writeAtomically(file, await encodeImage(passRaster(name, values, raster), plain, warn));
    }
  }
  if (files.ids && passes) await writeAtomically(files.ids, describeIds(shot, passes));
  if (found || !shot.subjects) await writeLabels(files, raster, found, shot.drawn);
  await writeAtomically(files.color, await encodeImage(raster, options, warn, layers));
}
