// The film as the sink of a picture's radiance, a tile at a time. kernels/film/sink.wesl adds to it.
import { type Device, type DeviceBuffer, groupsFor, type Kernel } from '../devices/device.ts';
import { LAYERED_FILM_WORDS, PLAIN_FILM_WORDS } from '../kernels/generated/layouts.ts';
import develop from '../kernels/generated/programs/develop.ts';
import type { Constants } from '../kernels/program.ts';
import type { PackedScene } from '../pack/scene-store.ts';
import { clearBytes } from './clear.ts';
import { filmScale } from './frame.ts';
import type { Rectangle } from './plan.ts';
import { sampleCountsOf } from './sampling.ts';
import type { FilmKeeper } from './settings.ts';
import type { WorkBuffers } from './workspace.ts';

export function filmWordsFor({ IS_TRANSPARENT, HAS_GROUND }: Constants): number {
  return IS_TRANSPARENT || HAS_GROUND ? LAYERED_FILM_WORDS : PLAIN_FILM_WORDS;
}

export function compileResolve(device: Device, constants: Constants): Promise<Kernel> {
  return device.compile(develop, 'resolveFilm', constants);
}

export function compileGuideLimit(device: Device, constants: Constants): Promise<Kernel> {
  return device.compile(develop, 'limitGuides', constants);
}

export class Film {
  readonly pixelWords: number;
  readonly #device: Device;
  readonly #constants: Constants;
  readonly #buffers: WorkBuffers;
  readonly #keeper?: FilmKeeper;

  constructor(device: Device, constants: Constants, buffers: WorkBuffers, keeper?: FilmKeeper) {
    this.pixelWords = filmWordsFor(constants);
    this.#device = device;
    this.#constants = constants;
    this.#buffers = buffers;
    this.#keeper = keeper;
  }

  /** Takes up what the keeper has of the tile, and gives the sample counts that its pixels have. */
  async open(tile: Rectangle, scene: PackedScene): Promise<number[]> {
    const layout = { pixelWords: this.pixelWords, filmScale: filmScale(scene), typicalRadiance: scene.typicalRadiance };
    const kept = this.#keeper?.load(tile, layout);
    if (kept) this.#device.write(this.#buffers.film, 0, kept);
    else await this.clear(tile);
    return kept ? sampleCountsOf(kept, this.pixelWords) : [0];
  }

  clear(tile: Rectangle): Promise<void> {
    return clearBytes(this.#device, this.#buffers.film, 0, this.#bytesOf(tile));
  }

  /** Hands the tile to the keeper, if there is one. */
  async keep(tile: Rectangle): Promise<void> {
    if (!this.#keeper) return;
    const words = new Uint32Array(await this.#device.read(this.#buffers.film, 0, this.#bytesOf(tile)));
    await this.#keeper.keep(tile, words);
  }

  /** Turns the sums into colours. `frame` is any of the tile's. */
  async resolve(tile: Rectangle, frame: Uint32Array): Promise<DeviceBuffer> {
    this.#runOnPixels(await compileResolve(this.#device, this.#constants), tile, frame);
    return this.#buffers.colors;
  }

  /** Stops the pixels whose guides have samples enough. `frame` has the samples so far, and the most there will be. */
  async limitGuides(tile: Rectangle, frame: Uint32Array): Promise<void> {
    this.#runOnPixels(await compileGuideLimit(this.#device, this.#constants), tile, frame);
  }

  #runOnPixels(kernel: Kernel, tile: Rectangle, frame: Uint32Array): void {
    const groups = groupsFor(tile.width * tile.height, kernel.workgroupSize);
    this.#device.write(this.#buffers.frame, 0, frame);
    this.#device.queue([{ kernel, buffers: this.#buffers, groups }]);
  }

  #bytesOf({ width, height }: Rectangle): number {
    return 4 * this.pixelWords * width * height;
  }
}
