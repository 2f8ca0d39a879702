import type { GraphNode } from './graph/graph.ts';
import type { Hair } from './hair.ts';
import type { Medium } from './medium.ts';
import type { Texture, TextureImage, Wrap } from './texture.ts';
import type { Rgb } from './vectors.ts';

export type { Texture, TextureImage, Wrap };

export type TextureSlot =
  | 'baseColor'
  | 'metallicRoughness'
  | 'normal'
  | 'emissive'
  | 'specular'
  | 'specularColor'
  | 'specularGlossiness'
  | 'transmission'
  | 'clearcoat'
  | 'clearcoatRoughness'
  | 'clearcoatNormal'
  | 'sheenColor'
  | 'sheenRoughness'
  | 'iridescence'
  | 'iridescenceThickness'
  | 'anisotropy'
  | 'diffuseTransmission'
  | 'diffuseTransmissionColor'
  /** Its alpha, in place of the base colour's. */
  | 'alpha'
  /** Their red. */
  | 'roughness'
  | 'metallic';

/** The fields of a material that a graph can vary. */
export type GraphFactor =
  | 'baseColor'
  | 'alpha'
  | 'metallic'
  | 'roughness'
  | 'emissive'
  | 'specular'
  | 'specularColor'
  | 'transmission'
  | 'clearcoat'
  | 'clearcoatRoughness'
  | 'sheenColor'
  | 'sheenRoughness'
  | 'iridescence'
  | 'anisotropy'
  | 'diffuseTransmission'
  | 'diffuseTransmissionColor'
  | 'diffuseRoughness'
  | 'metalEdgeColor'
  | 'transmissionColor'
  | 'clearcoatColor';

/**
 * A graph multiplies the factor and the texture of its name. The others replace what the material has: two normals and
 * the anisotropy's direction in the world, the film's thickness in nanometres, and an offset in object space.
 */
export type GraphInput =
  GraphFactor | 'normal' | 'clearcoatNormal' | 'tangent' | 'iridescenceThickness' | 'displacement';
export type MaterialGraph = Partial<Record<GraphInput, GraphNode>>;

/** What OpenPBR has beyond glTF. */
export interface OpenPbrLayers {
  /** From 0, which is Lambertian, to 1. */
  diffuseRoughness: number;
  /** Multiplies a metal's reflectance at 82 degrees. */
  metalEdgeColor: Rgb;
  /** Tints glass, in place of the base colour. */
  transmissionColor: Rgb;
  clearcoatIor: number;
  /** Tints all that lies under the coat. */
  clearcoatColor: Rgb;
  /** From 0 to 1: how much of the darkening shows that comes of light bouncing under the coat. */
  clearcoatDarkening: number;
  /** 1 less the ratio of the lobe's narrow width to its wide one. With these layers, `anisotropy` means that too. */
  clearcoatAnisotropy: number;
}

export const PLAIN_LAYERS: OpenPbrLayers = {
  diffuseRoughness: 0,
  metalEdgeColor: [1, 1, 1],
  transmissionColor: [1, 1, 1],
  clearcoatIor: 1.5,
  clearcoatColor: [1, 1, 1],
  clearcoatDarkening: 0,
  clearcoatAnisotropy: 0,
};

/** glTF's material with all its extensions. Each factor multiplies the texture of the same name. */
export interface Material {
  name: string;
  baseColor: Rgb;
  alpha: number;
  alphaMode: 'opaque' | 'mask' | 'blend';
  alphaCutoff: number;
  /** In `'blend'` mode, an alpha below this counts as 0. */
  blendCutoff?: number;
  doubleSided: boolean;
  /** Shows its base colour whatever the light. */
  unlit: boolean;
  metallic: number;
  roughness: number;
  normalScale: number;
  /** Radiance: the factor times the strength. */
  emissive: Rgb;
  ior: number;
  specular: number;
  specularColor: Rgb;
  /** The older model, in place of metallic, roughness and specular; its diffuse colour is `baseColor`. */
  specularGlossiness?: { specular: Rgb; glossiness: number };
  transmission: number;
  /** Makes the mesh the boundary of a solid; without it transmission is thin-walled. The distance may be infinite. */
  volume?: { attenuationColor: Rgb; attenuationDistance: number };
  dispersion: number;
  /** `ior` is the ratio across the surface, whatever solids lie around it. If one solid says so, it holds for all. */
  iorIsRelative?: boolean;
  clearcoat: number;
  clearcoatRoughness: number;
  clearcoatNormalScale: number;
  sheenColor: Rgb;
  sheenRoughness: number;
  iridescence: number;
  iridescenceIor: number;
  iridescenceThicknessNm: [minimum: number, maximum: number];
  anisotropy: number;
  anisotropyRotationRadians: number;
  diffuseTransmission: number;
  diffuseTransmissionColor: Rgb;
  /** Only the front glows. Reverse the triangles' winding, or the shape, to turn it round. */
  emitsFromFrontOnly?: boolean;
  /** Its alpha is 0, so no ray meets it, and yet it gives all its light. */
  glowsUnseen?: boolean;
  /**
   * A ray that leaves the front is in `outside`, one that leaves the back in `inside`; a missing one is a vacuum.
   * Without this field, rays stay in the medium that they were in.
   */
  media?: { inside?: Medium; outside?: Medium };
  /** It only bounds `media`: all rays pass straight through, and that is no bounce. */
  isInterface?: boolean;
  /**
   * Fills the solid, in place of the attenuation of `volume`, which must be set too. Light gets in by transmission or
   * diffuse transmission, and its walk in there counts as no bounce.
   */
  subsurface?: Medium;
  /** A metal's complex index of refraction. With `metallic` 1 it sets the colour at every angle, times `baseColor`. */
  conductor?: { eta: Rgb; k: Rgb };
  /**
   * Scatters as one of two other materials, by index in `Scene.materials`, which may be mixes too. `amount`, times the
   * red of the `transmission` texture, is the share of `second`. Emission, alpha and media stay this material's own.
   */
  mix?: { first: number; second: number; amount: number };
  /** Scatters as a fibre does, in place of all the layers. */
  hair?: Hair;
  /** With these, light that has walked through `subsurface` leaves whole, whatever share of it the surface let in. */
  openPbr?: OpenPbrLayers;
  /** The mesh's colours do not multiply the base colour. */
  ignoresVertexColors?: boolean;
  textures: Partial<Record<TextureSlot, Texture>>;
  /** `graph/inputs.ts` sets it, and keeps out of it whatever a factor or a texture can do. */
  graph?: MaterialGraph;
}

/** A material with glTF's defaults for whatever is not given. */
export function createMaterial(values: Partial<Material> = {}): Material {
  return {
    name: '',
    baseColor: [1, 1, 1],
    alpha: 1,
    alphaMode: 'opaque',
    alphaCutoff: 0.5,
    doubleSided: false,
    unlit: false,
    metallic: 1,
    roughness: 1,
    normalScale: 1,
    emissive: [0, 0, 0],
    ior: 1.5,
    specular: 1,
    specularColor: [1, 1, 1],
    transmission: 0,
    dispersion: 0,
    clearcoat: 0,
    clearcoatRoughness: 0,
    clearcoatNormalScale: 1,
    sheenColor: [0, 0, 0],
    sheenRoughness: 0,
    iridescence: 0,
    iridescenceIor: 1.3,
    iridescenceThicknessNm: [100, 400],
    anisotropy: 0,
    anisotropyRotationRadians: 0,
    diffuseTransmission: 0,
    diffuseTransmissionColor: [1, 1, 1],
    textures: {},
    ...values,
  };
}
