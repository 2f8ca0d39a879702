// Numbers and packs a scene's media, which kernels/media/medium.wesl describes.
import { MEDIUM_NUMBER, MEDIUM_ROWS } from '../kernels/generated/layouts.ts';
import type { Constants } from '../kernels/program.ts';
import { InputError } from '../platform/errors.ts';
import type { Material } from '../scene/material.ts';
import { subtract } from '../scene/matrix.ts';
import type { Grids, Medium } from '../scene/medium.ts';
import type { Rgb, Scene, Vec3 } from '../scene/scene.ts';
import type { MaterialArena } from './arena.ts';

/** Times any distance that a kernel passes, this stays finite. */
const GREATEST_COEFFICIENT = 1e18;
const GREATEST_ANISOTROPY = 0.99;

const VACUUM = new Array<number>(4 * MEDIUM_ROWS).fill(0);

export const coefficients = (rgb: Rgb): Rgb =>
  rgb.map((value) => Math.min(Math.max(value, 0), GREATEST_COEFFICIENT)) as Rgb;

export const anisotropyOf = ({ anisotropy }: Medium): number =>
  Math.min(Math.max(anisotropy, -GREATEST_ANISOTROPY), GREATEST_ANISOTROPY);

export class MediaTable {
  readonly constants: Constants;
  readonly #scene: Scene;
  /** By number. */
  readonly #rows = [VACUUM];
  readonly #numbers = new Map<string | Grids, number>();

  constructor(scene: Scene, materials: readonly Material[]) {
    this.#scene = scene;
    // These two come first, so that kernels differ little from scene to scene.
    const [CAMERA_MEDIUM, FOG_MEDIUM] = [this.numberOf(scene.cameraMedium), this.numberOf(scene.fog)];
    const fillings = materials.map((material) => this.fillingOf(material));
    for (const { media } of materials) for (const side of [media?.inside, media?.outside]) this.numberOf(side);
    this.constants = {
      CAMERA_MEDIUM,
      FOG_MEDIUM,
      HAS_MEDIA: this.#rows.length > 1 || materials.some(({ isInterface }) => isInterface),
      HAS_SUBSURFACE: fillings.some((number) => number !== 0),
    };
  }

  /** Equal media share a number, and none is 0. One with grids is a vacuum here, since `volumes` packs all of it. */
  numberOf(medium: Medium | undefined, isSubsurface = false): number {
    if (!medium) return 0;
    if (medium.grids) return this.#enrol(medium.grids, VACUUM);
    const { absorption, scattering } = medium;
    const rows = [...coefficients(absorption), anisotropyOf(medium), ...coefficients(scattering), Number(isSubsurface)];
    return this.#enrol(rows.join(), rows);
  }

  /** The medium that fills a material's solid, or 0. */
  fillingOf({ subsurface, volume }: Material): number {
    return volume ? this.numberOf(subsurface, true) : 0;
  }

  write(arena: MaterialArena, originWorld: Vec3): void {
    arena.addSection('media', Float32Array.from(this.#rows.flat()));
    const { fog } = this.#scene;
    if (fog) arena.addSection('fog', Float32Array.of(...subtract(fog.centerWorld, originWorld), fog.radius));
  }

  #enrol(key: string | Grids, rows: number[]): number {
    const number = this.#numbers.get(key) ?? this.#rows.push(rows) - 1;
    if (number > MEDIUM_NUMBER) {
      const problem = `the scene has more than ${MEDIUM_NUMBER} different media`;
      throw new InputError({ file: this.#scene.file, problem, remedy: 'Let similar objects share a medium' });
    }
    this.#numbers.set(key, number);
    return number;
  }
}
