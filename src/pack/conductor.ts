// Fits the curve of kernels/materials/conductor.wesl to Fresnel's equations for a metal.
import type { Rgb } from '../scene/scene.ts';

/** The cosine at which the dip is deepest. */
const DIP_COSINE = 1 / 7;
const LEAST_F0 = 1e-4;

/** Of unpolarized light. */
export function conductorReflectance(cosine: number, eta: number, k: number): number {
  const sinSquared = 1 - cosine * cosine;
  const real = eta * eta - k * k - sinSquared;
  const size = Math.hypot(real, 2 * eta * k);
  const cross = 2 * cosine * Math.sqrt((size + real) / 2);
  const perpendicular = (size - cross + cosine * cosine) / (size + cross + cosine * cosine);
  const even = size * cosine * cosine + sinSquared * sinSquared;
  const parallelShare = even > 0 ? (even - cross * sinSquared) / (even + cross * sinSquared) : 1;
  return (perpendicular * (1 + parallelShare)) / 2;
}

export function conductorFit({ eta, k }: { eta: Rgb; k: Rgb }): Record<'f0' | 'riseOverF0' | 'dipOverF0', number[]> {
  const f0 = eta.map((_, channel) => Math.max(conductorReflectance(1, eta[channel], k[channel]), LEAST_F0));
  const dipOverF0 = f0.map((headOn, channel) => {
    const schlick = headOn + (1 - headOn) * (1 - DIP_COSINE) ** 5;
    const dip = schlick - conductorReflectance(DIP_COSINE, eta[channel], k[channel]);
    return dip / (DIP_COSINE * (1 - DIP_COSINE) ** 6) / headOn;
  });
  return { f0, riseOverF0: f0.map((headOn) => 1 / headOn - 1), dipOverF0 };
}
