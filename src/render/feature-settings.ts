import type { FeatureKind } from './features.ts';
import type { TraceSettings } from './settings.ts';

const MOST_SAMPLES = 64;
const MOST_VEILED_SAMPLES = 1024;
const GUIDE_BOUNCES = 8;

/**
 * The picture's own first camera rays: 8 of 16 samples, 16 of 64, 32 of 256. A ray meets a blended surface by chance,
 * so where there are any, passes take all the rays, to have the coverage that the picture has.
 */
export function featureSettings(
  kind: FeatureKind,
  settings: TraceSettings,
  pictureSamples: number,
  hasVeils: boolean,
): TraceSettings {
  const maxBounces = Math.min(settings.maxBounces, GUIDE_BOUNCES);
  const plain = { ...settings, noiseThreshold: 0, maxBounces, ignoresMirror: kind !== 'guides' };
  if (kind === 'point') {
    return { ...plain, samples: 1, filter: 'center', camera: { ...settings.camera, lens: undefined } };
  }
  if (hasVeils && kind !== 'guides') return { ...plain, samples: Math.min(pictureSamples, MOST_VEILED_SAMPLES) };
  const enough = 2 ** Math.ceil(Math.log2(pictureSamples) / 2 + 1);
  return { ...plain, samples: Math.min(pictureSamples, enough, MOST_SAMPLES) };
}
