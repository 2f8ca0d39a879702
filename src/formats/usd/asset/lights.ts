// UsdLux. A light's intensity is the luminance of its surface in nits, which `normalize` divides by its size.
import { radians } from '../../../scene/angles.ts';
import { column, cross, length } from '../../../scene/matrix.ts';
import type { Lamp, Rgb, Vec3 } from '../../../scene/scene.ts';
import { blackbody, emittedColor } from '../../pbrt/spectra.ts';
import { clamp } from '../../shared/numbers.ts';
import type { Moment } from '../compose/prim.ts';
import type { Place, Reading } from './reading.ts';
import { ancestorFromPrim } from './transforms.ts';

export const LAMP_TYPE = /^(Distant|Sphere|Rect|Disk|Cylinder)Light$/;
const BRIGHTEST = 1e18;
const WHITE_KELVIN = 6500;
const [ORIGIN, AHEAD]: Vec3[] = [
  [0, 0, 0],
  [0, 0, -1],
];

/** Files from before 2021 have no prefix. */
export function inputName({ prim }: Moment, name: string): string {
  return prim.attribute(`inputs:${name}`) ? `inputs:${name}` : name;
}

const input = (at: Moment, name: string): number | undefined => at.number(inputName(at, name));

export function emissionOf(at: Moment, usualIntensity = 1): { color: Rgb; nits: number } {
  const given = at.numbers(inputName(at, 'color'));
  const kelvin =
    input(at, 'enableColorTemperature') && clamp(input(at, 'colorTemperature') ?? WHITE_KELVIN, 1000, 10_000);
  const [heat, white] = kelvin ? [kelvin, WHITE_KELVIN].map((own) => emittedColor(blackbody(own))) : [];
  const color = [0, 1, 2].map((channel) =>
    clamp((given?.[channel] ?? 1) * (heat ? heat[channel] / white[channel] : 1), 0, BRIGHTEST),
  ) as Rgb;
  return {
    color,
    nits: clamp((input(at, 'intensity') ?? usualIntensity) * 2 ** (input(at, 'exposure') ?? 0), 0, BRIGHTEST),
  };
}

function distantLamp(at: Moment): Lamp {
  const { color, nits } = emissionOf(at, 50_000);
  const radius = clamp(radians(input(at, 'angle') ?? 0.53) / 2, 0, Math.PI / 2);
  const illuminanceLux = radius === 0 || input(at, 'normalize') ? nits : nits * Math.PI * Math.sin(radius) ** 2;
  return {
    type: 'directional',
    name: at.prim.name,
    color,
    directionWorld: AHEAD,
    illuminanceLux,
    angularRadiusRadians: radius,
  };
}

export function readLamp(place: Place, at: Moment, { metersPerUnit, note }: Reading): Lamp {
  const { prim } = place;
  const { typeName } = prim;
  for (const [name, what] of [
    ['texture:file', 'textures'],
    ['shaping:ies:file', 'IES profiles'],
  ]) {
    if (at.text(inputName(at, name))) note(prim, `${what} on lights are not read`);
  }
  if (typeName === 'DistantLight') return distantLamp(at);
  const size = (name: string, usual: number): number => clamp(Math.abs(input(at, name) ?? usual), 1e-9, 1e9);
  const radius = size('radius', 0.5);
  // A disk is the square of its area.
  const [width, height] =
    typeName === 'RectLight'
      ? [size('width', 1), size('height', 1)]
      : [radius, radius].map((own) => own * Math.sqrt(Math.PI));
  const isFlat = typeName === 'RectLight' || typeName === 'DiskLight';
  const stageFromLight = ancestorFromPrim(place, at);
  const [x, y] = [column(stageFromLight, 0), column(stageFromLight, 1)];
  const round = typeName === 'SphereLight' ? 4 * Math.PI * radius ** 2 : 2 * Math.PI * radius * size('length', 1);
  const area = (isFlat ? width * height : round) * length(cross(x, y));
  const { color, nits } = emissionOf(at);
  const luminanceNits = clamp(input(at, 'normalize') ? nits / area : nits, 0, BRIGHTEST);
  const common = { name: prim.name, color, positionWorld: ORIGIN };
  // On average, a convex body shows a quarter of its area.
  const intensityCandela = clamp((luminanceNits * area * metersPerUnit ** 2) / (isFlat ? 1 : 4), 0, BRIGHTEST);
  const cone = input(at, 'shaping:cone:angle') ?? (prim.apiSchemas.includes('ShapingAPI') ? 90 : 180);
  if (cone < 90 || (cone === 90 && !isFlat)) {
    const outerConeRadians = radians(clamp(cone, 0, 90));
    const innerConeRadians = outerConeRadians * (1 - clamp(input(at, 'shaping:cone:softness') ?? 0));
    return { type: 'spot', ...common, intensityCandela, directionWorld: AHEAD, innerConeRadians, outerConeRadians };
  }
  if (typeName === 'CylinderLight') note(prim, 'a cylinder light shines from its centre alone');
  if (!isFlat) return { type: 'point', ...common, intensityCandela };
  return {
    type: 'area',
    ...common,
    luminanceNits,
    halfWidthWorld: [-width / 2, 0, 0],
    halfHeightWorld: [0, height / 2, 0],
  };
}
