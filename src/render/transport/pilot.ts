// A pilot is a small picture with one path a pixel, whose rays are written down. What it shows decides which methods a
// picture gets. It depends on the scene and the camera alone, and adds nothing to the picture.
import { LOG_RAY_ROWS, LOGGED_RAYS } from '../../kernels/generated/layouts.ts';
import type { Vec3 } from '../../scene/scene.ts';

export const PILOT_PATHS = 2 ** 14;
const RAY_FLOATS = 4 * LOG_RAY_ROWS;
const PATH_FLOATS = LOGGED_RAYS * RAY_FLOATS;
export const PILOT_PATH_BYTES = 4 * PATH_FLOATS;

export interface PilotSize {
  width: number;
  height: number;
}

export function pilotSize({ width, height }: PilotSize): PilotSize {
  const across = Math.min(Math.max(Math.round(Math.sqrt((PILOT_PATHS * width) / height)), 1), PILOT_PATHS);
  return { width: across, height: Math.floor(PILOT_PATHS / across) };
}

/** As kernels/guide/path_log.wesl writes it. Ray 0 is the camera's. */
export class PathLog {
  readonly paths: number;
  readonly #size: PilotSize;
  readonly #floats: Float32Array;

  constructor(size: PilotSize, bytes: ArrayBuffer) {
    this.paths = size.width * size.height;
    this.#size = size;
    this.#floats = new Float32Array(bytes);
  }

  /** Which of `across` x `across` blocks of the picture the path belongs to. */
  blockOf(path: number, across: number): number {
    const { width, height } = this.#size;
    return (
      Math.floor(((path % width) * across) / width) + across * Math.floor((Math.floor(path / width) * across) / height)
    );
  }

  /** The mean of `value` in each block. */
  blockMeans(across: number, value: (path: number) => number): Float64Array {
    const [sums, counts] = [new Float64Array(across ** 2), new Float64Array(across ** 2)];
    for (let path = 0; path < this.paths; path++) {
      const block = this.blockOf(path, across);
      sums[block] += value(path);
      counts[block]++;
    }
    return sums.map((sum, block) => sum / Math.max(counts[block], 1));
  }

  /** 0 if it is not finite, as on the film. */
  brightness(path: number): number {
    const value = this.#at(path, 0, 12);
    return value < Infinity ? value : 0;
  }

  /** Those that were written down. */
  rays = (path: number): number => Math.min(this.#at(path, 0, 13), LOGGED_RAYS);
  floorLight = (path: number): number => this.#at(path, 0, 14);
  floorBlocked = (path: number): number => this.#at(path, 0, 15);

  /** What the ray and all after it brought. */
  brightnessFrom(path: number, ray: number): number {
    if (ray >= this.rays(path)) return 0;
    return Math.max(this.brightness(path) - (ray > 0 ? this.#at(path, ray, 12) : 0), 0) || 0;
  }

  endsOnSurface = (path: number, ray: number): boolean => this.#at(path, ray, 3) > 0;
  end = (path: number, ray: number): Vec3 => this.#vector(path, ray, 0);
  endNormal = (path: number, ray: number): Vec3 => this.#vector(path, ray, 4);
  boost = (path: number, ray: number): number => this.#at(path, ray, 7);
  direction = (path: number, ray: number): Vec3 => this.#vector(path, ray, 8);
  /** 0 unless it left a rough lobe. */
  pdf = (path: number, ray: number): number => this.#at(path, ray, 11);

  #at(path: number, ray: number, word: number): number {
    return this.#floats[path * PATH_FLOATS + ray * RAY_FLOATS + word];
  }

  #vector(path: number, ray: number, word: number): Vec3 {
    return [this.#at(path, ray, word), this.#at(path, ray, word + 1), this.#at(path, ray, word + 2)];
  }
}
