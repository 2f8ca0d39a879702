// The fields of a job that say what stands in front of the camera, and what it wears.
import * as z from 'zod/mini';
import type { TextureSlot, Wrap } from '../scene/material.ts';
import type { Vec3 } from '../scene/scene.ts';
import type { Color } from './color.ts';
import { type MaterialValues, materialFields, SAMPLER_FIELDS, textureSlots } from './material-fields.ts';
import {
  anyNumber,
  boolean,
  color,
  direction,
  fields,
  fileName,
  name,
  nonNegative,
  numberFrom,
  oneOf,
  optional,
  positive,
  vector,
} from './values.ts';

/** What is left out stays as the file was read. */
export interface JobVolume {
  /** Times the grid, the extinction per scene unit. */
  density?: number;
  /** Of the light that it stops, the share that it scatters. */
  color?: Color;
  /** From -0.99, backward, to 0.99, forward. */
  anisotropy?: number;
  /** With a temperature grid, the luminance that its hottest voxel adds per scene unit. */
  emission?: number;
  /** Of that voxel, in kelvin. */
  temperature?: number;
}

/** A model that is scaled, then turned about the fixed axes X, Y and Z in that order, then moved. */
export interface JobObject {
  scene: string;
  /** Of the group that holds its nodes. Default: the file's name without its ending. */
  name?: string;
  position?: Vec3;
  /** Degrees. */
  rotation?: Vec3;
  scale?: number | Vec3;
  /** In place of `scale`: the length of its longest side, or of the one that is named. */
  size?: number | { width?: number; height?: number; depth?: number };
  /** Stands it on `"floor"`, or on a node of the scene or of an earlier object. `position`'s y then lifts it. */
  on?: string;
  /** One of its file's variants, whatever the job's is. */
  variant?: string;
  /** For its OpenVDB volumes. */
  volume?: JobVolume;
}

/** What is left out stays as the slot had it. */
export interface JobTexture {
  file: string;
  uvSet?: number;
  uvTransform?: [number, number, number, number, number, number];
  wrapU?: Wrap;
  wrapV?: Wrap;
  filter?: 'linear' | 'nearest';
}

/** An image that is projected along parallel rays. Its alpha is how much it covers. */
export interface JobLogo {
  file: string;
  /** Of its centre. */
  position: Vec3;
  width: number;
  /** In which it is projected. Default: [0, 0, -1]. */
  direction?: Vec3;
  /** Default: +Y, or -Z for a projection from above. */
  up?: Vec3;
  /** How far it reaches before and behind `position`. Default: its width. */
  depth?: number;
  /** In place of the image's colours. */
  color?: Color;
}

/** Changes to a material. */
export interface JobMaterial extends MaterialValues<Color> {
  /** Starts from glTF's defaults. */
  replace?: boolean;
  /** Starts from this MaterialX document's material. */
  file?: string;
  /** `null` empties a slot. */
  textures?: Partial<Record<TextureSlot, string | JobTexture | null>>;
  /** Gives it this colour, and keeps the light and dark of its textures. */
  tint?: Color;
  logo?: JobLogo;
}

/** Changes to a node and all below it. */
export interface JobInstance {
  visible?: boolean;
  material?: JobMaterial;
}

export interface Staging {
  /** More models, beside `scene` or in its place. */
  objects?: JobObject[];
  /** By a material's name, which may hold `*` and `?`. Later keys win. */
  materials?: Record<string, JobMaterial>;
  /** By a node's name or path, which may hold `*` and `?`. Later keys win. */
  instances?: Record<string, JobInstance>;
  /** In place of the materials of all that neither glows nor is glass. */
  look?: 'materials' | 'clay' | 'wireframe';
  /** Removes what lies on the normal's side of this plane, for every ray. */
  section?: { point: Vec3; normal: Vec3 };
}

/** Its `materials` and `instances` follow the job's own, and its other fields take the place of the job's. */
export interface JobVariant extends Staging {
  /** One of the file's variants. */
  variant?: string;
}

const side = z.optional(positive);
const oneSide = fields({ width: side, height: side, depth: side }, 'a length').check(
  z.refine((size) => Object.keys(size).length === 1, 'one of width, height and depth'),
);
const factor = anyNumber.check(z.refine((value) => value !== 0, 'a number other than 0'));

const volume = fields(
  optional({
    density: nonNegative,
    color,
    anisotropy: numberFrom(-0.99, 0.99),
    emission: nonNegative,
    temperature: numberFrom(0, 100_000),
  }),
  'a volume, such as {"density": 2}',
);

export const PLACEMENT_FIELDS = {
  name,
  position: vector,
  rotation: vector,
  scale: z.union([factor, z.tuple([factor, factor, factor])], 'a number other than 0, or three'),
  size: z.union([positive, oneSide], 'a length, or an object such as {"height": 0.4}'),
  on: name,
  variant: name,
  volume,
};

const object = fields({ scene: fileName, ...optional(PLACEMENT_FIELDS) }, 'an object with a "scene"');

const texture = z.union(
  [fileName, z.null(), fields({ file: fileName, ...optional(SAMPLER_FIELDS) }, 'a texture')],
  'the name of an image, an object with a "file", or null',
);

const logo = fields(
  {
    file: fileName,
    position: vector,
    width: positive,
    ...optional({ direction, up: direction, depth: positive, color }),
  },
  'a logo, with a "file", a "position" and a "width"',
);

const material = fields(
  optional({
    ...materialFields(color, positive),
    replace: boolean,
    file: fileName,
    textures: textureSlots(texture),
    tint: color,
    logo,
  }),
  'changes to a material, such as {"baseColor": "#c33"}',
);

const instance = fields(optional({ visible: boolean, material }), 'changes such as {"visible": false}');

export const SECTION_FIELDS = { point: vector, normal: direction };

export const STAGING_FIELDS = {
  section: fields(SECTION_FIELDS, 'a plane, such as {"point": [0, 1, 0], "normal": [0, 1, 0]}'),
  objects: z.array(object, 'a list of objects'),
  materials: z.record(z.string(), material, "changes by a material's name"),
  instances: z.record(z.string(), instance, "changes by a node's name or path"),
  look: oneOf('materials', 'clay', 'wireframe'),
};

export const variantsField = z.record(
  z.string(),
  fields(optional({ ...STAGING_FIELDS, variant: name }), 'a variant, such as {"materials": {}}'),
  'variants by name',
);
