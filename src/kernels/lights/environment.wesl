// The light from infinitely far away. An equirectangular map is cut into rectangular regions of nearly even radiance,
// and each bin of normals has a table of the regions' probabilities, so samples follow radiance times cosine.
// Only radiance above a threshold is sampled in full, since the BSDF finds the rest as well (Karlik et al., "MIS
// Compensation", 2019). For the same reason a constant environment is not sampled at all.
import package::lights::arena::{ENVIRONMENT_MAP_ROW, ENVIRONMENT_TABLES_ROW, ENVIRONMENT_TINT_ROW, lightFloats, lightWord, lights};
import package::lights::light_sample::{INFINITE_DISTANCE, LightSample, brightness};
import package::lights::receiver::{Facing, INDIRECT_BIT, Receiver, receiverTransmits};

override HAS_ENVIRONMENT_MAP: bool = true;

const PI = 3.14159265358979;
// A texel is three 9-bit integers times 2^(its top 5 bits - TEXEL_EXPONENT_BIAS).
const TEXEL_EXPONENT_BIAS = 40u;
// Bins lie on a square grid over the octahedral normal. One more serves receivers that are lit from both sides.
const NORMAL_BINS_ACROSS = 13u;
// A table is a 4-ary search tree of the regions' cumulative probabilities, level after level, and then a row that
// holds 1 and the irradiance that the table accounts for.
const REGION_LEVELS = 5u;
const REGION_COUNT = 1u << (2u * REGION_LEVELS);
const REGION_TABLE_ROWS = (REGION_COUNT - 1u) / 3u + 1u;
// A region's rows are its corner and size in the map, then the densities at its four corners, whose mean is 1.
const REGION_ROWS = 2u;
// The part of the radiance that is sampled even below the threshold.
const COMPENSATION_FLOOR = 0.05;
// Samples reach this far below a receiver's horizon, as a sine.
const HORIZON_MARGIN = 0.1;

fn directionToMap(wiWorld: vec3f) -> vec2f {
  // The tiny term keeps atan2 defined at the poles.
  let angles = atan2(vec2f(wiWorld.z, length(wiWorld.xz)), vec2f(wiWorld.x, wiWorld.y) + 1e-20);
  return angles * vec2f(0.5 / PI, 1.0 / PI) + vec2f(0.5 + lightFloats(ENVIRONMENT_TINT_ROW).w, 0.0);
}

// Bilinear, without the tint. It wraps around in u.
fn mapRadiance(uv: vec2f) -> vec3f {
  let map = lights[ENVIRONMENT_MAP_ROW];
  let size = bitcast<vec2i>(map.xy);
  let position = vec2f(fract(uv.x), uv.y) * vec2f(size) - 0.5;
  let corner = floor(position);
  let first = vec2i(corner);
  let left = u32(select(first.x, size.x - 1, first.x < 0));
  let right = u32(select(first.x + 1, 0, first.x + 1 >= size.x));
  let top = map.z + u32(clamp(first.y, 0, size.y - 1)) * map.x;
  let bottom = map.z + u32(clamp(first.y + 1, 0, size.y - 1)) * map.x;
  let taps = vec4u(lightWord(top + left), lightWord(top + right), lightWord(bottom + left), lightWord(bottom + right));
  let along = vec4f(1.0 - (position - corner), position - corner);
  let scales = bitcast<vec4f>(((taps >> vec4u(27u)) + vec4u(127u - TEXEL_EXPONENT_BIAS)) << vec4u(23u));
  let weights = along.xzxz * along.yyww * scales;
  return vec3f(
    dot(weights, vec4f(bitcast<vec4i>(taps & vec4u(511u)))),
    dot(weights, vec4f(bitcast<vec4i>((taps >> vec4u(9u)) & vec4u(511u)))),
    dot(weights, vec4f(bitcast<vec4i>((taps >> vec4u(18u)) & vec4u(511u)))),
  );
}

fn environmentTint() -> vec3f {
  return lightFloats(ENVIRONMENT_TINT_ROW).xyz;
}

fn regionTableRow(receiver: Receiver) -> u32 {
  let column = ((receiver.code & 2047u) * (NORMAL_BINS_ACROSS - 1u) + 1024u) >> 11u;
  let row = (((receiver.code >> 11u) & 2047u) * (NORMAL_BINS_ACROSS - 1u) + 1024u) >> 11u;
  let bin = select(row * NORMAL_BINS_ACROSS + column, NORMAL_BINS_ACROSS * NORMAL_BINS_ACROSS, receiverTransmits(receiver));
  return lights[ENVIRONMENT_TABLES_ROW].x + bin * REGION_TABLE_ROWS;
}

// Without the tint.
fn tableIrradiance(tableRow: u32) -> f32 {
  return lightFloats(tableRow + REGION_TABLE_ROWS - 1u).y;
}

// The unshadowed irradiance that samples of the environment are there to find.
fn environmentIrradiance(receiver: Receiver) -> f32 {
  if (!HAS_ENVIRONMENT_MAP) { return 0.0; }
  return tableIrradiance(regionTableRow(receiver)) * lightFloats(ENVIRONMENT_TABLES_ROW).z;
}

// How often the environment is sampled once it has been chosen. Deeper in a path, a side that faces away from the main
// lights brings the pixel too little to pay for a shadow ray every time.
fn environmentRate(receiver: Receiver) -> f32 {
  let irradiance = tableIrradiance(regionTableRow(receiver));
  let rate = irradiance / max(max(irradiance, lightFloats(ENVIRONMENT_TABLES_ROW).w), 1e-30);
  return select(1.0, rate, (receiver.code & INDIRECT_BIT) != 0u);
}

// The ideal density that the tables approximate. MIS stays unbiased with any density that both techniques agree on,
// and this one spares an escaping ray the search for its region.
fn environmentMisPdf(receiver: Receiver, facing: Facing, wiWorld: vec3f, untinted: vec3f) -> f32 {
  let level = brightness(untinted);
  let compensated = max(level - lightFloats(ENVIRONMENT_TABLES_ROW).y, COMPENSATION_FLOOR * level);
  let height = dot(facing.normal, wiWorld);
  let rounded = clamp(height + HORIZON_MARGIN, 0.0, 2.0 * HORIZON_MARGIN);
  let cosine = select(max(height, rounded * rounded * (0.25 / HORIZON_MARGIN)), 1.0, receiverTransmits(receiver));
  let irradiance = tableIrradiance(regionTableRow(receiver));
  return select(0.0, compensated * cosine / max(irradiance, 1e-30), irradiance > 0.0);
}

// A point of [0, 1] whose density runs from `start` to `end`, both above 0.
fn sampleLinear(u: f32, start: f32, end: f32) -> f32 {
  return u * (start + end) / (start + sqrt(mix(start * start, end * end, u)));
}

// u.x picks the region and u.yz the point in it.
fn sampleEnvironment(receiver: Receiver, facing: Facing, u: vec3f) -> LightSample {
  let tableRow = regionTableRow(receiver);
  var region = 0u;
  var levelRow = 0u;
  for (var level = 0u; level < REGION_LEVELS; level++) {
    let passed = select(vec4u(0u), vec4u(1u), lightFloats(tableRow + levelRow + region) <= vec4f(u.x));
    region = 4u * region + passed.y + passed.z + passed.w;
    levelRow = 4u * levelRow + 1u;
  }
  let word = 4u * (tableRow + REGION_TABLE_ROWS - 1u) - REGION_COUNT + region;
  let probability = bitcast<f32>(lightWord(word + 1u)) - bitcast<f32>(lightWord(word));

  let regionRow = lights[ENVIRONMENT_MAP_ROW].w + REGION_ROWS * region;
  let rectangle = lightFloats(regionRow);
  let corners = lightFloats(regionRow + 1u);
  let down = sampleLinear(u.z, corners.x + corners.y, corners.z + corners.w);
  let ends = mix(corners.xy, corners.zw, down);
  let across = sampleLinear(u.y, ends.x, ends.y);
  let uv = rectangle.xy + rectangle.zw * vec2f(across, down);

  // Sines and cosines in one call, with arguments in [-pi, pi], where WGSL bounds the error.
  let turns = vec4f(uv.x - lightFloats(ENVIRONMENT_TINT_ROW).w - 0.5, 0.5 * uv.y, 0.0, 0.0).xxyy + vec4f(0.0, 0.25, 0.0, 0.25);
  let sines = sin((turns - round(turns)) * (2.0 * PI));
  let wiWorld = vec3f(sines.y * sines.z, sines.w, sines.x * sines.z);
  let solidAngle = 2.0 * PI * PI * abs(sines.z) * rectangle.z * rectangle.w;
  let untinted = mapRadiance(uv);
  return LightSample(
    wiWorld,
    INFINITE_DISTANCE,
    untinted * environmentTint() * (solidAngle / (probability * mix(ends.x, ends.y, across))),
    environmentMisPdf(receiver, facing, wiWorld, untinted),
  );
}
