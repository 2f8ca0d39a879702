// Takes a tile through its ranges of samples.
import { FILM_SAMPLE_COUNT, FILM_STOPPED } from '../kernels/generated/layouts.ts';
import type { PackedScene } from '../pack/scene-store.ts';
import { encodeFrame } from './frame.ts';
import { inPhases, nextRange, type Rectangle } from './plan.ts';
import type { Leg } from './round.ts';
import type { RaySource, TraceSettings } from './settings.ts';
import type { Wavefront } from './wavefront.ts';

/** While the film is kept, a range in hand is always finished, so it should take about this long. */
const KEPT_RANGE_MILLISECONDS = 1000;
/** The same while someone watches. A range of a sample or two is slower than a long one. */
const WATCHED_RANGE_MILLISECONDS = 250;

/** What stays the same from tile to tile. */
export interface Sampling {
  scene: PackedScene;
  settings: TraceSettings;
  source: RaySource;
  wavefront: Wavefront;
  /** Without them, all samples are traced alike. */
  methods?: { legAt(sample: number): Promise<Leg | undefined> };
  poolSize: number;
  paths: number;
  firstCheck: number;
  signal?: AbortSignal;
}

export interface TileCourse {
  deadline?: number;
  onProgress?(fraction: number): void;
  /** The sample counts that the film's pixels already have, in rising order. */
  counts?: number[];
  /** Called between ranges. With it, no range is cut short, so the film can be taken up again there. */
  onBoundary?(): Promise<void>;
  /** Called after each range with the count that it reached. With it, ranges are short. */
  onRange?(samples: number): Promise<void>;
}

export function sampleCountsOf(film: Uint32Array, filmWords: number): number[] {
  const counts = new Set<number>();
  for (let word = 0; word < film.length; word += filmWords) counts.add(film[word] & FILM_SAMPLE_COUNT);
  return [...counts].sort((a, b) => a - b);
}

/** Lets adaptive sampling judge again the pixels that it has stopped. */
export function wakePixels(film: Uint32Array, filmWords: number): void {
  for (let word = 1; word < film.length; word += filmWords) film[word] &= ~FILM_STOPPED;
}

/** Samples a tile until it is done, the signal comes or the deadline passes. Gives the sample count that it reached. */
export async function sampleTile(sampling: Sampling, tile: Rectangle, course: TileCourse = {}): Promise<number> {
  const { scene, settings, source, wavefront, methods, poolSize, paths, firstCheck, signal } = sampling;
  const { deadline = Infinity, onProgress, counts = [0], onBoundary, onRange } = course;
  const pixels = tile.width * tile.height;
  const adaptive = settings.noiseThreshold > 0;
  // A range that the deadline cuts short must not favour a part of the exposure.
  const takesPhases = scene.constants.HAS_MANY_KEYS && deadline === Infinity;
  let longestRange = onBoundary || onRange ? 1 : Infinity;
  let firstSample = counts[0];
  while (firstSample < settings.samples) {
    // However short the time, every pixel gets a sample.
    const isOwed = firstSample === 0 && deadline < Infinity;
    // A range takes the pixels that have just `firstSample` samples, so it must end where others wait to join.
    const joining = counts.find((count) => count > firstSample);
    const leg = methods ? await methods.legAt(firstSample) : { end: Infinity };
    if (!leg) break;
    if (methods) wavefront.useRound(leg.round, leg.buffers);
    const samples = Math.min(isOwed ? 1 : settings.samples, joining ?? Infinity, firstSample + longestRange, leg.end);
    const next = nextRange({ firstSample, samples, pixels, paths, adaptive, firstCheck });
    const range = takesPhases ? inPhases(next) : next;
    const goOn = (): boolean => !signal?.aborted && (isOwed || performance.now() < deadline);
    const start = performance.now();
    const uniforms = {
      frame: encodeFrame(scene, settings, poolSize, tile, range),
      source: source.encode(settings, scene),
    };
    const traced = await wavefront.traceRange(uniforms, tile, (started) => {
      onProgress?.((range.firstSample + started) / settings.samples);
      return onBoundary !== undefined || goOn();
    });
    if (traced === 0 && joining === undefined) break;
    firstSample = traced === 0 ? (joining ?? firstSample) : firstSample + range.sampleCount;
    if (!goOn()) break;
    if ((onBoundary || onRange) && traced > 0) {
      const milliseconds = onRange ? WATCHED_RANGE_MILLISECONDS : KEPT_RANGE_MILLISECONDS;
      const growth = Math.min(4, milliseconds / (performance.now() - start));
      longestRange = Math.max(1, Math.floor(range.sampleCount * growth));
      await onBoundary?.();
      await onRange?.(firstSample);
      if (signal?.aborted) break;
    }
  }
  return firstSample;
}
