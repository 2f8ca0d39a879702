// The values of the kernels' `frame` uniform.
import { Frame } from '../kernels/generated/layouts.ts';
import { encodeStruct } from '../kernels/struct.ts';
import type { PackedScene } from '../pack/scene-store.ts';
import { column, subtract } from '../scene/matrix.ts';
import type { Rectangle, SampleRange } from './plan.ts';
import type { TraceSettings } from './settings.ts';

/** In pixels. Close to a Blackman-Harris window three pixels wide. */
const FILTER_DEVIATIONS = { box: 0, gaussian: 0.42, center: -1 };
/** Of the film's 64 bits, those below the scene's typical radiance. The rest hold bright pixels and many samples. */
const FILM_FRACTION_BITS = 22;

function planeFromPixel({ camera, width, height }: TraceSettings): number[] {
  const { projection, pixelAspect = 1, shift = [0, 0] } = camera;
  const planeHeight = projection.type === 'perspective' ? 2 * Math.tan(projection.fovYRadians / 2) : projection.height;
  const planeWidth = (planeHeight * pixelAspect * width) / height;
  return [planeWidth / width, -planeHeight / height, planeWidth * (shift[0] - 0.5), planeHeight * (shift[1] + 0.5)];
}

function filmScale({ typicalRadiance }: PackedScene): number {
  return 2 ** Math.min(Math.max(FILM_FRACTION_BITS - Math.round(Math.log2(typicalRadiance)), -60), 80);
}

export function encodeFrame(
  scene: PackedScene,
  settings: TraceSettings,
  poolSize: number,
  tile: Rectangle,
  range: SampleRange,
): Uint32Array {
  const { worldFromCamera, projection, lens } = settings.camera;
  const { ground, arrangement } = scene;
  return encodeStruct(Frame, {
    cameraRight: column(worldFromCamera, 0),
    cameraUp: column(worldFromCamera, 1),
    cameraBack: column(worldFromCamera, 2),
    cameraPosition: subtract(column(worldFromCamera, 3), arrangement.originWorld),
    planeFromPixel: planeFromPixel(settings),
    groundCenter: ground ? subtract(ground.centerWorld, arrangement.originWorld) : [],
    groundFade: ground ? [ground.fadeStartRadius, ground.fadeEndRadius] : [],
    groundMaterial: scene.groundMaterial,
    isOrthographic: Number(projection.type === 'orthographic'),
    apertureRadius: lens?.apertureRadius ?? 0,
    focusDistance: lens?.focusDistance ?? 1,
    filterDeviation: (settings.filter === 'gaussian' && settings.filterDeviation) || FILTER_DEVIATIONS[settings.filter],
    clampRadiance: settings.clamp,
    filmScale: filmScale(scene),
    typicalRadiance: Math.max(scene.typicalRadiance, 1e-20),
    whiteRadiance: settings.whiteRadiance ?? 0,
    noiseThreshold: range.measuredSamples === undefined ? 0 : settings.noiseThreshold,
    seed: settings.seed,
    maxBounces: settings.maxBounces,
    tileOrigin: [tile.x, tile.y],
    tileSize: [tile.width, tile.height],
    poolSize,
    firstSample: range.firstSample,
    sampleCount: range.sampleCount,
    samplesInFlight: range.samplesInFlight,
    measuredSamples: range.measuredSamples ?? 0,
  });
}
