// Each of pbrt's materials in terms of the layered model.
import type { Material } from '../../scene/material.ts';
import { scale } from '../../scene/matrix.ts';
import { mediumFromAlbedo } from '../../scene/medium.ts';
import type { Rgb } from '../../scene/scene.ts';
import { clamp } from '../shared/numbers.ts';
import {
  bake,
  colorSlot,
  combine,
  grey,
  isConstant,
  mapPaint,
  multiplyPaints,
  type Paint,
  roughnessSlot,
} from '../shared/paint.ts';
import type { Entity } from './entity.ts';
import { mediumFrom } from './media.ts';
import { COPPER } from './spectra.ts';
import type { Textures } from './textures.ts';

/** The base colour stays a paint, since a shape's alpha has to go into the same texture. */
export interface Finish extends Partial<Material> {
  color: Paint;
}

type Convert = (entity: Entity, textures: Textures) => Promise<Finish>;

const WHITE = grey(1);
const CLEAR = { attenuationColor: WHITE, attenuationDistance: Infinity };
const COAT_IOR = 1.5;
/** Below this width a lobe is a mirror, which has no anisotropy. */
const LEAST_ALPHA = 0.002;

export function matte(color: Paint = grey(0.5)): Finish {
  return { color, specular: 0 };
}

/** The width of the microfacets' distribution along u and v. */
async function alphasOf(entity: Entity, textures: Textures, prefix = ''): Promise<Paint[]> {
  const read = (axis: string): Promise<Paint | undefined> =>
    textures.paint(entity, `${prefix}${axis}roughness`, 'float');
  const both = (await read('')) ?? grey(0);
  const power = (entity.bool('remaproughness') ?? true) ? 0.5 : 1;
  return [(await read('u')) ?? both, (await read('v')) ?? both].map((paint) =>
    mapPaint(paint, (value) => clamp(value) ** power),
  );
}

/** One roughness for both directions. Ours is the root of the width. */
function evenRoughness(entity: Entity, [u, v]: Paint[]): Paint {
  const source = (paint: Paint): number | string => (isConstant(paint) ? paint[0] : paint.name);
  if (source(u) !== source(v)) entity.note('one roughness takes the place of those along u and v');
  return combine([u, v], (_, [a, b]) => Math.sqrt((a[0] + b[0]) / 2));
}

async function roughnessOf(
  entity: Entity,
  textures: Textures,
  { prefix = '', metallic = 0, isEven = false } = {},
): Promise<Partial<Material>> {
  const [u, v] = await alphasOf(entity, textures, prefix);
  if (isConstant(u) && isConstant(v) && !isEven && Math.abs(u[0] - v[0]) > LEAST_ALPHA) {
    const [narrow, wide] = [Math.max(Math.min(u[0], v[0]), LEAST_ALPHA), Math.max(u[0], v[0])];
    const anisotropy = Math.sqrt((wide - narrow) / (1 - narrow));
    return {
      metallic,
      roughness: Math.sqrt(narrow),
      anisotropy,
      anisotropyRotationRadians: u[0] > v[0] ? 0 : Math.PI / 2,
    };
  }
  const { texture, ...factors } = roughnessSlot(evenRoughness(entity, [u, v]), grey(metallic));
  return { ...factors, textures: texture ? { metallicRoughness: texture } : {} };
}

/** A parameter that we cannot vary over the surface. */
async function plainColor(entity: Entity, textures: Textures, name: string): Promise<Rgb | undefined> {
  const paint = await textures.paint(entity, name, 'spectrum');
  if (!paint || isConstant(paint)) return paint;
  entity.note(`"${name}" cannot vary, so its value in the middle of the texture is used`);
  return (await paint.load())(0.5, 0.5).map((value) => clamp(value, 0, 1e9)) as Rgb;
}

async function metalOf(entity: Entity, textures: Textures, prefix = '', coatIor = 1): Promise<Finish> {
  const surface = await roughnessOf(entity, textures, { prefix, metallic: 1 });
  const reflectance = await textures.paint(entity, 'reflectance', 'spectrum');
  if (reflectance && !isConstant(reflectance)) {
    entity.note("a textured reflectance follows Schlick's curve");
    return { ...surface, color: reflectance };
  }
  const given = reflectance?.map((value) => 2 * Math.sqrt(1 / (1 - clamp(value, 0, 0.9999)) - 1)) as Rgb | undefined;
  const eta = given ? WHITE : ((await plainColor(entity, textures, `${prefix}eta`)) ?? COPPER.eta);
  const k = given ?? (await plainColor(entity, textures, `${prefix}k`)) ?? COPPER.k;
  const under = (index: Rgb, least: number): Rgb => index.map((value) => clamp(value / coatIor, least, 1e4)) as Rgb;
  return { ...surface, color: WHITE, conductor: { eta: under(eta, 1e-3), k: under(k, 0) } };
}

/** The share of diffuse light that a surface reflects back inside (Egan and Hilgeman's fit). */
function innerReflectance(ior: number): number {
  return clamp(-1.44 / ior ** 2 + 0.71 / ior + 0.668 + 0.0636 * ior, 0, 0.99);
}

/** What is left of light that crosses a coat twice. Its extinction is 1. */
function coatTransmittance(entity: Entity, slant: number): number {
  entity.pass('maxdepth', 'nsamples');
  if (!entity.color('albedo')?.some(Boolean)) entity.pass('g');
  else entity.note('its coat scatters no light');
  return Math.exp(-2 * slant * (entity.within('thickness', 0) ?? 0.01));
}

const coatedDiffuse: Convert = async (entity, textures) => {
  entity.note('a closed form stands in for the walk between its layers');
  const { ior } = entity.refraction('eta', COAT_IOR);
  const [inner, through] = [innerReflectance(Math.max(ior, 1)), coatTransmittance(entity, 1.5)];
  // Light that the coat sends back in meets the base again, which deepens its colour.
  const deepen = (value: number): number =>
    ((1 - inner) * clamp(value) * through) / (1 - inner * clamp(value) * through);
  const color = mapPaint((await textures.paint(entity, 'reflectance', 'spectrum')) ?? grey(0.5), deepen);
  return { ...(await roughnessOf(entity, textures)), color, ior };
};

const coatedConductor: Convert = async (entity, textures) => {
  const { ior } = entity.refraction('interface.eta', COAT_IOR);
  entity.note(`a clearcoat of index ${COAT_IOR} stands in for the walk between its layers`);
  const metal = await metalOf(entity, textures, 'conductor.', ior);
  const coat = evenRoughness(entity, await alphasOf(entity, textures, 'interface.'));
  return {
    ...metal,
    color: multiplyPaints(metal.color, grey(coatTransmittance(entity, 1.15))),
    clearcoat: 1,
    clearcoatRoughness: isConstant(coat) ? coat[0] : 1,
    textures: { ...metal.textures, ...(isConstant(coat) ? {} : { clearcoatRoughness: bake(coat, 'linear') }) },
  };
};

const thinDielectric: Convert = async (entity) => {
  entity.note('it is exact head-on, and reflects a little less at a slant');
  const { ior } = entity.refraction('eta', 1.5);
  const oneSide = ((ior - 1) / (ior + 1)) ** 2;
  // The index at which one surface reflects as much as the sheet's two.
  const root = Math.min(Math.sqrt((2 * oneSide) / (1 + oneSide)), 0.999);
  return { color: WHITE, transmission: 1, roughness: 0, ior: (1 + root) / (1 - root) };
};

const diffuseTransmission: Convert = async (entity, textures) => {
  const factor = entity.within('scale', 0) ?? 1;
  const read = async (name: string): Promise<Paint> =>
    mapPaint((await textures.paint(entity, name, 'spectrum')) ?? grey(0.25), (value) => clamp(value * factor));
  const sides = [await read('reflectance'), await read('transmittance')];
  const shareOf = ([front, back]: Rgb[]): number => Math.max(...back) / (Math.max(...front) + Math.max(...back) || 1);
  const share = combine(sides, (_, values) => shareOf(values));
  const front = combine(sides, (channel, values) => values[0][channel] / (1 - shareOf(values) || 1));
  const back = combine(sides, (channel, values) => values[1][channel] / (shareOf(values) || 1));
  if ([front, back].some((paint) => isConstant(paint) && Math.max(...paint) > 1.001))
    entity.note('its reflectance and transmittance are cut to a sum of 1');
  const { factor: diffuseTransmissionColor, texture } = colorSlot(back);
  const varying = texture && { diffuseTransmissionColor: texture, diffuseTransmission: bake(WHITE, 'linear', share) };
  return {
    ...matte(front),
    diffuseTransmission: isConstant(share) ? share[0] : 1,
    diffuseTransmissionColor,
    textures: varying ?? {},
  };
};

/** Light goes in and out diffusely, as in pbrt's own model, so that every kind of lamp can be sampled where it leaves. */
const subsurface: Convert = async (entity, textures) => {
  const solid = { ...(await roughnessOf(entity, textures)), ior: entity.refraction('eta', 1.33).ior };
  const surface = { ...solid, color: grey(0), volume: CLEAR, diffuseTransmission: 1 };
  const preset = entity.string('name');
  if (preset || entity.color('sigma_a') || entity.color('sigma_s'))
    return { ...surface, subsurface: mediumFrom(entity, preset) };
  const albedo = await plainColor(entity, textures, 'reflectance');
  if (!albedo) return { ...surface, subsurface: mediumFrom(entity, 'Wholemilk') };
  const path = scale((await plainColor(entity, textures, 'mfp')) ?? WHITE, entity.within('scale', 0) ?? 1);
  const extinction = path.map((distance) => 1 / Math.max(distance, 1e-9)) as Rgb;
  return { ...surface, subsurface: mediumFromAlbedo(albedo, extinction) };
};

async function hair(entity: Entity, textures: Textures): Promise<Finish> {
  const even = async (name: string, type: 'float' | 'spectrum'): Promise<Rgb | undefined> => {
    const paint = await textures.paint(entity, name, type);
    return !paint || isConstant(paint) ? paint : void entity.note(`the texture of "${name}" is ignored`);
  };
  const number = async (name: string): Promise<number | undefined> => (await even(name, 'float'))?.[0];
  const absorption = await even('sigma_a', 'spectrum');
  const colorOf = (name: string): Promise<Paint | undefined> => textures.paint(entity, name, 'spectrum');
  const color = absorption ? undefined : ((await colorOf('reflectance')) ?? (await colorOf('color')));
  const [eumelanin, pheomelanin] =
    absorption || color ? [0, 0] : [await number('eumelanin'), await number('pheomelanin')];
  return {
    color: color ?? WHITE,
    ior: (await number('eta')) ?? 1.55,
    hair: {
      absorption,
      eumelanin: eumelanin ?? (pheomelanin === undefined ? 1.3 : 0),
      pheomelanin,
      roughness: await number('beta_m'),
      radialRoughness: await number('beta_n'),
      scaleAngle: await number('alpha'),
    },
  };
}

export const FINISHES = new Map<string, Convert>(
  Object.entries({
    diffuse: async (entity, textures) => matte(await textures.paint(entity, 'reflectance', 'spectrum')),
    conductor: (entity, textures) => metalOf(entity, textures),
    dielectric: async (entity, textures) => ({
      ...(await roughnessOf(entity, textures, { isEven: true })),
      ...entity.refraction('eta', 1.5),
      ...{ color: WHITE, transmission: 1, volume: CLEAR, iorIsRelative: true },
    }),
    thindielectric: thinDielectric,
    coateddiffuse: coatedDiffuse,
    coatedconductor: coatedConductor,
    diffusetransmission: diffuseTransmission,
    subsurface,
    hair,
  } satisfies Record<string, Convert>),
);
