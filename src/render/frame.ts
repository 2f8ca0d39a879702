// The values of the kernels' `frame` uniform.
import { Frame } from '../kernels/generated/layouts.ts';
import { encodeStruct } from '../kernels/struct.ts';
import type { PackedScene } from '../pack/scene-store.ts';
import { subtract } from '../scene/matrix.ts';
import type { Rectangle, SampleRange } from './plan.ts';
import type { TraceSettings } from './settings.ts';

/** In pixels. Close to a Blackman-Harris window three pixels wide. */
const FILTER_DEVIATIONS = { box: 0, gaussian: 0.42, center: -1 };
/** Of the film's 64 bits, those below the scene's typical radiance. The rest hold bright pixels and many samples. */
const FILM_FRACTION_BITS = 22;

export function filmScale({ typicalRadiance }: PackedScene): number {
  return 2 ** Math.min(Math.max(FILM_FRACTION_BITS - Math.round(Math.log2(typicalRadiance)), -60), 80);
}

export function encodeFrame(
  scene: PackedScene,
  settings: TraceSettings,
  poolSize: number,
  tile: Rectangle,
  range: SampleRange,
): Uint32Array {
  const { ground, arrangement } = scene;
  const mirror = settings.ignoresMirror ? undefined : ground?.mirror;
  return encodeStruct(Frame, {
    groundCenter: ground ? subtract(ground.centerWorld, arrangement.originWorld) : [],
    groundFade: ground ? [ground.fadeStartRadius, ground.fadeEndRadius] : [],
    groundMirror: mirror ? [mirror.strength, mirror.roughness ** 2, mirror.fadeStartRadius, mirror.fadeEndRadius] : [],
    groundDome: ground?.dome ? [ground.dome.height, ground.dome.radius] : [],
    filterDeviation: (settings.filter === 'gaussian' && settings.filterDeviation) || FILTER_DEVIATIONS[settings.filter],
    clampRadiance: settings.clamp,
    filmScale: filmScale(scene),
    typicalRadiance: Math.max(scene.typicalRadiance, 1e-20),
    whiteRadiance: settings.whiteRadiance ?? 0,
    noiseThreshold: range.measuredSamples === undefined ? 0 : settings.noiseThreshold,
    unmendedShare: settings.unmendedShare ?? 0,
    seed: settings.seed,
    maxBounces: settings.maxBounces,
    tileOrigin: [tile.x, tile.y],
    tileSize: [tile.width, tile.height],
    poolSize,
    firstSample: range.firstSample,
    sampleCount: range.sampleCount,
    samplesInFlight: range.samplesInFlight,
    phases: range.phases ?? 1,
    measuredSamples: range.measuredSamples ?? 0,
  });
}
