// What a path remembers of the solids that it is in; vec2u(0) is outside everything.
//   x  a stack of solids, numbered from 1, SOLID_BITS each, the latest entered lowest
//   y  0 while the path is white, then the float by which its wavelength scales each solid's dispersion
import package::materials::record::{SOLIDS_SECTION, SOLID_ROWS, materials, sectionRow};

override HAS_INTERIORS: bool = true;
// Each solid's IOR is the ratio across its surface, as in pbrt.
override HAS_RELATIVE_IORS: bool = false;
override SOLID_BITS: u32 = 8u;

fn innermostSolid(stack: u32) -> u32 {
  return stack & ((1u << SOLID_BITS) - 1u);
}

// A full stack forgets its outermost solid.
fn enterSolid(stack: u32, solid: u32) -> u32 {
  return ((stack << SOLID_BITS) | solid) & (0xffffffffu >> (32u % SOLID_BITS));
}

// Solids may overlap, so the one that is left need not be the latest.
fn leaveSolid(stack: u32, solid: u32) -> u32 {
  for (var shift = 0u; shift < 32u && (stack >> shift) != 0u; shift += SOLID_BITS) {
    if (innermostSolid(stack >> shift) == solid) {
      return (((stack >> shift) >> SOLID_BITS) << shift) | (stack & ((1u << shift) - 1u));
    }
  }
  return stack;
}

// Solid 0 is the vacuum.
fn solidRow(solid: u32) -> u32 {
  return sectionRow(SOLIDS_SECTION) + solid * SOLID_ROWS;
}

fn interiorTransmittance(interior: vec2u, distance: f32) -> vec3f {
  if (!HAS_INTERIORS || interior.x == 0u) { return vec3f(1.0); }
  let absorption = bitcast<vec3f>(materials[solidRow(innermostSolid(interior.x))].xyz);
  return exp(-min(absorption * min(distance, 1e18), vec3f(80.0)));
}

// The IOR for yellow light, and its dispersion.
fn solidIor(solid: u32) -> vec2f {
  let row = solidRow(solid);
  return vec2f(bitcast<f32>(materials[row].w), bitcast<f32>(materials[row + 1u].x));
}

// The two media that meet where a path crosses a solid's surface, each as solidIor gives it.
struct Crossing {
  before: vec2f,
  after: vec2f,
}

fn stackAfterCrossing(stack: u32, solid: u32, isEntering: bool) -> u32 {
  if (isEntering) { return enterSolid(stack, solid); }
  return leaveSolid(stack, solid);
}

fn mediaAtCrossing(stack: u32, stackAfter: u32, solid: u32, isEntering: bool) -> Crossing {
  if (HAS_RELATIVE_IORS) { return Crossing(solidIor(select(solid, 0u, isEntering)), solidIor(select(0u, solid, isEntering))); }
  // A path that leaves a solid which it never entered must have started inside it.
  let before = select(innermostSolid(stack), solid, !isEntering && stackAfter == stack);
  return Crossing(solidIor(before), solidIor(innermostSolid(stackAfter)));
}

fn crossingEta(crossing: Crossing, wavelength: u32) -> f32 {
  let iors = vec2f(crossing.before.x, crossing.after.x)
    + vec2f(crossing.before.y, crossing.after.y) * bitcast<f32>(wavelength);
  return max(iors.y, 0.1) / max(iors.x, 0.1);
}

struct Wavelength {
  // For an interior's y.
  bits: u32,
  weight: vec3f,
}

// The channels are three overlapping bands, centred on the primaries' dominant wavelengths. Each averages 1 and
// they always sum to 3, so the choice adds noise to hue alone.
fn sampleWavelength(u: f32) -> Wavelength {
  let wavelengthNm = 420.0 + 240.0 * u;
  let red = saturate(3.0 * u - 1.5);
  let blue = saturate(1.5 - 3.0 * u);
  // Cauchy's equation, as KHR_materials_dispersion gives it. The low bit keeps the word from being 0.
  let shift = 523655.0 / (wavelengthNm * wavelengthNm) - 1.5168;
  return Wavelength(bitcast<u32>(shift) | 1u, 3.0 * vec3f(red, 1.0 - red - blue, blue));
}
