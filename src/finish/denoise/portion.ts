// The host's side of `portion.wesl`.
import { type DeviceBuffer, groupsFor, type Kernel, type Launch } from '../../devices/device.ts';
import { Portion as PORTION_LAYOUT } from '../../kernels/generated/layouts.ts';
import { encodeStruct } from '../../kernels/struct.ts';
import type { Scratch } from '../../render/scratch.ts';
import type { NoisyWindow } from './noisy.ts';
import { areaOf, type Rect, type Size, wordsOf } from './rect.ts';

export interface Portion {
  scratch: Scratch;
  picture: Size;
  noisy: NoisyWindow;
  clean?: { rect: Rect; pixels: DeviceBuffer };
  marked?: Rect;
  /** Scales radiance to the range that the network expects. */
  exposure?: number;
  mode?: number;
  isMirrored?: boolean;
}

/** Launches that are run together must differ in their kernel or their mode. */
export function portionLaunch(kernel: Kernel, portion: Portion, area: Rect, buffers: Launch['buffers']): Launch {
  const { scratch, picture, noisy, clean, marked, exposure = 1, mode = 0 } = portion;
  const { guides } = noisy;
  const words = encodeStruct(PORTION_LAYOUT, {
    area: wordsOf(area),
    noisy: wordsOf(noisy.rect),
    clean: wordsOf(clean?.rect),
    marked: wordsOf(marked),
    pictureSize: [picture.width, picture.height],
    guideWords: guides?.pixelWords ?? 0,
    firstGuideWord: guides?.firstWord ?? 0,
    guideScale: guides?.scale ?? 0,
    exposure,
    mode,
  });
  const own = { noisyPixels: noisy.pixels, guideSums: guides?.sums, cleanPixels: clean?.pixels };
  return {
    kernel,
    buffers: { portion: scratch.uniform(`the portion for ${kernel.name} ${mode}`, words), ...own, ...buffers },
    groups: groupsFor(areaOf(area), kernel.workgroupSize),
  };
}
