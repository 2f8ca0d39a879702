// UsdGeomCamera. Its film and focal length are in tenths of the stage's unit.
import type { AssetCamera } from '../../../scene/asset.ts';
import { column, length } from '../../../scene/matrix.ts';
import type { Moment } from '../compose/prim.ts';
import type { Place, Reading } from './reading.ts';
import { ancestorFromPrim } from './transforms.ts';

export function readCamera(place: Place, at: Moment, { metersPerUnit }: Reading): AssetCamera {
  const positive = (name: string): number | undefined => {
    const value = at.number(name) ?? 0;
    return value > 1e-20 && value < 1e20 ? value : undefined;
  };
  const [width, height] = [positive('horizontalAperture') ?? 20.955, positive('verticalAperture') ?? 15.2908];
  const [focalLength, fStop, focusDistance] = [
    positive('focalLength') ?? 50,
    positive('fStop'),
    positive('focusDistance'),
  ];
  const [right = 0, up = 0] = [at.number('horizontalApertureOffset'), at.number('verticalApertureOffset')];
  const meters = metersPerUnit * length(column(ancestorFromPrim(place, at), 1));
  const isOrthographic = at.text('projection') === 'orthographic';
  const hasLens = fStop && focusDistance && !isOrthographic;
  return {
    names: [place.prim.name, place.path],
    aspectRatio: width / height,
    projection: isOrthographic
      ? { type: 'orthographic', height: (meters * height) / 10 }
      : { type: 'perspective', fovYRadians: 2 * Math.atan(height / (2 * focalLength)) },
    shift: right || up ? [right / width, up / height] : undefined,
    lens: hasLens
      ? { apertureRadius: (meters * focalLength) / (20 * fStop), focusDistance: meters * focusDistance }
      : undefined,
  };
}
