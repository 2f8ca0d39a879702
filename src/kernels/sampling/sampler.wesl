// Random numbers as a pure function of pixel, sample, dimension and seed. A dimension is four numbers, and its own
// shuffled and Owen-scrambled copy of the sequence that pack/sequence.ts tabulates (after Burley, "Practical
// Hash-based Owen Scrambling", JCGT 9(4), 2020). Scrambling is cheap on reversed bits, so the tables take and give those.
// paths/declarations.ts names the dimensions.
import package::lights::arena::{DIMENSION_ROWS, JOINT_DIMENSIONS, lights};
import package::sampling::hash::hash;

struct Sampler {
  stream: u32,
  reversedSample: u32,
}

// `sample` is below 2^24.
fn makeSampler(pixel: u32, sample: u32, seed: u32) -> Sampler {
  return Sampler(hash(hash(pixel) ^ hash(seed + 0x9e3779b9u)), reverseBits(sample));
}

// Flips each bit by a hash of the bits below it. The constants are Vegdahl's for the Laine-Karras permutation.
fn scramble(reversed: u32, key: u32) -> u32 {
  var x = reversed ^ (reversed * 0x3d20adeau);
  x = (x + key) * ((key >> 16u) | 1u);
  x ^= x * 0x05526c56u;
  return x ^ (x * 0x53a22864u);
}

fn scramble4(reversed: vec4u, key: vec4u) -> vec4u {
  var x = reversed ^ (reversed * 0x3d20adeau);
  x = (x + key) * ((key >> vec4u(16u)) | vec4u(1u));
  x ^= x * 0x05526c56u;
  return x ^ (x * 0x53a22864u);
}

// In [0, 1), in steps of 2^-24. xy and zw are each perfectly stratified pairs, and all four are stratified together.
fn sample4(state: Sampler, dimension: u32) -> vec4f {
  let key = hash(state.stream + dimension * 0x9e3779b9u);
  // The place in the pixel, and the light and the direction at the first surface, are also stratified with each other.
  let isJoint = dimension < JOINT_DIMENSIONS;
  let index = scramble(state.reversedSample, select(key, state.stream, isJoint));
  let row = select(0u, DIMENSION_ROWS * dimension, isJoint);
  let point = lights[row + (index >> 24u)] ^ lights[row + 256u + ((index >> 16u) & 255u)] ^ lights[row + 512u + ((index >> 8u) & 255u)];
  var keys = vec4u(key) * vec4u(0x2c1b3c6du, 0x297a2d39u, 0x9e485565u, 0xef1d6b47u);
  keys ^= keys >> vec4u(15u);
  let bits = reverseBits(scramble4(point, keys)) >> vec4u(8u);
  return vec4f(bitcast<vec4i>(bits)) * (1.0 / 16777216.0);
}

const KEYS_PER_BOUNCE = 4u;

fn sampleAtBounce(state: Sampler, dimension: u32, bounce: u32) -> vec4f {
  return sample4(state, dimension + KEYS_PER_BOUNCE * bounce);
}

// For a walk through a medium, whose steps are counted above the most that the bounces reach.
fn sampleAtStep(state: Sampler, dimension: u32, bounce: u32, steps: u32) -> vec4f {
  return sampleAtBounce(state, dimension + (steps << 18u), bounce);
}

// In [0, 1), stratified over a pixel's samples and independent from key to key. It reads no buffer.
fn sample1(state: Sampler, key: u32) -> f32 {
  let shuffleKey = hash(hash(key) ^ state.stream);
  let index = reverseBits(scramble(state.reversedSample, shuffleKey));
  return f32(i32(reverseBits(scramble(index, hash(shuffleKey))) >> 8u)) * (1.0 / 16777216.0);
}
