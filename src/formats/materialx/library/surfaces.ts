// The surface shaders, in terms of the layered model.
import * as g from '../../../scene/graph/build.ts';
import type { GraphNode } from '../../../scene/graph/graph.ts';
import { f0Of, has, type Lobes, type Shading } from '../shading.ts';
import type { Call, Definitions, Numbers } from '../values.ts';
import { LUMA } from './colors.ts';
import { artisticIor, conductorColors, openPbrNarrowing } from './optics.ts';

/** Documents write (0, 0, 1) or (0, 0, 0) where they mean the surface's own direction. */
export function direction(value: GraphNode): GraphNode | undefined {
  const isOwn = value.op === 'geometry' && value.space === 'world' && /^(normal|tangent)$/.test(value.quantity);
  return isOwn || value.op === 'constant' ? undefined : value;
}

export const iorFromF0 = (f0: g.Operand): GraphNode => {
  const root = g.sqrt(g.clamp(f0, 0, 0.99));
  return g.divide(g.add(root, 1), g.complement(root));
};

/** A solid in which `depth` leaves `color` of the light, and scatters `scatter` of it. A depth of 0 tints the surface. */
function glassOf(i: Numbers, ior: GraphNode): Shading['glass'] {
  const scattering = g.divide(i.transmission_scatter, i.transmission_depth);
  const absorption = g.subtract(g.divide(g.negate(g.log(i.transmission_color)), i.transmission_depth), scattering);
  const shortfall = g.max(g.largest(g.negate(absorption)), 0);
  return { ior, absorption: g.add(absorption, shortfall), scattering, anisotropy: i.transmission_scatter_anisotropy };
}

/** In a thin wall, subsurface scattering sends the share `forward` out at the back and the rest out at the front. */
function diffuseLobes(
  baseColor: GraphNode,
  i: Numbers,
  weight: GraphNode,
  metallic: GraphNode,
  forward?: g.Operand,
): Lobes {
  if (forward === undefined)
    return { baseColor, diffuseTransmission: weight, diffuseTransmissionColor: i.subsurface_color };
  const behind = g.multiply(weight, forward);
  const share = g.multiply(g.divide(g.subtract(weight, behind), g.complement(behind)), g.complement(metallic));
  return {
    baseColor: g.mix(baseColor, i.subsurface_color, share),
    diffuseTransmission: behind,
    diffuseTransmissionColor: i.subsurface_color,
  };
}

/** The coat and the base share one direction. */
function stretch(call: Call, base: [g.Operand, GraphNode, g.Operand], coat: [g.Operand, GraphNode, g.Operand]): Lobes {
  const [, tangent, angle] = has(base[0]) ? base : coat;
  const isAlike =
    direction(base[1]) === direction(coat[1]) && (base[2] === coat[2] || g.isAlways(g.subtract(base[2], coat[2]), 0));
  if (has(base[0]) && has(coat[0]) && !isAlike) call.warn("its coat's anisotropy follows the direction of the base's");
  return { anisotropy: base[0], tangent: direction(tangent), anisotropyRadians: angle };
}

function openPbr(i: Numbers, call: Call): Shading {
  const isThin = call.fixed('geometry_thin_walled') !== 0;
  const { coat_weight: coat, specular_weight: strength, base_metalness: metallic } = i;
  const underCoat = g.max(g.divide(i.specular_ior, i.coat_ior), g.divide(i.coat_ior, i.specular_ior));
  const ior = g.mix(i.specular_ior, underCoat, coat);
  const roughened = g.power(
    g.min(g.add(g.power(i.specular_roughness, 4), g.multiply(g.power(i.coat_roughness, 4), 2)), 1),
    0.25,
  );
  const roughness = has(i.coat_roughness) ? g.mix(i.specular_roughness, roughened, coat) : i.specular_roughness;
  const isScaled = !g.constantOf(strength) || !has(strength) || g.isAlways(strength, 1);
  const baseColor = g.multiply(i.base_color, i.base_weight, g.mix(1, strength, metallic));
  const forward = g.add(g.multiply(i.subsurface_scatter_anisotropy, 0.5), 0.5);
  return {
    lobes: {
      ...diffuseLobes(baseColor, i, i.subsurface_weight, metallic, isThin ? forward : undefined),
      ...stretch(
        call,
        [i.specular_roughness_anisotropy, i.geometry_tangent, 0],
        [g.multiply(i.coat_roughness_anisotropy, coat), i.geometry_coat_tangent, 0],
      ),
      metallic,
      metalEdgeColor: i.specular_color,
      diffuseRoughness: i.base_diffuse_roughness,
      roughness: g.multiply(roughness, g.sqrt(openPbrNarrowing(g.min(i.specular_roughness_anisotropy, 0.999)))),
      specular: isScaled ? strength : 1,
      specularColor: i.specular_color,
      ior: isScaled ? ior : iorFromF0(g.multiply(f0Of(ior), strength)),
      transmission: i.transmission_weight,
      transmissionColor: isThin ? i.transmission_color : g.select(i.transmission_color, 1, i.transmission_depth),
      clearcoat: coat,
      clearcoatColor: i.coat_color,
      clearcoatRoughness: g.multiply(
        i.coat_roughness,
        g.sqrt(openPbrNarrowing(g.min(i.coat_roughness_anisotropy, 0.999))),
      ),
      sheenColor: g.multiply(i.fuzz_color, i.fuzz_weight),
      sheenRoughness: i.fuzz_roughness,
      iridescence: i.thin_film_weight,
      iridescenceThickness: g.multiply(i.thin_film_thickness, 1000),
      emissive: g.multiply(i.emission_color, i.emission_luminance, g.mix(1, i.coat_color, coat)),
      alpha: g.swizzle(i.geometry_opacity, 0),
      normal: direction(i.geometry_normal),
      clearcoatNormal: direction(i.geometry_coat_normal),
    },
    uniforms: {
      clearcoatIor: i.coat_ior,
      clearcoatDarkening: i.coat_darkening,
      clearcoatAnisotropy: i.coat_roughness_anisotropy,
      iridescenceIor: i.thin_film_ior,
      dispersion: g.divide(g.multiply(i.transmission_dispersion_scale, 20), i.transmission_dispersion_abbe_number),
    },
    ...(!isThin && {
      glass: glassOf(i, i.specular_ior),
      subsurface: {
        radius: g.multiply(i.subsurface_radius, i.subsurface_radius_scale),
        anisotropy: i.subsurface_scatter_anisotropy,
      },
    }),
  };
}

function standardSurface(i: Numbers, call: Call): Shading {
  const isThin = call.fixed('thin_walled') !== 0;
  const [base, coat] = [i.specular_anisotropy, i.coat_anisotropy].map((value) => g.clamp(value, 0, 0.98));
  const narrowed = (roughness: g.Operand, anisotropy: GraphNode): GraphNode =>
    g.multiply(roughness, g.power(g.complement(anisotropy), 0.25));
  const rougher = g.add(i.specular_roughness, g.multiply(i.transmission_extra_roughness, i.transmission));
  const roughness = g.mix(rougher, 1, g.multiply(i.coat_affect_roughness, i.coat, i.coat_roughness));
  const deepening = g.add(g.multiply(i.coat, i.coat_affect_color, g.complement(i.metalness)), 1);
  const baseColor = g.multiply(g.power(i.base_color, deepening), i.base);
  const scattered = { subsurface_color: g.power(i.subsurface_color, deepening) };
  const { ior, extinction } = artisticIor(baseColor, i.specular_color);
  const turned = (turns: GraphNode): GraphNode => g.multiply(turns, -2 * Math.PI);
  return {
    lobes: {
      ...diffuseLobes(baseColor, scattered, i.subsurface, i.metalness, isThin ? 1 : undefined),
      ...stretch(
        call,
        [base, i.tangent, turned(i.specular_rotation)],
        [g.multiply(coat, i.coat), i.tangent, turned(i.coat_rotation)],
      ),
      metallic: i.metalness,
      metalEdgeColor: g.isAlways(i.specular_color, 1) ? 1 : conductorColors(ior, extinction).metalEdgeColor,
      diffuseRoughness: i.diffuse_roughness,
      roughness: narrowed(roughness, base),
      specular: i.specular,
      specularColor: i.specular_color,
      ior: i.specular_IOR,
      transmission: i.transmission,
      transmissionColor: isThin ? i.transmission_color : g.select(i.transmission_color, 1, i.transmission_depth),
      clearcoat: i.coat,
      clearcoatColor: i.coat_color,
      clearcoatRoughness: narrowed(i.coat_roughness, coat),
      sheenColor: g.multiply(i.sheen_color, i.sheen),
      sheenRoughness: i.sheen_roughness,
      iridescence: g.less(0, i.thin_film_thickness),
      iridescenceThickness: i.thin_film_thickness,
      emissive: g.multiply(i.emission_color, i.emission, g.mix(1, i.coat_color, i.coat)),
      alpha: greyOf(i.opacity),
      normal: direction(i.normal),
      clearcoatNormal: direction(i.coat_normal),
    },
    uniforms: {
      clearcoatIor: i.coat_IOR,
      clearcoatAnisotropy: coat,
      iridescenceIor: i.thin_film_IOR,
      dispersion: g.divide(20, i.transmission_dispersion),
    },
    ...(!isThin && {
      glass: glassOf(i, i.specular_IOR),
      subsurface: { radius: g.multiply(i.subsurface_radius, i.subsurface_scale), anisotropy: i.subsurface_anisotropy },
    }),
  };
}

/** A colour's luminance, which leaves a grey exactly as it is. */
export function greyOf(color: GraphNode): GraphNode {
  const [red, green, blue] = g.constantOf(color.op === 'swizzle' ? color.inputs[1] : color) ?? [0, 1, 2];
  return red === green && green === blue ? g.swizzle(color, 0) : g.dot(color, LUMA);
}

function gltfPbr(i: Numbers, call: Call): Shading {
  const mode = call.fixed('alpha_mode');
  const absorption = g.divide(g.negate(g.log(i.attenuation_color)), i.attenuation_distance);
  return {
    lobes: {
      baseColor: i.base_color,
      transmissionColor: i.base_color,
      metallic: i.metallic,
      roughness: i.roughness,
      specular: i.specular,
      specularColor: i.specular_color,
      ior: i.ior,
      transmission: i.transmission,
      clearcoat: i.clearcoat,
      clearcoatRoughness: i.clearcoat_roughness,
      sheenColor: i.sheen_color,
      sheenRoughness: i.sheen_roughness,
      iridescence: i.iridescence,
      iridescenceThickness: i.iridescence_thickness,
      anisotropyStrength: i.anisotropy_strength,
      anisotropyRadians: i.anisotropy_rotation,
      emissive: g.multiply(i.emissive, i.emissive_strength),
      alpha: mode === 0 ? 1 : i.alpha,
      normal: direction(i.normal),
      tangent: direction(i.tangent),
      clearcoatNormal: direction(i.clearcoat_normal),
    },
    uniforms: {
      iridescenceIor: i.iridescence_ior,
      dispersion: i.dispersion,
      ...(mode === 1 && { alphaCutoff: i.alpha_cutoff }),
    },
    glass: has(i.thickness) ? { ior: i.ior, absorption } : undefined,
  };
}

function usdPreviewSurface(i: Numbers, call: Call): Shading {
  const isMask = has(i.opacityThreshold);
  // A sheet that is evenly clear keeps its reflection. One that varies is a cut-out with soft edges.
  const isSheet = !isMask && g.constantOf(i.opacity) && call.fixed('opacityMode') === 0;
  const reflection = call.fixed('useSpecularWorkflow')
    ? { ior: 0, specularColor: i.specularColor }
    : { ior: i.ior, metallic: i.metallic };
  const normal = g.fromTangentSpace(i.normal);
  return {
    lobes: {
      ...reflection,
      ...(isSheet ? { transmission: g.complement(i.opacity), transmissionColor: 1 } : { alpha: i.opacity }),
      baseColor: i.diffuseColor,
      roughness: i.roughness,
      specular: 1,
      clearcoat: i.clearcoat,
      clearcoatRoughness: i.clearcoatRoughness,
      emissive: i.emissiveColor,
      normal,
      clearcoatNormal: normal,
      displacement: g.multiply(g.geometry('normal', 'object'), i.displacement),
    },
    uniforms: isMask ? { alphaCutoff: i.opacityThreshold } : {},
  };
}

export const SURFACES: Definitions = {
  open_pbr_surface: [
    `base_weight,specular_weight,subsurface_radius,coat_darkening:f=1 geometry_opacity:f|c3=1 geometry_thin_walled:b
    base_color,subsurface_color:c3=0.8 specular_color,transmission_color,fuzz_color,coat_color,emission_color:c3=1
    base_diffuse_roughness,base_metalness,specular_roughness_anisotropy,emission_luminance,thin_film_weight:f
    transmission_weight,transmission_depth,transmission_scatter_anisotropy,transmission_dispersion_scale:f
    subsurface_weight,subsurface_scatter_anisotropy,fuzz_weight,coat_weight,coat_roughness,coat_roughness_anisotropy:f
    specular_roughness:f=0.3 specular_ior:f=1.5 coat_ior:f=1.6 thin_film_ior:f=1.4 fuzz_roughness,thin_film_thickness:f=0.5
    transmission_scatter:c3 transmission_dispersion_abbe_number:f=20 subsurface_radius_scale:c3=1,0.5,0.25
    geometry_normal,geometry_coat_normal:v3=@Nworld geometry_tangent,geometry_coat_tangent:v3=@Tworld > surface`,
    openPbr,
  ],
  standard_surface: [
    `base,specular,subsurface_scale:f=1 base_color:c3=0.8 specular_roughness:f=0.2 sheen_roughness:f=0.3 coat_roughness:f=0.1
    specular_color,transmission_color,subsurface_color,sheen_color,coat_color,emission_color,opacity:c3=1
    diffuse_roughness,metalness,specular_anisotropy,specular_rotation,subsurface,subsurface_anisotropy,sheen,emission:f
    transmission,transmission_depth,transmission_scatter_anisotropy,transmission_dispersion,transmission_extra_roughness:f
    coat,coat_anisotropy,coat_rotation,coat_affect_color,coat_affect_roughness,thin_film_thickness:f
    specular_IOR,coat_IOR,thin_film_IOR:f=1.5 transmission_scatter:c3 subsurface_radius:c3|v3=1 thin_walled:b
    normal,coat_normal:v3=@Nworld tangent:v3=@Tworld > surface`,
    standardSurface,
  ],
  gltf_pbr: [
    `base_color,specular_color,attenuation_color:c3=1 metallic,roughness,occlusion,specular,alpha,emissive_strength:f=1
    transmission,iridescence,sheen_roughness,clearcoat,clearcoat_roughness,thickness,attenuation_distance,dispersion:f
    anisotropy_strength,anisotropy_rotation:f sheen_color,emissive:c3 ior:f=1.5 alpha_mode:i alpha_cutoff:f=0.5
    iridescence_ior:f=1.3 iridescence_thickness:f=100 normal,clearcoat_normal:v3=@Nworld tangent:v3=@Tworld > surface`,
    gltfPbr,
  ],
  UsdPreviewSurface: [
    `diffuseColor:c3=0.18 emissiveColor,specularColor:c3 useSpecularWorkflow,opacityMode:i roughness:f=0.5 ior:f=1.5
    metallic,clearcoat,opacityThreshold,displacement:f clearcoatRoughness:f=0.01 opacity,occlusion:f=1 normal:v3=0,0,1 > surface`,
    usdPreviewSurface,
  ],
  surface_unlit: [
    'emission,opacity:f=1 emission_color,transmission_color:c3=1 transmission:f > surface',
    (i) => {
      const cover = g.complement(g.multiply(i.transmission, greyOf(i.transmission_color)));
      return {
        lobes: {
          emissive: g.divide(g.multiply(i.emission_color, i.emission), cover),
          alpha: g.multiply(i.opacity, cover),
        },
      };
    },
  ],
};
