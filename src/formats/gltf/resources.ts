import { BufferUtils, type GLTF, type JSONDocument } from '@gltf-transform/core';
import { InputError } from '../../platform/errors.ts';
import type { ReadOptions } from '../reader.ts';
import type { Container } from './container.ts';
import { invalid, show } from './faults.ts';
import { isObject, visitProperties } from './json.ts';
import { storedRange, validateRanges } from './ranges.ts';
import { checkIndex } from './validate.ts';

type Bytes = Uint8Array<ArrayBuffer>;

/** Fetches what a scene's URI names, or rejects with an `InputError` about that URI. */
export type ReadUri = (uri: string) => Promise<Bytes>;

/** Path tracing finds occlusion and thickness from the geometry. */
const IGNORED_SLOTS = new Set(['occlusionTexture', 'thicknessTexture']);
/** In order of preference. A texture's plain `source` is their fallback. */
const IMAGE_EXTENSIONS = ['EXT_texture_webp', 'EXT_texture_avif', 'KHR_texture_basisu'];

function isEmbedded(uri: string): boolean {
  return /^data:/i.test(uri);
}

/** Settles on one image for each texture, and returns the images that a material needs. */
function chooseImages(json: GLTF.IGLTF, file: string, { warn }: ReadOptions): Set<number> {
  const { textures = [] } = json;
  for (const texture of textures) {
    const choices = IMAGE_EXTENSIONS.map((name) => (texture.extensions?.[name] as GLTF.ITexture | undefined)?.source);
    texture.source = choices.find((source) => source !== undefined) ?? texture.source;
    texture.extensions = undefined;
  }
  const needed = new Set<number>();
  visitProperties(json.materials, '/materials', (owner, key, place) => {
    const slot = owner[key];
    if (!key.endsWith('Texture')) return;
    if (!isObject(slot)) {
      if (slot !== null) warn(`${file}: ${place}/${key}: ${show(slot)} is not like {"index": 0}, and is left out.`);
      delete owner[key];
      return;
    }
    checkIndex(slot.index, textures.length, 'textures', file, () => `${place}/${key}/index`);
    const { source } = textures[slot.index as number];
    if (source === undefined)
      warn(`${file}: /textures/${slot.index} has no image that splitray reads, and is left out.`);
    if (source === undefined || IGNORED_SLOTS.has(key)) delete owner[key];
    else needed.add(source);
  });
  return needed;
}

/** Reads the buffers and images that are needed, and points the JSON at them. */
export async function readResources(
  { json, binary, embedded }: Container,
  file: string,
  readUri: ReadUri,
  options: ReadOptions,
): Promise<JSONDocument> {
  const resources: Record<string, Bytes> = {};
  const nothing = new Uint8Array(0);
  const read = async (uri: string | undefined, place: string, otherRemedy = ''): Promise<Bytes> => {
    if (typeof uri !== 'string') throw invalid(file, place, 'it has no URI and no data');
    if (isEmbedded(uri)) return embedded?.get(uri)?.() ?? BufferUtils.createBufferFromDataURI(uri);
    return readUri(uri).catch((cause) => {
      if (!(cause instanceof InputError)) throw cause;
      const { file: name, problem, remedy = 'Check the file' } = cause.fault;
      throw new InputError({ file, place, problem: `${name}: ${problem}`, remedy: remedy + otherRemedy }, { cause });
    });
  };

  const neededImages = chooseImages(json, file, options);
  const neededBuffers = new Set(json.bufferViews?.map((view) => storedRange(view).buffer));
  const buffers: { name: string; bytes: Bytes }[] = [];
  const readBuffer = async (buffer: GLTF.IBuffer, index: number): Promise<void> => {
    const { uri } = buffer;
    const place = `/buffers/${index}`;
    const own = uri === undefined && index === 0 ? binary : undefined;
    const bytes = own ?? (neededBuffers.has(index) ? await read(uri, place) : nothing);
    buffers[index] = { name: uri && !isEmbedded(uri) ? uri : `buffer ${index}`, bytes };
    buffer.uri = place;
    resources[place] = bytes;
  };
  const readImage = async (image: GLTF.IImage, index: number): Promise<void> => {
    const { uri } = image;
    const place = `/images/${index}`;
    image.name = uri && !isEmbedded(uri) ? uri : image.name ? `${place} (${image.name})` : place;
    image.uri = place;
    resources[place] = nothing;
    if (!neededImages.has(index)) image.bufferView = undefined;
    if (!neededImages.has(index) || image.bufferView !== undefined) return;
    try {
      resources[place] = await read(uri, place, '. With --allow-missing the scene renders without it');
    } catch (error) {
      if (!options.allowMissing || !(error instanceof InputError)) throw error;
      options.warn(`${file}: ${place}: ${error.fault.problem}. Rendering without this texture.`);
      absent.add(index);
    }
  };
  const absent = new Set<number>();
  // Every read ends before the first fault is reported, so the message does not depend on timing.
  const outcomes = await Promise.allSettled([
    ...(json.buffers ?? []).map(readBuffer),
    ...(json.images ?? []).map(readImage),
  ]);
  for (const outcome of outcomes) if (outcome.status === 'rejected') throw outcome.reason;
  visitProperties(json.materials, '/materials', (owner, key) => {
    const slot = owner[key];
    if (key.endsWith('Texture') && isObject(slot) && absent.has(json.textures?.[slot.index as number].source ?? -1)) {
      delete owner[key];
    }
  });
  validateRanges(json, buffers, file);
  return { json, resources };
}
