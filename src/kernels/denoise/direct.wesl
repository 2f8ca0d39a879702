// The GPU's 3x3 convolution. A workgroup holds a patch of one input group and its filters in shared memory, and each
// invocation keeps 2x2 pixels of a slice of the output channels in registers.
// Filters: [output group][input group][tap][input channel], each a vec4f of output channels.
import package::denoise::layer::{
  Rect, Taps, contains, firstConvolved, isWanted, layer, layerWeights, resultTensor, skipTensor, sourceTensor, storeSquare, tensorIndex
};

const DIRECT_WIDTH = 32;
const DIRECT_HEIGHT = 16;
// The output groups of one workgroup: 1, 2 or 4. Thin slices load more, but spread a small layer over the whole GPU.
const DIRECT_SLICE_GROUPS = 4;
override SLICE_GROUPS: u32 = 4u;
const DIRECT_THREADS = DIRECT_WIDTH * DIRECT_HEIGHT / 4;
const STAGED_WIDTH = DIRECT_WIDTH + 2;
const STAGED_PIXELS = STAGED_WIDTH * (DIRECT_HEIGHT + 2);
// From one input group to one output group.
const GROUP_FILTERS = 9 * 4;
const STAGED_FILTERS = DIRECT_SLICE_GROUPS * GROUP_FILTERS;

var<workgroup> stagedPixels: array<vec4f, STAGED_PIXELS>;
var<workgroup> stagedFilters: array<vec4f, STAGED_FILTERS>;

struct Square { topLeft: vec4f, topRight: vec4f, bottomLeft: vec4f, bottomRight: vec4f }

// What an invocation stages of each input group. It loads that a group ahead, so that the sums need not wait for it.
// Were these arrays, a driver might keep them in memory, and wait for each load in turn.
struct Share { a: vec4f, b: vec4f, c: vec4f, d: vec4f, e: vec4f }
struct Places { first: vec4i, last: i32 }

fn storeDirectFilter(taps: ptr<function, Taps>, group: u32, groups: u32, lane: u32, lanes: u32) {
  let first = groups + (group * lanes + lane) / 4u * GROUP_FILTERS + lane % 4u;
  for (var tap = 0u; tap < 9u; tap++) { resultTensor[first + 4u * tap] = (*taps)[tap]; }
}

fn stagedPlace(thread: i32, turn: i32) -> vec2i {
  let index = min(thread + turn * DIRECT_THREADS, STAGED_PIXELS - 1);
  return vec2i(index % STAGED_WIDTH, index / STAGED_WIDTH);
}

// Within a group's plane; negative outside it.
fn offsetIn(rect: Rect, place: vec2i, shift: u32) -> i32 {
  let at = place >> vec2u(shift);
  return select(-1, tensorIndex(rect, 0, at.x, at.y), contains(rect, at.x, at.y));
}

fn offsetsIn(rect: Rect, corner: vec2i, shift: u32, thread: i32) -> Places {
  return Places(
    vec4i(
      offsetIn(rect, corner + stagedPlace(thread, 0), shift), offsetIn(rect, corner + stagedPlace(thread, 1), shift),
      offsetIn(rect, corner + stagedPlace(thread, 2), shift), offsetIn(rect, corner + stagedPlace(thread, 3), shift),
    ),
    offsetIn(rect, corner + stagedPlace(thread, 4), shift),
  );
}

// What lies outside is loaded from the plane's start, and left out when it is staged.
fn loadShare(group: i32, offsets: Places) -> Share {
  let isSkip = group >= layer.sourceGroups;
  let plane = select(group * layer.source.width * layer.source.height, (group - layer.sourceGroups) * layer.skip.width * layer.skip.height, isSkip);
  let at = plane + max(offsets.first, vec4i(0));
  let last = plane + max(offsets.last, 0);
  if (isSkip) { return Share(skipTensor[at.x], skipTensor[at.y], skipTensor[at.z], skipTensor[at.w], skipTensor[last]); }
  return Share(sourceTensor[at.x], sourceTensor[at.y], sourceTensor[at.z], sourceTensor[at.w], sourceTensor[last]);
}

// Even columns are kept before odd ones, so that neighbouring invocations read neighbouring banks.
fn stagedIndex(column: i32, row: i32) -> i32 {
  return row * STAGED_WIDTH + (column & 1) * (STAGED_WIDTH / 2) + (column >> 1u);
}

fn stagePixel(thread: i32, turn: i32, offset: i32, pixel: vec4f) {
  let at = stagedPlace(thread, turn);
  if (thread + turn * DIRECT_THREADS < STAGED_PIXELS) { stagedPixels[stagedIndex(at.x, at.y)] = select(pixel, vec4f(0.0), offset < 0); }
}

fn stageShare(thread: i32, offsets: Places, share: Share) {
  stagePixel(thread, 0, offsets.first.x, share.a);
  stagePixel(thread, 1, offsets.first.y, share.b);
  stagePixel(thread, 2, offsets.first.z, share.c);
  stagePixel(thread, 3, offsets.first.w, share.d);
  stagePixel(thread, 4, offsets.last, share.e);
}

fn addChannels(sum: vec4f, pixel: vec4f, x: vec4f, y: vec4f, z: vec4f, w: vec4f) -> vec4f {
  return sum + x * pixel.x + y * pixel.y + z * pixel.z + w * pixel.w;
}

fn addTap(sums: Square, pixels: Square, first: i32) -> Square {
  let x = stagedFilters[first];
  let y = stagedFilters[first + 1];
  let z = stagedFilters[first + 2];
  let w = stagedFilters[first + 3];
  return Square(
    addChannels(sums.topLeft, pixels.topLeft, x, y, z, w),
    addChannels(sums.topRight, pixels.topRight, x, y, z, w),
    addChannels(sums.bottomLeft, pixels.bottomLeft, x, y, z, w),
    addChannels(sums.bottomRight, pixels.bottomRight, x, y, z, w),
  );
}

// The 2x4 pixels under one row of taps.
struct Band { left: Square, right: Square }

fn stagedSquare(x: i32, y: i32) -> Square {
  return Square(
    stagedPixels[stagedIndex(x, y)], stagedPixels[stagedIndex(x + 1, y)],
    stagedPixels[stagedIndex(x, y + 1)], stagedPixels[stagedIndex(x + 1, y + 1)],
  );
}

fn addRow(sums: Square, band: Band, first: i32) -> Square {
  let middle = Square(band.left.topRight, band.right.topLeft, band.left.bottomRight, band.right.bottomLeft);
  return addTap(addTap(addTap(sums, band.left, first), middle, first + 4), band.right, first + 8);
}

// `cell.x` counts output slices fastest, so that the workgroups that read one patch run together.
fn convolveDirect(cell: vec2i, thread: i32) {
  let sliceGroups = i32(SLICE_GROUPS);
  let sliceFilters = sliceGroups * GROUP_FILTERS;
  let slices = (layer.resultGroups + sliceGroups - 1) / sliceGroups;
  let biases = (layer.resultGroups + DIRECT_SLICE_GROUPS - 1) & -DIRECT_SLICE_GROUPS;
  let slice = cell.x % slices;
  let left = firstConvolved(layer.result.left) + cell.x / slices * DIRECT_WIDTH;
  let top = firstConvolved(layer.result.top) + cell.y * DIRECT_HEIGHT;
  let column = 2 * (thread % (DIRECT_WIDTH / 2));
  let row = 2 * (thread / (DIRECT_WIDTH / 2));
  let groups = select(0, layer.sourceGroups + layer.skipGroups, isWanted(vec2i(left, top), vec2i(DIRECT_WIDTH, DIRECT_HEIGHT)));
  var sums0 = Square();
  var sums1 = Square();
  var sums2 = Square();
  var sums3 = Square();
  let corner = vec2i(left, top) - 1;
  let staged = min(thread + vec2i(0, DIRECT_THREADS), vec2i(sliceFilters - 1));
  let filters = biases + (slice * sliceGroups + staged / GROUP_FILTERS) * groups * GROUP_FILTERS + staged % GROUP_FILTERS;
  var offsets = offsetsIn(layer.source, corner, layer.upsampleShift, thread);
  var share = loadShare(0, offsets);
  var firstFilter = layerWeights[filters.x];
  var lastFilter = layerWeights[filters.y];
  for (var next = 1; next <= groups; next++) {
    stageShare(thread, offsets, share);
    if (thread < sliceFilters) { stagedFilters[thread] = firstFilter; }
    if (thread + DIRECT_THREADS < sliceFilters) { stagedFilters[thread + DIRECT_THREADS] = lastFilter; }
    workgroupBarrier();
    if (next < groups) {
      if (next == layer.sourceGroups) { offsets = offsetsIn(layer.skip, corner, 0u, thread); }
      share = loadShare(next, offsets);
      firstFilter = layerWeights[filters.x + next * GROUP_FILTERS];
      lastFilter = layerWeights[filters.y + next * GROUP_FILTERS];
    }
    for (var y = 0; y < 3; y++) {
      let band = Band(stagedSquare(column, row + y), stagedSquare(column + 2, row + y));
      sums0 = addRow(sums0, band, 12 * y);
      if (sliceGroups > 1) { sums1 = addRow(sums1, band, 12 * y + GROUP_FILTERS); }
      if (sliceGroups > 2) {
        sums2 = addRow(sums2, band, 12 * y + 2 * GROUP_FILTERS);
        sums3 = addRow(sums3, band, 12 * y + 3 * GROUP_FILTERS);
      }
    }
    workgroupBarrier();
  }
  // The sums move up a place each time round, which leaves one copy of the stores to compile.
  let endGroup = min((slice + 1) * sliceGroups, layer.resultGroups);
  for (var group = slice * sliceGroups; group < endGroup; group++) {
    storeSquare(group, left + column, top + row, sums0.topLeft, sums0.topRight, sums0.bottomLeft, sums0.bottomRight);
    sums0 = sums1;
    sums1 = sums2;
    sums2 = sums3;
  }
}
