// Converts, in place, between radiance and the values that the denoising network was trained on.
// The curve is Open Image Denoise's fit to the perceptually uniform encoding of Aydin, Mantiuk and Seidel, "Extending
// Quality Metrics to Full Luminance Range Images", 2008: a line, then a power, then a logarithm.
import package::denoise::layer::{layer, resultTensor};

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

// One NaN or infinity would spread over the network's whole field of view. The fourth lane is not an input.
fn finiteInput(value: vec3f) -> vec4f {
  let bits = bitcast<vec4u>(vec4f(value, 0.0));
  return bitcast<vec4f>(select(bits, vec4u(0u), (bits & vec4u(0x7f800000u)) == vec4u(0x7f800000u)));
}

// The three planes are radiance, albedo and normal. Alpha goes as a grey picture with no albedo: a texture has no
// bearing on it.
@compute @workgroup_size(64)
fn encodeInput(@builtin(global_invocation_id) id: vec3u) {
  let pixels = u32(layer.result.width * layer.result.height);
  if (id.x >= pixels) { return; }
  var color = resultTensor[id.x].xyz;
  var albedo = resultTensor[pixels + id.x].xyz;
  if (layer.isAlpha == 1u) {
    color = resultTensor[id.x].www;
    albedo = vec3f(1.0);
  }
  let radiance = clamp(finiteInput(color), vec4f(0.0), vec4f(brightest / max(1.0, layer.exposure)));
  resultTensor[id.x] = encodeRadiance(radiance * layer.exposure);
  resultTensor[pixels + id.x] = saturate(finiteInput(albedo));
  resultTensor[2u * pixels + id.x] = saturate(0.5 * finiteInput(resultTensor[2u * pixels + id.x].xyz) + 0.5);
}

@compute @workgroup_size(64)
fn decodeOutput(@builtin(global_invocation_id) id: vec3u) {
  if (id.x >= u32(layer.result.width * layer.result.height)) { return; }
  resultTensor[id.x] = decodeRadiance(resultTensor[id.x]) / layer.exposure;
}
