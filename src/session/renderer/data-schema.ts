// What scenes built in code, and edits, may hold. Long arrays are checked as they are copied.
import * as z from 'zod/mini';
import { materialFields, SAMPLER_FIELDS, textureSlots } from '../../job/material-fields.ts';
import {
  direction,
  fields,
  nonNegative,
  numberFrom,
  optional,
  positive,
  vector,
  wholeNumber,
} from '../../job/values.ts';
import type { ImagePixels } from '../scene-data.ts';

const name = z.string('a name');
const color = z.tuple([nonNegative, nonNegative, nonNegative], 'three linear numbers');
const angle = numberFrom(0, Math.PI / 2, 'radians from 0 to π/2');
const distance = z.custom<number>((value) => typeof value === 'number' && value > 0, 'a distance above 0');

const isArray = (value: unknown): value is ArrayLike<number> => Array.isArray(value) || ArrayBuffer.isView(value);
const numbers = z.custom<ArrayLike<number>>(isArray, 'an array of numbers');

export const matrix = z.custom<ArrayLike<number>>(
  (value) => isArray(value) && value.length === 16 && Array.from(value).every(Number.isFinite),
  '16 finite numbers',
);

function isImage(value: unknown): boolean {
  const { width = 0, height = 0, data } = (value ?? {}) as Partial<ImagePixels>;
  const isWhole = data instanceof Uint8Array || data instanceof Uint8ClampedArray || data instanceof Uint16Array;
  return [width, height].every((side) => Number.isInteger(side) && side > 0) && isWhole;
}

const texture = fields(
  {
    // Not parsed field by field, since images are told apart by identity.
    image: z.custom<ImagePixels>(isImage, 'a width, a height and 8-bit or 16-bit rgba data'),
    ...optional(SAMPLER_FIELDS),
  },
  'a texture',
);

export const materialSchema = fields(
  optional({ ...materialFields(color, distance), textures: textureSlots(texture) }),
  'a material',
);

const anyLamp = optional({ name, color });
const pointLamp = { ...anyLamp, positionWorld: vector, intensityCandela: nonNegative, range: z.optional(distance) };
const cone = { directionWorld: direction, innerConeRadians: angle, outerConeRadians: angle };
const sunlight = { directionWorld: direction, illuminanceLux: nonNegative, angularRadiusRadians: z.optional(angle) };
const panel = { positionWorld: vector, halfWidthWorld: direction, halfHeightWorld: direction };

export const lampSchema = z.discriminatedUnion(
  'type',
  [
    fields({ type: z.literal('point'), ...pointLamp }, 'a lamp'),
    fields({ type: z.literal('spot'), ...pointLamp, ...cone }, 'a lamp'),
    fields({ type: z.literal('directional'), ...anyLamp, ...sunlight }, 'a lamp'),
    fields({ type: z.literal('area'), ...anyLamp, ...panel, luminanceNits: nonNegative }, 'a lamp'),
  ],
  'a lamp of type "point", "spot", "directional" or "area"',
);

const primitive = fields(
  {
    positions: numbers,
    ...optional({
      indices: numbers,
      normals: numbers,
      tangents: numbers,
      uvs: z.array(z.optional(numbers), 'a list of UV sets'),
      colors: numbers,
      material: wholeNumber(0, 2 ** 31),
    }),
  },
  'a primitive',
);

export const meshSchema = fields({ primitives: z.array(primitive, 'a list of primitives') }, 'a mesh');

const anObject = z.custom<object>((value) => typeof value === 'object' && value !== null, 'an object');
const instance = fields({ mesh: anObject, ...optional({ name, worldFromObject: matrix }) }, 'an instance');

export const sceneSchema = fields(
  {
    instances: z.array(instance, 'a list of instances'),
    ...optional({
      materials: z.array(anObject, 'a list of materials'),
      lamps: z.array(anObject, 'a list of lamps'),
      ground: fields({ centerWorld: vector, fadeStartRadius: nonNegative, fadeEndRadius: positive }, 'a ground').check(
        z.refine((ground) => ground.fadeStartRadius < ground.fadeEndRadius, 'a fade that ends after it starts'),
      ),
    }),
  },
  'a scene',
);

const byKey = z.record(z.string(), anObject, 'changes by name or position');
const moves = z.record(z.string(), fields({ worldFromObject: matrix }, 'a transform'), 'changes by name or position');

export const editSchema = fields(optional({ materials: byKey, lamps: byKey, instances: moves }), 'an edit');
