// The fields of a job that add light: lamps, and the sky.
import * as z from 'zod/mini';
import { length, subtract } from '../scene/matrix.ts';
import type { Vec3 } from '../scene/scene.ts';
import { type Color, linearColor } from './color.ts';
import {
  anyNumber,
  color,
  direction,
  fields,
  fileName,
  nonNegative,
  numberAbove,
  numberFrom,
  optional,
  positive,
  vector,
} from './values.ts';

interface Tinted {
  color?: Color;
  /** A colour temperature, which multiplies `color`. 6500 is white. */
  kelvin?: number;
}

/** A glowing rectangle, which reflections show and the camera does not. */
export interface AreaLight extends Tinted {
  type: 'area';
  position: Vec3;
  /** Default: the model's centre. */
  target?: Vec3;
  /** The side of a square, or width and height. */
  size: number | [number, number];
  /** Luminance in cd/m². It has this or `lumens`. */
  intensity?: number;
  lumens?: number;
}

export interface SunLight extends Tinted {
  type: 'sun';
  /** Where it stands, in degrees, as in `orbit`. */
  azimuth?: number;
  elevation?: number;
  /** In place of those: the direction in which its light travels. */
  direction?: Vec3;
  /** Its apparent diameter in degrees; wider suns cast softer shadows. */
  angle?: number;
  /** Illuminance in lux. */
  intensity?: number;
}

export interface PointLight extends Tinted {
  type: 'point';
  position: Vec3;
  /** Candela, in its brightest direction. Default: that of `ies`, else what gives pi / 2 lux at the target. */
  intensity?: number;
  /** In place of `intensity`: all the light that leaves it. */
  lumens?: number;
  /** Above 0 it is a ball with soft shadows, which reflections show and the camera does not. */
  radius?: number;
  /** An IES file, which gives its intensity in each direction. */
  ies?: string;
  /** Where the file's vertical angle 0 points. Default: straight down. */
  target?: Vec3;
  /** Degrees by which the file's pattern turns about that axis. */
  rotation?: number;
}

export interface SpotLight extends Omit<PointLight, 'type'> {
  type: 'spot';
  /** Default: the model's centre. */
  target?: Vec3;
  /** Degrees from the axis, between which it fades out. */
  innerAngle?: number;
  outerAngle?: number;
}

export type JobLight = AreaLight | SunLight | PointLight | SpotLight;

/** A clear sky with its sun, as bright as the real ones. */
export interface JobSky {
  /** Where the sun stands, in degrees, as in `orbit`. */
  azimuth?: number;
  elevation?: number;
  /** In place of those: degrees north and east, and a moment such as `"2026-06-21T15:30+02:00"`. */
  latitude?: number;
  longitude?: number;
  date?: string;
  /** The azimuth at which north lies. Default: 180, which is -Z. */
  north?: number;
  /** How much dust and mist the air holds: 0 is none, 1 a clear day and 5 a hazy one. */
  haze?: number;
  /** Of the land below the horizon. */
  groundColor?: Color;
}

export const elevation = numberFrom(-90, 90, 'an elevation from -90 to 90 degrees');

export const apart = z.refine<{ position?: Vec3; target?: Vec3 }>(
  ({ position, target }) => !position || !target || length(subtract(position, target)) > 0,
  'a position and a target that differ',
);

/** A field that the others make necessary. */
function needs(
  field: string,
  expected: string,
  when: (value: Record<string, unknown>) => boolean,
): z.core.$ZodCheck<object> {
  return z.check(({ value, issues }: z.core.ParsePayload<object>) => {
    const given = value as Record<string, unknown>;
    if (given[field] !== undefined || !when(given)) return;
    issues.push({ code: 'custom', path: [field], input: undefined, message: expected });
  });
}

const TINT_FIELDS = { color, kelvin: numberFrom(1000, 15_000, 'kelvin from 1000 to 15000') };
const LAMP_FIELDS = { ...TINT_FIELDS, target: vector, intensity: nonNegative, lumens: nonNegative };
const POINT_FIELDS = { ...LAMP_FIELDS, radius: nonNegative, ies: fileName, rotation: anyNumber };

const areaLight = fields(
  {
    type: z.literal('area'),
    position: vector,
    size: z.union([positive, z.tuple([positive, positive])], 'a side, or a width and a height'),
    ...optional(LAMP_FIELDS),
  },
  'a light',
).check(
  apart,
  needs('intensity', 'a luminance in cd/m², unless "lumens" is given', ({ lumens }) => lumens === undefined),
);

const sunLight = fields(
  {
    type: z.literal('sun'),
    ...optional({ ...TINT_FIELDS, azimuth: anyNumber, elevation, direction }),
    ...optional({ angle: numberFrom(0, 90), intensity: nonNegative }),
  },
  'a light',
);

const pointLight = fields({ type: z.literal('point'), position: vector, ...optional(POINT_FIELDS) }, 'a light');

const spotLight = fields(
  {
    type: z.literal('spot'),
    position: vector,
    ...optional(POINT_FIELDS),
    innerAngle: z.optional(numberFrom(0, 90, 'degrees from the axis, from 0 to 90')),
    outerAngle: z.optional(numberAbove(0, 90, 'degrees from the axis, above 0 and up to 90')),
  },
  'a light',
).check(
  apart,
  z.refine(({ innerAngle = 0, outerAngle = 90 }) => innerAngle <= outerAngle, 'an innerAngle within the outerAngle'),
);

export const lightsField = z.array(
  z.discriminatedUnion(
    'type',
    [areaLight, sunLight, pointLight.check(apart), spotLight],
    'a light of type "point", "spot", "area" or "sun"',
  ),
  'a list of lights',
);

const DATE = 'a date and time with its offset from UTC, such as "2026-06-21T15:30+02:00"';

export const SKY_FIELDS = {
  azimuth: anyNumber,
  elevation,
  latitude: numberFrom(-90, 90, 'degrees north, from -90 to 90'),
  longitude: numberFrom(-180, 180, 'degrees east, from -180 to 180'),
  date: z.union(
    [-1, undefined].map((precision) => z.iso.datetime({ offset: true, precision, error: DATE })),
    DATE,
  ),
  north: anyNumber,
  haze: numberFrom(0, 10),
  groundColor: color,
};

export const skyField = fields(optional(SKY_FIELDS), 'an object, such as {} or {"elevation": 20}');

const WHITE = 'kelvin from 2000 to 15000, or a colour with some of every channel';

export const whiteBalanceField = z.union(
  [numberFrom(2000, 15_000, WHITE), color.check(z.refine((value) => Math.min(...linearColor(value)) > 1e-6, WHITE))],
  WHITE,
);
