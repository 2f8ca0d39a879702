// A picture with a transparent background has regions that are exact, and an outline that must not get a fringe.
import package::denoise::layer::WANTED_SHIFT;
import package::denoise::portion::{cleanPixels, indexIn, isInArea, noisyPixel, portion, placeInArea};

// Noise hits exactly 0 or 1 by chance, so only a square of such pixels with this radius is taken to be exact.
const REGION_RADIUS = 2;
// A shadow's faint rim is nearly all zeros, and goes on this many pixels past its last sample.
const SHADOW_REACH = 4;
// As far as the pixel filter reaches.
const OUTLINE_PIXELS = 2;
// How far a pixel's marks depend on other pixels, and the launches that make them.
const MARK_REACH = 4 * REGION_RADIUS + SHADOW_REACH;
const MARK_STEPS = 6u;

// Outside the exact regions, a pixel stays exactly 1 or 0 if the network about agrees.
const nearlySolid = 0.95;
const nearlyClear = 1.0 / 512.0;
// Over a deeper shadow, alpha is not coverage.
const faintShadow = 1.0 / 16.0;
// Enough that a pixel with hardly any alpha takes its colour from those around it.
const neighbourWeight = 1.0 / 16.0;

// Alpha is 1; alpha is 0; there is no light, and the pixel is not in a solid region.
const markOne = 1u;
const markZero = 2u;
const markUnlit = 4u;
// Those three, shifted, say that the pixel is the centre of a square of such pixels, and that it is in one.
const centreShift = 3u;
const regionShift = 6u;
const markSolid = markOne << regionShift;
const markClear = markZero << regionShift;
// Background and shadow. Colour that the network let into them would be a fringe.
const markBlack = markUnlit << regionShift;
const markShadow = 512u;
// Alpha is 0 or 1 for certain.
const markExact = 1024u;

// What a square of pixels needs the network for.
const NOISY_COLOR = 1u;
const NOISY_ALPHA = 2u;

@group(0) @binding(29) var<storage, read> marks: array<u32>;
@group(0) @binding(30) var<storage, read_write> nextMarks: array<u32>;
@group(0) @binding(31) var<storage, read_write> noisySquares: array<u32>;
@group(0) @binding(32) var<storage, read_write> finishedPixels: array<vec4f>;

fn marksAt(pixel: vec2i) -> u32 {
  return marks[indexIn(portion.marked, pixel)];
}

// The marks that all pixels within `radius` have, and those that any has.
fn marksAround(pixel: vec2i, radius: i32) -> vec2u {
  let first = max(pixel - radius, portion.marked.xy);
  let end = min(pixel + radius + 1, portion.marked.xy + portion.marked.zw);
  var inAll = 0xffffffffu;
  var inAny = 0u;
  for (var y = first.y; y < end.y; y++) {
    let row = indexIn(portion.marked, vec2i(0, y));
    for (var x = first.x; x < end.x; x++) {
      inAll &= marks[row + x];
      inAny |= marks[row + x];
    }
  }
  return vec2u(inAll, inAny);
}

fn withCentres(pixel: vec2i, kinds: u32) -> u32 {
  let own = marksAt(pixel);
  if ((own & kinds) == 0u) { return own; }
  return own | ((marksAround(pixel, REGION_RADIUS).x & kinds) << centreShift);
}

fn withRegions(pixel: vec2i, kinds: u32) -> u32 {
  let own = marksAt(pixel);
  var inside = (own >> centreShift) & kinds;
  if (inside != (own & kinds)) { inside = (marksAround(pixel, REGION_RADIUS).y >> centreShift) & kinds; }
  return own | (inside << regionShift);
}

fn isExact(pixel: vec2i, own: u32) -> bool {
  if ((own & markClear) != 0u) { return (marksAround(pixel, SHADOW_REACH).y & markShadow) == 0u; }
  // The network smooths the colour's outline, so alpha must be free to follow in the outermost pixels.
  return (marksAround(pixel, 1).x & markSolid) != 0u;
}

fn stepMarks(pixel: vec2i) -> u32 {
  if (portion.mode == 0u) {
    let color = noisyPixel(pixel);
    let isUnlit = color.x + color.y + color.z == 0.0;
    return select(0u, markOne, color.w == 1.0) | select(0u, markZero, color.w == 0.0) | select(0u, markUnlit, isUnlit);
  }
  if (portion.mode == 1u) { return withCentres(pixel, markOne | markZero); }
  if (portion.mode == 2u) {
    let own = withRegions(pixel, markOne | markZero);
    return select(own, own & ~markUnlit, (own & markSolid) != 0u);
  }
  if (portion.mode == 3u) { return withCentres(pixel, markUnlit); }
  if (portion.mode == 4u) {
    let own = withRegions(pixel, markUnlit);
    return own | select(0u, markShadow, (own & (markBlack | markZero)) == markBlack);
  }
  let own = marksAt(pixel);
  return own | select(0u, markExact, isExact(pixel, own));
}

@compute @workgroup_size(64)
fn markPixels(@builtin(global_invocation_id) id: vec3u) {
  if (isInArea(id.x)) { nextMarks[id.x] = stepMarks(placeInArea(id.x)); }
}

// The area counts squares.
@compute @workgroup_size(64)
fn findNoise(@builtin(global_invocation_id) id: vec3u) {
  if (!isInArea(id.x)) { return; }
  let square = placeInArea(id.x);
  let first = max(square << vec2u(WANTED_SHIFT), portion.clean.xy);
  let end = min((square + 1) << vec2u(WANTED_SHIFT), portion.clean.xy + portion.clean.zw);
  var inAll = 0xffffffffu;
  for (var y = first.y; y < end.y; y++) {
    for (var x = first.x; x < end.x; x++) { inAll &= marksAt(vec2i(x, y)); }
  }
  noisySquares[id.x] = select(0u, NOISY_COLOR, (inAll & markBlack) == 0u) | select(0u, NOISY_ALPHA, (inAll & markExact) == 0u);
}

// The network's estimate, with what is exact put over it. Elsewhere there may be no estimate.
fn settledPixel(pixel: vec2i) -> vec4f {
  let own = marksAt(pixel);
  let clean = cleanPixels[indexIn(portion.clean, pixel)];
  let agrees = ((own & markOne) != 0u && clean.w > nearlySolid) || ((own & markZero) != 0u && clean.w < nearlyClear);
  let alpha = select(clean.w, noisyPixel(pixel).w, agrees || (own & markExact) != 0u);
  return vec4f(select(clean.xyz, vec3f(0.0), (own & markBlack) != 0u), alpha);
}

// The network wears a little off the outline, and not the same in colour as in alpha. There the traced alpha is
// already smooth, so it is kept, and the network gives only the straight colour.
fn onOutline(pixel: vec2i, settled: vec4f) -> vec4f {
  let first = max(pixel - OUTLINE_PIXELS, vec2i(0));
  let end = min(pixel + OUTLINE_PIXELS + 1, portion.pictureSize);
  var sum = vec4f(0.0);
  for (var y = first.y; y < end.y; y++) {
    for (var x = first.x; x < end.x; x++) {
      let other = settledPixel(vec2i(x, y));
      let away = max(abs(x - pixel.x), abs(y - pixel.y));
      if ((marksAt(vec2i(x, y)) & markBlack) == 0u) {
        if (away <= 1) { sum += select(neighbourWeight, 1.0, away == 0) * other; }
      } else if (other.w > faintShadow) {
        return settled;
      }
    }
  }
  // Light with no coverage, as on the rim of clear glass, has no straight colour.
  let alpha = noisyPixel(pixel).w;
  if (sum.w > 0.5 * alpha) { return vec4f(sum.xyz / sum.w * alpha, alpha); }
  return settled;
}

@compute @workgroup_size(64)
fn finishCutOut(@builtin(global_invocation_id) id: vec3u) {
  if (!isInArea(id.x)) { return; }
  let pixel = placeInArea(id.x);
  var color = settledPixel(pixel);
  if ((marksAt(pixel) & markBlack) == 0u && (marksAround(pixel, OUTLINE_PIXELS).y & markBlack) != 0u) {
    color = onOutline(pixel, color);
  }
  finishedPixels[id.x] = color;
}
