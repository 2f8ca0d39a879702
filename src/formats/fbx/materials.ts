// FBX's own Lambert and Phong materials, and the physically based ones that tools store beside them.
import type { Material } from '../../scene/material.ts';
import { scale } from '../../scene/matrix.ts';
import type { Rgb } from '../../scene/scene.ts';
import { roughnessOf } from '../meshes/mtl-material.ts';
import { grey } from '../shared/paint.ts';
import type { ImageMap, MapSlot, Shading } from '../shared/shading.ts';
import type { FbxDocument, FbxObject } from './document.ts';
import { textIn } from './record.ts';

/** A material, with the textures on its properties. */
export interface Source {
  material: FbxObject;
  textures: Map<string, FbxObject>;
  open(texture: FbxObject): Promise<ImageMap | undefined>;
}

const mean = ([red, green, blue]: Rgb): number => (red + green + blue) / 3;

/** For each slot, the first of its properties that has a texture. */
async function openMaps(
  { open }: Source,
  names: Partial<Record<MapSlot, string>>,
  textureOn: (name: string) => FbxObject | undefined,
): Promise<Shading['maps']> {
  const maps: Shading['maps'] = {};
  for (const [slot, choices] of Object.entries(names)) {
    const texture = choices.split(' ').map(textureOn).find(Boolean);
    maps[slot as MapSlot] = texture && (await open(texture));
  }
  return maps;
}

const PHONG_MAPS = {
  color: 'DiffuseColor Diffuse',
  opacity: 'TransparentColor TransparencyFactor',
  roughness: 'ShininessExponent Shininess',
  specular: 'SpecularColor SpecularFactor',
  emissive: 'EmissiveColor EmissiveFactor',
  normal: 'NormalMap Bump',
};

/** Tools disagree on the two transparency properties, and most also write what they mean as `Opacity`. */
function phongOpacity(material: FbxObject, isFromBlender: boolean): number {
  if (material.own.has('Opacity')) return material.number('Opacity', 1);
  const tint = isFromBlender ? 1 : mean(material.vector('TransparentColor', 1));
  return 1 - material.number('TransparencyFactor', 0) * tint || 1;
}

/** Blender stores its Principled BSDF in these properties, by formulas of its own. */
async function phongShading(source: Source, isFromBlender: boolean): Promise<Shading> {
  const { material, textures } = source;
  const names = isFromBlender ? { ...PHONG_MAPS, metallic: 'ReflectionFactor' } : PHONG_MAPS;
  const maps = await openMaps(source, names, (name) => textures.get(name));
  const colorOf = (name: string, absent: number, map?: ImageMap): Rgb => {
    if (!map && !material.own.has(`${name}Color`) && material.own.has(name)) return material.vector(name, absent);
    return scale(map ? grey(1) : material.vector(`${name}Color`, absent), material.number(`${name}Factor`, 1));
  };
  const exponent = material.number(material.own.has('ShininessExponent') ? 'ShininessExponent' : 'Shininess', 20);
  const isLambert = /lambert/i.test(textIn(material.record, 'ShadingModel'));
  const isPrincipled = isFromBlender && material.own.has('ReflectionFactor');
  const specular = isPrincipled
    ? 4 * material.number('SpecularFactor', 0.25)
    : 2 * Math.max(...colorOf('Specular', 0.2));
  if (maps.roughness && !isFromBlender) maps.roughness.isInverted = true;
  const roughness = isPrincipled ? 1 - Math.sqrt(Math.max(exponent, 0)) / 10 : roughnessOf(exponent);
  const values: Partial<Material> = {
    baseColor: colorOf('Diffuse', 0.8, maps.color),
    alpha: maps.opacity ? 1 : phongOpacity(material, isFromBlender),
    emissive: colorOf('Emissive', 0, maps.emissive),
    specular: maps.specular ? 1 : isLambert ? 0 : specular,
    roughness: maps.roughness ? 1 : roughness,
    metallic: maps.metallic ? 1 : isPrincipled ? material.number('ReflectionFactor', 0) : 0,
    normalScale: material.number('BumpFactor', 1) || 1,
  };
  return { values, maps };
}

/** `Maya|TEX_color_map` is `color`, and `3dsMax|Parameters|base_color` is `basecolor`. */
function plainName(property: string): string {
  return property.replace(/^.*\|(TEX_)?|_?map$|_/gi, '').toLowerCase();
}

/** What Standard Surface, OpenPBR, Stingray PBS, and 3ds Max's Physical, PBR and glTF materials call each input. */
const PBR_INPUTS = {
  color: 'basecolor color',
  opacity: 'opacity cutout geometryopacity alpha',
  roughness: 'specularroughness roughness glossiness',
  metallic: 'metalness metallic basemetalness',
  specular: 'reflectivity specularweight',
  specularColor: 'specularcolor reflcolor',
  emissive: 'emissioncolor emitcolor emissive emission',
  transmission: 'transmission transmissionweight transparency',
  clearcoat: 'coat coatweight coating clearcoat',
  normal: 'normalcamera normal norm bump geometrynormal',
};

/** 3ds Max's default emission, which it shows as white. */
const WHITE_NITS = 1500;

async function pbrShading(source: Source, properties: Map<string, string>): Promise<Shading> {
  const { material } = source;
  const find = (names: string): string =>
    names
      .split(' ')
      .map((name) => properties.get(name))
      .find(Boolean) ?? '';
  const number = (names: string, absent: number): number => material.number(find(names), absent);
  const color = (names: string, absent: number): Rgb => material.vector(find(names), absent);
  const isOn = ([property]: [string, FbxObject]): boolean =>
    property.includes('|') &&
    material.number(`${property}_on`, 1) * material.number(property.replace('TEX_', 'use_'), 1) !== 0;
  const textures = new Map([...source.textures].filter(isOn).map(([name, texture]) => [plainName(name), texture]));
  // Maya puts a Standard Surface's textures on the Phong properties, at times only there.
  for (const [name, phong] of Object.entries({ basecolor: 'DiffuseColor', normal: 'NormalMap' })) {
    const texture = source.textures.get(phong);
    if (texture && !textures.has(name)) textures.set(name, texture);
  }
  const maps = await openMaps(source, PBR_INPUTS, (name) => textures.get(name));
  if (material.number('Maya|use_opacity_map', 0)) maps.opacity ??= maps.color;
  const [[width, height], [left, up]] = [color('uvscale', 1), color('uvoffset', 0)];
  for (const map of Object.values(maps)) if (map && find('uvscale')) map.uvTransform = [width, 0, left, 0, height, up];

  const share = (slot: MapSlot, absent: number): number => (maps[slot] ? 1 : number(PBR_INPUTS[slot], absent));
  const tint = (slot: MapSlot, absent: number): Rgb => (maps[slot] ? grey(1) : color(PBR_INPUTS[slot], absent));
  const isGloss = Boolean(number('roughnessinv', 0)) || number('useglossiness', find('glossiness') ? 1 : 2) === 1;
  if (maps.roughness) maps.roughness.isInverted = isGloss;
  const glow =
    number('emission emissionweight emissiveintensity', 1) *
    (number('emitluminance emissionluminance', WHITE_NITS) / WHITE_NITS);
  const transmission = share('transmission', 0);
  const isClear = transmission > 0.5 && !maps.color && !maps.transmission;
  const values: Partial<Material> = {
    baseColor: isClear
      ? color('transmissioncolor transcolor', 1)
      : scale(tint('color', 0.8), number('base baseweight', 1)),
    alpha: mean(tint('opacity', 1)),
    roughness: isGloss && !maps.roughness ? 1 - share('roughness', 0.5) : share('roughness', 0.5),
    metallic: share('metallic', 0),
    specular: share('specular', number('specular', 1)),
    specularColor: tint('specularColor', 1),
    ior: number('specularior transior ior', 1.5),
    emissive: scale(tint('emissive', 0), glow),
    transmission,
    clearcoat: share('clearcoat', 0),
    clearcoatRoughness: number('coatroughness clearcoatroughness', 0),
    sheenColor: scale(color('sheencolor fuzzcolor', 1), number('sheen fuzzweight', 0)),
    sheenRoughness: number('sheenroughness fuzzroughness', 0.3),
  };
  if (transmission > 0 && !number('thinwalled geometrythinwalled', 0)) {
    values.volume = { attenuationColor: grey(1), attenuationDistance: Infinity };
  }
  return { values, maps };
}

export async function readShading(source: Source, { isFromBlender, report }: FbxDocument): Promise<Shading> {
  const { material, textures } = source;
  const custom = [...material.own.keys()].filter((name) => /^(Maya|3dsMax)\|/.test(name) && !/map$/i.test(name));
  const properties = new Map(custom.map((name) => [plainName(name), name]));
  const used = new Set<FbxObject>();
  const open: Source['open'] = (texture) => {
    used.add(texture);
    return source.open(texture);
  };
  const noting = { ...source, open };
  const isPbr = properties.has('basecolor');
  const { values, maps } = await (isPbr ? pbrShading(noting, properties) : phongShading(noting, isFromBlender));
  const skipped = [...textures].filter(
    ([name, texture]) => !used.has(texture) && !/Ambient|TEX_(ao|global|brdf)|\|(ao_|mapM)/.test(name),
  );
  if (skipped.length > 0) {
    report.warn(
      material.place,
      `the textures on ${skipped.map(([name]) => name.replace(/.*\|/, '')).join(', ')} are left out`,
    );
  }
  return { values: { ...values, name: material.name }, maps };
}
