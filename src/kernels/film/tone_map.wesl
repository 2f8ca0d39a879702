// From exposed scene radiance to display light in [0, 1]. Both are linear Rec. 709.

const TONE_MAP_NONE = 0u;
const TONE_MAP_NEUTRAL = 1u;
const TONE_MAP_AGX = 2u;
const TONE_MAP_ACES = 3u;
const TONE_MAP_REINHARD = 4u;
const TONE_MAP_CINEON = 5u;

fn peakOf(rgb: vec3f) -> f32 {
  return max(rgb.r, max(rgb.g, rgb.b));
}

// A 3x3 matrix, given by rows, times a colour.
fn byRows(first: vec3f, second: vec3f, third: vec3f, rgb: vec3f) -> vec3f {
  return vec3f(dot(first, rgb), dot(second, rgb), dot(third, rgb));
}

// Khronos PBR Neutral (2024): takes off a dielectric's 4% reflection and leaves colours below 0.76 as they are.
fn neutral(radiance: vec3f) -> vec3f {
  let least = min(min(radiance.r, radiance.g), min(radiance.b, 0.08));
  let rgb = radiance - (least - 6.25 * least * least);
  let peak = peakOf(rgb);
  if (peak < 0.76) { return rgb; }
  let compressedPeak = 1.0 - 0.0576 / (peak - 0.52);
  let colorKept = 1.0 / (0.15 * (peak - compressedPeak) + 1.0);
  return mix(vec3f(compressedPeak), rgb * (compressedPeak / peak), colorKept);
}

// Troy Sobotka's AgX, with the Rec. 2020 inset that Blender uses and Benjamin Wrensch's fit of the curve.
fn agx(radiance: vec3f) -> vec3f {
  let wide = byRows(vec3f(0.6274, 0.3293, 0.0433), vec3f(0.0691, 0.9195, 0.0113), vec3f(0.0164, 0.0880, 0.8956), radiance);
  let inset = byRows(
    vec3f(0.85662715, 0.09512124, 0.04825161),
    vec3f(0.13731897, 0.76124199, 0.10143904),
    vec3f(0.11189821, 0.07679942, 0.81130237),
    wide
  );
  // From 10 stops below middle grey to 6.5 above.
  let x = saturate((log2(max(inset, vec3f(1e-10))) + 12.47393) / 16.5);
  let curved = (((((15.5 * x - 40.14) * x + 31.96) * x - 6.868) * x + 0.4298) * x + 0.1191) * x - 0.00232;
  let outset = byRows(
    vec3f(1.12710058, -0.11060664, -0.01649394),
    vec3f(-0.14132976, 1.15782370, -0.01649394),
    vec3f(-0.14132976, -0.11060664, 1.25193641),
    curved
  );
  let light = pow(max(outset, vec3f(1e-10)), vec3f(2.2));
  return byRows(vec3f(1.6605, -0.5876, -0.0728), vec3f(-0.1246, 1.1329, -0.0083), vec3f(-0.0182, -0.1006, 1.1187), light);
}

// Stephen Hill's fit of the ACES reference and output transforms, brightened by 1 / 0.6 as in three.js.
fn aces(radiance: vec3f) -> vec3f {
  let x = byRows(vec3f(0.59719, 0.35458, 0.04823), vec3f(0.07600, 0.90834, 0.01566), vec3f(0.02840, 0.13383, 0.83777), radiance / 0.6);
  let curved = (x * (x + 0.0245786) - 0.000090537) / (x * (0.983729 * x + 0.432951) + 0.238081);
  return byRows(vec3f(1.60475, -0.53108, -0.07367), vec3f(-0.10208, 1.10813, -0.00605), vec3f(-0.00327, -0.07276, 1.07602), curved);
}

// Jim Hejl and Richard Burgess-Dawson's fit of a film curve, with its built-in gamma of 2.2 taken out again.
fn cineon(radiance: vec3f) -> vec3f {
  let x = max(radiance - 0.004, vec3f(1e-10));
  return pow(x * (6.2 * x + 0.5) / (x * (6.2 * x + 1.7) + 0.06), vec3f(2.2));
}

fn toneMap(curve: u32, radiance: vec3f) -> vec3f {
  // Every curve is flat long before this, and squares of it stay finite.
  var light = clamp(radiance, vec3f(0.0), vec3f(1e9));
  if (curve == TONE_MAP_NEUTRAL) {
    light = neutral(light);
  } else if (curve == TONE_MAP_AGX) {
    light = agx(light);
  } else if (curve == TONE_MAP_ACES) {
    light = aces(light);
  } else if (curve == TONE_MAP_REINHARD) {
    light = light / (light + 1.0);
  } else if (curve == TONE_MAP_CINEON) {
    light = cineon(light);
  }
  return saturate(light);
}

fn srgbFromLinear(light: vec3f) -> vec3f {
  let curved = 1.055 * pow(max(light, vec3f(0.0031308)), vec3f(1.0 / 2.4)) - 0.055;
  return select(curved, 12.92 * light, light <= vec3f(0.0031308));
}
