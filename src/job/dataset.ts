// The fields of a job that make its pictures a dataset: labels, and what is drawn at random for each view.
import * as z from 'zod/mini';
import type { Vec3 } from '../scene/scene.ts';
import type { Color } from './color.ts';
import {
  anyNumber,
  boolean,
  color,
  fields,
  fileName,
  name,
  nonNegative,
  numberFrom,
  oneOf,
  optional,
  positive,
  wholeNumber,
} from './values.ts';

/** `true` labels each object, or else the model. An object gives each category the names of its nodes. */
export type JobLabels = boolean | Record<string, string | string[]>;

/** The least and the most, between which any number is as likely. */
export type Range = [number, number];

export interface RandomFinish {
  /** Any colour, or one of these. */
  tint?: 'any' | Color[];
  roughness?: Range;
}

/** Each node that the key stands for has a draw of its own. */
export interface RandomInstance extends RandomFinish {
  /** The furthest that it moves, either way along each axis. */
  move?: Vec3;
  /** The most degrees that it turns either way: about +Y, or about each axis. */
  turn?: number | Vec3;
  scale?: Range;
}

export interface JobRandom {
  /** Draws for each of the job's views. Default: 1. */
  count?: number;
  light?: {
    /** Degrees about +Y, added for the environment and the job's lights. */
    rotation?: Range;
    /** Multiplies them. */
    intensity?: Range;
    /** Environment maps, one of which is the job's. */
    files?: string[];
  };
  materials?: Record<string, RandomFinish>;
  instances?: Record<string, RandomInstance>;
}

function rangeOf(value: z.ZodMiniType<number>): z.ZodMiniType<Range> {
  const expected = 'a least and a greatest value';
  return z.tuple([value, value], expected).check(z.refine(([least, most]) => least <= most, expected));
}

const some = <Item>(item: z.ZodMiniType<Item>, expected: string): z.ZodMiniType<Item[]> =>
  z.array(item, expected).check(z.minLength(1, expected));

const reaches = z.tuple([nonNegative, nonNegative, nonNegative], 'three numbers of 0 or more');
const FINISH = {
  tint: z.union([oneOf('any'), some(color, 'some colours')], '"any", or a list of colours'),
  roughness: rangeOf(numberFrom(0, 1)),
};
const PLACE = { move: reaches, turn: z.union([nonNegative, reaches], 'degrees, or three'), scale: rangeOf(positive) };
const LIGHT = { rotation: rangeOf(anyNumber), intensity: rangeOf(nonNegative), files: some(fileName, 'some maps') };

export const DATASET_FIELDS = {
  labels: z.union(
    [boolean, z.record(z.string(), z.union([name, some(name, 'some names')], "a node's name, or a list of them"))],
    'true, or the names of nodes by category',
  ),
  random: fields(
    optional({
      count: wholeNumber(1, 1_000_000),
      light: fields(optional(LIGHT), 'an object such as {"rotation": [0, 360]}'),
      materials: z.record(z.string(), fields(optional(FINISH), 'an object such as {"tint": "any"}'), 'draws by name'),
      instances: z.record(
        z.string(),
        fields(optional({ ...FINISH, ...PLACE }), 'an object such as {"turn": 180}'),
        'draws by name',
      ),
    }),
    'an object with a "light", "materials" or "instances"',
  ),
};
