// Homogeneous media, numbered from 1. 0 is the vacuum, and so here is a medium with grids. Their rows in `materials`:
//   absorption, g | scattering, whether it fills a translucent solid
// A path's `mediumAndSteps` holds the medium that the boundaries have put it in, and above that the number of
// steps that it has taken since its last bounce.
import package::geometry::ray::FAR_AWAY;
import package::geometry::surface::Surface;
import package::materials::extras::{EXTRA_MEDIA, materialExtras};
import package::materials::interior::{HAS_INTERIORS, innermostSolid, solidRow};
import package::materials::record::{FOG_SECTION, MEDIA_SECTION, materials, sectionRow};
import package::media::volume::{HAS_CONFINED_VOLUMES, seedOfRay, stretchOf, throughVolumes};
import package::paths::state::{loadInterior, loadMediumAndSteps, loadSampler, setMediumAndSteps};
import package::sampling::hash::hash;

override HAS_MEDIA: bool = false;
override HAS_SUBSURFACE: bool = false;
override CAMERA_MEDIUM: u32 = 0u;
override FOG_MEDIUM: u32 = 0u;

const MEDIUM_ROWS = 2u;
const MEDIUM_NUMBER = 0xffffu;
// The word of a hit that is no surface. Its next words are the queue that the path joins, the distance and g.
const IN_MEDIUM = 0x0fffffffu;

struct Medium {
  absorption: vec3f,
  scattering: vec3f,
  g: f32,
  isSubsurface: bool,
  isFog: bool,
  number: u32,
}

fn pathMedium(path: u32) -> u32 { return loadMediumAndSteps(path) & MEDIUM_NUMBER; }
fn pathSteps(path: u32) -> u32 { return loadMediumAndSteps(path) >> 16u; }
fn storeMedium(path: u32, medium: u32, steps: u32) { setMediumAndSteps(path, medium | (steps << 16u)); }

// For a tracker, whose numbers are hashed. Each use within a path needs its own key.
fn seedOfPath(path: u32, key: u32) -> u32 {
  let state = loadSampler(path);
  return hash(hash(state.stream ^ hash(state.reversedSample)) + key);
}

fn pathSolids(path: u32) -> u32 {
  if (!HAS_INTERIORS) { return 0u; }
  return loadInterior(path).x;
}

// The medium of a ray that leaves the surface, having come in `medium`.
fn mediumBeyond(surface: Surface, medium: u32, wiWorld: vec3f) -> u32 {
  let extras = materialExtras(surface.point.material, 0u);
  if ((extras.x & EXTRA_MEDIA) == 0u) { return medium; }
  return select(extras.y & MEDIUM_NUMBER, extras.y >> 16u, dot(wiWorld, surface.geometricNormalWorld) > 0.0);
}

fn solidFilling(solid: u32) -> u32 {
  if (!HAS_SUBSURFACE) { return 0u; }
  return materials[solidRow(solid) + 1u].y;
}

// A solid's own filling comes first, and fog only where there is nothing else.
fn mediumIn(solids: u32, medium: u32) -> Medium {
  let isFog = FOG_MEDIUM != 0u && (solids | medium) == 0u;
  var number = select(medium, FOG_MEDIUM, isFog);
  let filling = solidFilling(innermostSolid(solids));
  number = select(number, filling, filling != 0u);
  let row = sectionRow(MEDIA_SECTION) + MEDIUM_ROWS * number;
  let first = bitcast<vec4f>(materials[row]);
  let second = materials[row + 1u];
  return Medium(first.xyz, bitcast<vec3f>(second.xyz), first.w, HAS_SUBSURFACE && second.w != 0u, isFog, number);
}

// The part of a ray that is in a medium.
struct Span {
  start: f32,
  length: f32,
}

fn spanIn(medium: Medium, origin: vec3f, direction: vec3f, reach: f32) -> Span {
  // Times any coefficient, this stays finite.
  let end = clamp(reach, 0.0, 1e18);
  if (!medium.isFog) { return Span(0.0, end); }
  // Its centre and radius.
  let ball = bitcast<vec4f>(materials[sectionRow(FOG_SECTION)]);
  let along = dot(ball.xyz - origin, direction);
  let apart = distance(origin + along * direction, ball.xyz);
  let halfChord = sqrt(max((ball.w - apart) * (ball.w + apart), 0.0));
  let ends = clamp(along + vec2f(-halfChord, halfChord), vec2f(0.0), vec2f(end));
  return Span(ends.x, ends.y - ends.x);
}

fn decay(coefficients: vec3f, distance: f32) -> vec3f {
  let depth = coefficients * distance;
  return select(exp(-min(depth, vec3f(60.0))), vec3f(0.0), depth > vec3f(60.0));
}

fn evenTransmittance(medium: Medium, origin: vec3f, direction: vec3f, reach: f32) -> vec3f {
  return decay(medium.absorption + medium.scattering, spanIn(medium, origin, direction, reach).length);
}

// With an estimate for the volumes that are confined to the medium.
fn transmittance(medium: Medium, origin: vec3f, direction: vec3f, reach: f32) -> vec3f {
  let even = evenTransmittance(medium, origin, direction, reach);
  if (!HAS_CONFINED_VOLUMES || medium.number == 0u) { return even; }
  return even * throughVolumes(stretchOf(origin, direction, reach), medium.number, false, seedOfRay(origin, direction));
}

// A free flight is drawn for one channel, chosen by its share of the throughput, and weighted by the density of all
// three. The sum of the channels then never grows, however long the walk and however they differ.
fn channelChances(throughput: vec3f) -> vec3f {
  let shares = throughput + 1e-20;
  return shares / (shares.x + shares.y + shares.z);
}

fn sampleFlight(coefficients: vec3f, chances: vec3f, u: vec2f) -> f32 {
  let coefficient = select(select(coefficients.z, coefficients.y, u.x < chances.x + chances.y), coefficients.x, u.x < chances.x);
  return select(FAR_AWAY, max(-log(1.0 - u.y), 0.0) / max(coefficient, 1e-16), coefficient > 1e-16);
}

// For a flight that ends by itself within the span, or is cut off at its end.
fn flightWeight(coefficients: vec3f, chances: vec3f, flight: f32, span: Span) -> vec3f {
  let densities = decay(coefficients, min(flight, span.length)) * select(vec3f(1.0), coefficients, flight < span.length);
  return densities / max(dot(chances, densities), 1e-30);
}

// The chance that a path in a medium goes on.
fn mediumSurvival(throughput: vec3f) -> f32 {
  return min(4.0 * max(throughput.x, max(throughput.y, throughput.z)), 1.0);
}
