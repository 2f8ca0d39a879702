// The moment at which a path lives. It follows from the path's sampler, so it takes no state.
import package::frame::frame;
import package::geometry::shutter::{HAS_MOTION, shutterTime};
import package::paths::state::loadSampler;
import package::sampling::sampler::{Sampler, TIME_DIMENSION, sample1};

// A single ray through the pixel's centre, as for depth and ids, sees the scene as the shutter opens.
fn timeOf(state: Sampler) -> f32 { return select(sample1(state, TIME_DIMENSION), 0.0, frame.filterDeviation < 0.0); }

// A kernel calls this before it asks for a surface or a light on a path's behalf.
fn enterMoment(path: u32) {
  if (HAS_MOTION) { shutterTime = timeOf(loadSampler(path)); }
}
