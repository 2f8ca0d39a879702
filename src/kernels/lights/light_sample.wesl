// One point on one light, and how it is weighed against finding that point with the BSDF.

const INFINITE_DISTANCE = 1e30;
// The density of a light that no scattered ray can find.
const DELTA_PDF = 1e30;
const BELOW_ONE = 0.99999994;

struct LightSample {
  wiWorld: vec3f,
  distance: f32,
  // Radiance over the density of the sample per steradian.
  radianceOverPdf: vec3f,
  // The density that MIS weighs with. At 0 there is no sample.
  misPdf: f32,
}

fn noLightSample() -> LightSample {
  return LightSample(vec3f(0.0, 1.0, 0.0), 0.0, vec3f(0.0), 0.0);
}

fn brightness(rgb: vec3f) -> f32 {
  return dot(rgb, vec3f(1.0 / 3.0));
}

// Veach's power heuristic for the technique whose density is `pdf`, which is above 0.
fn misWeight(pdf: f32, otherPdf: f32) -> f32 {
  let both = vec2f(pdf, otherPdf) / max(pdf, otherPdf);
  return both.x * both.x / dot(both, both);
}

// A bsdfPdf of 0 marks a delta lobe, which light sampling cannot reach.
fn scatteredWeight(bsdfPdf: f32, lightPdf: f32) -> f32 {
  return select(1.0, misWeight(max(bsdfPdf, 1e-30), lightPdf), bsdfPdf > 0.0);
}

// Per steradian, for a uniform point on a flat light. `projectedArea` is its area as seen from the receiver.
fn flatLightPdf(distanceSquared: f32, projectedArea: f32) -> f32 {
  return distanceSquared / max(projectedArea, max(distanceSquared * 1e-20, 1e-36));
}
