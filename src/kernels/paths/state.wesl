// The path pool. A path has ten 16-byte fields. Each block of 64 paths is a structure of arrays, so no address depends
// on the size of the pool.
import package::lights::receiver::Receiver;
import package::sampling::sampler::Sampler;

@group(0) @binding(3) var<storage, read_write> paths: array<vec4u>;

const FIELD_ORIGIN = 0u; // The ray's origin; the receiver code of the surface there.
const FIELD_DIRECTION = 1u; // The ray's direction; the bounce count and PATH_ flags.
const FIELD_THROUGHPUT = 2u; // The throughput; the density with which the ray was chosen, 0 for a delta lobe.
const FIELD_RADIANCE = 3u; // The light gathered so far; how much of a transparent background shows through.
const FIELD_HIT = 4u; // A Hit.
const FIELD_IDENTITY = 5u; // The Sampler; the pixel in the tile.
const FIELD_SHADOW_ORIGIN = 6u; // The shadow ray's origin; its length.
const FIELD_SHADOW_DIRECTION = 7u; // Its direction; a bounce count and flags.
const FIELD_SHADOW_RADIANCE = 8u; // What it brings if nothing is in the way.
const FIELD_EXTRA = 9u; // The solids that the path is inside; the light on the shadow floor, and how much of it is blocked.
const PATH_FIELDS = 10u;
const PATH_BLOCK = 64u;

// The low bits count the surfaces at which the path has scattered.
const PATH_BOUNCES = 0xffffu;
// It has only passed through clear glass, so a transparent background stays transparent.
const PATH_SEE_THROUGH = 0x10000u;
// A shadow ray that starts on the shadow floor.
const PATH_FROM_GROUND = 0x20000u;
// The slot is empty, and there is no work for it.
const PATH_IDLE = 0x40000u;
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
fn storeVector(path: u32, field: u32, v: vec3f, word: u32) { storeWords(path, field, vec4u(bitcast<vec3u>(v), word)); }
fn loadVector(path: u32, field: u32) -> vec3f { return bitcast<vec3f>(loadWords(path, field).xyz); }

fn loadFlags(path: u32) -> u32 { return loadWord(path, FIELD_DIRECTION, 3u); }

fn loadReceiver(path: u32) -> Receiver {
  return Receiver(loadVector(path, FIELD_ORIGIN), loadWord(path, FIELD_ORIGIN, 3u));
}

fn loadSampler(path: u32) -> Sampler {
  return Sampler(loadWord(path, FIELD_IDENTITY, 0u), loadWord(path, FIELD_IDENTITY, 1u));
}

fn addRadiance(path: u32, radiance: vec3f) {
  storeFloats(path, FIELD_RADIANCE, loadFloats(path, FIELD_RADIANCE) + vec4f(radiance, 0.0));
}
