// The camera, and what the file asks of the picture.

import type { FileSettings } from '../../scene/asset.ts';
import { column, determinant, dot, length, lookAt, normalize } from '../../scene/matrix.ts';
import type { Camera } from '../../scene/scene.ts';
import { clamp } from '../shared/numbers.ts';
import type { Description } from './description.ts';
import type { Entity } from './entity.ts';
import { inverseOf } from './transforms.ts';

const MOST_BOUNCES = 255;
const MOST_SIDE_PIXELS = 65_536;
/** They differ in their noise, and converge to one picture. */
const PATH_TRACERS = ['volpath', 'path', 'simplepath', 'simplevolpath', 'randomwalk'];
/** A scene asks for one of these when paths from the camera seldom find its light. */
const LIGHT_TRACERS = ['bdpt', 'mlt', 'sppm', 'lightpath'];

type Size = Required<Pick<FileSettings, 'width' | 'height'>>;

/** Of pbrt's Gaussian along one axis, which is cut off at the radius and lowered to end at 0. */
function gaussianDeviation(sigma: number, radius: number): number {
  const height = (x: number): number => Math.exp((-x * x) / (2 * sigma * sigma));
  let [area, moment] = [0, 0];
  for (let step = 0.5; step < 256; step++) {
    const x = (Math.min(radius, 6 * sigma) * step) / 256;
    area += height(x) - height(radius);
    moment += x * x * (height(x) - height(radius));
  }
  return Math.sqrt(moment / area) || radius / Math.sqrt(5);
}

function filterOf(entity: Entity | undefined): Pick<FileSettings, 'filter' | 'filterDeviation'> {
  const kind = entity?.kind ?? 'gaussian';
  const usual = kind === 'box' ? 0.5 : kind === 'gaussian' ? 1.5 : 2;
  const [x, y] = ['xradius', 'yradius'].map((name) => entity?.within(name, 0.001, 64) ?? usual);
  if (x !== y) entity?.note('the mean of its two radii is used');
  const radius = (x + y) / 2;
  if (kind === 'gaussian')
    return { filterDeviation: gaussianDeviation(entity?.within('sigma', 0.001, 64) ?? 0.5, radius) };
  if (kind === 'box' && radius === 0.5) return { filter: 'box' };
  const isPositive = kind === 'box' || kind === 'triangle';
  entity?.note(`${isPositive ? 'a Gaussian of the same width' : 'the default Gaussian'} takes its place`);
  return isPositive ? { filterDeviation: radius / Math.sqrt(kind === 'box' ? 3 : 6) } : {};
}

function bouncesOf(integrator: Entity | undefined): number {
  if (integrator && !PATH_TRACERS.includes(integrator.kind)) {
    const loss = LIGHT_TRACERS.includes(integrator.kind)
      ? ', so the caustics of small lights are noisy or missing'
      : '';
    integrator.note(`a path tracer takes its place${loss}`);
  }
  integrator?.pass('lightsampler');
  const depth = integrator?.within('maxdepth', 0) ?? 5;
  const bounces = clamp(depth - 1, 0, MOST_BOUNCES);
  if (bounces !== depth - 1) integrator?.note(`a "maxdepth" of ${bounces + 1} is used`);
  return bounces;
}

function samplesOf(sampler: Entity | undefined): number {
  sampler?.pass('randomization', 'jitter', 'seed');
  const most = 2 ** 24 - 1;
  if (sampler?.kind !== 'stratified') return Math.round(sampler?.within('pixelsamples', 1, most) ?? 16);
  return Math.round((sampler.within('xsamples', 1, 4095) ?? 4) * (sampler.within('ysamples', 1, 4095) ?? 4));
}

export function settingsOf({ settings, camera }: Description): FileSettings & Size {
  const film = settings.get('Film');
  film?.pass('filename', 'savefp16', 'diagonal');
  if (film && film.kind !== 'rgb') film.note('an RGB film takes its place');
  const sensor = film?.string('sensor');
  if (sensor && sensor !== 'cie1931') film?.note('"string sensor" is ignored');
  const side = (name: string, usual: number): number => Math.round(film?.within(name, 1, MOST_SIDE_PIXELS) ?? usual);
  const seconds = Math.abs((camera?.entity.number('shutterclose') ?? 1) - (camera?.entity.number('shutteropen') ?? 0));
  const read = {
    width: side('xresolution', 1280),
    height: side('yresolution', 720),
    exposure: clamp(Math.log2(((film?.within('iso', 0) ?? 100) / 100) * (seconds || 1)), -64, 64),
    samples: samplesOf(settings.get('Sampler')),
    maxBounces: bouncesOf(settings.get('Integrator')),
    ...filterOf(settings.get('PixelFilter')),
  };
  for (const [directive, entity] of settings) if (directive !== 'Accelerator') entity.finish();
  return read;
}

/** Left, right, bottom and top, where the file gives them. Otherwise the shorter side runs from -1 to 1. */
function windowOf(entity: Entity | undefined): number[] | undefined {
  const ratio = entity?.within('frameaspectratio', 1e-3, 1e3);
  const given = entity?.numbers('screenwindow', 'float');
  if (!given) return ratio ? (ratio > 1 ? [-ratio, ratio, -1, 1] : [-1, 1, -1 / ratio, 1 / ratio]) : undefined;
  if (given.length === 4 && given[1] - given[0] > 1e-9 && given[3] - given[2] > 1e-9) return [...given];
  return entity?.fail('"screenwindow" takes left, right, bottom and top, each pair in rising order');
}

/** `isMirrored` says that its picture is the mirror image of what a right-handed camera would see. */
export function cameraOf({ camera }: Description, { width, height }: Size): { camera: Camera; isMirrored: boolean } {
  const entity = camera?.entity;
  const axes = camera ? inverseOf(camera.state.transform, camera.entity.at) : lookAt([0, 0, 0], [0, 0, -1]);
  const [right, up, forward, position] = [0, 1, 2, 3].map((index) => column(axes, index));
  if ([up, forward, right].some((axis, at) => Math.abs(dot(normalize(axis), normalize(column(axes, at)))) > 1e-2))
    entity?.note('the shear of its transform is ignored');
  const isOrthographic = entity?.kind === 'orthographic';
  if (entity && !isOrthographic && entity.kind !== 'perspective') entity.note('a perspective camera takes its place');

  const window = windowOf(entity);
  const [x0, x1, y0, y1] = window ?? [-width / height, width / height, -1, 1];
  const span = (y1 - y0) * length(up);
  const slope = isOrthographic ? 0 : Math.tan(((entity?.within('fov', 0.001, 179.9) ?? 90) * Math.PI) / 360);
  const apertureRadius = (entity?.within('lensradius', 0) ?? 0) * length(right);
  const focusDistance = (entity?.within('focaldistance', apertureRadius && 1e-9) ?? 1e6) * length(forward);
  entity?.finish();
  return {
    isMirrored: determinant(axes) > 0,
    camera: {
      worldFromCamera: [...lookAt([0, 0, 0], forward, up).slice(0, 12), ...position, 1],
      projection: isOrthographic
        ? { type: 'orthographic', height: span }
        : { type: 'perspective', fovYRadians: 2 * Math.atan((slope * span) / 2 / length(forward)) },
      spansShorterSide: !window,
      pixelAspect: ((x1 - x0) * length(right) * height) / (span * width),
      shift: [(x0 + x1) / 2 / (x1 - x0), (y0 + y1) / 2 / (y1 - y0)],
      aspectRatio: width / height,
      lens: apertureRadius > 0 ? { apertureRadius, focusDistance } : undefined,
    },
  };
}
