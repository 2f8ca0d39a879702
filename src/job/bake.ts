// The field that makes a job's picture a map of a surface.
import * as z from 'zod/mini';
import { boolean, fields, name, oneOf, optional, positive, wholeNumber } from './values.ts';

export const BAKED_MAPS = [
  'color',
  'irradiance',
  'direct',
  'indirect',
  'occlusion',
  'normal',
  'baseColor',
  'roughness',
  'metallic',
] as const;

export type BakedMap = (typeof BAKED_MAPS)[number];

/** docs/baking.md gives every field's meaning and default. */
export interface JobBake {
  /** Default: `"color"`, the surface as it is lit. */
  map?: BakedMap;
  /** Nodes by name or path, which may hold `*` and `?`. Default: all. */
  instance?: string | string[];
  /** For `normal`: the nodes that hold the detail. */
  from?: string | string[];
  /** How far `occlusion` looks, and how far `from` may lie on either side. */
  distance?: number;
  /** The model's own UV set to bake into. */
  uvSet?: number;
  /** Default: never for a picture, and for a .glb only if it has no usable UV set. */
  unwrap?: boolean;
  /** How many maps an unwrapped model is spread over. */
  atlases?: number;
  /** The texels that each unwrapped chart has around it. */
  margin?: number;
  /** For a .glb: the map goes into the vertices' colours. */
  vertexColors?: boolean;
}

const names = z.union([name, z.array(name).check(z.minLength(1, 'some names'))], "a node's name, or a list of them");

export const BAKE_FIELDS = {
  map: oneOf(...BAKED_MAPS),
  instance: names,
  from: names,
  distance: positive,
  uvSet: wholeNumber(0, 99),
  unwrap: boolean,
  atlases: wholeNumber(1, 64),
  margin: wholeNumber(1, 64),
  vertexColors: boolean,
};

export const bakeField = fields(optional(BAKE_FIELDS), 'an object, such as {"map": "occlusion"}');

/** Whether an output is the model with its maps, and not a picture. */
export const isModelFile = (file: string): boolean => /\.glb$/i.test(file);
