// The kernels that read the film between ranges of samples.
import package::film::noise::{isSampling, measureNoise, stopIfQuiet};
import package::film::record::{filmRecord, meanColor};
import package::frame::{flatIndex, frame};
import package::queues::work::{pixels, work};

const FILM_WORKGROUP = 64u;
// Pixels share their noise in squares of this many a side. Tiles start on multiples of it, so tiling changes nothing.
const NOISE_BLOCK = 8u;

@group(0) @binding(20) var<storage, read_write> colors: array<vec4f>;

@compute @workgroup_size(FILM_WORKGROUP)
fn resolveFilm(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
  let pixel = flatIndex(id, groups, FILM_WORKGROUP);
  if (pixel < frame.tileSize.x * frame.tileSize.y) { colors[pixel] = meanColor(filmRecord(pixel)); }
}

fn recordAt(corner: vec2u, size: vec2u, index: u32) -> u32 {
  return filmRecord(corner.x + index % size.x + (corner.y + index / size.x) * frame.tileSize.x);
}

// Lists, block by block, the pixels that take the next range of samples. Their count stays on the device.
@compute @workgroup_size(FILM_WORKGROUP)
fn listPixels(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
  let block = flatIndex(id, groups, FILM_WORKGROUP);
  let columns = (frame.tileSize.x + NOISE_BLOCK - 1u) / NOISE_BLOCK;
  let corner = vec2u(block % columns, block / columns) * NOISE_BLOCK;
  if (corner.y >= frame.tileSize.y) { return; }
  let size = min(frame.tileSize - corner, vec2u(NOISE_BLOCK));
  let area = size.x * size.y;
  var blockVariance = 0.0;
  if (frame.noiseThreshold > 0.0) {
    for (var i = 0u; i < area; i++) { blockVariance += measureNoise(recordAt(corner, size, i)) / f32(area); }
  }
  var count = 0u;
  for (var i = 0u; i < area; i++) {
    let record = recordAt(corner, size, i);
    if (frame.noiseThreshold > 0.0) { stopIfQuiet(record, blockVariance); }
    count += u32(isSampling(record));
  }
  if (count == 0u) { return; }
  var slot = atomicAdd(&work.pixelCount, count);
  for (var i = 0u; i < area; i++) {
    if (!isSampling(recordAt(corner, size, i))) { continue; }
    pixels[slot] = corner.x + i % size.x + ((corner.y + i / size.x) << 16u);
    slot++;
  }
}
