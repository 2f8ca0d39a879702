import { InputError } from '../../platform/errors.ts';
import { checkLimit, checkPixelLimit, LimitError } from '../../scene/limits.ts';
import type { ReadOptions, SceneFiles } from '../reader.ts';
import { openTextureImage } from '../texture-image.ts';
import { blame, type Where } from './files.ts';
import type { Image } from './image-paint.ts';
import { textBetween } from './numbers.ts';
import { decodePfm } from './pfm.ts';

/** The images that a scene names, each opened once. */
export class Images {
  readonly #files: SceneFiles;
  readonly #options: ReadOptions;
  readonly #opened = new Map<string, Promise<Image | undefined>>();
  #texelBytes = 0;

  constructor(files: SceneFiles, options: ReadOptions) {
    this.#files = files;
    this.#options = options;
  }

  /** From the first of the paths that can be read. Undefined if there is none, and that is allowed. */
  open(paths: string[], where: Where): Promise<Image | undefined> {
    const image = this.#opened.get(paths[0]) ?? this.#open(paths).catch((error) => this.#excuse(error, where));
    this.#opened.set(paths[0], image);
    return image;
  }

  /** For a set of files whose members are not listed. */
  exists(path: string): Promise<boolean> {
    return this.#files.read(path).then(
      () => true,
      () => false,
    );
  }

  #excuse(error: unknown, where: Where): undefined {
    const { allowMissing, warn } = this.#options;
    if (!(error instanceof InputError) || error instanceof LimitError) throw error;
    const { file, place, problem, remedy } = error.fault;
    if (!allowMissing) {
      const hint = remedy?.includes('--allow-missing') ? '' : '. With --allow-missing the scene renders without it';
      blame(new InputError({ file: place ?? file, problem, remedy }), where, hint);
    }
    warn(
      `${[where.file, where.place, place ?? file, problem].filter(Boolean).join(': ')}. Rendering without this texture.`,
    );
  }

  async #open([name, ...others]: string[]): Promise<Image> {
    const { limits } = this.#options;
    const orOther = (reading: Promise<Uint8Array>, path: string): Promise<Uint8Array> =>
      reading.catch((error) => this.#files.read(path).catch(() => Promise.reject(error)));
    const image = await this.#decode(await others.reduce(orOther, this.#files.read(name)), name);
    const where = { file: this.#files.name, place: name };
    checkPixelLimit('texturePixels', image, limits, where);
    this.#texelBytes += 'rgb' in image ? image.rgb.byteLength : (image.width * image.height * image.bitDepth) / 2;
    checkLimit('decompressedBytes', this.#texelBytes, limits, where);
    return image;
  }

  async #decode(bytes: Uint8Array, name: string): Promise<Image> {
    const { warn, limits, maxTextureSize: maxSize } = this.#options;
    const start = textBetween(bytes, 0, 3);
    if (/^P[Ff]\s/.test(start)) return { name, ...decodePfm(bytes, name) };
    const extension = start.startsWith('#?') ? '.hdr' : start === 'v/1' ? '.exr' : undefined;
    if (extension) {
      const { decodeRadianceMap } = await import('../environment.ts');
      return { name, ...(await decodeRadianceMap(bytes, extension, name, warn, limits)) };
    }
    return openTextureImage(bytes, { file: this.#files.name, name, maxSize, limits });
  }
}
