// Trains the guide on pilots, and judges by them whether it pays.
import { length, subtract } from '../../scene/matrix.ts';
import type { LitRay } from './beacon.ts';
import { effectiveCount, fitGuide, thinned } from './beacons.ts';
import type { PathLog } from './pilot.ts';

/** Light is judged against the brightness of its block of the picture, which has this many a side. */
const BLOCKS_ACROSS = 8;
/** Below this mean square of a path's relative light, the BSDF finds it well enough and nothing is trained. */
const HARD_LIGHT = 5;
/** Nor if light is found by more than this share of a pilot's paths: the noise is then that of the light samples. */
const RARELY_FOUND = 0.1;
/** A denser lobe is glossy, and tells more of the BSDF than of the light. */
const DENSEST_BSDF_PDF = 2;
const KEPT_RAYS = 2000;

/**
 * Each stage traces pilots with the guide of the one before, until it has seen so many rays or traced so many. That guide
 * must have lowered the square by `gain`, which in the end pays for the time that it takes.
 */
const STAGES = [
  { rays: 100, pilots: 8, depth: 1, gain: 0 },
  { rays: 300, pilots: 4, depth: 2, gain: 1.1 },
  { rays: 1000, pilots: 8, depth: 4, gain: 1.4 },
];

/** What the pilots of one stage have shown. */
class Findings {
  readonly rays: LitRay[] = [];
  pilots = 0;
  /** Mean squares: as the paths were traced, and as the BSDF alone would have found the same light. */
  square = 0;
  unguidedSquare = 0;

  add(log: PathLog): void {
    const means = log.blockMeans(BLOCKS_ACROSS, (path) => log.brightness(path));
    const scattered = log.blockMeans(1, (path) => log.brightnessFrom(path, 1))[0];
    const floor = 0.5 * scattered + 1e-30;
    for (let path = 0; path < log.paths; path++) {
      if (log.brightness(path) <= 0) continue;
      const level = means[log.blockOf(path, BLOCKS_ACROSS)] + floor;
      for (let ray = 0; ray < log.rays(path); ray++) {
        const weight = log.brightnessFrom(path, ray) / level;
        if (weight <= 0) break;
        const own = weight - log.brightnessFrom(path, ray + 1) / level;
        this.square += (own * own) / log.paths;
        this.unguidedSquare += (own * own * log.boost(path, ray)) / log.paths;
        if (ray > 0) this.#addRay(log, path, ray, weight);
      }
    }
    this.pilots++;
  }

  #addRay(log: PathLog, path: number, ray: number, weight: number): void {
    const bsdfPdf = (log.pdf(path, ray) * log.boost(path, ray - 1)) / log.boost(path, ray);
    if (!(bsdfPdf > 0 && bsdfPdf < DENSEST_BSDF_PDF && log.endsOnSurface(path, ray - 1))) return;
    const origin = log.end(path, ray - 1);
    const reach = log.endsOnSurface(path, ray) ? length(subtract(log.end(path, ray), origin)) : Infinity;
    this.rays.push({
      origin,
      normal: log.endNormal(path, ray - 1),
      direction: log.direction(path, ray),
      reach,
      weight,
    });
  }
}

/** Traces the pilot of this number, with a guide or without. Undefined once the work is to stop. */
export type TracePilot = (number: number, guide?: Float32Array) => Promise<PathLog | undefined>;

/** Undefined where a guide would not pay. */
export async function trainGuide(trace: TracePilot): Promise<Float32Array | undefined> {
  const known: LitRay[] = [];
  let guide: Float32Array | undefined;
  let traced = 0;
  for (const stage of STAGES) {
    const found = new Findings();
    while (found.pilots < stage.pilots && (found.pilots === 0 || effectiveCount(found.rays) < stage.rays)) {
      const log = await trace(traced++, guide);
      if (!log) return undefined;
      found.add(log);
      const isEasy = (): boolean => found.square < HARD_LIGHT || effectiveCount(found.rays) > RARELY_FOUND * log.paths;
      if (traced === 1 && isEasy()) return undefined;
    }
    if (found.unguidedSquare < stage.gain * found.square) return undefined;
    const rays = thinned(found.rays, KEPT_RAYS);
    if (rays.length === 0) return undefined;
    // Stages count by how much they have seen.
    const scale = effectiveCount(rays) / rays.reduce((sum, { weight }) => sum + weight, 0);
    known.push(...rays.map((ray) => ({ ...ray, weight: ray.weight * scale })));
    guide = fitGuide(known, stage.depth);
  }
  return guide;
}
