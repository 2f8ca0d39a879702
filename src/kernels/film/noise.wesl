// Adaptive sampling: how noisy a pixel is, and when it stops. Word 1 of its film record holds, from the top bit down,
//   1 bit     it has stopped
//   12 bits   the variance of one sample, as the exponent and leading mantissa bits of an f32
//   19 bits   its brightness when it was last measured, from 0 to 1
import package::film::record::{film, filmRecord, isBackground, isPartlyCovered, meanColor, sampleCount};
import package::frame::frame;

// Pixels share their noise in squares of this many a side. Tiles start on multiples of it, so tiling changes nothing.
const NOISE_BLOCK = 8u;
const FILM_STOPPED = 0x80000000u;
const VARIANCE_BITS = 0x7ff80000u;
const BRIGHTNESS_BITS = 0x7ffffu;
// One measurement of one pixel is itself very noisy. So it is blended with those before, and with the block's.
const EARLIER_WEIGHT = 0.7;
const BLOCK_WEIGHT = 0.35;
// The denoiser spreads the error of a pixel that stopped by luck over its neighbours.
const MENDED_BLOCK_WEIGHT = 0.6;
// The denoiser cannot average across an edge. A step between neighbours also shows one more surely than a few samples'
// variance does, so this share of its square counts as variance.
const STEP_WEIGHT = 0.05;
// The outline of a cut-out keeps its traced alpha, so its steps count in full.
const OUTLINE_STEP_WEIGHT = 1.0;
// The shadow on the floor is smoother than any surface.
const SHADOW_WEIGHT = 0.3;
// The radiance that counts as half bright, where white is 1. The denoiser leaves more of the noise in the dark.
const MID_LEVEL = 0.5;
const MENDED_MID_LEVEL = 0.35;
// A block is flat if its contrast is below this share of the threshold: by default, under one step in 255.
// That is after four samples; it grows with their root, as the error that a pixel may keep does.
const FLAT_CONTRAST = 0.2;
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
  return saturate(dot(linear / (linear + select(MID_LEVEL, MENDED_MID_LEVEL, frame.unmendedShare > 0.0)), vec3f(1.0 / 3.0)));
}

fn varianceIn(word: u32) -> f32 { return bitcast<f32>(word & VARIANCE_BITS); }

fn brightnessIn(word: u32) -> f32 { return f32(i32(word & BRIGHTNESS_BITS)) / f32(BRIGHTNESS_BITS); }

// Gives the pixel's word 1. How far its mean has moved since the last measurement tells its variance, stratification included.
fn measureNoise(record: u32) -> u32 {
  var word = atomicLoad(&film[record + 1u]);
  if (!isSampling(record)) { return word; }
  let now = round(brightness(meanColor(record)) * f32(BRIGHTNESS_BITS));
  let change = (now - f32(word & BRIGHTNESS_BITS)) / f32(BRIGHTNESS_BITS);
  let before = f32(frame.measuredSamples);
  let samples = f32(frame.firstSample);
  var variance = change * change * samples * before / (samples - before);
  if (varianceIn(word) > 0.0) { variance = mix(variance, varianceIn(word), EARLIER_WEIGHT); }
  word = ((bitcast<u32>(variance) + BRIGHTNESS_BITS / 2u) & VARIANCE_BITS) | u32(now);
  atomicStore(&film[record + 1u], word);
  return word;
}

struct Block { corner: vec2u, size: vec2u }

fn recordIn(block: Block, x: u32, y: u32) -> u32 {
  return filmRecord(block.corner.x + x + (block.corner.y + y) * frame.tileSize.x);
}

// For each pixel of the block, its word 1.
var<private> blockWords: array<u32, NOISE_BLOCK * NOISE_BLOCK>;

// Squared, against its neighbours in the block.
fn contrastAt(size: vec2u, x: u32, y: u32) -> f32 {
  let at = x + NOISE_BLOCK * y;
  var around = vec2f(0.0);
  if (x > 0u) { around += vec2f(brightnessIn(blockWords[at - 1u]), 1.0); }
  if (y > 0u) { around += vec2f(brightnessIn(blockWords[at - NOISE_BLOCK]), 1.0); }
  if (x + 1u < size.x) { around += vec2f(brightnessIn(blockWords[at + 1u]), 1.0); }
  if (y + 1u < size.y) { around += vec2f(brightnessIn(blockWords[at + NOISE_BLOCK]), 1.0); }
  // A lone pixel could be anything.
  if (around.y == 0.0) { return 1.0; }
  let difference = brightnessIn(blockWords[at]) - around.x / around.y;
  return difference * difference * around.y / (around.y + 1.0);
}

// The greatest difference in brightness from a neighbour in the block.
fn steepestStep(size: vec2u, x: u32, y: u32) -> f32 {
  let at = x + NOISE_BLOCK * y;
  let around = vec4f(
    brightnessIn(blockWords[at - u32(x > 0u)]), brightnessIn(blockWords[at + u32(x + 1u < size.x)]),
    brightnessIn(blockWords[at - NOISE_BLOCK * u32(y > 0u)]), brightnessIn(blockWords[at + NOISE_BLOCK * u32(y + 1u < size.y)]),
  );
  let steps = abs(around - brightnessIn(blockWords[at]));
  return max(max(steps.x, steps.y), max(steps.z, steps.w));
}

// Gives the mean of the block's variances.
fn measureBlock(block: Block) -> f32 {
  var sum = 0.0;
  for (var y = 0u; y < block.size.y; y++) {
    for (var x = 0u; x < block.size.x; x++) {
      let word = measureNoise(recordIn(block, x, y));
      blockWords[x + NOISE_BLOCK * y] = word;
      sum += varianceIn(word);
    }
  }
  return sum / f32(block.size.x * block.size.y);
}

fn meanContrast(size: vec2u) -> f32 {
  var sum = 0.0;
  for (var y = 0u; y < size.y; y++) {
    for (var x = 0u; x < size.x; x++) { sum += contrastAt(size, x, y); }
  }
  return sum / f32(size.x * size.y);
}

// One more sample lowers the squared error by variance / samples². Every pixel stops where that falls to the same
// level, which spends the samples where they lower the picture's error most.
fn stopQuietPixels(block: Block) {
  let blockVariance = measureBlock(block);
  let isFirst = frame.measuredSamples == 0u;
  let isMended = frame.unmendedShare > 0.0;
  if (isFirst && !isMended) { return; }
  var blockContrast = 0.0;
  if (isFirst) { blockContrast = meanContrast(block.size); }
  let level = frame.noiseThreshold * f32(frame.firstSample);
  let flatLevel = frame.noiseThreshold * FLAT_CONTRAST * sqrt(0.25 * f32(frame.firstSample));
  for (var y = 0u; y < block.size.y; y++) {
    for (var x = 0u; x < block.size.x; x++) {
      let record = recordIn(block, x, y);
      if (!isSampling(record)) { continue; }
      let at = x + NOISE_BLOCK * y;
      var isQuiet = false;
      if (isFirst) {
        // Nothing has moved yet, but a pixel's error is hardly more than its contrast.
        isQuiet = blockContrast <= flatLevel * flatLevel && contrastAt(block.size, x, y) <= flatLevel * flatLevel;
      } else {
        var variance = mix(varianceIn(blockWords[at]), blockVariance, select(BLOCK_WEIGHT, MENDED_BLOCK_WEIGHT, isMended));
        if (isMended) {
          let step = steepestStep(block.size, x, y);
          let stepWeight = select(STEP_WEIGHT, OUTLINE_STEP_WEIGHT, isPartlyCovered(record));
          variance = variance * frame.unmendedShare * select(1.0, SHADOW_WEIGHT, isBackground(record)) + stepWeight * step * step;
        }
        isQuiet = variance * NOMINAL_SAMPLES <= level * level;
      }
      if (isQuiet) { atomicStore(&film[record + 1u], blockWords[at] | FILM_STOPPED); }
    }
  }
}
