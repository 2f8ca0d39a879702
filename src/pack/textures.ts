import { type Device, type DeviceBuffer, TEXEL_ROW_WORDS } from '../devices/device.ts';
import * as layouts from '../kernels/generated/layouts.ts';
import { InputError } from '../platform/errors.ts';
import { inOrder } from '../scene/graph/graph.ts';
import { graphNeeds, imagesOf } from '../scene/graph/needs.ts';
import type { Material, Texture, TextureImage } from '../scene/material.ts';
import { texturesInUse } from './materials-features.ts';

/** Images that lie one after another from the start of a row, and are written together. */
interface TexelRun {
  address: number;
  words: number;
  images: TextureImage[];
}

/** Where each image lies in the texel store. */
export interface TextureLayout {
  addresses: ReadonlyMap<TextureImage, number>;
  runs: readonly TexelRun[];
  words: number;
}

export type OnDecoded = (image: TextureImage, texels: Uint8Array | Uint16Array) => void;

/** Smaller images are gathered into runs of up to this size, so that each does not round up to a row. */
const SHARED_RUN_WORDS = 16 * TEXEL_ROW_WORDS;
/** Decoding stays within both of these, except that one image is always allowed. */
const MAX_DECODING_RUNS = 16;
const MAX_DECODING_WORDS = 2 ** 26;

/** Node has four threads for this, and reads files with them too. */
const DECODED_AHEAD = 3;

const begun = new WeakMap<TextureImage, ReturnType<TextureImage['decode']>>();

function imageWords(image: TextureImage): number {
  return image.width * image.height * (image.bitDepth / 8);
}

/** Places every image that the materials read, once each. Needs only their sizes. */
export function layoutTextures(materials: readonly Material[]): TextureLayout {
  const images = new Set(
    materials.flatMap((material) => [
      ...texturesInUse(material).map(([, { image }]) => image),
      ...imagesOf(graphNeeds(material).nodes),
    ]),
  );
  const addresses = new Map<TextureImage, number>();
  const runs: TexelRun[] = [];
  let words = 0;
  // Largest first: the slowest to decode start soonest, and the small ones end up side by side.
  for (const image of [...images].sort((a, b) => imageWords(b) - imageWords(a))) {
    let run = runs.at(-1);
    if (!run || run.words + imageWords(image) > SHARED_RUN_WORDS) {
      words = Math.ceil(words / TEXEL_ROW_WORDS) * TEXEL_ROW_WORDS;
      run = { address: words, words: 0, images: [] };
      runs.push(run);
    }
    addresses.set(image, words);
    run.images.push(image);
    run.words += imageWords(image);
    words += imageWords(image);
  }
  return { addresses, runs, words };
}

/** The images that the light tree weighs. */
export function glowingImages({ textures, graph }: Material): TextureImage[] {
  return graph?.emissive ? imagesOf(inOrder([graph.emissive])) : textures.emissive ? [textures.emissive.image] : [];
}

/** An `image` of kernels/textures/image.wesl. */
export function imageRow(texture: Omit<Texture, 'uvSet'>, layout: TextureLayout, moreFlags = 0): number[] {
  const { image, wrapU, wrapV } = texture;
  const address = layout.addresses.get(image);
  if (address === undefined) throw new Error(`${image.name} is not in the texture layout`);
  const flags =
    { repeat: layouts.IMAGE_REPEAT_U, mirror: layouts.IMAGE_MIRROR_U, clamp: 0 }[wrapU] |
    { repeat: layouts.IMAGE_REPEAT_V, mirror: layouts.IMAGE_MIRROR_V, clamp: 0 }[wrapV] |
    (texture.filter === 'nearest' ? layouts.IMAGE_NEAREST : 0) |
    (texture.encoding === 'srgb' ? layouts.IMAGE_SRGB : 0) |
    (image.bitDepth === 16 ? layouts.IMAGE_16_BIT : 0);
  return [address, image.width, image.height, flags | moreFlags];
}

/** Starts on the largest images while the scene is still being staged. Their faults show when they are uploaded. */
export function decodeAhead(materials: readonly Material[]): void {
  let words = 0;
  for (const image of [...layoutTextures(materials).addresses.keys()].slice(0, DECODED_AHEAD)) {
    words += imageWords(image);
    if (words > MAX_DECODING_WORDS) return;
    const texels = image.decode();
    texels.catch(() => {});
    begun.set(image, texels);
  }
}

async function decodeBytes(image: TextureImage, onDecoded: OnDecoded | undefined): Promise<Uint8Array> {
  const decoding = begun.get(image) ?? image.decode();
  begun.delete(image);
  const texels = await decoding;
  if (texels.byteLength !== imageWords(image) * 4) {
    throw new InputError({
      place: image.name,
      problem: `the image does not decode to the ${image.width} by ${image.height} texels of ${image.bitDepth} bits that it declares`,
      remedy: 'Save it again',
    });
  }
  onDecoded?.(image, texels);
  return new Uint8Array(texels.buffer, texels.byteOffset, texels.byteLength);
}

async function decodeRun(run: TexelRun, onDecoded: OnDecoded | undefined): Promise<Uint8Array> {
  const parts = await Promise.all(run.images.map((image) => decodeBytes(image, onDecoded)));
  if (parts.length === 1) return parts[0];
  const bytes = new Uint8Array(run.words * 4);
  let byteOffset = 0;
  for (const part of parts) {
    bytes.set(part, byteOffset);
    byteOffset += part.byteLength;
  }
  return bytes;
}

function checkFits(device: Device, layout: TextureLayout): void {
  if (layout.words <= device.limits.texelWords) return;
  const mebibytes = (words: number): number => Math.ceil(words / 2 ** 18);
  throw new InputError({
    problem: `the textures need ${mebibytes(layout.words)} MiB and ${device.info.name} holds ${mebibytes(device.limits.texelWords)} MiB`,
    remedy: 'Shrink them with --max-texture-size',
  });
}

/** Decodes the images, several at a time, into a new texel store. `onDecoded` sees each before it is let go. */
export async function uploadTextures(
  device: Device,
  layout: TextureLayout,
  onDecoded?: OnDecoded,
): Promise<DeviceBuffer> {
  checkFits(device, layout);
  const store = device.createTexels(Math.max(layout.words, 1));
  const decoding = new Set<Promise<void>>();
  const failures: unknown[] = [];
  let decodingWords = 0;
  for (const run of layout.runs) {
    while (
      decoding.size >= MAX_DECODING_RUNS ||
      (decoding.size > 0 && decodingWords + run.words > MAX_DECODING_WORDS)
    ) {
      await Promise.race(decoding);
    }
    if (failures.length > 0) break;
    decodingWords += run.words;
    const task: Promise<void> = decodeRun(run, onDecoded)
      .then((bytes) => device.write(store, run.address * 4, bytes))
      .catch((error: unknown) => void failures.push(error))
      .finally(() => {
        decodingWords -= run.words;
        decoding.delete(task);
      });
    decoding.add(task);
  }
  // Even after a failure, so that nothing writes to the store once it is destroyed.
  await Promise.all(decoding);
  if (failures.length === 0) return store;
  store.destroy();
  throw failures[0];
}
