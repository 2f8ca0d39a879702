import {
  type Color,
  DoubleSide,
  type Material,
  type MeshPhysicalMaterial,
  NoBlending,
  NormalBlending,
  ObjectSpaceNormalMap,
  type Texture,
} from 'three';
import type { MaterialData } from '../api/browser.ts';
import type { Rgb, TextureSlot, Warn } from '../api/internal-browser.ts';
import { type ReadImage, type Recipe, splitNormalScale, textureOf } from './textures.ts';

/** Any of three.js's materials, seen through the fields of the richest. */
type Source = Material & Partial<Omit<MeshPhysicalMaterial, keyof Material>> & { isMeshBasicMaterial?: boolean };
type Recipes = Partial<Record<TextureSlot, Recipe>>;

/** What an object adds to its material. */
export interface Wear {
  /** An instance's own colour. */
  tint?: Color;
  ownTangents: boolean;
}

const fraction = (value = 0): number => Math.min(Math.max(value, 0), 1);

export function rgbOf(color: Color | undefined, factor = 1): Rgb {
  return [color?.r, color?.g, color?.b].map((value = 1) => Math.max(value * factor, 0)) as Rgb;
}

const reflectance = (rgb: Rgb): Rgb => rgb.map((value) => fraction(value)) as Rgb;

function recipe(kind: Recipe['kind'], first?: Texture | null, second?: Texture | null): Recipe {
  return { kind, first: first ?? undefined, second: second ?? undefined };
}

function readCommon(source: Source, { tint }: Wear, recipes: Recipes): MaterialData {
  const blends = (source.transparent && source.blending !== NoBlending) || source.alphaHash;
  const alphaMode = blends ? 'blend' : source.alphaTest > 0 || source.alphaToCoverage ? 'mask' : 'opaque';
  recipes.baseColor = recipe('color', source.map, alphaMode === 'opaque' ? undefined : source.alphaMap);
  return {
    name: `${source.type} "${source.name}"`,
    baseColor: reflectance(rgbOf(tint && source.color ? tint.clone().multiply(source.color) : source.color)),
    alpha: fraction(source.opacity),
    alphaMode,
    alphaCutoff: source.alphaTest || 0.5,
    blendCutoff: source.alphaTest,
    doubleSided: source.side === DoubleSide,
    unlit: Boolean(source.isMeshBasicMaterial),
  };
}

function readStandard(source: Source, { ownTangents }: Wear, recipes: Recipes): MaterialData {
  const emissive = source.emissive ? rgbOf(source.emissive, source.emissiveIntensity) : rgbOf(undefined, 0);
  if (emissive.some(Boolean)) recipes.emissive = recipe('color', source.emissiveMap);
  recipes.metallicRoughness = recipe('metallicRoughness', source.roughnessMap, source.metalnessMap);
  const normal = source.normalScale && splitNormalScale(source.normalScale, ownTangents);
  if (source.normalMapType !== ObjectSpaceNormalMap) {
    recipes.normal = { ...recipe('normal', source.normalMap), scale: normal?.scale };
  }
  return {
    metallic: fraction(source.metalness),
    roughness: fraction(source.roughness ?? 1),
    emissive,
    normalScale: normal?.strength ?? 1,
  };
}

/** A lobe that is off keeps none of its maps, so they are never read back. */
function readPhysical(source: MeshPhysicalMaterial, { ownTangents }: Wear, recipes: Recipes): MaterialData {
  const coatNormal = splitNormalScale(source.clearcoatNormalScale, ownTangents);
  recipes.specular = recipe('data', source.specularIntensityMap);
  recipes.specularColor = recipe('color', source.specularColorMap);
  if (source.transmission > 0) recipes.transmission = recipe('data', source.transmissionMap);
  if (source.anisotropy > 0) recipes.anisotropy = recipe('data', source.anisotropyMap);
  if (source.clearcoat > 0) {
    recipes.clearcoat = recipe('data', source.clearcoatMap);
    recipes.clearcoatRoughness = recipe('data', source.clearcoatRoughnessMap);
    recipes.clearcoatNormal = { ...recipe('normal', source.clearcoatNormalMap), scale: coatNormal.scale };
  }
  if (source.sheen > 0) {
    recipes.sheenColor = recipe('color', source.sheenColorMap);
    recipes.sheenRoughness = recipe('data', source.sheenRoughnessMap);
  }
  if (source.iridescence > 0) {
    recipes.iridescence = recipe('data', source.iridescenceMap);
    recipes.iridescenceThickness = recipe('data', source.iridescenceThicknessMap);
  }
  const attenuationColor = reflectance(rgbOf(source.attenuationColor));
  const attenuationDistance = source.attenuationDistance > 0 ? source.attenuationDistance : Infinity;
  return {
    ior: Math.max(source.ior, 1),
    specular: fraction(source.specularIntensity),
    specularColor: rgbOf(source.specularColor),
    transmission: fraction(source.transmission),
    volume: source.thickness > 0 ? { attenuationColor, attenuationDistance } : undefined,
    dispersion: Math.max(source.dispersion, 0),
    clearcoat: fraction(source.clearcoat),
    clearcoatRoughness: fraction(source.clearcoatRoughness),
    clearcoatNormalScale: coatNormal.strength,
    sheenColor: reflectance(rgbOf(source.sheenColor, source.sheen)),
    sheenRoughness: fraction(source.sheenRoughness),
    iridescence: fraction(source.iridescence),
    iridescenceIor: Math.max(source.iridescenceIOR, 1),
    // Older releases of three.js have only the range, and newer ones print a warning when it is read.
    iridescenceThicknessNm: [
      source.iridescenceThicknessMinimum ?? source.iridescenceThicknessRange[0],
      source.iridescenceThicknessMaximum ?? source.iridescenceThicknessRange[1],
    ],
    anisotropy: fraction(source.anisotropy),
    anisotropyRotationRadians: source.anisotropyRotation,
  };
}

/** Occlusion and light maps are not here: they stand in for what tracing finds. */
function ignoredFeatures(source: Source): string[] {
  const features = {
    bumpMap: source.bumpMap && !source.normalMap,
    displacementMap: source.displacementMap,
    'object-space normalMap': source.normalMap && source.normalMapType === ObjectSpaceNormalMap,
    wireframe: source.wireframe,
    'toneMapped: false': !source.toneMapped,
    clippingPlanes: source.clippingPlanes?.length,
    blending: source.blending !== NormalBlending && source.blending !== NoBlending,
    onBeforeCompile: Object.hasOwn(source, 'onBeforeCompile'),
    diffuseRoughness: source.diffuseRoughness,
    retroreflectivity: source.retroreflectivity,
  };
  return Object.entries(features).flatMap(([name, used]) => (used ? [name] : []));
}

/** The rest of the one sentence about an object that wears this material, if it is not traced as it is drawn. */
export function shortcomingOf(material: Material): string | undefined {
  const source = material as Source;
  if (!source.isMeshStandardMaterial && !source.isMeshBasicMaterial) {
    return `has a ${source.type}, which is traced as a matte surface. Use MeshStandardMaterial or MeshPhysicalMaterial`;
  }
  const ignored = ignoredFeatures(source);
  return ignored.length > 0 ? `is traced without its material's ${ignored.join(', ')}` : undefined;
}

export async function convertMaterial(
  material: Material,
  wear: Wear,
  readImage: ReadImage,
  warn: Warn,
): Promise<MaterialData> {
  const source = material as Source;
  const recipes: Recipes = {};
  const data: MaterialData = {
    ...readCommon(source, wear, recipes),
    ...(source.isMeshBasicMaterial ? {} : readStandard(source, wear, recipes)),
    ...(source.isMeshPhysicalMaterial ? readPhysical(material as MeshPhysicalMaterial, wear, recipes) : {}),
  };
  const textures: MaterialData['textures'] = {};
  for (const [slot, slotRecipe] of Object.entries(recipes)) {
    const texture = await textureOf(slotRecipe, readImage, warn);
    if (texture) textures[slot as TextureSlot] = texture;
  }
  return { ...data, textures };
}
