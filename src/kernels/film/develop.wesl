// The kernels that read the film between ranges of samples.
import package::film::record::{IS_TRANSPARENT, film, filmRecord, meanColor, sampleCount};
import package::frame::{flatIndex, frame};
import package::queues::work::{pixels, work};

const FILM_WORKGROUP = 64u;
// Noise is judged over squares of this many pixels a side. Tiles start on multiples of it, so tiling changes nothing.
const NOISE_BLOCK = 8u;

@group(0) @binding(20) var<storage, read_write> colors: array<vec4f>;

@compute @workgroup_size(FILM_WORKGROUP)
fn resolveFilm(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
  let pixel = flatIndex(id, groups, FILM_WORKGROUP);
  if (pixel < frame.tileSize.x * frame.tileSize.y) { colors[pixel] = meanColor(filmRecord(pixel)); }
}

// Roughly as a display shows it, over white where the picture is transparent.
fn brightness(color: vec4f) -> f32 {
  let linear = dot(color.xyz, vec3f(1.0 / 3.0)) + (1.0 - color.w);
  return linear / (linear + 0.5);
}

// How far the mean has moved since the last measurement tells the error that is left, stratification included.
// A sample lowers the squared error by about error² / samples, and a block stops when that is no longer worth it:
// this spends the samples where they lower the picture's error most.
fn isWorthSampling(corner: vec2u, size: vec2u) -> bool {
  var squares = 0.0;
  for (var i = 0u; i < size.x * size.y; i++) {
    let record = filmRecord(corner.x + i % size.x + (corner.y + i / size.x) * frame.tileSize.x);
    let now = brightness(meanColor(record));
    let change = now - bitcast<f32>(atomicExchange(&film[record + 1u], bitcast<u32>(now)));
    squares += change * change;
  }
  if (frame.measuredSamples == 0u) { return true; }
  let before = f32(frame.measuredSamples);
  let samples = f32(frame.firstSample);
  let squaredError = squares / f32(size.x * size.y) * before / (samples - before);
  return squaredError * (64.0 / samples) > frame.noiseThreshold * frame.noiseThreshold;
}

// Lists, block by block, the pixels that take the next range of samples. Their count stays on the device.
@compute @workgroup_size(FILM_WORKGROUP)
fn listPixels(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
  let block = flatIndex(id, groups, FILM_WORKGROUP);
  let columns = (frame.tileSize.x + NOISE_BLOCK - 1u) / NOISE_BLOCK;
  let corner = vec2u(block % columns, block / columns) * NOISE_BLOCK;
  if (corner.y >= frame.tileSize.y) { return; }
  let size = min(frame.tileSize - corner, vec2u(NOISE_BLOCK));
  // A block that has stopped stays behind.
  if (sampleCount(filmRecord(corner.x + corner.y * frame.tileSize.x)) != frame.firstSample) { return; }
  if (frame.noiseThreshold > 0.0 && !isWorthSampling(corner, size)) { return; }
  let first = atomicAdd(&work.pixelCount, size.x * size.y);
  for (var i = 0u; i < size.x * size.y; i++) { pixels[first + i] = corner.x + i % size.x + ((corner.y + i / size.x) << 16u); }
}
