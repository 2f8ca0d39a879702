// The film: for each pixel of the tile, sums in 64-bit fixed point, which come out the same in any order.
//   word 0   the sample count, and in its top byte a bit for each channel that has overflowed
//   word 1   what adaptive sampling last measured (noise.wesl)
//   then     the low and high word of each channel: red, green, blue, and, if the picture needs them,
//            the background that shows, the light on the shadow floor, and the part of that light which is blocked
import package::frame::frame;

@group(0) @binding(6) var<storage, read_write> film: array<atomic<u32>>;

override IS_TRANSPARENT: bool = false;
override HAS_GROUND: bool = false;

const FILM_SAMPLE_COUNT = 0xffffffu;
const PLAIN_FILM_WORDS = 8u;
const LAYERED_FILM_WORDS = 14u;
const BACKGROUND_CHANNEL = 3u;
// It is signed, since a caustic takes from the shadow. It wraps where the others saturate.
const BLOCKED_CHANNEL = 5u;
// Film units for a background that shows in full.
const BACKGROUND_SCALE = 16777216.0;
const DISPLAY_GAMMA = 2.2;

fn filmRecord(pixel: u32) -> u32 {
  return pixel * select(PLAIN_FILM_WORDS, LAYERED_FILM_WORDS, IS_TRANSPARENT || HAS_GROUND);
}

// WGSL has no 64-bit atomics, so the carry comes from the old value.
fn addToChannel(record: u32, channel: u32, low: u32, high: u32) {
  if ((low | high) == 0u) { return; }
  let word = record + 2u + 2u * channel;
  let carried = high + u32(atomicAdd(&film[word], low) + low < low);
  if (carried == 0u) { return; }
  if (atomicAdd(&film[word + 1u], carried) + carried < carried && channel != BLOCKED_CHANNEL) { atomicOr(&film[record], 0x1000000u << channel); }
}

fn addToChannels(record: u32, firstChannel: u32, units: vec3f) {
  let bounded = clamp(units + 0.5, vec3f(0.0), vec3f(0x1p62f));
  let high = floor(bounded * 0x1p-32f);
  let lows = vec3u(bounded - high * 0x1p32f);
  let highs = vec3u(vec3i(high));
  addToChannel(record, firstChannel, lows.x, highs.x);
  addToChannel(record, firstChannel + 1u, lows.y, highs.y);
  addToChannel(record, firstChannel + 2u, lows.z, highs.z);
}

fn takeFromChannel(record: u32, channel: u32, units: f32) {
  let bounded = min(units + 0.5, 0x1p62f);
  let high = floor(bounded * 0x1p-32f);
  let low = u32(bounded - high * 0x1p32f);
  addToChannel(record, channel, 0u - low, ~u32(high) + u32(low == 0u));
}

// WGSL may assume that every number is finite, so the exponent's bits are tested.
fn isFinite(v: vec4f) -> bool { return all((bitcast<vec4u>(v) & vec4u(0x7f800000u)) != vec4u(0x7f800000u)); }

// `radiance.w` is the background that shows. A sample that is not finite counts as black, and gives false.
fn addSample(pixel: u32, radiance: vec4f, ground: vec2f) -> bool {
  let record = filmRecord(pixel);
  atomicAdd(&film[record], 1u);
  if (!isFinite(radiance) || !isFinite(ground.xyxy)) { return false; }
  addToChannels(record, 0u, radiance.xyz * frame.filmScale);
  if (IS_TRANSPARENT || HAS_GROUND) {
    addToChannels(record, BACKGROUND_CHANNEL, vec3f(radiance.w * BACKGROUND_SCALE, ground * frame.filmScale));
    if (ground.y < 0.0) { takeFromChannel(record, BLOCKED_CHANNEL, -ground.y * frame.filmScale); }
  }
  return true;
}

fn sampleCount(record: u32) -> u32 { return atomicLoad(&film[record]) & FILM_SAMPLE_COUNT; }

// A sum that has overflowed stays at the top of the range.
fn channelSum(record: u32, channel: u32) -> f32 {
  let word = record + 2u + 2u * channel;
  let sum = f32(atomicLoad(&film[word + 1u])) * 0x1p32f + f32(atomicLoad(&film[word]));
  return select(sum, 0x1p64f, (atomicLoad(&film[record]) & (0x1000000u << channel)) != 0u);
}

fn blockedSum(record: u32) -> f32 {
  let word = record + 2u + 2u * BLOCKED_CHANNEL;
  let sum = vec2u(atomicLoad(&film[word]), atomicLoad(&film[word + 1u]));
  if (sum.y < 0x80000000u) { return f32(sum.y) * 0x1p32f + f32(sum.x); }
  return -(f32(~sum.y) * 0x1p32f + f32(~sum.x) + 1.0);
}

// Whether every sample has seen only the transparent background, or the shadow on it.
fn isBackground(record: u32) -> bool {
  if (!IS_TRANSPARENT) { return false; }
  let light = channelSum(record, 0u) + channelSum(record, 1u) + channelSum(record, 2u);
  return light == 0.0 && channelSum(record, BACKGROUND_CHANNEL) >= f32(sampleCount(record)) * BACKGROUND_SCALE;
}

fn isPartlyCovered(record: u32) -> bool {
  if (!IS_TRANSPARENT) { return false; }
  let shown = channelSum(record, BACKGROUND_CHANNEL);
  return shown > 0.0 && shown < f32(sampleCount(record)) * BACKGROUND_SCALE;
}

// Whatever shows a PNG blends it after the display's gamma, not as light. Left as it is, the shadow would be far too
// dark there, and the model would have a bright rim where its edge shares a pixel with it.
fn withDisplayShadow(radiance: vec3f, coverage: f32, blocked: f32) -> vec4f {
  let shadow = saturate(1.0 - pow(max(1.0 - blocked, 1e-12), 1.0 / DISPLAY_GAMMA));
  let alpha = saturate(mix(shadow, 1.0, coverage));
  // Light that comes with no coverage, from a lamp's glint on glass or from haze, is left as it is.
  let share = select(coverage / max(alpha, 1e-12), 1.0, coverage <= 0.0);
  return vec4f(radiance * pow(max(share, 1e-12), DISPLAY_GAMMA - 1.0), select(alpha, 1.0, coverage >= 1.0));
}

// Premultiplied. A pixel without samples is 0.
fn meanColor(record: u32) -> vec4f {
  let count = f32(sampleCount(record));
  if (count == 0.0) { return vec4f(0.0); }
  let radiance = vec3f(channelSum(record, 0u), channelSum(record, 1u), channelSum(record, 2u)) / frame.filmScale / count;
  if (!IS_TRANSPARENT && !HAS_GROUND) { return vec4f(radiance, 1.0); }
  let shown = channelSum(record, BACKGROUND_CHANNEL) / BACKGROUND_SCALE;
  // Division need not be exact on a GPU, and a clear pixel must be exactly clear.
  let background = select(shown / count, 1.0, shown >= count);
  let lost = blockedSum(record) / max(channelSum(record, BACKGROUND_CHANNEL + 1u), 1.0);
  if (!IS_TRANSPARENT) { return vec4f(radiance * max(1.0 - background * min(lost, 1.0), 0.0), 1.0); }
  let blocked = saturate(lost);
  if (frame.whiteRadiance > 0.0 && blocked > 0.0) { return withDisplayShadow(radiance, 1.0 - background, blocked); }
  return vec4f(radiance, saturate(1.0 - background + background * blocked));
}
