// The path pool. Each block of 64 paths is a structure of arrays, so no address depends on the size of the pool.
// declarations.ts names the fields; their `load`, `set` and `store` functions are appended here when kernels are built.
import package::geometry::ray::{Hit, hitFromWords};
import package::lights::receiver::Receiver;
import package::sampling::sampler::Sampler;

@group(0) @binding(3) var<storage, read_write> paths: array<vec4u>;

const PATH_BLOCK = 64u;

// The low bits count the surfaces at which the path has scattered.
const PATH_BOUNCES = 0xffffu;
// It has only passed through clear glass, so a transparent background stays transparent.
const PATH_SEE_THROUGH = 0x10000u;
// A shadow ray that starts on the shadow floor.
const PATH_FROM_GROUND = 0x20000u;
// The slot is empty, and there is no work for it.
const PATH_IDLE = 0x40000u;
// A shadow ray has met a pane, and `crossShadow` is to follow it.
const PATH_MET_PANE = 0x100000u;
// The ray has entered a solid pane, or has gone straight through a pane (integrator/windows.wesl).
const PATH_IN_PANE = 0x200000u;
const PATH_PAST_PANE = 0x400000u;
// It has met only sharp surfaces since it gathered photons (caustics/chain.wesl).
const PATH_GATHERED = 0x80000u;
// The bits from here up hold the guide's boost (guide/guide.wesl).
const PATH_BOOST_SHIFT = 23u;
// The pixel of a slot that holds no path yet.
const NO_PIXEL = 0xffffffffu;

fn fieldRow(path: u32, field: u32) -> u32 {
  let first = (path / PATH_BLOCK) * (PATH_BLOCK * PATH_FIELDS) + path % PATH_BLOCK;
  return first + field * PATH_BLOCK;
}

fn loadWords(path: u32, field: u32) -> vec4u { return paths[fieldRow(path, field)]; }
fn loadWord(path: u32, field: u32, word: u32) -> u32 { return paths[fieldRow(path, field)][word]; }
fn loadFloats(path: u32, field: u32) -> vec4f { return bitcast<vec4f>(loadWords(path, field)); }
fn storeWords(path: u32, field: u32, words: vec4u) { paths[fieldRow(path, field)] = words; }
fn storeFloats(path: u32, field: u32, floats: vec4f) { storeWords(path, field, bitcast<vec4u>(floats)); }

fn loadBounces(path: u32) -> u32 { return loadFlags(path) & PATH_BOUNCES; }
fn loadHit(path: u32) -> Hit { return hitFromWords(loadWords(path, FIELD_HIT)); }
fn loadReceiver(path: u32) -> Receiver { return Receiver(loadOrigin(path), loadReceiverCode(path)); }
fn loadSampler(path: u32) -> Sampler { return Sampler(loadSamplerStream(path), loadReversedSample(path)); }

fn addRadiance(path: u32, radiance: vec3f) {
  storeFloats(path, FIELD_RADIANCE, loadFloats(path, FIELD_RADIANCE) + vec4f(radiance, 0.0));
}
