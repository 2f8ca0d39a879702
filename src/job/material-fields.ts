// What users may set of a material, in a job and in code.
import * as z from 'zod/mini';
import type { Material, TextureSlot } from '../scene/material.ts';
import type { Rgb } from '../scene/scene.ts';
import {
  anyNumber,
  boolean,
  fields,
  nonNegative,
  numberFrom,
  oneOf,
  optional,
  positive,
  wholeNumber,
} from './values.ts';

const share = numberFrom(0, 1);
const wrap = oneOf('repeat', 'clamp', 'mirror');

const PLAIN_FIELDS = {
  name: z.string('a name'),
  alpha: share,
  alphaMode: oneOf('opaque', 'mask', 'blend'),
  alphaCutoff: nonNegative,
  blendCutoff: nonNegative,
  doubleSided: boolean,
  unlit: boolean,
  metallic: share,
  roughness: share,
  normalScale: anyNumber,
  ior: nonNegative,
  specular: share,
  transmission: share,
  dispersion: nonNegative,
  clearcoat: share,
  clearcoatRoughness: share,
  clearcoatNormalScale: anyNumber,
  sheenRoughness: share,
  iridescence: share,
  iridescenceIor: positive,
  iridescenceThicknessNm: z.tuple([nonNegative, nonNegative], 'a least and a greatest thickness'),
  anisotropy: share,
  anisotropyRotationRadians: anyNumber,
  diffuseTransmission: share,
  hair: fields(
    optional({
      absorption: z.tuple([nonNegative, nonNegative, nonNegative], 'three coefficients'),
      eumelanin: nonNegative,
      pheomelanin: nonNegative,
      roughness: share,
      radialRoughness: share,
      scaleAngle: numberFrom(-45, 45),
    }),
    'a fibre, such as {} or {"eumelanin": 1.3}',
  ),
};

export const COLOR_FIELDS = [
  'baseColor',
  'emissive',
  'specularColor',
  'sheenColor',
  'diffuseTransmissionColor',
] as const;

type Colored<Color> = Record<(typeof COLOR_FIELDS)[number], Color> & {
  /** The older model, in place of metallic, roughness and specular; its diffuse colour is `baseColor`. */
  specularGlossiness: { specular: Color; glossiness: number };
  /** Makes the mesh the boundary of a solid; without it transmission is thin-walled. */
  volume: { attenuationColor: Color; attenuationDistance: number };
};

/** glTF's material with its extensions, but for its textures. */
export type MaterialValues<Color = Rgb> = Partial<Pick<Material, keyof typeof PLAIN_FIELDS> & Colored<Color>>;

type Schemas<Values> = { [Name in keyof Values]-?: z.ZodMiniType<NonNullable<Values[Name]>> };

export function materialFields<Color>(
  color: z.ZodMiniType<Color>,
  distance: z.ZodMiniType<number>,
): Schemas<MaterialValues<Color>> {
  return {
    ...PLAIN_FIELDS,
    ...Object.fromEntries(COLOR_FIELDS.map((name) => [name, color])),
    specularGlossiness: fields({ specular: color, glossiness: share }, 'a specular colour and a glossiness'),
    volume: fields({ attenuationColor: color, attenuationDistance: distance }, 'a volume'),
  } as unknown as Schemas<MaterialValues<Color>>;
}

export const SAMPLER_FIELDS = {
  uvSet: wholeNumber(0, 7),
  uvTransform: z.tuple([anyNumber, anyNumber, anyNumber, anyNumber, anyNumber, anyNumber], 'six numbers'),
  wrapU: wrap,
  wrapV: wrap,
  filter: oneOf('linear', 'nearest'),
};

const SLOTS: TextureSlot[] = [
  'baseColor',
  'metallicRoughness',
  'normal',
  'emissive',
  'specular',
  'specularColor',
  'specularGlossiness',
  'transmission',
  'clearcoat',
  'clearcoatRoughness',
  'clearcoatNormal',
  'sheenColor',
  'sheenRoughness',
  'iridescence',
  'iridescenceThickness',
  'anisotropy',
  'diffuseTransmission',
  'diffuseTransmissionColor',
  'alpha',
  'roughness',
  'metallic',
];

export function textureSlots<Value>(texture: z.ZodMiniType<Value>): z.ZodMiniType<Partial<Record<TextureSlot, Value>>> {
  return fields(optional(Object.fromEntries(SLOTS.map((slot) => [slot, texture]))), 'textures by slot');
}
