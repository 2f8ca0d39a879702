// Finds what takes up room but shows next to nothing, so that framing can pass it by.
import type { Asset, AssetMesh, AssetPrimitive } from '../asset.ts';
import type { Material, TextureImage } from '../material.ts';
import { sameItems } from '../same.ts';
import type { Mesh, Primitive } from '../scene.ts';
import { changePrimitives } from './change.ts';

/** A baked shadow lies on a quad or a disc. */
const MOST_SHADOW_CORNERS = 3 * 512;
/** As shares of a channel's range. */
const [FAINTEST_COVER, FULL_COVER, BRIGHTEST_SHADOW] = [0.01, 0.98, 0.25];

function isClear({ colors }: Primitive, { alphaMode, alpha, alphaCutoff, isInterface }: Material): boolean {
  if (alphaMode === 'opaque' || isInterface) return false;
  const isCutOut = (cover: number): boolean => (alphaMode === 'mask' ? cover < alphaCutoff : cover === 0);
  return isCutOut(alpha) || Boolean(colors?.every((value, at) => at % 4 < 3 || isCutOut(alpha * value)));
}

const marked = new WeakMap<Mesh, { clears: boolean[]; mesh: Mesh }>();

/** The mesh, with those primitives marked whose material lets every ray pass. */
export function markClear(source: Mesh, materials: Material[]): Mesh {
  const clears = source.primitives.map((primitive) => isClear(primitive, materials[primitive.material]));
  if (!clears.includes(true)) return source;
  const known = marked.get(source);
  if (known && sameItems(known.clears, clears)) return known.mesh;
  const primitives = source.primitives.map(
    (primitive, at): Primitive => (clears[at] ? { ...primitive, unseen: 'clear' } : primitive),
  );
  const mesh = { ...source, primitives };
  marked.set(source, { clears, mesh });
  return mesh;
}

/** Whether all that it covers is dark, and much of that only in part. `tint` multiplies its colours. */
async function isShadowImage(image: TextureImage, tint: number): Promise<boolean> {
  // One that cannot be decoded is reported when it is used.
  const texels = await image.decode().catch(() => undefined);
  if (!texels) return false;
  const top = 2 ** image.bitDepth - 1;
  let [covered, soft] = [0, 0];
  for (let at = 0; at < texels.length; at += 4) {
    if (texels[at + 3] < FAINTEST_COVER * top) continue;
    const isLight = tint * Math.max(texels[at], texels[at + 1], texels[at + 2]) > BRIGHTEST_SHADOW * top;
    if (isLight) return false;
    covered++;
    if (texels[at + 3] < FULL_COVER * top) soft++;
  }
  return 3 * soft >= covered;
}

function isFlat({ geometry: { positions, indices } }: AssetPrimitive): boolean {
  if (indices.length === 0 || indices.length > MOST_SHADOW_CORNERS) return false;
  const sizes = [0, 1, 2].map((axis) => {
    const values = Array.from(indices, (vertex) => positions[3 * vertex + axis]);
    return Math.max(...values) - Math.min(...values);
  });
  return Math.min(...sizes) < 0.01 * Math.max(...sizes);
}

/** A mesh that cannot be read is refused if it is ever shown. */
function primitivesIfSound(mesh: AssetMesh | undefined): AssetPrimitive[] {
  try {
    return mesh?.primitives ?? [];
  } catch {
    return [];
  }
}

/** Marks the flat sheets that are clear but for a dark, blended blot, as models for the web have beneath them. */
export async function markBakedShadows(asset: Asset): Promise<Asset> {
  const mayBeShadow = ({ alphaMode, textures, emissive }: Material): boolean =>
    alphaMode === 'blend' && textures.baseColor !== undefined && !emissive.some(Boolean);
  if (!asset.materials.some(mayBeShadow)) return asset;
  const sheets = [...new Set(asset.nodes.map(({ mesh }) => mesh))]
    .flatMap(primitivesIfSound)
    .filter((primitive) => mayBeShadow(asset.materials[primitive.material]) && isFlat(primitive));
  const shadowMaterials = new Set<number>();
  for (const index of new Set(sheets.map(({ material }) => material))) {
    const { textures, baseColor } = asset.materials[index];
    const image = textures.baseColor?.image as TextureImage;
    if (await isShadowImage(image, Math.max(...baseColor) ** (1 / 2.2))) shadowMaterials.add(index);
  }
  const shadows = new Set(sheets.filter(({ material }) => shadowMaterials.has(material)));
  if (shadows.size === 0) return asset;
  return changePrimitives(asset, (primitive) => [
    shadows.has(primitive) ? { ...primitive, geometry: { ...primitive.geometry, unseen: 'shadow' } } : primitive,
  ]);
}
