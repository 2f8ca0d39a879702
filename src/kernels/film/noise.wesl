// Adaptive sampling: how noisy a pixel is, and when it stops. Word 1 of its film record holds, from the top bit down,
//   1 bit     it has stopped
//   12 bits   the variance of one sample, as the exponent and leading mantissa bits of an f32
//   19 bits   its brightness when it was last measured, from 0 to 1
import package::film::record::{film, meanColor, sampleCount};
import package::frame::frame;

const FILM_STOPPED = 0x80000000u;
const VARIANCE_BITS = 0x7ff80000u;
const BRIGHTNESS_BITS = 0x7ffffu;
// One measurement of one pixel is itself very noisy. So it is blended with those before, and with the block's.
const EARLIER_WEIGHT = 0.7;
const BLOCK_WEIGHT = 0.35;
// The sample count at which the threshold is the error that is left.
const NOMINAL_SAMPLES = 64.0;

// Whether the pixel takes part in the range that starts now.
fn isSampling(record: u32) -> bool {
  return sampleCount(record) == frame.firstSample && (atomicLoad(&film[record + 1u]) & FILM_STOPPED) == 0u;
}

// Roughly as a display shows it, over white where the picture is transparent.
fn brightness(color: vec4f) -> f32 {
  let white = select(1.0, frame.whiteRadiance, frame.whiteRadiance > 0.0);
  let linear = color.xyz / white + (1.0 - color.w);
  return saturate(dot(linear / (linear + 0.5), vec3f(1.0 / 3.0)));
}

fn varianceIn(word: u32) -> f32 { return bitcast<f32>(word & VARIANCE_BITS); }

// Gives the pixel's variance. How far its mean has moved since the last measurement tells that, stratification included.
fn measureNoise(record: u32) -> f32 {
  var word = atomicLoad(&film[record + 1u]);
  if (!isSampling(record)) { return varianceIn(word); }
  let now = round(brightness(meanColor(record)) * f32(BRIGHTNESS_BITS));
  let change = (now - f32(word & BRIGHTNESS_BITS)) / f32(BRIGHTNESS_BITS);
  let before = f32(frame.measuredSamples);
  let samples = f32(frame.firstSample);
  var variance = change * change * samples * before / (samples - before);
  if (varianceIn(word) > 0.0) { variance = mix(variance, varianceIn(word), EARLIER_WEIGHT); }
  word = ((bitcast<u32>(variance) + BRIGHTNESS_BITS / 2u) & VARIANCE_BITS) | u32(now);
  atomicStore(&film[record + 1u], word);
  return varianceIn(word);
}

// One more sample lowers the squared error by variance / samples². Every pixel stops where that falls to the same
// level, which spends the samples where they lower the picture's error most.
fn stopIfQuiet(record: u32, blockVariance: f32) {
  if (frame.measuredSamples == 0u || !isSampling(record)) { return; }
  let word = atomicLoad(&film[record + 1u]);
  let level = frame.noiseThreshold * f32(frame.firstSample);
  if (mix(varianceIn(word), blockVariance, BLOCK_WEIGHT) * NOMINAL_SAMPLES <= level * level) {
    atomicStore(&film[record + 1u], word | FILM_STOPPED);
  }
}
