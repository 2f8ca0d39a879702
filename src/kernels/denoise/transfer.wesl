// Converts between radiance and the values that the denoising network was trained on.
// The curve is Open Image Denoise's fit to the perceptually uniform encoding of Aydin, Mantiuk and Seidel, "Extending
// Quality Metrics to Full Luminance Range Images", 2008: a line, then a power, then a logarithm.
import package::denoise::layer::resultTensor;
import package::denoise::portion::{cleanPixels, finiteRadiance, guideSums, indexIn, isInArea, noisyPixel, portion, placeInArea};

// The mode in which alpha goes through the network, as a grey picture with no albedo: a texture has no bearing on it.
const DENOISE_ALPHA = 1u;
// Averaging cells of about this side keeps the noise from dragging the exposure's logarithms down.
const EXPOSURE_CELL_PIXELS = 16;

const lineSlope = 1412.83765;
const lineEnd = 1.5794576e-6;
const lineEndEncoded = 2.23151711e-3;
const powerScale = 1.64593172;
const powerExponent = 0.431384981;
const powerOffset = -2.94139609e-3;
const powerEnd = 3.22087631e-2;
const powerEndEncoded = 0.370974749;
const logScale = 0.192653254;
const logShift = 6.26026094e-3;
const logOffset = 0.998620152;
// The curve at 65,504, which the network sees as 1.
const encodedRange = 3.13511904;
// Keeps every step finite.
const brightest = 1e30;

fn encodeRadiance(y: vec4f) -> vec4f {
  let power = powerScale * pow(max(y, vec4f(lineEnd)), vec4f(powerExponent)) + powerOffset;
  let curve = select(logScale * log(y + logShift) + logOffset, power, y <= vec4f(powerEnd));
  return select(curve, lineSlope * min(y, vec4f(lineEnd)), y <= vec4f(lineEnd)) / encodedRange;
}

fn decodeRadiance(encoded: vec4f) -> vec4f {
  let x = min(encoded * encodedRange, vec4f(logScale * log(brightest)));
  let power = pow((x - powerOffset) / powerScale, vec4f(1.0 / powerExponent));
  let curve = select(exp((x - logOffset) / logScale) - logShift, power, x <= vec4f(powerEndEncoded));
  return select(curve, x / lineSlope, x <= vec4f(lineEndEncoded));
}

fn guideMeans(word: i32) -> vec4f {
  return vec4f(vec4i(guideSums[word], guideSums[word + 1], guideSums[word + 2], 0)) * portion.guideScale;
}

// The pixel that shows at a place beyond the picture. The edge's own pixel is not repeated, or its noise would be doubled.
fn mirroredPixel(place: vec2i) -> vec2i {
  let period = 2 * portion.pictureSize - 2;
  let within = abs(place) % period;
  return min(within, period - within);
}

// The three planes are radiance, albedo and normal.
@compute @workgroup_size(64)
fn encodeInput(@builtin(global_invocation_id) id: vec3u) {
  if (!isInArea(id.x)) { return; }
  let pixel = mirroredPixel(placeInArea(id.x));
  let pixels = u32(portion.area.z * portion.area.w);
  let word = indexIn(portion.noisy, pixel) * portion.guideWords + portion.firstGuideWord;
  let isAlpha = portion.mode == DENOISE_ALPHA;
  let color = noisyPixel(pixel);
  let radiance = min(finiteRadiance(select(color.xyz, color.www, isAlpha)), vec4f(brightest / max(1.0, portion.exposure)));
  resultTensor[id.x] = encodeRadiance(radiance * portion.exposure);
  resultTensor[pixels + id.x] = select(saturate(guideMeans(word)), vec4f(1.0, 1.0, 1.0, 0.0), isAlpha);
  resultTensor[2u * pixels + id.x] = saturate(0.5 * guideMeans(word + 3) + 0.5);
}

@compute @workgroup_size(64)
fn decodeOutput(@builtin(global_invocation_id) id: vec3u) {
  if (!isInArea(id.x)) { return; }
  let pixel = placeInArea(id.x);
  let at = indexIn(portion.clean, pixel);
  let radiance = decodeRadiance(resultTensor[id.x]).xyz / portion.exposure;
  if (portion.mode == DENOISE_ALPHA) {
    cleanPixels[at] = vec4f(cleanPixels[at].xyz, min(1.0, (radiance.x + radiance.y + radiance.z) / 3.0));
  } else {
    cleanPixels[at] = vec4f(radiance, noisyPixel(pixel).w);
  }
}

// A cell's luminance as a whole number, so that the cells can be summed exactly: steps above the darkest that counts.
const METER_DARKEST_STOPS = -27.0;
const METER_STEPS_PER_STOP = 8388608.0;
const blackLuminance = 1e-8;

// For each cell its steps, then for each cell 1 if it is lit. A black cell has 0 in both.
@group(0) @binding(33) var<storage, read_write> cellWords: array<u32>;

// The area counts cells, which are as even as whole pixels allow.
@compute @workgroup_size(64)
fn measureCells(@builtin(global_invocation_id) id: vec3u) {
  if (!isInArea(id.x)) { return; }
  let cell = placeInArea(id.x);
  let cells = (portion.pictureSize + (EXPOSURE_CELL_PIXELS - 1)) / EXPOSURE_CELL_PIXELS;
  let first = cell * portion.pictureSize / cells;
  let end = (cell + 1) * portion.pictureSize / cells;
  let share = 1.0 / f32((end.x - first.x) * (end.y - first.y));
  var mean = vec4f(0.0);
  for (var y = first.y; y < end.y; y++) {
    for (var x = first.x; x < end.x; x++) { mean += share * finiteRadiance(noisyPixel(vec2i(x, y)).xyz); }
  }
  let luminance = clamp(dot(mean.xyz, vec3f(0.212671, 0.71516, 0.072169)), blackLuminance, 3e38);
  let isLit = luminance > blackLuminance;
  let steps = i32(log2(luminance) * METER_STEPS_PER_STOP) - i32(METER_DARKEST_STOPS * METER_STEPS_PER_STOP);
  let index = cell.y * cells.x + cell.x;
  cellWords[index] = select(0u, u32(steps), isLit);
  cellWords[cells.x * cells.y + index] = u32(isLit);
}
