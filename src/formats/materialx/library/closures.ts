// MaterialX's BSDFs, EDFs and VDFs, and the nodes that mix and layer them.
import * as g from '../../../scene/graph/build.ts';
import type { GraphNode } from '../../../scene/graph/graph.ts';
import { has, type Lobes, PARTS_OF_LOBES, type Shading } from '../shading.ts';
import { type Call, type Definition, type Definitions, type Numbers, rowsOf } from '../values.ts';
import { conductorColors } from './optics.ts';
import { direction, greyOf, iorFromF0 } from './surfaces.ts';

const BLACK: Shading = { lobes: {}, weight: 0 };
const shadingOf = (call: Call, input: string): Shading => (call.value(input).content as Shading | undefined) ?? BLACK;

/** What a side of a mix has where it says nothing. Any other input then means nothing to it. */
const UNSAID: Lobes = {
  ...Object.fromEntries(PARTS_OF_LOBES.map(([lobe]) => [lobe, 0])),
  ...{ baseColor: 0, specular: 0, anisotropy: 0, anisotropyStrength: 0, anisotropyRadians: 0, diffuseRoughness: 0 },
  ...{ specularColor: 1, metalEdgeColor: 1, clearcoatColor: 1, alpha: 1, emissive: 0, displacement: 0 },
  ...{ normal: g.geometry('normal'), clearcoatNormal: g.geometry('normal'), tangent: g.geometry('tangent') },
};

/** Where light is added up or stopped outside of shading, a mix is a blend. */
const BLENDED = new Set(['emissive', 'alpha', 'displacement']);

/** The lobes of `second` where `choice` is 1. */
function either(first: Shading, second: Shading, choice: g.Operand, share = choice): Shading {
  if (g.isAlways(share, 0) || g.isAlways(share, 1)) return has(share) ? second : first;
  const lobes: Lobes = {};
  for (const name of Object.keys({ ...first.lobes, ...second.lobes }) as (keyof Lobes)[]) {
    const [a, b] = [first, second].map((side) => side.lobes[name] ?? UNSAID[name]);
    if (first.lobes[name] === undefined && second.lobes[name] === undefined) continue;
    lobes[name] =
      a === undefined || b === undefined ? (a ?? b) : BLENDED.has(name) ? g.mix(a, b, share) : g.select(a, b, choice);
  }
  const having = (lobe: keyof Lobes): Shading => (has(first.lobes[lobe]) ? first : second);
  const uniforms = { ...second.uniforms, ...first.uniforms };
  for (const name of ['clearcoatIor', 'clearcoatDarkening', 'clearcoatAnisotropy'] as const) {
    uniforms[name] = having('clearcoat').uniforms?.[name] ?? (name === 'clearcoatIor' ? 1.5 : 0);
  }
  return { lobes, uniforms, glass: having('transmission').glass, subsurface: having('diffuseTransmission').subsurface };
}

/** Each hit takes one of the two at random, which on average is their sum in these shares. */
function sum(first: Shading, firstWeight: g.Operand, second: Shading, secondWeight: g.Operand, call: Call): Shading {
  const [a, b] = [g.multiply(first.weight ?? 1, firstWeight), g.multiply(second.weight ?? 1, secondWeight)];
  const isWhole =
    [first, second].every(({ weight = 1 }) => g.isAlways(weight, 1)) && call.value('mix').content !== undefined;
  const share = isWhole ? secondWeight : g.divide(b, g.add(a, b));
  if ([first, second].every(({ lobes }) => has(lobes.transmission)) && !first.glass !== !second.glass) {
    call.warn('one side is thin-walled and the other solid, so both are taken as the first is');
  }
  // Each mix has a number of its own, made from the hit's.
  const random = g.noise('cell', { dimensions: 2 }, g.combine(g.multiply(g.geometry('random'), 2 ** 22), call.serial));
  return { ...either(first, second, g.less(random, share), share), weight: isWhole ? undefined : g.add(a, b) };
}

function tinted({ lobes, ...rest }: Shading, tint: g.Operand): Shading {
  if (g.isAlways(tint, 1)) return { lobes, ...rest };
  const strength = g.largest(tint);
  const scaled = { ...lobes };
  for (const name of ['baseColor', 'sheenColor', 'transmissionColor', 'diffuseTransmissionColor'] as const) {
    if (lobes[name] !== undefined) scaled[name] = g.multiply(lobes[name], tint);
  }
  for (const name of ['specular', 'clearcoat'] as const)
    if (has(lobes[name])) scaled[name] = g.multiply(lobes[name], strength);
  if (has(lobes.specular)) scaled.specularColor = g.multiply(lobes.specularColor ?? 1, g.divide(tint, strength));
  return { ...rest, lobes: scaled };
}

const weighed = ({ weight = 1, ...shading }: Shading): Shading => tinted(shading, weight);

function layer(_: Numbers, call: Call): Shading {
  const top = weighed(shadingOf(call, 'top'));
  if (call.value('base').type === 'VDF') {
    const [absorption, scattering, anisotropy] = rowsOf(call, 'base');
    return { ...top, glass: top.glass && { ...top.glass, absorption, scattering, anisotropy } };
  }
  const base = weighed(shadingOf(call, 'base'));
  const { baseColor, metallic, transmission, diffuseTransmission, clearcoat, sheenColor, sheenRoughness, ...gloss } =
    top.lobes;
  const opaque = [baseColor, metallic, transmission, diffuseTransmission, clearcoat];
  if (opaque.some(has)) {
    call.warn('only sheen, a thin film or a clear reflection can lie on top, so its base is left out');
    return top;
  }
  const layered: Shading = { ...base, lobes: { ...base.lobes }, uniforms: { ...base.uniforms, ...top.uniforms } };
  const { lobes } = layered;
  if (has(sheenColor)) Object.assign(lobes, { sheenColor: g.add(sheenColor, lobes.sheenColor ?? 0), sheenRoughness });
  if (has(gloss.iridescence))
    Object.assign(lobes, { iridescence: gloss.iridescence, iridescenceThickness: gloss.iridescenceThickness });
  if (!has(gloss.specular)) return layered;
  if (!has(lobes.specular) && !has(lobes.metallic))
    Object.assign(lobes, gloss, { normal: gloss.normal ?? lobes.normal });
  else if (has(lobes.clearcoat)) call.warn('its base has two glossy layers already, so its top is left out');
  else {
    Object.assign(lobes, {
      clearcoat: gloss.specular,
      clearcoatRoughness: gloss.roughness,
      clearcoatNormal: gloss.normal,
    });
    layered.uniforms = {
      ...layered.uniforms,
      clearcoatIor: gloss.ior ?? 1.5,
      clearcoatAnisotropy: gloss.anisotropy ?? 0,
    };
  }
  return layered;
}

const FACETS = `weight:f=1 roughness:v2=0.05 thinfilm_thickness:f thinfilm_ior:f=1.5 normal:v3=@Nworld tangent:v3=@Tworld
  distribution:s=ggx retroreflective:b`;

/** A BSDF's `roughness` is its two widths. */
function facets(i: Numbers, lobes: Lobes): Shading {
  const [alongU, alongV] = [0, 1].map((lane) => g.max(g.swizzle(i.roughness, lane), 1e-6));
  const narrow = g.min(alongU, alongV);
  return {
    lobes: {
      roughness: g.sqrt(narrow),
      anisotropy: g.complement(g.divide(narrow, g.max(alongU, alongV))),
      anisotropyRadians: g.multiply(g.less(alongU, alongV), Math.PI / 2),
      iridescence: g.less(0, i.thinfilm_thickness),
      iridescenceThickness: i.thinfilm_thickness,
      normal: direction(i.normal),
      tangent: direction(i.tangent),
      ...lobes,
    },
    uniforms: has(i.thinfilm_thickness) ? { iridescenceIor: i.thinfilm_ior } : {},
    weight: i.weight,
  };
}

function dielectric(i: Numbers, call: Call, ior: GraphNode, tint: g.Operand, passed: g.Operand): Shading {
  const mode = call.text('scatter_mode');
  const shading = facets(i, {
    ...(mode.includes('R') && { specular: 1, specularColor: tint, ior }),
    ...(mode.includes('T') && { transmission: 1, transmissionColor: passed }),
  });
  return { ...shading, glass: mode.includes('T') ? { ior } : undefined };
}

function diffuse(extras: string, make: (i: Numbers) => Shading): Definition {
  return [
    `weight:f=1 normal:v3=@Nworld ${extras} > BSDF`,
    (i) => {
      const shading = make(i);
      return { ...shading, lobes: { ...shading.lobes, normal: direction(i.normal) }, weight: i.weight };
    },
  ];
}

const rough = diffuse('color:c3=0.18 roughness:f energy_compensation:b', (i) => ({
  lobes: { baseColor: i.color, diffuseRoughness: i.roughness },
}));

function evenly(inputs: string, color: string): Definition {
  return [
    `${inputs} > EDF`,
    (i, call) => {
      call.warn('it glows alike in all directions');
      return i[color];
    },
  ];
}

/** In place of the nodes of these names, where they give a BSDF or a surface. */
export const FOR_SHADINGS: Definitions = {
  mix: [
    'fg,bg:T mix:f > T',
    (i, call) => sum(shadingOf(call, 'bg'), g.complement(i.mix), shadingOf(call, 'fg'), i.mix, call),
  ],
  add: ['in1,in2:T > T', (_, call) => sum(shadingOf(call, 'in1'), 1, shadingOf(call, 'in2'), 1, call)],
  multiply: [
    'in1:T in2:f|c3=1 > T',
    (i, call) => {
      const [shading, strength] = [shadingOf(call, 'in1'), g.largest(i.in2)];
      const hue = call.value('in2').type === 'float' ? 1 : g.divide(i.in2, strength);
      return { ...tinted(shading, hue), weight: g.multiply(shading.weight ?? 1, strength) };
    },
  ],
  convert: ['in:f|i|b|c3|c4|v2|v3|v4 > T', (i) => ({ lobes: { emissive: i.in } })],
};

/** And where they give an EDF or a VDF. */
export const FOR_GLOWS: Definitions = { multiply: ['in1:T in2:f|c3=1 > T', (i) => g.multiply(i.in1, i.in2)] };

export const CLOSURES: Definitions = {
  oren_nayar_diffuse_bsdf: rough,
  burley_diffuse_bsdf: rough,
  translucent_bsdf: diffuse('color:c3=1', (i) => ({
    lobes: { diffuseTransmission: 1, diffuseTransmissionColor: i.color },
  })),
  subsurface_bsdf: diffuse('color:c3=0.18 radius:c3|v3=1 anisotropy:f', (i) => ({
    lobes: { diffuseTransmission: 1, diffuseTransmissionColor: i.color },
    subsurface: { radius: i.radius, anisotropy: i.anisotropy },
  })),
  sheen_bsdf: diffuse('color:c3=1 roughness:f=0.3 mode:s', (i) => ({
    lobes: { sheenColor: i.color, sheenRoughness: i.roughness },
  })),
  dielectric_bsdf: [
    `${FACETS} tint:c3=1 ior:f=1.5 scatter_mode:s=R > BSDF`,
    (i, call) => dielectric(i, call, i.ior, i.tint, i.tint),
  ],
  conductor_bsdf: [
    `${FACETS} ior:c3=0.183,0.421,1.373 extinction:c3=3.424,2.346,1.77 > BSDF`,
    (i) => facets(i, { metallic: 1, ...conductorColors(i.ior, i.extinction) }),
  ],
  generalized_schlick_bsdf: [
    `${FACETS} color0,color82,color90:c3=1 exponent:f=5 scatter_mode:s=R > BSDF`,
    (i, call) => {
      if (!g.isAlways(i.exponent, 5)) call.warn('its exponent is taken as 5');
      // No dielectric reflects this much, so it is a metal.
      const isMetal = call.text('scatter_mode') === 'R' && (g.constantOf(g.largest(i.color0))?.[0] ?? 1) > 0.25;
      if (isMetal) return facets(i, { metallic: 1, baseColor: i.color0, metalEdgeColor: i.color82 });
      const shading = dielectric(
        i,
        call,
        iorFromF0(greyOf(i.color0)),
        g.divide(i.color0, g.multiply(greyOf(i.color0), greyOf(i.color90))),
        1,
      );
      return {
        ...shading,
        lobes: { ...shading.lobes, specular: g.multiply(shading.lobes.specular ?? 0, greyOf(i.color90)) },
      };
    },
  ],
  thin_film_bsdf: [
    'thickness:f=550 ior:f=1.5 > BSDF',
    (i) => ({ lobes: { iridescence: 1, iridescenceThickness: i.thickness }, uniforms: { iridescenceIor: i.ior } }),
  ],
  layer: ['top:BSDF base:BSDF|VDF > BSDF', layer],
  uniform_edf: ['color:c3=1 > EDF', (i) => i.color],
  conical_edf: evenly('color:c3=1 normal:v3=@Nworld inner_angle:f=60 outer_angle:f', 'color'),
  measured_edf: evenly('color:c3=1 normal:v3=@Nworld file:s|file', 'color'),
  generalized_schlick_edf: [
    'color0,color90:c3=1 exponent:f=5 base:EDF > EDF',
    (i) => {
      const slant = g.complement(g.abs(g.dot(g.geometry('normal'), g.geometry('view'))));
      return g.multiply(i.base, g.mix(i.color0, i.color90, g.power(slant, i.exponent)));
    },
  ],
  absorption_vdf: ['absorption:v3 > VDF', (i) => [i.absorption, g.node(0), g.node(0)]],
  anisotropic_vdf: ['absorption,scattering:v3 anisotropy:f > VDF', (i) => [i.absorption, i.scattering, i.anisotropy]],
  surface: [
    'bsdf:BSDF edf:EDF opacity:f=1 thin_walled:b > surface',
    (i, call) => {
      const { lobes, uniforms, ...solid } = weighed(shadingOf(call, 'bsdf'));
      return {
        ...(!call.fixed('thin_walled') && solid),
        uniforms,
        lobes: { ...lobes, emissive: i.edf, alpha: i.opacity },
      };
    },
  ],
  surfacematerial: [
    'surfaceshader,backsurfaceshader:surface displacementshader:displacementshader > material',
    (i, call) => {
      if (!call.value('surfaceshader').content) call.warn('it has no surface shader, so it is black');
      const front = weighed(shadingOf(call, 'surfaceshader'));
      const isBack = call.value('backsurfaceshader').content
        ? g.less(g.dot(g.geometry('flatNormal'), g.geometry('view')), 0)
        : 0;
      const shading = either(front, weighed(shadingOf(call, 'backsurfaceshader')), isBack);
      return {
        ...shading,
        lobes: { ...shading.lobes, displacement: g.add(front.lobes.displacement ?? 0, i.displacementshader) },
      };
    },
  ],
};
