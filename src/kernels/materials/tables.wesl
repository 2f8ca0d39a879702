// Albedo tables, which tools/bsdf-tables computes at build time. A slice is TABLE_SIZE squared rows:
// the square root of the view's cosine runs fastest, then roughness.
import package::materials::record::{TABLES_ROW, materials};

const TABLE_SIZE = 32u;

// Slices are evenly spaced in sqrt(|eta - 1| / (eta + 1)), and one of them is exactly at glTF's default of 1.5.
const TABLE_DEFAULT_ETA_STEP = 4u;
const TABLE_ETA_STEPS = 7u;
// Just inside the last slice.
const TABLE_GREATEST_ETA = 4.16;
const TABLE_ANISOTROPY_STEPS = 7u;

// For eta from 1 up: GGX albedo, the same weighted by Schlick's rise and by the dielectric's, its mean over all views.
const TABLE_REFLECTION = 0u;
// For eta below and above 1: reflected albedo, the same weighted by the rise, and those two for refraction.
const TABLE_GLASS = 8u;
// For strengths from 0 to 1: an anisotropic lobe's albedo over that of an isotropic one with the same mean of alpha
// squared, for views whose azimuth from the rough axis has a cosine of 0, 1/9, 4/9 and 1.
const TABLE_ANISOTROPY = 23u;
// The same for albedos weighted by the default dielectric's rise.
const TABLE_ANISOTROPY_RISE = 31u;
// The albedo of white sheen, times the view's cosine.
const TABLE_SHEEN = 39u;
const TABLE_SLICES = 40u;

fn lookUpSlice(slice: u32, cosine: f32, roughness: f32) -> vec4f {
  let position = saturate(vec2f(sqrt(cosine), roughness)) * (f32(TABLE_SIZE) - 1.0001);
  let cell = vec2i(position);
  let fraction = position - vec2f(cell);
  let row = TABLES_ROW + (slice * TABLE_SIZE + u32(cell.y)) * TABLE_SIZE + u32(cell.x);
  let smoother = mix(bitcast<vec4f>(materials[row]), bitcast<vec4f>(materials[row + 1u]), fraction.x);
  let next = row + TABLE_SIZE;
  let rougher = mix(bitcast<vec4f>(materials[next]), bitcast<vec4f>(materials[next + 1u]), fraction.x);
  return mix(smoother, rougher, fraction.y);
}

fn lookUpBetweenSlices(slice: f32, cosine: f32, roughness: f32) -> vec4f {
  let first = u32(slice + 1e-3);
  let fraction = slice - f32(first);
  let value = lookUpSlice(first, cosine, roughness);
  if (fraction < 1e-3) { return value; }
  return mix(value, lookUpSlice(first + 1u, cosine, roughness), fraction);
}

// How many slices `eta` lies from 1; negative below it.
fn etaSteps(eta: f32) -> f32 {
  let amplitude = (eta - 1.0) / (eta + 1.0);
  let steps = min(f32(TABLE_DEFAULT_ETA_STEP) * sqrt(5.0 * abs(amplitude)), f32(TABLE_ETA_STEPS));
  return select(steps, -steps, amplitude < 0.0);
}
