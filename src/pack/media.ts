// Packs media and the materials' extras, which kernels/media/medium.wesl and kernels/materials/extras.wesl describe.
import * as layouts from '../kernels/generated/layouts.ts';
import type { Constants } from '../kernels/program.ts';
import { InputError } from '../platform/errors.ts';
import { createMaterial, type Material } from '../scene/material.ts';
import { subtract } from '../scene/matrix.ts';
import type { Medium } from '../scene/medium.ts';
import type { Rgb, Scene, Vec3 } from '../scene/scene.ts';
import type { MaterialArena } from './arena.ts';
import { conductorFit } from './conductor.ts';

/** Times any distance that a kernel passes, this stays finite. */
const GREATEST_COEFFICIENT = 1e18;
const GREATEST_ANISOTROPY = 0.99;

const coefficients = (rgb: Rgb): number[] => rgb.map((value) => Math.min(Math.max(value, 0), GREATEST_COEFFICIENT));

/** The material that the layered model holds for one with extras. */
export function layeredForm(material: Material): Material {
  const { name, isInterface, mix, conductor, subsurface, volume } = material;
  // Invisible to all but the kernels that look for interfaces.
  if (isInterface) {
    return createMaterial({ name, isInterface, media: material.media, alphaMode: 'mask', alpha: 0, doubleSided: true });
  }
  if (mix) return { ...material, transmission: mix.amount, volume: undefined };
  if (conductor) {
    const { f0 } = conductorFit(conductor);
    return { ...material, baseColor: material.baseColor.map((value, channel) => value * f0[channel]) as Rgb };
  }
  if (subsurface && volume) return { ...material, volume: { attenuationColor: [1, 1, 1], attenuationDistance: 1 } };
  return material;
}

function extraFlags(material: Material): number {
  return (
    (material.emitsFromFrontOnly && material.emissive.some((value) => value > 0) ? layouts.EXTRA_FRONT_EMISSION : 0) |
    (material.glowsUnseen ? layouts.EXTRA_UNSEEN_GLOW : 0) |
    (material.isInterface ? layouts.EXTRA_INTERFACE : 0) |
    (material.media ? layouts.EXTRA_MEDIA : 0) |
    (material.conductor && !material.mix ? layouts.EXTRA_CONDUCTOR : 0) |
    (material.mix ? layouts.EXTRA_MIX : 0)
  );
}

/** Numbers a scene's distinct media. */
export class MediaTable {
  readonly #scene: Scene;
  readonly #materials: readonly Material[];
  readonly #values: number[][] = [new Array<number>(4 * layouts.MEDIUM_ROWS).fill(0)];
  readonly #numbers = new Map<string, number>();
  readonly constants: Constants;

  constructor(scene: Scene, materials: readonly Material[]) {
    this.#scene = scene;
    this.#materials = materials;
    // These two come first, so that kernels differ little from scene to scene.
    const numbers = { CAMERA_MEDIUM: this.#numberOf(scene.cameraMedium), FOG_MEDIUM: this.#numberOf(scene.fog) };
    const flags = materials.reduce((all, material) => all | extraFlags(material), 0);
    const hasSubsurface = materials.some((material) => this.fillingOf(material) !== 0);
    const hasBoundaries = materials.some((material) => this.#sidesOf(material) !== 0 || material.isInterface);
    this.constants = {
      ...numbers,
      HAS_MEDIA: hasSubsurface || hasBoundaries || this.#values.length > 1,
      HAS_SUBSURFACE: hasSubsurface,
      HAS_INTERFACES: (flags & layouts.EXTRA_INTERFACE) !== 0,
      HAS_FRONT_EMISSION: (flags & layouts.EXTRA_FRONT_EMISSION) !== 0,
      HAS_UNSEEN_GLOW: (flags & layouts.EXTRA_UNSEEN_GLOW) !== 0,
      HAS_CONDUCTORS: (flags & layouts.EXTRA_CONDUCTOR) !== 0,
      HAS_MIXES: (flags & layouts.EXTRA_MIX) !== 0,
    };
  }

  /** The medium that fills a material's solid, or 0. */
  fillingOf({ subsurface, volume }: Material): number {
    return volume ? this.#numberOf(subsurface, true) : 0;
  }

  /** Adds its sections, if the kernels read any. */
  write(arena: MaterialArena, originWorld: Vec3): void {
    if (!Object.values(this.constants).some(Boolean)) return;
    arena.addSection('extras', this.#extras());
    arena.addSection('media', Float32Array.from(this.#values.flat()));
    const { fog } = this.#scene;
    if (fog) arena.addSection('fog', Float32Array.of(...subtract(fog.centerWorld, originWorld), fog.radius));
  }

  #extras(): Uint32Array {
    const words = new Uint32Array(4 * layouts.EXTRA_ROWS * this.#materials.length);
    const floats = new Float32Array(words.buffer);
    for (const [index, material] of this.#materials.entries()) {
      const word = 4 * layouts.EXTRA_ROWS * index;
      const { first = 0, second = 0 } = material.mix ?? {};
      words.set([extraFlags(material), this.#sidesOf(material), first, second], word);
      const fit = material.conductor && conductorFit(material.conductor);
      if (fit) floats.set([...fit.riseOverF0, 0, ...fit.dipOverF0], word + 4);
    }
    return words;
  }

  #sidesOf({ media }: Material): number {
    return this.#numberOf(media?.inside) + 0x10000 * this.#numberOf(media?.outside);
  }

  #numberOf(medium: Medium | undefined, isSubsurface = false): number {
    if (!medium) return 0;
    const g = Math.min(Math.max(medium.anisotropy, -GREATEST_ANISOTROPY), GREATEST_ANISOTROPY);
    const values = [...coefficients(medium.absorption), g, ...coefficients(medium.scattering), Number(isSubsurface)];
    const key = values.join();
    const number = this.#numbers.get(key) ?? this.#values.push(values) - 1;
    if (number > layouts.MEDIUM_NUMBER) {
      const problem = `the scene has more than ${layouts.MEDIUM_NUMBER} different media`;
      throw new InputError({ file: this.#scene.file, problem, remedy: 'Let similar objects share a medium' });
    }
    this.#numbers.set(key, number);
    return number;
  }
}
