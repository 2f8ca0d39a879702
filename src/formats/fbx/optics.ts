// Cameras and lights.
import type { AssetCamera } from '../../scene/asset.ts';
import { fromColumns } from '../../scene/matrix.ts';
import type { Lamp } from '../../scene/scene.ts';
import { lampOf } from '../shared/classic-lamp.ts';
import { clamp } from '../shared/numbers.ts';
import type { Moment } from './transform.ts';

/** FBX's cameras look along +X and its lights shine along -Y; ours do both along -Z. */
export const NODE_FROM_CAMERA = fromColumns([0, 0, 1], [0, 1, 0], [-1, 0, 0], [0, 0, 0]);
export const NODE_FROM_LAMP = fromColumns([1, 0, 0], [0, 0, -1], [0, 1, 0], [0, 0, 0]);

const MM_PER_INCH = 25.4;
/** The width, in the file's units, that an `OrthoZoom` of 1 shows. */
const ORTHO_WIDTH = 30;
const [BOTH_ANGLES, HORIZONTAL_ANGLE, VERTICAL_ANGLE] = [0, 1, 2];
const [FIT_VERTICAL, FIT_HORIZONTAL, FIT_FILL, FIT_OVERSCAN] = [1, 2, 3, 4];

export function readCamera(camera: Moment, name: string, unitMetres: number, isFromBlender: boolean): AssetCamera {
  const [filmWidth, filmHeight] = [camera.number('FilmWidth', 0.816), camera.number('FilmHeight', 0.612)];
  const filmAspect = filmWidth / filmHeight;
  const sizeAspect = camera.number('AspectWidth', 0) / camera.number('AspectHeight', 1);
  const aspectRatio = [camera.number('AspectRatioMode', 0) ? sizeAspect : 0, filmAspect, 1].find(
    (ratio) => ratio > 0.01 && ratio < 100,
  ) as number;
  if (camera.number('CameraProjectionType', 0) === 1) {
    const width =
      camera.number('OrthoZoom', 1) * (isFromBlender ? 100 : ORTHO_WIDTH) * (isFromBlender ? 0.01 : unitMetres);
    return {
      names: [name],
      aspectRatio,
      projection: { type: 'orthographic', height: clamp(width / aspectRatio, 1e-9, 1e30) },
    };
  }
  const tangentOf = (property: string): number => Math.tan((camera.number(property, 40) * Math.PI) / 360);
  const mode = camera.number('ApertureMode', VERTICAL_ANGLE);
  const byMode: Record<number, number> = {
    [BOTH_ANGLES]: tangentOf('FieldOfViewY'),
    [HORIZONTAL_ANGLE]: tangentOf('FieldOfView') / filmAspect,
    [VERTICAL_ANGLE]: tangentOf('FieldOfView'),
  };
  const ofFilm = byMode[mode] ?? (MM_PER_INCH * filmHeight) / 2 / camera.number('FocalLength', 35);
  const ofWidth = (ofFilm * filmAspect) / aspectRatio;
  const byFit: Record<number, number> = {
    [FIT_VERTICAL]: ofFilm,
    [FIT_HORIZONTAL]: ofWidth,
    [FIT_FILL]: Math.min(ofFilm, ofWidth),
    [FIT_OVERSCAN]: Math.max(ofFilm, ofWidth),
  };
  const tangent = byFit[camera.number('GateFit', 0)] ?? (mode === HORIZONTAL_ANGLE ? ofWidth : ofFilm);
  const fovYRadians = clamp(2 * Math.atan(tangent), 1e-4, 3.1);
  return { names: [name], aspectRatio, projection: { type: 'perspective', fovYRadians } };
}

const LIGHT_TYPES = ['point', 'directional', 'spot'] as const;
export const AREA_LIGHT = 3;

/** `distance` is from the file's origin, in its units. */
export function readLamp(
  light: Moment,
  name: string,
  distance: number,
  unitMetres: number,
  isFromBlender: boolean,
): Lamp | undefined {
  if (!light.number('CastLightOnObject', 1)) return undefined;
  const kind = light.number('LightType', 0);
  const type = kind === AREA_LIGHT ? 'spot' : (LIGHT_TYPES[kind] ?? 'point');
  const strength = light.number('Intensity', 100) / 100;
  const outer = light.number('OuterAngle', light.number('Cone angle', 45));
  const common = {
    name,
    type,
    color: light.vector('Color', 1),
    outerConeDegrees: kind === AREA_LIGHT ? 90 : outer / 2,
    innerConeDegrees: kind === AREA_LIGHT ? 0 : light.number('InnerAngle', light.number('HotSpot', 0)) / 2,
  };
  if (isFromBlender) {
    // Blender writes a sun's irradiance, and the watts of the others.
    const lux = type === 'directional' ? strength : strength / (kind === AREA_LIGHT ? Math.PI : 4 * Math.PI);
    return lampOf({ ...common, brightness: lux / Math.PI, distanceMetres: 1 });
  }
  const reach = Math.max(distance, 1);
  const fade =
    Math.min(Math.max(light.number('DecayStart', 0), 1) / reach, 1) ** clamp(light.number('DecayType', 0), 0, 3);
  return lampOf({
    ...common,
    brightness: type === 'directional' ? strength : strength * fade,
    distanceMetres: reach * unitMetres,
  });
}
