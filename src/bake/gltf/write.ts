// Puts a bake into its host.
import type { GLTF } from '@gltf-transform/core';
import type { Material } from '../../scene/material.ts';
import { isOfMaterial } from '../maps.ts';
import type { Surface } from '../surface.ts';
import { writeGeometry } from './geometry.ts';
import type { Berth, Host } from './host.ts';
import { hasBumps, MaterialWriter } from './materials.ts';
import { type Newcomer, seat } from './references.ts';
import { losesColor, type Maps, replacedSlots, Wiring } from './wiring.ts';

/** A narrower margin would let other charts into the smaller mipmaps at once. */
const MIPMAP_MARGIN_TEXELS = 4;

type Wearer = { material?: number };

function variantWearers({ extensions }: GLTF.IMeshPrimitive): Wearer[] {
  return (extensions?.KHR_materials_variants as { mappings?: Wearer[] } | undefined)?.mappings ?? [];
}

/** The first number that no baked primitive has a UV set of. Its materials may be shared, so it is one for all. */
function freeUvSet(berths: Berth[]): number {
  const names = berths.flatMap(({ piece, vertices }) => (piece ? Object.keys(vertices().attributes) : []));
  return Math.max(-1, ...[...new Set(names)].map((name) => Number(/^TEXCOORD_(\d+)$/.exec(name)?.[1] ?? -1))) + 1;
}

async function writeMaterials({ file, berths }: Host, scene: Material[], maps: Maps, wiring: Wiring): Promise<void> {
  file.json.materials ??= [];
  const { materials, meshes = [] } = file.json;
  const writer = new MaterialWriter(file);
  const made = new Map<string, GLTF.IMaterial>();
  const once = async (key: string, make: () => Promise<GLTF.IMaterial>): Promise<GLTF.IMaterial> => {
    if (!made.has(key)) made.set(key, await make());
    return made.get(key) as GLTF.IMaterial;
  };
  const wanted = new Map<Wearer, Newcomer<GLTF.IMaterial>>();
  for (const { json, primitive, piece, material: home } of berths) {
    const worn = scene[primitive.material];
    const item = await once(`worn ${primitive.material} ${piece?.atlas}`, async () => {
      const own = materials[home ?? -1] ?? (await writer.write(worn, piece ? replacedSlots(maps, worn) : () => false));
      return piece ? wiring.wire(own, piece.atlas, worn) : own;
    });
    wanted.set(json, { item, home: home ?? json.material });
    for (const wearer of piece ? variantWearers(json) : []) {
      const { material: other = -1 } = wearer;
      if (other === home) wanted.set(wearer, { item, home });
      if (other === home || maps.map === 'color' || isOfMaterial(maps.map) || !piece) continue;
      const wired = await once(`variant ${other} ${piece.atlas}`, () => wiring.wire(materials[other], piece.atlas));
      wanted.set(wearer, { item: wired, home: other });
    }
  }
  for (const { extensions = {} } of made.values()) for (const name of Object.keys(extensions)) file.use(name);
  const wearers = meshes.flatMap(({ primitives }) => primitives.flatMap((json) => [json, ...variantWearers(json)]));
  seat(materials, wearers, 'material', wanted);
}

export async function writeModel(host: Host, surface: Surface, maps: Maps, quality?: number): Promise<Uint8Array[]> {
  const { file, berths } = host;
  const { keptSet, atlases, margin = 0 } = surface.layout;
  const { materials } = surface.undressed;
  const texCoord = keptSet ?? freeUvSet(berths);
  for (const berth of berths) {
    const { json, primitive, piece } = berth;
    const worn = materials[primitive.material];
    const additions = piece && {
      uvSet: keptSet === undefined && !maps.vertexColors ? texCoord : undefined,
      takesTangents: maps.map === 'normal' || (maps.isRedone(worn) && hasBumps(worn)),
      losesColor: losesColor(maps, worn),
      maps: maps.vertexColors ? maps : undefined,
    };
    const isAsItWas =
      json.attributes.POSITION !== undefined &&
      keptSet !== undefined &&
      !(maps.vertexColors || additions?.takesTangents || (additions?.losesColor && primitive.colors));
    if (!isAsItWas) writeGeometry(file, berth, { atlases, takesTangents: false, losesColor: false, ...additions });
  }
  const hasAlpha = surface.mapped.some(({ primitive }) => materials[primitive.material].alphaMode !== 'opaque');
  const options = { atlases, texCoord, quality, hasMipmaps: margin >= MIPMAP_MARGIN_TEXELS };
  await writeMaterials(host, materials, maps, new Wiring(file, maps, options, hasAlpha));
  host.sweep?.();
  return file.encode();
}
