// The portion of a noisy picture that one launch works on. Rectangles are left, top, width and height, in the picture.

struct Portion {
  // One invocation for each of its pixels, rows or cells.
  area: vec4i,
  // What `noisyPixels` and `guideSums` hold.
  noisy: vec4i,
  // What `cleanPixels` holds.
  clean: vec4i,
  // What the marks cover.
  marked: vec4i,
  pictureSize: vec2i,
  // A pixel's words in `guideSums`, the first of its six sums, and what turns a sum into a mean.
  guideWords: i32,
  firstGuideWord: i32,
  guideScale: f32,
  exposure: f32,
  // Which of its steps a kernel is to take.
  mode: u32,
}

@group(0) @binding(25) var<uniform> portion: Portion;
// Linear radiance, premultiplied by the alpha that follows it.
@group(0) @binding(26) var<storage, read> noisyPixels: array<vec4f>;
@group(0) @binding(27) var<storage, read> guideSums: array<i32>;
@group(0) @binding(28) var<storage, read_write> cleanPixels: array<vec4f>;

fn indexIn(rect: vec4i, pixel: vec2i) -> i32 {
  return (pixel.y - rect.y) * rect.z + pixel.x - rect.x;
}

fn isInArea(index: u32) -> bool {
  return index < u32(portion.area.z * portion.area.w);
}

fn placeInArea(index: u32) -> vec2i {
  return portion.area.xy + vec2i(i32(index % u32(portion.area.z)), i32(index / u32(portion.area.z)));
}

fn noisyPixel(pixel: vec2i) -> vec4f {
  return noisyPixels[indexIn(portion.noisy, pixel)];
}

// One NaN or infinity would spread over the network's whole field of view. The fourth lane is 0.
fn finiteRadiance(value: vec3f) -> vec4f {
  let bits = bitcast<vec4u>(vec4f(value, 0.0));
  return max(bitcast<vec4f>(select(bits, vec4u(0u), (bits & vec4u(0x7f800000u)) == vec4u(0x7f800000u))), vec4f(0.0));
}
