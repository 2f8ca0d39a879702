// A BSDF or a surface shader in terms of the layered model, and the material that it becomes.
import * as g from '../../scene/graph/build.ts';
import { survey } from '../../scene/graph/evaluate.ts';
import type { GraphNode, Vec4 } from '../../scene/graph/graph.ts';
import { type Inputs, withInputs } from '../../scene/graph/inputs.ts';
import { createMaterial, type Material, type OpenPbrLayers, PLAIN_LAYERS } from '../../scene/material.ts';
import { mediumFromAlbedo } from '../../scene/medium.ts';
import type { Rgb } from '../../scene/vectors.ts';

/** `anisotropy` is 1 less the ratio of the widths, as with `OpenPbrLayers`. A lobe that is missing has no weight. */
export interface Lobes extends Inputs {
  /** Of the dielectric's reflection. */
  ior?: g.Operand;
  /** glTF's measure, in place of `anisotropy`. */
  anisotropyStrength?: g.Operand;
  /** From the tangent toward the bitangent. */
  anisotropyRadians?: g.Operand;
}

/** What must be the same all over a surface. */
type Uniform =
  'clearcoatIor' | 'clearcoatDarkening' | 'clearcoatAnisotropy' | 'iridescenceIor' | 'dispersion' | 'alphaCutoff';

export interface Shading {
  lobes: Lobes;
  uniforms?: Partial<Record<Uniform, g.Operand>>;
  /** Makes it a solid that transmission refracts into. The coefficients are per unit of length. */
  glass?: { ior: g.Operand; absorption?: g.Operand; scattering?: g.Operand; anisotropy?: g.Operand };
  /** Makes it a solid in which diffuse transmission walks, and comes out with `diffuseTransmissionColor`. */
  subsurface?: { radius: g.Operand; anisotropy: g.Operand };
  /** Scales a BSDF. The lobes have yet to take it in. */
  weight?: g.Operand;
}

export const has = (lobe: g.Operand | undefined): lobe is g.Operand => lobe !== undefined && !g.isAlways(lobe, 0);
export const f0Of = (ior: g.Operand): GraphNode => g.square(g.divide(g.subtract(ior, 1), g.add(ior, 1)));

/** A walk that hardly ever ends would take too long. */
const BRIGHTEST_WALK = 0.995;

const rgb = ([red, green, blue]: Vec4): Rgb => [red, green, blue];

type Fix = (name: string, value: g.Operand) => Promise<Vec4>;

async function solidOf({ glass, subsurface }: Shading, lobes: Lobes, fix: Fix): Promise<Partial<Material>> {
  const clear = { attenuationColor: [1, 1, 1] as Rgb, attenuationDistance: Infinity };
  if (subsurface && has(lobes.diffuseTransmission)) {
    // The medium has the brightest of the colours, and the surface tints the light down to that of each point.
    const color = lobes.diffuseTransmissionColor ?? 1;
    const albedo = rgb((await survey(color)).peak).map((value) =>
      Math.min(Math.max(value, 1e-4), BRIGHTEST_WALK),
    ) as Rgb;
    lobes.diffuseTransmissionColor = g.constantOf(color) ? 1 : g.divide(color, albedo);
    const extinction = rgb(await fix('subsurface radius', g.divide(1, g.max(subsurface.radius, 1e-6))));
    const [anisotropy] = await fix('subsurface anisotropy', subsurface.anisotropy);
    // Forward scattering needs more of it for the same colour.
    const { absorption, scattering } = mediumFromAlbedo(albedo, extinction);
    const similar = scattering.map((value) => value / Math.max(1 - anisotropy, 0.01)) as Rgb;
    return { volume: clear, subsurface: { absorption, scattering: similar, anisotropy } };
  }
  if (!glass || !has(lobes.transmission)) return {};
  const absorption = rgb(await fix('absorption', glass.absorption ?? 0));
  if (has(glass.scattering)) {
    const [anisotropy] = await fix('scattering anisotropy', glass.anisotropy ?? 0);
    return {
      volume: clear,
      subsurface: { absorption, scattering: rgb(await fix('scattering', glass.scattering)), anisotropy },
    };
  }
  const strongest = Math.max(...absorption);
  if (!(strongest > 0)) return { volume: clear };
  const attenuationColor = absorption.map((value) => Math.exp(-value / strongest)) as Rgb;
  return { volume: { attenuationColor, attenuationDistance: 1 / strongest } };
}

/** A material has one IOR, so reflection by any other is had by scaling. */
async function iorOf({ glass }: Shading, lobes: Lobes): Promise<number> {
  const { ior: reflecting = 1.5, specular = 0, specularColor = 1 } = lobes;
  const [ior] = (await survey(glass && has(lobes.transmission) ? glass.ior : reflecting)).mean;
  if (ior <= 0 || Math.abs(ior - 1) < 1e-6 || Math.abs((g.constantOf(reflecting)?.[0] ?? 0) - ior) < 1e-6) return ior;
  const ratio = g.divide(f0Of(reflecting), f0Of(ior));
  lobes.specular = g.multiply(specular, g.min(ratio, 1));
  lobes.specularColor = g.multiply(specularColor, g.max(ratio, 1));
  return ior;
}

function rotationOf(lobes: Lobes): number {
  const { anisotropyRadians: angle = 0, tangent } = lobes;
  const constant = g.constantOf(angle);
  if (constant && !tangent) return constant[0];
  const along = tangent ?? g.geometry('tangent');
  const across = tangent ? g.cross(g.geometry('normal'), tangent) : g.geometry('bitangent');
  lobes.tangent = has(angle) ? g.add(g.multiply(along, g.cos(angle)), g.multiply(across, g.sin(angle))) : along;
  return 0;
}

/** The inputs that mean nothing without each lobe. */
export const PARTS_OF_LOBES: [keyof Lobes, (keyof Lobes)[]][] = [
  ['metallic', ['metalEdgeColor']],
  ['transmission', ['transmissionColor']],
  ['clearcoat', ['clearcoatRoughness', 'clearcoatColor', 'clearcoatNormal']],
  ['sheenColor', ['sheenRoughness']],
  ['iridescence', ['iridescenceThickness']],
  ['diffuseTransmission', ['diffuseTransmissionColor']],
];

function isPlain([name, value]: [string, g.Operand | undefined]): boolean {
  return (
    value === undefined ||
    !(name in PLAIN_LAYERS) ||
    g.isAlways(value, [PLAIN_LAYERS[name as keyof OpenPbrLayers]].flat()[0])
  );
}

export async function materialFrom(shading: Shading, name: string, warn: (problem: string) => void): Promise<Material> {
  const fix: Fix = async (what, value) => {
    if (!g.constantOf(value)) warn(`its ${what} cannot vary over a surface, so the mean is used`);
    return (await survey(value)).mean;
  };
  const lobes: Lobes = { baseColor: 0, metallic: 0, roughness: 1, specular: 0, ...shading.lobes };
  for (const [lobe, parts] of PARTS_OF_LOBES) if (!has(lobes[lobe])) for (const part of parts) delete lobes[part];
  const uniforms: Partial<Record<Uniform, number>> = {};
  for (const [key, value] of Object.entries(shading.uniforms ?? {}) as [Uniform, g.Operand][]) {
    const words = key.replace(/[A-Z]/, (letter) => ` ${letter.toLowerCase()}`);
    if (has(lobes.clearcoat) || !key.startsWith('clearcoat')) [uniforms[key]] = await fix(words, value);
  }
  const solid = await solidOf(shading, lobes, fix);
  const isStretched = has(lobes.anisotropy) || has(lobes.anisotropyStrength) || has(uniforms.clearcoatAnisotropy);
  if (!isStretched) delete lobes.tangent;
  const fields = { ior: await iorOf(shading, lobes), anisotropyRotationRadians: isStretched ? rotationOf(lobes) : 0 };

  const { ior: _, anisotropyRadians: __, anisotropyStrength = 0, ...inputs } = lobes;
  const { iridescenceIor = 1.3, dispersion = 0, alphaCutoff, ...coat } = uniforms;
  const { diffuseRoughness, metalEdgeColor, transmissionColor, clearcoatColor, ...ofGltf } = inputs;
  const hasLayers =
    !Object.entries({ diffuseRoughness, metalEdgeColor, clearcoatColor, ...coat }).every(isPlain) ||
    (transmissionColor !== undefined && transmissionColor !== inputs.baseColor) ||
    has(inputs.anisotropy) ||
    solid.subsurface !== undefined;
  const narrow = g.square(inputs.roughness ?? 1);
  const ratio = has(anisotropyStrength)
    ? g.complement(g.divide(narrow, g.mix(narrow, 1, g.square(anisotropyStrength))))
    : 0;
  const isOpaque = g.isAlways(inputs.alpha ?? 1, 1);
  const material = createMaterial({
    ...{ name, doubleSided: true, ignoresVertexColors: true, iridescenceIor, dispersion, ...fields, ...solid },
    ...(!isOpaque && (alphaCutoff === undefined ? { alphaMode: 'blend' } : { alphaMode: 'mask', alphaCutoff })),
    ...(hasLayers && { openPbr: { ...PLAIN_LAYERS, ...coat } }),
  });
  const anisotropy = hasLayers ? g.add(inputs.anisotropy ?? 0, ratio) : anisotropyStrength;
  return withInputs(material, { ...(hasLayers ? inputs : ofGltf), anisotropy });
}
