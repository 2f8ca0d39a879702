// Integrates the BRDF of KHR_materials_sheen.
const ELEVATION_STEPS = 64;
const AZIMUTH_STEPS = 48;

function lambda(cosine: number, alpha: number): number {
  const t = (1 - alpha) ** 2;
  const mix = (rough: number, smooth: number): number => rough + (smooth - rough) * t;
  const fit = (x: number): number =>
    mix(21.5473, 25.3245) / (1 + mix(3.82987, 3.32435) * x ** mix(0.19823, 0.16801)) +
    mix(-1.9776, -1.27393) * x +
    mix(-4.32054, -4.85967);
  return Math.exp(cosine < 0.5 ? fit(cosine) : 2 * fit(0.5) - fit(1 - cosine));
}

/** White sheen's albedo, times the view's cosine. */
export function projectedSheenAlbedo(cosView: number, alpha: number): number {
  const sinView = Math.sqrt(1 - cosView * cosView);
  const maskingView = 1 + lambda(cosView, alpha);
  let sum = 0;
  for (let i = 0; i < ELEVATION_STEPS; i++) {
    // Steps crowd toward the horizon, as the lobe does.
    const root = (i + 0.5) / ELEVATION_STEPS;
    const cosLight = root * root;
    const sinLight = Math.sqrt(1 - cosLight * cosLight);
    let ring = 0;
    for (let j = 0; j < AZIMUTH_STEPS; j++) {
      const cosBetween = cosView * cosLight + sinView * sinLight * Math.cos((Math.PI * (j + 0.5)) / AZIMUTH_STEPS);
      ring += Math.max(1 - (cosView + cosLight) ** 2 / (2 + 2 * cosBetween), 0) ** (0.5 / alpha);
    }
    sum += (ring * 2 * root) / (maskingView + lambda(cosLight, alpha));
  }
  return (sum * (2 + 1 / alpha)) / (4 * ELEVATION_STEPS * AZIMUTH_STEPS);
}
