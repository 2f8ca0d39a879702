// UsdLux. A light's intensity is the luminance of its surface in nits, which `normalize` divides by its size.
import { radians } from '../../../scene/angles.ts';
import type { Profile } from '../../../scene/beam.ts';
import { column, cross, length } from '../../../scene/matrix.ts';
import type { Lamp, Rgb, Vec3 } from '../../../scene/scene.ts';
import { readIes } from '../../ies.ts';
import { blackbody, emittedColor } from '../../pbrt/spectra.ts';
import { clamp } from '../../shared/numbers.ts';
import type { Moment } from '../compose/prim.ts';
import { type Place, REST, type Reading } from './reading.ts';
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

/** That of its ShapingAPI. It does not change with time. */
export async function readProfile({ prim }: Place, { stacks, note }: Reading): Promise<Profile | undefined> {
  const at = prim.at(REST);
  const file = prim.attribute(inputName(at, 'shaping:ies:file'));
  const asset = file?.at(REST);
  if (!file || !asset || typeof asset !== 'string') return undefined;
  if (input(at, 'shaping:ies:angleScale')) note(prim, 'the angle scale of IES profiles is not read');
  const bytes = await stacks.bytes(asset, file.layer);
  if (bytes) return readIes(bytes, stacks.keyOf(asset, file.layer), (problem) => note(prim, problem));
  note(prim, `the IES profile ${asset} cannot be read, so the light shines without it`);
  return undefined;
}

export function readLamp(place: Place, at: Moment, { metersPerUnit, note }: Reading, profile?: Profile): Lamp {
  const { prim } = place;
  const { typeName } = prim;
  if (at.text(inputName(at, 'texture:file'))) note(prim, 'textures on lights are not read');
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
  const evenCandela = (luminanceNits * area * metersPerUnit ** 2) / (isFlat ? 1 : 4);
  // A profile's own values multiply the light, unless it is to keep its power.
  const gain =
    profile && (input(at, 'shaping:ies:normalize') ? (4 * Math.PI) / profile.steradians : profile.peakCandela);
  const bulb = {
    ...common,
    intensityCandela: clamp(evenCandela * (gain ?? 1), 0, BRIGHTEST),
    ...(typeName === 'SphereLight' && !at.number('treatAsPoint') && { radius }),
    ...(profile && { beam: { profile, nadirWorld: AHEAD, frontWorld: [1, 0, 0] as Vec3 } }),
  };
  const cone = input(at, 'shaping:cone:angle') ?? (prim.apiSchemas.includes('ShapingAPI') ? 90 : 180);
  if (cone < 90 || (cone === 90 && !isFlat)) {
    const outerConeRadians = radians(clamp(cone, 0, 90));
    const innerConeRadians = outerConeRadians * (1 - clamp(input(at, 'shaping:cone:softness') ?? 0));
    return { type: 'spot', ...bulb, directionWorld: AHEAD, innerConeRadians, outerConeRadians };
  }
  if (typeName === 'CylinderLight') note(prim, 'a cylinder light shines from its centre alone');
  if (!isFlat || profile) return { type: 'point', ...bulb };
  return {
    type: 'area',
    ...common,
    luminanceNits,
    halfWidthWorld: [-width / 2, 0, 0],
    halfHeightWorld: [0, height / 2, 0],
  };
}
