// The moment at which a path lives. It follows from the path's sampler, so it takes no state.
import package::frame::frame;
import package::geometry::shutter::{HAS_MOTION, shutterTime};
import package::paths::state::loadSampler;
import package::sampling::hash::hash;
import package::sampling::sampler::{Sampler, TIME_DIMENSION, scramble};

// The exposure has this many phases, which a pixel's samples take in turn. Its stream says in which one it starts.
const MOST_PHASES = 8u;

// A single ray through the pixel's centre, as for depth and ids, sees the scene as the shutter opens.
// Every other dimension shuffles the samples, so this one need not.
fn timeOf(state: Sampler) -> f32 {
  let sample = reverseBits(state.reversedSample);
  let within = scramble(sample, hash(state.stream ^ TIME_DIMENSION)) & ~(MOST_PHASES - 1u);
  let bits = reverseBits(within | ((sample ^ state.stream) % MOST_PHASES));
  return select(f32(i32(bits >> 8u)) * (1.0 / 16777216.0), 0.0, frame.filterDeviation < 0.0);
}

// The sample that a pixel takes in the place of this one. All the paths of a sweep (queues/work.wesl) then live in one
// phase, and share its trees and vertices in the cache. After a sweep for each phase, the same samples have been taken.
fn sampleInPhase(stream: u32, sample: u32) -> u32 {
  let mask = frame.phases - 1u;
  let sweep = (sample - frame.firstSample) / frame.samplesInFlight;
  let inSweep = sample - frame.firstSample - sweep * frame.samplesInFlight;
  let first = frame.firstSample + (sweep & ~mask) * frame.samplesInFlight + inSweep * frame.phases;
  return first + (((sweep ^ stream) - first) & mask);
}

// A kernel calls this before it asks for a surface or a light on a path's behalf.
fn enterMoment(path: u32) {
  if (HAS_MOTION) { shutterTime = timeOf(loadSampler(path)); }
}
