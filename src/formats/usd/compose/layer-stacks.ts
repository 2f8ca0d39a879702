// Finds and reads layers, each once, and stacks each on its sublayers.
import { InputError } from '../../../platform/errors.ts';
import { checkLimit, LimitError } from '../../../scene/limits.ts';
import { openZip, type Zip } from '../../archive/zip.ts';
import type { ReadOptions, SceneFiles } from '../../reader.ts';
import { baseName, blame, joinPaths, nameOf, pathsToTry, type Where } from '../../shared/files.ts';
import type { Image } from '../../shared/image-paint.ts';
import { Images } from '../../shared/images.ts';
import { quoted } from '../../shared/numbers.ts';
import { readCrate } from '../layer/crate.ts';
import { type Clock, damaged, type Layer, SAME_CLOCK } from '../layer/layer.ts';
import { materialXLayer } from '../layer/materialx.ts';
import { readText } from '../layer/text.ts';

const DEFAULT_TIME_CODES_PER_SECOND = 24;
/** A sublayer may be named many times over, so a few files could otherwise make a stack without end. */
const MOST_STACKED_LAYERS = 10_000;

/** The scene's folder, or a package. */
interface Folder {
  files: SceneFiles;
  images: Images;
  zip?: Zip;
  layers: Map<string, Promise<FoundLayer>>;
  packages: Map<string, Promise<Folder>>;
}

/** A layer, and where the asset paths in it start from. */
export interface FoundLayer extends Layer {
  folder: Folder;
  path: string;
}

/** Its clock leads to that of the stack's first layer. */
export interface StackedLayer {
  layer: FoundLayer;
  clock: Clock;
}

/** Strongest first. */
export type LayerStack = StackedLayer[];

export function timeCodesPerSecond({ root: { metadata } }: Layer): number {
  const rate = Number(metadata.get('timeCodesPerSecond') ?? metadata.get('framesPerSecond'));
  return rate > 0 && rate < Infinity ? rate : DEFAULT_TIME_CODES_PER_SECOND;
}

/** First `inner`, then `outer`. */
export function chainClocks(outer: Clock, inner: Clock): Clock {
  return { offset: outer.offset + outer.scale * inner.offset, scale: outer.scale * inner.scale };
}

/** The clock of an arc from one layer to another, which may count time at another rate. */
export function clockBetween(from: Layer, to: Layer, written: Clock): Clock {
  const { offset, scale } = Number.isFinite(written.offset + written.scale + 1 / written.scale) ? written : SAME_CLOCK;
  return { offset, scale: (scale * timeCodesPerSecond(from)) / timeCodesPerSecond(to) };
}

const startsWith = (bytes: Uint8Array, text: string): boolean =>
  new TextDecoder().decode(bytes.subarray(0, 16)).startsWith(text);

export class LayerStacks {
  readonly options: ReadOptions;
  readonly #top: Folder;
  readonly #stacks = new Map<FoundLayer, LayerStack>();

  constructor(files: SceneFiles, options: ReadOptions) {
    this.options = options;
    this.#top = this.#folderOf(files);
  }

  async root(): Promise<LayerStack> {
    return this.#stack(await this.#layer(this.#top, baseName(this.#top.files.name), true));
  }

  /** Undefined, with a warning, if it is of another format, or is missing and that is allowed. */
  async named(asset: string, by: FoundLayer, place: string): Promise<LayerStack | undefined> {
    const layer = await this.#find(asset, by, place);
    return layer && this.#stack(layer);
  }

  /** Undefined, with a warning, if it is missing and that is allowed. */
  async image(asset: string, by: FoundLayer, place: string): Promise<Image | undefined> {
    const [folder, paths] = await this.#locate(asset, by);
    return folder.images.open(paths, { file: by.file, place });
  }

  /** The same for two spellings of one asset. */
  keyOf(asset: string, by: FoundLayer): string {
    return nameOf(by.folder.files, joinPaths(by.path, asset));
  }

  async exists(asset: string, by: FoundLayer): Promise<boolean> {
    return (await this.bytes(asset, by)) !== undefined;
  }

  /** Undefined if it cannot be read. */
  async bytes(asset: string, by: FoundLayer): Promise<Uint8Array | undefined> {
    const [folder, paths] = await this.#locate(asset, by);
    const reads = await Promise.allSettled(paths.map((path) => folder.files.read(path)));
    return reads.find((read) => read.status === 'fulfilled')?.value;
  }

  #folderOf(files: SceneFiles, zip?: Zip): Folder {
    return { files, zip, images: new Images(files, this.options), layers: new Map(), packages: new Map() };
  }

  /** `a.usdz[b.png]` is a file in a package. A path that starts with no dot may also start from the top. */
  async #locate(asset: string, by: Pick<FoundLayer, 'folder' | 'path'>): Promise<[Folder, string[]]> {
    const [, outer, inner] = /^([^[]*\.usdz)\[(.*)\]$/is.exec(asset) ?? [];
    if (outer)
      return this.#locate(inner, { folder: await this.#package(by.folder, joinPaths(by.path, outer)), path: '' });
    const fromTop = asset.startsWith('.') ? [] : [joinPaths('', asset)];
    return [by.folder, [...new Set([...pathsToTry(by.path, asset), ...fromTop])]];
  }

  #package(within: Folder, path: string, bytes?: Uint8Array, name = nameOf(within.files, path)): Promise<Folder> {
    const open = async (): Promise<Folder> => {
      const zip = openZip(bytes ?? (await within.files.read(path)), name, this.options.limits);
      return this.#folderOf(zip.filesOf(''), zip);
    };
    const folder = within.packages.get(path) ?? open();
    within.packages.set(path, folder);
    return folder;
  }

  async #find(asset: string, by: FoundLayer, place: string): Promise<FoundLayer | undefined> {
    const { warn, allowMissing } = this.options;
    const where: Where = { file: by.file, place };
    if (!/\.(usd[acz]?|mtlx)\]*$/i.test(asset)) {
      warn(`${by.file}: ${place}: ${quoted(asset)} is skipped, since only USD and MaterialX files can be layers.`);
      return undefined;
    }
    try {
      const [folder, [path, ...others]] = await this.#locate(asset, by);
      // Only a path that starts with no dot is searched for: another layer of the same name is no substitute.
      const fromTop = joinPaths('', asset);
      return await this.#layer(folder, path).catch((error) =>
        others.includes(fromTop)
          ? this.#layer(folder, fromTop).catch(() => Promise.reject(error))
          : Promise.reject(error),
      );
    } catch (error) {
      if (!allowMissing) blame(error, where, '. With --allow-missing the scene renders without this layer');
      if (!(error instanceof InputError) || error instanceof LimitError) throw error;
      warn(`${by.file}: ${place}: ${error.message} Rendering without this layer.`);
      return undefined;
    }
  }

  #layer(folder: Folder, path: string, isScene = false): Promise<FoundLayer> {
    const layer = folder.layers.get(path) ?? this.#read(folder, path, isScene);
    folder.layers.set(path, layer);
    return layer;
  }

  /** The first bytes tell the form, since .usd stands for both text and crate. */
  async #read(folder: Folder, path: string, isScene: boolean): Promise<FoundLayer> {
    const { limits, warn } = this.options;
    const bytes = await (/\.mtlx$/i.test(path)
      ? materialXLayer(folder.files, path)
      : folder.files.read(isScene ? undefined : path));
    const file = nameOf(folder.files, isScene ? undefined : path);
    if (startsWith(bytes, 'PK')) {
      const inside = await this.#package(folder, path, bytes, file);
      const first = inside.zip?.paths.find((name) => /\.usd[ac]?$/i.test(name));
      if (first === undefined) throw damaged(file, 'the package holds no USD layer');
      return this.#layer(inside, first);
    }
    const isCrate = startsWith(bytes, 'PXR-USDC');
    if (!isCrate && !startsWith(bytes, '#usda')) {
      throw damaged(file, 'it is not a USD file, which would begin with "#usda" or "PXR-USDC"');
    }
    const hasByteOrderMark = bytes[0] === 0xef;
    const layer = (isCrate ? readCrate : readText)(bytes.subarray(hasByteOrderMark ? 3 : 0), { file, limits });
    for (const feature of layer.skipped) warn(`${file}: its ${feature} are not read.`);
    return { ...layer, folder, path };
  }

  async #stack(layer: FoundLayer, above: FoundLayer[] = []): Promise<LayerStack> {
    const known = this.#stacks.get(layer);
    if (known) return known;
    const where = { file: layer.file, place: 'subLayers' };
    if (above.includes(layer)) {
      const chain = [...above.slice(above.indexOf(layer)), layer].map(({ path }) => path).join(' -> ');
      throw new InputError({ ...where, problem: `they form a cycle: ${chain}`, remedy: 'Remove one of them' });
    }
    checkLimit('nodeDepth', above.length, this.options.limits, where);
    const stack: LayerStack = [{ layer, clock: SAME_CLOCK }];
    for (const sublayer of layer.sublayers) {
      const found = await this.#find(sublayer.asset, layer, where.place);
      if (!found) continue;
      const outer = clockBetween(layer, found, sublayer);
      for (const { layer: inner, clock } of await this.#stack(found, [...above, layer])) {
        stack.push({ layer: inner, clock: chainClocks(outer, clock) });
      }
      if (stack.length > MOST_STACKED_LAYERS) {
        const problem = `they stack more than ${MOST_STACKED_LAYERS} layers`;
        throw new InputError({ ...where, problem, remedy: 'Flatten the scene' });
      }
    }
    this.#stacks.set(layer, stack);
    return stack;
  }
}
