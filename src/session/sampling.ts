import type { Job } from '../job/job.ts';
import type { TraceSettings } from '../render/tracer.ts';
import type { FileSettings } from '../scene/asset.ts';

const DEFAULT_SAMPLES = 64;
const DEFAULT_MAX_BOUNCES = 12;

/** For pictures to look at. Pictures of radiance are unbiased unless the job says otherwise. */
const DISPLAY_CLAMP = 10;
/** A room is lit by a few patches and openings that are far brighter than its white. */
const INDOOR_CLAMP = 60;
const DISPLAY_NOISE_THRESHOLD = 0.02;
/** The same for the error that the denoiser will leave, and the share of a pixel's variance that counts. */
const DENOISED_NOISE_THRESHOLD = 0.016;
const UNMENDED_SHARE = 0.12;

/** With a time limit and no sample count, it is the clock or the noise that ends a picture. */
const TIMED_SAMPLES = 65_536;

type Sampling = Pick<
  TraceSettings,
  | 'samples'
  | 'seed'
  | 'maxBounces'
  | 'filter'
  | 'filterDeviation'
  | 'clamp'
  | 'noiseThreshold'
  | 'unmendedShare'
  | 'whiteRadiance'
  | 'timeLimitSeconds'
  | 'windows'
>;

/** `whiteRadiance` is what the exposure brings to 1, for a picture that is tone-mapped. */
export function samplingOf(
  job: Job,
  whiteRadiance: number | undefined,
  file: FileSettings = {},
  isIndoors = false,
): Sampling {
  const samples = job.samples ?? (job.timeLimit ? TIMED_SAMPLES : (file.samples ?? DEFAULT_SAMPLES));
  const isMended = whiteRadiance !== undefined && job.denoise !== false && job.noiseThreshold === undefined;
  const threshold = isMended ? DENOISED_NOISE_THRESHOLD : DISPLAY_NOISE_THRESHOLD;
  // Whoever asks for more samples wants a cleaner picture, which a fixed threshold would not give.
  const displayThreshold = threshold * Math.sqrt(Math.min(1, DEFAULT_SAMPLES / samples));
  return {
    samples,
    seed: job.seed ?? 0,
    maxBounces: job.maxBounces ?? file.maxBounces ?? DEFAULT_MAX_BOUNCES,
    filter: job.filter ?? file.filter ?? 'gaussian',
    filterDeviation: job.filter ? undefined : file.filterDeviation,
    clamp: job.clamp ?? (isIndoors ? INDOOR_CLAMP : DISPLAY_CLAMP) * (whiteRadiance ?? 0),
    noiseThreshold: job.noiseThreshold ?? (whiteRadiance ? displayThreshold : 0),
    unmendedShare: isMended ? UNMENDED_SHARE : undefined,
    whiteRadiance,
    timeLimitSeconds: job.timeLimit,
    windows: job.windows,
  };
}
