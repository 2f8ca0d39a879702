// Fills the slices that src/kernels/materials/tables.wesl describes.
import * as layouts from '../../src/kernels/generated/layouts.ts';
import { dielectricAlbedo, FacetLattice, riseAlbedo, schlickAlbedo } from './ggx.ts';
import { projectedSheenAlbedo } from './sheen.ts';

const SIZE = layouts.TABLE_SIZE;
// A Fibonacci number, which the lattice covers most evenly.
const FACETS = 987;
// Head-on a smooth lobe has next to no rise, and a ratio of two such values would be noise.
const RISE_FLOOR = 1e-4;

type Store = (slice: number, row: number[]) => void;

function cosineAt(column: number): number {
  return Math.max((column / (SIZE - 1)) ** 2, 1e-4);
}

function alphaOf(roughness: number): number {
  return Math.max(roughness * roughness, layouts.GGX_LEAST_ALPHA);
}

function etaAt(steps: number): number {
  const amplitude = (Math.sign(steps) * (steps / layouts.TABLE_DEFAULT_ETA_STEP) ** 2) / 5;
  return (1 + amplitude) / (1 - amplitude);
}

/** The cosine-weighted mean of the albedo over all views. */
function meanAlbedo(lattice: FacetLattice, alpha: number): number {
  let sum = 0;
  for (let i = 0; i < SIZE; i++) {
    sum += lattice.aim({ cosine: Math.sqrt((i + 0.5) / SIZE), azimuthRadians: 0 }, alpha, alpha);
  }
  return sum / SIZE;
}

function storeIsotropic(store: Store, lattice: FacetLattice, cosine: number, alpha: number, mean: number): void {
  const white = lattice.aim({ cosine, azimuthRadians: 0 }, alpha, alpha);
  const schlick = schlickAlbedo(lattice);
  for (let steps = -layouts.TABLE_ETA_STEPS; steps <= layouts.TABLE_ETA_STEPS; steps++) {
    const { reflectedRise, refracted, refractedRise } = dielectricAlbedo(lattice, cosine, alpha, etaAt(steps));
    store(layouts.TABLE_GLASS + layouts.TABLE_ETA_STEPS + steps, [white, reflectedRise, refracted, refractedRise]);
    if (steps >= 0) store(layouts.TABLE_REFLECTION + steps, [white, schlick, reflectedRise, mean]);
  }
}

function storeAnisotropic(store: Store, lattice: FacetLattice, cosine: number, alpha: number): void {
  const albedos = (azimuthRadians: number, alphaX: number, alphaY: number): [white: number, rise: number] => [
    lattice.aim({ cosine, azimuthRadians }, alphaX, alphaY),
    RISE_FLOOR + riseAlbedo(lattice, etaAt(layouts.TABLE_DEFAULT_ETA_STEP)),
  ];
  for (let step = 0; step <= layouts.TABLE_ANISOTROPY_STEPS; step++) {
    const roughAlpha = alpha + (1 - alpha) * (step / layouts.TABLE_ANISOTROPY_STEPS) ** 2;
    const meanAlpha = Math.hypot(roughAlpha, alpha) * Math.SQRT1_2;
    const isotropic = albedos(0, meanAlpha, meanAlpha);
    const byAzimuth = [0, 1 / 9, 4 / 9, 1].map((cosAzimuth) => albedos(Math.acos(cosAzimuth), roughAlpha, alpha));
    for (const [kind, firstSlice] of [layouts.TABLE_ANISOTROPY, layouts.TABLE_ANISOTROPY_RISE].entries()) {
      store(
        firstSlice + step,
        byAzimuth.map((albedo) => albedo[kind] / isotropic[kind]),
      );
    }
  }
}

export function computeTables(): Float32Array {
  const tables = new Float32Array(layouts.TABLE_SLICES * SIZE * SIZE * 4);
  const lattice = new FacetLattice(FACETS);
  for (let line = 0; line < SIZE; line++) {
    const roughness = line / (SIZE - 1);
    const alpha = alphaOf(roughness);
    const mean = meanAlbedo(lattice, alpha);
    for (let column = 0; column < SIZE; column++) {
      const store: Store = (slice, row) => tables.set(row, ((slice * SIZE + line) * SIZE + column) * 4);
      const cosine = cosineAt(column);
      storeIsotropic(store, lattice, cosine, alpha, mean);
      storeAnisotropic(store, lattice, cosine, alpha);
      store(layouts.TABLE_SHEEN, [projectedSheenAlbedo(cosine, alpha), 0, 0, 0]);
    }
  }
  return tables;
}
