// Picks one of a BSDF's lobes, and a direction from it.
import package::materials::ggx::{Ggx, ggxSampleFacet};
import package::materials::normals::{TangentFrame, frameAround};
import package::materials::record::{
  HAS_ANISOTROPY, HAS_CLEARCOAT, HAS_DIFFUSE_TRANSMISSION, HAS_SHEEN, HAS_SOLID_GLASS, HAS_THIN_GLASS
};

// How often each lobe is sampled.
struct Chances {
  glass: f32,
  specular: f32,
  thin: f32,
  clearcoat: f32,
  diffuse: f32,
  sheen: f32,
  diffuseBehind: f32,
}

// The lobes with facets come first.
const glassLobe = 0u;
const specularLobe = 1u;
const thinLobe = 2u;
const clearcoatLobe = 3u;
const diffuseLobe = 4u;
const sheenLobe = 5u;
const diffuseBehindLobe = 6u;

struct LobeChoice {
  lobe: u32,
  start: f32,
}

// The last lobe that starts at or below u wins, so rounding can never pick one that is absent.
fn offerLobe(choice: LobeChoice, lobe: u32, chance: f32, u: f32) -> LobeChoice {
  return LobeChoice(select(choice.lobe, lobe, (chance > 0.0) & (u >= choice.start)), choice.start + chance);
}

fn chooseLobe(chances: Chances, u: f32) -> u32 {
  var choice = LobeChoice(diffuseLobe, 0.0);
  if (HAS_SOLID_GLASS) { choice = offerLobe(choice, glassLobe, chances.glass, u); }
  choice = offerLobe(choice, specularLobe, chances.specular, u);
  if (HAS_THIN_GLASS) { choice = offerLobe(choice, thinLobe, chances.thin, u); }
  if (HAS_CLEARCOAT) { choice = offerLobe(choice, clearcoatLobe, chances.clearcoat, u); }
  choice = offerLobe(choice, diffuseLobe, chances.diffuse, u);
  if (HAS_SHEEN) { choice = offerLobe(choice, sheenLobe, chances.sheen, u); }
  if (HAS_DIFFUSE_TRANSMISSION) { choice = offerLobe(choice, diffuseBehindLobe, chances.diffuseBehind, u); }
  return choice.lobe;
}

// A direction from a GGX lobe's facet, or from the hemisphere around its normal for the others.
fn sampleAround(ggx: Ggx, lobe: u32, wo: vec3f, u: vec2f) -> vec3f {
  var frame = frameAround(ggx.normal);
  if (HAS_ANISOTROPY && ggx.alpha.x > ggx.alpha.y) { frame = TangentFrame(ggx.axis, cross(ggx.normal, ggx.axis)); }
  // One call gives sine and cosine, within the range where a GPU's is accurate.
  let azimuth = 6.283185307 * u.y - 3.141592654;
  let circle = sin(vec2f(1.570796327 - abs(azimuth), azimuth));
  if (lobe < diffuseLobe) { return ggxSampleFacet(ggx, frame, wo, u.x, circle); }
  // Sheen is brightest near the horizon, so it takes the hemisphere evenly and not by the cosine.
  let sin2 = select(u.x, u.x * (2.0 - u.x), HAS_SHEEN && lobe == sheenLobe);
  let sinCos = sqrt(max(vec2f(sin2, 1.0 - sin2), vec2f(0.0)));
  return (frame.tangent * circle.x + frame.bitangent * circle.y) * sinCos.x + ggx.normal * sinCos.y;
}
