// Converts a rectangle of premultiplied linear pixels to the samples that a file holds, packed row after row.
import package::film::tone_map::{peakOf, srgbFromLinear, toneMap};

const ENCODING_SRGB8 = 0u;
const ENCODING_SRGB16 = 1u;
const ENCODING_HALF = 2u;
const ENCODING_FLOAT = 3u;

struct Conversion {
  // In the output's own encoding. Its alpha is 1, or 0 where there is no backdrop.
  backdrop: vec4f,
  // Multiplies radiance, and has 1 for alpha.
  gains: vec4f,
  // The pixels over which alpha fades out toward the picture's left, top, right and bottom edges.
  fadeMargins: vec4f,
  pictureWidth: f32,
  pictureHeight: f32,
  // Whether `plateTexels` takes the backdrop's place.
  hasPlate: u32,
  ditherSteps: f32,
  // Where the rectangle lies in the picture. Dither and fading follow that, so tiling does not show.
  left: u32,
  top: u32,
  width: u32,
  height: u32,
  // Where it lies in `radiancePixels`.
  offset: u32,
  stride: u32,
  encoding: u32,
  curve: u32,
}

@group(0) @binding(20) var<uniform> conversion: Conversion;
@group(0) @binding(21) var<storage, read> radiancePixels: array<vec4f>;
@group(0) @binding(22) var<storage, read_write> convertedWords: array<u32>;
// 8-bit sRGB, for each pixel of the rectangle.
@group(0) @binding(23) var<storage, read> plateTexels: array<u32>;

const LARGEST_HALF = 65504.0;

// A pixel's light stays visible under straight alpha up to this many times its coverage.
const BRIGHTEST_STRAIGHT = 2.0;

fn edgeFade(x: u32, y: u32) -> f32 {
  let corner = vec2f(f32(x), f32(y));
  let toEdges = vec4f(corner, vec2f(conversion.pictureWidth, conversion.pictureHeight) - 1.0 - corner);
  let t = select(saturate(toEdges / max(conversion.fadeMargins, vec4f(1.0))), vec4f(1.0), conversion.fadeMargins < vec4f(1.0));
  let fade = t * t * (3.0 - 2.0 * t);
  return fade.x * fade.y * fade.z * fade.w;
}

// Interleaved gradient noise (Jimenez, 2014) in fixed point, so that it is the same on every device. It stays short
// of half a step either way: a value that the output can hold exactly is never moved.
fn ditherNoise(x: u32, y: u32) -> f32 {
  let noise = (((x * 288224349u + y * 25070368u) >> 16u) * 13564u) & 0xffffffu;
  return (f32(noise) / 16777216.0 - 0.5) * 0.96;
}

fn backdropAt(pixel: u32) -> vec4f {
  if (conversion.hasPlate == 0u) { return conversion.backdrop; }
  let encoded = vec3f((vec3u(plateTexels[pixel]) >> vec3u(0u, 8u, 16u)) & vec3u(255u)) / 255.0;
  if (conversion.encoding <= ENCODING_SRGB16) { return vec4f(encoded, 1.0); }
  return vec4f(select(pow((encoded + 0.055) / 1.055, vec3f(2.4)), encoded / 12.92, encoded <= vec3f(0.04045)), 1.0);
}

// sRGB with straight alpha. The backdrop goes in as a browser would put it behind the transparent picture.
fn displayColor(pixel: vec4f, backdrop: vec4f) -> vec4f {
  // A highlight on clear glass covers almost nothing, and would vanish with its alpha.
  let alpha = saturate(max(pixel.a, peakOf(pixel.rgb) / BRIGHTEST_STRAIGHT));
  let straight = srgbFromLinear(toneMap(conversion.curve, pixel.rgb / max(alpha, 1e-6)));
  if (backdrop.a == 0.0) { return vec4f(straight, alpha); }
  return vec4f(mix(backdrop.rgb, straight, alpha), 1.0);
}

fn quantize(color: vec4f, largest: f32, noise: f32) -> vec4u {
  return vec4u(clamp(color * largest + vec4f(vec3f(0.5 + noise), 0.5), vec4f(0.0), vec4f(largest)));
}

@compute @workgroup_size(64)
fn convert(@builtin(global_invocation_id) id: vec3u) {
  let row = id.x / conversion.width;
  if (row >= conversion.height) { return; }
  let column = id.x - row * conversion.width;
  let x = conversion.left + column;
  let y = conversion.top + row;
  let stored = radiancePixels[conversion.offset + row * conversion.stride + column];
  let pixel = stored * conversion.gains * edgeFade(x, y);
  let backdrop = backdropAt(id.x);

  if (conversion.encoding == ENCODING_SRGB8) {
    let steps = quantize(displayColor(pixel, backdrop), 255.0, conversion.ditherSteps * ditherNoise(x, y));
    convertedWords[id.x] = steps.r | (steps.g << 8u) | (steps.b << 16u) | (steps.a << 24u);
    return;
  }
  if (conversion.encoding == ENCODING_SRGB16) {
    let steps = quantize(displayColor(pixel, backdrop), 65535.0, 0.0);
    convertedWords[2u * id.x] = steps.r | (steps.g << 16u);
    convertedWords[2u * id.x + 1u] = steps.b | (steps.a << 16u);
    return;
  }
  let light = pixel + (1.0 - pixel.a) * backdrop;
  if (conversion.encoding == ENCODING_HALF) {
    let held = clamp(light, vec4f(-LARGEST_HALF), vec4f(LARGEST_HALF));
    convertedWords[2u * id.x] = pack2x16float(held.rg);
    convertedWords[2u * id.x + 1u] = pack2x16float(held.ba);
    return;
  }
  let words = bitcast<vec4u>(light);
  convertedWords[4u * id.x] = words.r;
  convertedWords[4u * id.x + 1u] = words.g;
  convertedWords[4u * id.x + 2u] = words.b;
  convertedWords[4u * id.x + 3u] = words.a;
}
