// Several samples of a pixel that shows only the background, summed before they go to the film. Each is rounded by
// itself, so the film does not depend on how many come together.
import package::film::record::{BACKGROUND_CHANNEL, BACKGROUND_SCALE, HAS_GROUND, IS_TRANSPARENT, addToChannel, film, filmRecord};
import package::frame::frame;

struct BackgroundSum {
  low: vec3u,
  high: vec3u,
}

// The bound leaves room for the 32 samples that may start together.
fn withBackgroundSample(sum: BackgroundSum, radiance: vec3f) -> BackgroundSum {
  let units = clamp(radiance * frame.filmScale + 0.5, vec3f(0.0), vec3f(0x1p58f));
  let high = floor(units * 0x1p-32f);
  let low = sum.low + vec3u(units - high * 0x1p32f);
  return BackgroundSum(low, sum.high + vec3u(vec3i(high)) + select(vec3u(0u), vec3u(1u), low < sum.low));
}

fn addBackgroundSum(pixel: u32, sum: BackgroundSum, samples: u32) {
  let record = filmRecord(pixel);
  atomicAdd(&film[record], samples);
  addToChannel(record, 0u, sum.low.x, sum.high.x);
  addToChannel(record, 1u, sum.low.y, sum.high.y);
  addToChannel(record, 2u, sum.low.z, sum.high.z);
  if (IS_TRANSPARENT || HAS_GROUND) { addToChannel(record, BACKGROUND_CHANNEL, samples * u32(BACKGROUND_SCALE), 0u); }
}
