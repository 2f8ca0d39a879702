// The kernels that read the film between ranges of samples.
import package::film::noise::{Block, FILM_STOPPED, NOISE_BLOCK, isSampling, recordIn, stopQuietPixels};
import package::film::record::{PLAIN_FILM_WORDS, film, filmRecord, isBackground, meanColor, sampleCount};
import package::frame::{flatIndex, frame};
import package::queues::work::{pixels, work};

const FILM_WORKGROUP = 64u;
// There are few blocks, and small workgroups spread them over a GPU.
const LIST_WORKGROUP = 32u;

@group(0) @binding(20) var<storage, read_write> colors: array<vec4f>;

@compute @workgroup_size(FILM_WORKGROUP)
fn resolveFilm(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
  let pixel = flatIndex(id, groups, FILM_WORKGROUP);
  if (pixel < frame.tileSize.x * frame.tileSize.y) { colors[pixel] = meanColor(filmRecord(pixel)); }
}

fn countSampling(block: Block) -> u32 {
  var count = 0u;
  for (var y = 0u; y < block.size.y; y++) {
    for (var x = 0u; x < block.size.x; x++) { count += u32(isSampling(recordIn(block, x, y))); }
  }
  return count;
}

// Lists, block by block, the pixels that take the next range of samples. Their count stays on the device.
@compute @workgroup_size(LIST_WORKGROUP)
fn listPixels(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
  let index = flatIndex(id, groups, LIST_WORKGROUP);
  let columns = (frame.tileSize.x + NOISE_BLOCK - 1u) / NOISE_BLOCK;
  let corner = vec2u(index % columns, index / columns) * NOISE_BLOCK;
  if (corner.y >= frame.tileSize.y) { return; }
  let block = Block(corner, min(frame.tileSize - corner, vec2u(NOISE_BLOCK)));
  var count = countSampling(block);
  if (count > 0u && frame.noiseThreshold > 0.0) {
    stopQuietPixels(block);
    count = countSampling(block);
  }
  if (count == 0u) { return; }
  var slot = atomicAdd(&work.pixelCount, count);
  for (var y = 0u; y < block.size.y; y++) {
    for (var x = 0u; x < block.size.x; x++) {
      if (!isSampling(recordIn(block, x, y))) { continue; }
      pixels[slot] = corner.x + x + ((corner.y + y) << 16u);
      slot++;
    }
  }
}

// Comes before each range of the guides, of which there are to be `frame.sampleCount` samples. A pixel needs half
// as many as the picture took, and the background needs none. Word 1 holds that number until the pixel stops, when its
// sums are scaled as if it had taken them all. Before the first range the film still holds the picture.
@compute @workgroup_size(FILM_WORKGROUP)
fn limitGuides(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
  let pixel = flatIndex(id, groups, FILM_WORKGROUP);
  if (pixel >= frame.tileSize.x * frame.tileSize.y) { return; }
  let record = filmRecord(pixel);
  if (frame.firstSample == 0u) {
    let limit = select(sampleCount(record) / 2u, FILM_STOPPED, isBackground(record));
    for (var word = record; word < filmRecord(pixel + 1u); word++) {
      if (atomicLoad(&film[word]) != 0u) { atomicStore(&film[word], 0u); }
    }
    atomicStore(&film[record + 1u], limit);
  } else if (atomicLoad(&film[record + 1u]) <= frame.firstSample) {
    atomicStore(&film[record + 1u], FILM_STOPPED);
    let factor = f32(frame.sampleCount) / f32(frame.firstSample);
    for (var word = record + 2u; word < record + PLAIN_FILM_WORDS; word++) {
      atomicStore(&film[word], u32(i32(factor * f32(i32(atomicLoad(&film[word]))))));
    }
  }
}
