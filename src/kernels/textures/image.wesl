// Wraps, decodes and filters an image in the texel store. Images are row-major, top row first.
// An `image` is its address, width, height and the IMAGE_ flags below; higher bits belong to the caller.
import package::textures::texels::fetchTexel;

override HAS_16_BIT_IMAGES: bool = true;

// Without a wrap flag an axis is clamped.
const IMAGE_REPEAT_U = 1u;
const IMAGE_REPEAT_V = 2u;
const IMAGE_MIRROR_U = 4u;
const IMAGE_MIRROR_V = 8u;
const IMAGE_NEAREST = 16u;
const IMAGE_SRGB = 32u;
const IMAGE_16_BIT = 64u;

// The four texels around a point: top left, top right, bottom left, bottom right.
struct Footprint {
  indices: vec4u,
  fraction: vec2f,
}

fn footprint(image: vec4u, uv: vec2f) -> Footprint {
  let size = vec4i(image.yzyz);
  let repeats = (vec4u(image.w) & vec4u(IMAGE_REPEAT_U, IMAGE_REPEAT_V, IMAGE_REPEAT_U, IMAGE_REPEAT_V)) != vec4u(0u);
  var wrapped = select(saturate(uv), fract(uv), repeats.xy);
  if ((image.w & (IMAGE_MIRROR_U | IMAGE_MIRROR_V)) != 0u) {
    let mirrors = (vec2u(image.w) & vec2u(IMAGE_MIRROR_U, IMAGE_MIRROR_V)) != vec2u(0u);
    wrapped = select(wrapped, 1.0 - abs(2.0 * fract(0.5 * uv) - 1.0), mirrors);
  }
  let position = wrapped * vec2f(size.xy) - 0.5;
  let corner = floor(position);
  var fraction = position - corner;
  if ((image.w & IMAGE_NEAREST) != 0u) { fraction = step(vec2f(0.5), fraction); }

  // A tap is now at most one texel outside, where a mirrored neighbour is the edge texel itself.
  let unwrapped = vec4i(corner.xyxy) + vec4i(0, 0, 1, 1);
  let last = size - vec4i(1);
  let clamped = min(max(unwrapped, vec4i(0)), last);
  let taps = vec4u(select(clamped, last - clamped, repeats & (clamped != unwrapped)));
  return Footprint(taps.yyww * image.y + taps.xzxz, fraction);
}

// Within 0.0002 of the sRGB curve and exact at 0 and 1; a power would cost more than the fetch.
fn linearFromSrgb(c: vec3f) -> vec3f {
  let curve = 1.0 + (c - 1.0) * (0.99891525 + c * (0.9717723 + c * (0.39971915 - c * 0.10067044)));
  return select(curve, c * (1.0 / 12.92), c <= vec3f(0.04045));
}

fn deepTexel(address: u32) -> vec4f {
  return vec4f(unpack2x16unorm(fetchTexel(address)), unpack2x16unorm(fetchTexel(address + 1u)));
}

// Unlike mix(), this gives exactly a where a equals b.
fn blendTaps(a: vec4f, b: vec4f, fraction: f32) -> vec4f {
  return a + (b - a) * fraction;
}

// Linear rgba. Colour is decoded before it is filtered.
fn sampleImage(image: vec4u, uv: vec2f) -> vec4f {
  let taps = footprint(image, uv);
  var topLeft: vec4f;
  var topRight: vec4f;
  var bottomLeft: vec4f;
  var bottomRight: vec4f;
  if (HAS_16_BIT_IMAGES && (image.w & IMAGE_16_BIT) != 0u) {
    let addresses = image.x + 2u * taps.indices;
    topLeft = deepTexel(addresses.x);
    topRight = deepTexel(addresses.y);
    bottomLeft = deepTexel(addresses.z);
    bottomRight = deepTexel(addresses.w);
  } else {
    let addresses = image.x + taps.indices;
    topLeft = unpack4x8unorm(fetchTexel(addresses.x));
    topRight = unpack4x8unorm(fetchTexel(addresses.y));
    bottomLeft = unpack4x8unorm(fetchTexel(addresses.z));
    bottomRight = unpack4x8unorm(fetchTexel(addresses.w));
  }
  if ((image.w & IMAGE_SRGB) != 0u) {
    topLeft = vec4f(linearFromSrgb(topLeft.xyz), topLeft.w);
    topRight = vec4f(linearFromSrgb(topRight.xyz), topRight.w);
    bottomLeft = vec4f(linearFromSrgb(bottomLeft.xyz), bottomLeft.w);
    bottomRight = vec4f(linearFromSrgb(bottomRight.xyz), bottomRight.w);
  }
  let top = blendTaps(topLeft, topRight, taps.fraction.x);
  return blendTaps(top, blendTaps(bottomLeft, bottomRight, taps.fraction.x), taps.fraction.y);
}

// Alpha alone, for traversal. At either depth it is the top of a texel's last word.
fn sampleImageAlpha(image: vec4u, uv: vec2f) -> f32 {
  let taps = footprint(image, uv);
  let isDeep = HAS_16_BIT_IMAGES && (image.w & IMAGE_16_BIT) != 0u;
  var addresses = image.x + taps.indices;
  if (isDeep) { addresses += taps.indices + 1u; }
  let words = vec4u(fetchTexel(addresses.x), fetchTexel(addresses.y), fetchTexel(addresses.z), fetchTexel(addresses.w));
  let levels = vec4f(vec4i(words >> vec4u(select(24u, 16u, isDeep))));
  let columns = levels.xy + (levels.zw - levels.xy) * taps.fraction.y;
  let level = columns.x + (columns.y - columns.x) * taps.fraction.x;
  // A GPU's division is not exact, and a cutoff of 1 must pass a full texel.
  let full = select(255.0, 65535.0, isDeep);
  return select(level * select(1.0 / 255.0, 1.0 / 65535.0, isDeep), 1.0, level >= full);
}
