// Each of pbrt's materials in terms of the layered model.
import * as g from '../../scene/graph/build.ts';
import { survey } from '../../scene/graph/evaluate.ts';
import type { GraphNode } from '../../scene/graph/graph.ts';
import type { Inputs } from '../../scene/graph/inputs.ts';
import type { Material } from '../../scene/material.ts';
import { scale } from '../../scene/matrix.ts';
import { mediumFromAlbedo } from '../../scene/medium.ts';
import type { Rgb } from '../../scene/scene.ts';
import { clamp } from '../shared/numbers.ts';
import type { Entity } from './entity.ts';
import { mediumFrom } from './media.ts';
import { COPPER } from './spectra.ts';
import type { Textures } from './textures.ts';

export interface Finish extends Partial<Material> {
  /** What may vary over the surface. */
  inputs: Inputs;
}

type Convert = (entity: Entity, textures: Textures) => Promise<Finish>;

const WHITE: Rgb = [1, 1, 1];
const CLEAR = { attenuationColor: WHITE, attenuationDistance: Infinity };
const COAT_IOR = 1.5;
/** Below this width a lobe is a mirror, which has no anisotropy. */
const LEAST_ALPHA = 0.002;

export function matte(baseColor: g.Operand = 0.5): Finish {
  return { inputs: { baseColor }, specular: 0 };
}

/** The width of the microfacets' distribution along u and v. */
async function alphasOf(entity: Entity, textures: Textures, prefix = ''): Promise<GraphNode[]> {
  const read = (axis: string): Promise<GraphNode | undefined> =>
    textures.value(entity, `${prefix}${axis}roughness`, 'float');
  const both = (await read('')) ?? g.node(0);
  const power = (entity.bool('remaproughness') ?? true) ? 0.5 : 1;
  const given = [(await read('u')) ?? both, (await read('v')) ?? both];
  const [u, v] = given.map((value) => g.power(g.clamp(value), power));
  return [u, given[0] === given[1] ? u : v];
}

/** One roughness for both directions. Ours is the root of the width. */
function evenRoughness(entity: Entity, [u, v]: GraphNode[]): GraphNode {
  if (u !== v && !g.isAlways(g.subtract(u, v), 0)) entity.note('one roughness takes the place of those along u and v');
  return g.sqrt(g.mix(u, v, 0.5));
}

async function surfaceOf(
  entity: Entity,
  textures: Textures,
  baseColor: g.Operand,
  { prefix = '', isEven = false } = {},
): Promise<Finish> {
  const alphas = await alphasOf(entity, textures, prefix);
  const [u, v] = alphas.map((alpha) => g.constantOf(alpha)?.[0] ?? Number.NaN);
  if (isEven || !(Math.abs(u - v) > LEAST_ALPHA))
    return { inputs: { baseColor, roughness: evenRoughness(entity, alphas) } };
  const [narrow, wide] = [Math.max(Math.min(u, v), LEAST_ALPHA), Math.max(u, v)];
  return {
    inputs: { baseColor, roughness: Math.sqrt(narrow) },
    anisotropy: Math.sqrt((wide - narrow) / (1 - narrow)),
    anisotropyRotationRadians: u > v ? 0 : Math.PI / 2,
  };
}

/** A parameter that we cannot vary over the surface. */
async function plainColor(entity: Entity, textures: Textures, name: string): Promise<Rgb | undefined> {
  const value = await textures.value(entity, name, 'spectrum');
  if (value && !g.constantOf(value)) entity.note(`"${name}" cannot vary, so its mean is used`);
  return value && ((await survey(value)).mean.slice(0, 3) as Rgb);
}

async function metalOf(entity: Entity, textures: Textures, prefix = '', coatIor = 1): Promise<Finish> {
  const value = await textures.value(entity, 'reflectance', 'spectrum');
  const reflectance = value && g.constantOf(value)?.slice(0, 3);
  const varying = reflectance ? undefined : value;
  const surface = { ...(await surfaceOf(entity, textures, varying ?? 1, { prefix })), metallic: 1 };
  if (varying) {
    entity.note("a textured reflectance follows Schlick's curve");
    return surface;
  }
  const given = reflectance?.map((value) => 2 * Math.sqrt(1 / (1 - clamp(value, 0, 0.9999)) - 1)) as Rgb | undefined;
  const eta = given ? WHITE : ((await plainColor(entity, textures, `${prefix}eta`)) ?? COPPER.eta);
  const k = given ?? (await plainColor(entity, textures, `${prefix}k`)) ?? COPPER.k;
  const under = (index: Rgb, least: number): Rgb => index.map((value) => clamp(value / coatIor, least, 1e4)) as Rgb;
  return { ...surface, conductor: { eta: under(eta, 1e-3), k: under(k, 0) } };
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
  const albedo = g.multiply(g.clamp((await textures.value(entity, 'reflectance', 'spectrum')) ?? 0.5), through);
  const deepened = g.divide(g.multiply(albedo, 1 - inner), g.complement(g.multiply(albedo, inner)));
  return { ...(await surfaceOf(entity, textures, deepened)), ior };
};

const coatedConductor: Convert = async (entity, textures) => {
  const { ior } = entity.refraction('interface.eta', COAT_IOR);
  entity.note(`a clearcoat of index ${COAT_IOR} stands in for the walk between its layers`);
  const metal = await metalOf(entity, textures, 'conductor.', ior);
  const coat = evenRoughness(entity, await alphasOf(entity, textures, 'interface.'));
  const baseColor = g.multiply(metal.inputs.baseColor ?? 1, coatTransmittance(entity, 1.15));
  return { ...metal, clearcoat: 1, inputs: { ...metal.inputs, baseColor, clearcoatRoughness: coat } };
};

const thinDielectric: Convert = async (entity) => {
  entity.note('it is exact head-on, and reflects a little less at a slant');
  const { ior } = entity.refraction('eta', 1.5);
  const oneSide = ((ior - 1) / (ior + 1)) ** 2;
  // The index at which one surface reflects as much as the sheet's two.
  const root = Math.min(Math.sqrt((2 * oneSide) / (1 + oneSide)), 0.999);
  return { inputs: {}, transmission: 1, roughness: 0, ior: (1 + root) / (1 - root) };
};

const diffuseTransmission: Convert = async (entity, textures) => {
  const factor = entity.within('scale', 0) ?? 1;
  const read = async (name: string): Promise<GraphNode> =>
    g.clamp(g.multiply((await textures.value(entity, name, 'spectrum')) ?? 0.25, factor));
  const [reflected, passed] = [await read('reflectance'), await read('transmittance')];
  const sum = g.add(g.largest(reflected), g.largest(passed));
  if ((g.constantOf(sum)?.[0] ?? 0) > 1.001) entity.note('its reflectance and transmittance are cut to a sum of 1');
  const share = g.divide(g.largest(passed), sum);
  const baseColor = g.divide(reflected, g.complement(share));
  return {
    specular: 0,
    inputs: { baseColor, diffuseTransmission: share, diffuseTransmissionColor: g.divide(passed, share) },
  };
};

/** Light goes in and out diffusely, as in pbrt's own model, so that every kind of lamp can be sampled where it leaves. */
const subsurface: Convert = async (entity, textures) => {
  const solid = { ...(await surfaceOf(entity, textures, 0)), ior: entity.refraction('eta', 1.33).ior };
  const surface = { ...solid, volume: CLEAR, diffuseTransmission: 1 };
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
    const value = await textures.value(entity, name, type);
    const constant = value && (g.constantOf(value)?.slice(0, 3) as Rgb | undefined);
    return !value || constant ? constant : void entity.note(`the texture of "${name}" is ignored`);
  };
  const number = async (name: string): Promise<number | undefined> => (await even(name, 'float'))?.[0];
  const absorption = await even('sigma_a', 'spectrum');
  const colorOf = (name: string): Promise<GraphNode | undefined> => textures.value(entity, name, 'spectrum');
  const color = absorption ? undefined : ((await colorOf('reflectance')) ?? (await colorOf('color')));
  const [eumelanin, pheomelanin] =
    absorption || color ? [0, 0] : [await number('eumelanin'), await number('pheomelanin')];
  return {
    inputs: { baseColor: color ?? 1 },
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
    diffuse: async (entity, textures) => matte(await textures.value(entity, 'reflectance', 'spectrum')),
    conductor: (entity, textures) => metalOf(entity, textures),
    dielectric: async (entity, textures) => ({
      ...(await surfaceOf(entity, textures, 1, { isEven: true })),
      ...entity.refraction('eta', 1.5),
      ...{ transmission: 1, volume: CLEAR, iorIsRelative: true },
    }),
    thindielectric: thinDielectric,
    coateddiffuse: coatedDiffuse,
    coatedconductor: coatedConductor,
    diffusetransmission: diffuseTransmission,
    subsurface,
    hair,
  } satisfies Record<string, Convert>),
);
