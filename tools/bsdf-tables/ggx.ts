// Integrates GGX lobes over their visible normals. The view lies in the xz plane unless an azimuth is given.
const GOLDEN_RATIO = (Math.sqrt(5) - 1) / 2;

export interface View {
  cosine: number;
  azimuthRadians: number;
}

/** Points of a lattice over the spherical cap, crowded toward its rim, where a smooth lobe's long tail comes from. */
export class FacetLattice {
  readonly count: number;
  readonly weights: Float64Array;
  /** For the latest call of `aim`: each facet's z, and its cosine with the view. */
  readonly heights: Float64Array;
  readonly cosines: Float64Array;
  /** G2 / G1 of each facet's reflection, times its weight. */
  readonly reflected: Float64Array;
  private readonly depths: Float64Array;
  private readonly circleX: Float64Array;
  private readonly circleY: Float64Array;

  constructor(count: number) {
    const table = (value: (index: number) => number): Float64Array =>
      Float64Array.from({ length: count }, (_, index) => value(index));
    const fromRim = (index: number): number => (index + 0.5) / count;
    this.count = count;
    this.depths = table((index) => 1 - fromRim(index) ** 2);
    this.weights = table((index) => (2 * fromRim(index)) / count);
    this.circleX = table((index) => Math.cos(2 * Math.PI * GOLDEN_RATIO * index));
    this.circleY = table((index) => Math.sin(2 * Math.PI * GOLDEN_RATIO * index));
    this.heights = new Float64Array(count);
    this.cosines = new Float64Array(count);
    this.reflected = new Float64Array(count);
  }

  /** Turns the points into the facets that `view` sees, and returns the lobe's albedo. */
  aim({ cosine, azimuthRadians }: View, alphaX: number, alphaY: number): number {
    const sine = Math.sqrt(1 - cosine * cosine);
    const viewX = sine * Math.cos(azimuthRadians);
    const viewY = sine * Math.sin(azimuthRadians);
    const stretchedView = Math.hypot(alphaX * viewX, alphaY * viewY, cosine);
    let albedo = 0;
    for (let i = 0; i < this.count; i++) {
      const drop = this.depths[i] * (1 + cosine / stretchedView);
      const radius = Math.sqrt(drop * (2 - drop));
      const x = ((alphaX * viewX) / stretchedView + radius * this.circleX[i]) * alphaX;
      const y = ((alphaY * viewY) / stretchedView + radius * this.circleY[i]) * alphaY;
      const z = cosine / stretchedView + 1 - drop;
      const toUnit = 1 / Math.sqrt(x * x + y * y + z * z);
      const cosFacet = (x * viewX + y * viewY + z * cosine) * toUnit;
      const lightX = alphaX * (2 * cosFacet * x * toUnit - viewX);
      const lightY = alphaY * (2 * cosFacet * y * toUnit - viewY);
      const lightZ = 2 * cosFacet * z * toUnit - cosine;
      const stretchedLight = Math.sqrt(lightX * lightX + lightY * lightY + lightZ * lightZ);
      this.heights[i] = z * toUnit;
      this.cosines[i] = cosFacet;
      this.reflected[i] = this.weights[i] * unshadowed(cosine, stretchedView, lightZ, stretchedLight);
      albedo += this.reflected[i];
    }
    return albedo;
  }
}

/** Smith's height-correlated G2 over the view's G1. */
function unshadowed(cosView: number, stretchedView: number, cosLight: number, stretchedLight: number): number {
  if (cosLight <= 0) return 0;
  return (cosLight * (cosView + stretchedView)) / (cosView * stretchedLight + cosLight * stretchedView);
}

/** How far a dielectric's reflectance has risen from its head-on value toward 1. */
function dielectricRise(cosine: number, eta: number): number {
  const g = Math.sqrt(Math.max(eta * eta - 1 + cosine * cosine, 0));
  const s = (cosine - g) / (cosine + g);
  const p = (eta * eta * cosine - g) / (eta * eta * cosine + g);
  const f0 = ((eta - 1) / (eta + 1)) ** 2;
  return Math.max((0.5 * (s * s + p * p) - f0) / (1 - f0), 0);
}

/** The aimed lattice's albedo with facets that reflect Schlick's rise. */
export function schlickAlbedo(lattice: FacetLattice): number {
  let sum = 0;
  for (let i = 0; i < lattice.count; i++) {
    const m = Math.max(1 - lattice.cosines[i], 0);
    sum += lattice.reflected[i] * m * m * m * m * m;
  }
  return sum;
}

/** The same with a dielectric's rise. */
export function riseAlbedo(lattice: FacetLattice, eta: number): number {
  let sum = 0;
  for (let i = 0; i < lattice.count; i++) sum += lattice.reflected[i] * dielectricRise(lattice.cosines[i], eta);
  return sum;
}

export interface DielectricAlbedo {
  reflectedRise: number;
  refracted: number;
  refractedRise: number;
}

/** For a lattice aimed with this cosine and one alpha. Total reflection counts as a refraction whose rise is 1. */
export function dielectricAlbedo(lattice: FacetLattice, cosine: number, alpha: number, eta: number): DielectricAlbedo {
  const alpha2 = alpha * alpha;
  const stretchedView = Math.sqrt(alpha2 + (1 - alpha2) * cosine * cosine);
  let reflectedRise = 0;
  let refracted = 0;
  let refractedRise = 0;
  for (let i = 0; i < lattice.count; i++) {
    const cosFacet = lattice.cosines[i];
    const rise = dielectricRise(cosFacet, eta);
    const cosBehind = Math.sqrt(Math.max(1 - (1 - cosFacet * cosFacet) / (eta * eta), 0));
    const cosLight = cosine / eta + (cosBehind - cosFacet / eta) * lattice.heights[i];
    const stretchedLight = Math.sqrt(alpha2 + (1 - alpha2) * cosLight * cosLight);
    const passed = lattice.weights[i] * unshadowed(cosine, stretchedView, cosLight, stretchedLight);
    reflectedRise += lattice.reflected[i] * rise;
    refracted += passed;
    refractedRise += passed * rise;
  }
  return { reflectedRise, refracted, refractedRise };
}
