// The CPU's 3x3 convolution: Winograd's F(4x4, 3x3), which needs 36 products for 16 pixels where the plain way needs
// 144. Lavin and Gray, "Fast Algorithms for Convolutional Neural Networks", CVPR 2016.
// An invocation takes the wanted 4x4 blocks of its cell through all three steps, a strip at a time, so what lies
// between the steps stays in the cache.
// Filters: [term][output slice][input channel][output group], each a vec4f of output channels.
import package::denoise::layer::{
  Rect, Taps, firstConvolved, isWanted, layer, layerWeights, resultTensor, skipTensor, sourceTensor, storePixel, storeSquare, tensorIndex, within
};

const STRIP_BLOCKS = 8;
const WINOGRAD_WIDTH = 4 * STRIP_BLOCKS;
// A word has a bit for each block of a cell.
const WINOGRAD_HEIGHT = 16;
// How far the blocks of the next layer read beyond the pixels that they need, in this layer's pixels.
const BLOCK_OVERREACH = 8;
// The output groups whose sums are in registers together.
const WINOGRAD_SLICE_GROUPS = 2;
// The most groups that a layer may read, and write.
const WINOGRAD_INPUT_GROUPS = 40;
const WINOGRAD_OUTPUT_GROUPS = 28;
const STRIP_COLUMNS = WINOGRAD_WIDTH + 2;
// The extra cache line spreads a block's 36 terms over the cache's sets.
const INPUT_TERM_STRIDE = WINOGRAD_INPUT_GROUPS * STRIP_BLOCKS + 4;
const OUTPUT_TERM_STRIDE = WINOGRAD_OUTPUT_GROUPS * STRIP_BLOCKS + 4;

// [row][column] of one group, transformed down the columns only.
var<private> halfTerms: array<vec4f, 6 * STRIP_COLUMNS>;
// Both are [term][group][block].
var<private> inputTerms: array<vec4f, 36 * INPUT_TERM_STRIDE>;
var<private> outputTerms: array<vec4f, 36 * OUTPUT_TERM_STRIDE>;
var<private> stripPlaces: array<vec2i, STRIP_BLOCKS>;

struct Six { a: vec4f, b: vec4f, c: vec4f, d: vec4f, e: vec4f, f: vec4f }
struct Four { a: vec4f, b: vec4f, c: vec4f, d: vec4f }

// The paper's transposed B, for the points 0, 1, -1, 2, -2 and infinity.
fn toTerms(v: Six) -> Six {
  let evenAtOne = v.e - 4.0 * v.c;
  let oddAtOne = v.d - 4.0 * v.b;
  let evenAtTwo = v.e - v.c;
  let odd = v.d - v.b;
  let oddAtTwo = odd + odd;
  return Six(
    4.0 * (v.a - v.c) + evenAtTwo, evenAtOne + oddAtOne, evenAtOne - oddAtOne,
    evenAtTwo + oddAtTwo, evenAtTwo - oddAtTwo, v.f - v.d - 4.0 * odd,
  );
}

// The paper's transposed A.
fn fromTerms(v: Six) -> Four {
  let evenAtOne = v.b + v.c;
  let oddAtOne = v.b - v.c;
  let evenAtTwo = v.d + v.e;
  let oddAtTwo = v.d - v.e;
  return Four(
    v.a + evenAtOne + evenAtTwo, oddAtOne + 2.0 * oddAtTwo,
    evenAtOne + 4.0 * evenAtTwo, oddAtOne + 8.0 * oddAtTwo + v.f,
  );
}

// The paper's G.
fn filterTerms(a: vec4f, b: vec4f, c: vec4f) -> Six {
  return Six(0.25 * a, (a + b + c) / -6.0, (a - b + c) / -6.0, (a + 2.0 * b + 4.0 * c) / 24.0, (a - 2.0 * b + 4.0 * c) / 24.0, c);
}

fn storeTerms(first: u32, stride: u32, terms: Six) {
  resultTensor[first] = terms.a;
  resultTensor[first + stride] = terms.b;
  resultTensor[first + 2u * stride] = terms.c;
  resultTensor[first + 3u * stride] = terms.d;
  resultTensor[first + 4u * stride] = terms.e;
  resultTensor[first + 5u * stride] = terms.f;
}

fn storeWinogradFilter(taps: ptr<function, Taps>, group: u32, groups: u32, lane: u32, lanes: u32) {
  let first = groups + (group / WINOGRAD_SLICE_GROUPS * lanes + lane) * WINOGRAD_SLICE_GROUPS + group % WINOGRAD_SLICE_GROUPS;
  let stride = groups * lanes;
  let left = filterTerms((*taps)[0], (*taps)[3], (*taps)[6]);
  let middle = filterTerms((*taps)[1], (*taps)[4], (*taps)[7]);
  let right = filterTerms((*taps)[2], (*taps)[5], (*taps)[8]);
  storeTerms(first, stride, filterTerms(left.a, middle.a, right.a));
  storeTerms(first + 6u * stride, stride, filterTerms(left.b, middle.b, right.b));
  storeTerms(first + 12u * stride, stride, filterTerms(left.c, middle.c, right.c));
  storeTerms(first + 18u * stride, stride, filterTerms(left.d, middle.d, right.d));
  storeTerms(first + 24u * stride, stride, filterTerms(left.e, middle.e, right.e));
  storeTerms(first + 30u * stride, stride, filterTerms(left.f, middle.f, right.f));
}

// A row that lies outside the tensor is read from inside it, and scaled by 0.
struct Row { start: i32, scale: f32 }

fn rowOf(rect: Rect, group: i32, y: i32) -> Row {
  let inside = within(y, rect.top, rect.height);
  return Row(tensorIndex(rect, group, 0, select(rect.top, y, inside)), select(0.0, 1.0, inside));
}

fn transformColumns(group: i32, left: i32, top: i32, columns: u32) {
  let isSkip = group >= layer.sourceGroups;
  var rect = layer.source;
  if (isSkip) { rect = layer.skip; }
  let plane = select(group, group - layer.sourceGroups, isSkip);
  let shift = select(layer.upsampleShift, 0u, isSkip);
  let a = rowOf(rect, plane, (top - 1) >> shift);
  let b = rowOf(rect, plane, top >> shift);
  let c = rowOf(rect, plane, (top + 1) >> shift);
  let d = rowOf(rect, plane, (top + 2) >> shift);
  let e = rowOf(rect, plane, (top + 3) >> shift);
  let f = rowOf(rect, plane, (top + 4) >> shift);
  for (var column = 0u; column < columns; column++) {
    let x = (left - 1 + i32(column)) >> shift;
    var v = Six();
    if (within(x, rect.left, rect.width)) {
      if (isSkip) {
        v = Six(
          skipTensor[a.start + x], skipTensor[b.start + x], skipTensor[c.start + x],
          skipTensor[d.start + x], skipTensor[e.start + x], skipTensor[f.start + x],
        );
      } else {
        v = Six(
          sourceTensor[a.start + x], sourceTensor[b.start + x], sourceTensor[c.start + x],
          sourceTensor[d.start + x], sourceTensor[e.start + x], sourceTensor[f.start + x],
        );
      }
    }
    let terms = toTerms(Six(v.a * a.scale, v.b * b.scale, v.c * c.scale, v.d * d.scale, v.e * e.scale, v.f * f.scale));
    halfTerms[column] = terms.a;
    halfTerms[column + STRIP_COLUMNS] = terms.b;
    halfTerms[column + 2 * STRIP_COLUMNS] = terms.c;
    halfTerms[column + 3 * STRIP_COLUMNS] = terms.d;
    halfTerms[column + 4 * STRIP_COLUMNS] = terms.e;
    halfTerms[column + 5 * STRIP_COLUMNS] = terms.f;
  }
}

fn transformRows(group: u32, firstBlock: u32, blocks: u32) {
  for (var row = 0u; row < 6u; row++) {
    for (var block = 0u; block < blocks; block++) {
      let at = row * STRIP_COLUMNS + 4u * block;
      let terms = toTerms(Six(
        halfTerms[at], halfTerms[at + 1], halfTerms[at + 2], halfTerms[at + 3], halfTerms[at + 4], halfTerms[at + 5],
      ));
      let to = row * (6 * INPUT_TERM_STRIDE) + group * STRIP_BLOCKS + firstBlock + block;
      inputTerms[to] = terms.a;
      inputTerms[to + INPUT_TERM_STRIDE] = terms.b;
      inputTerms[to + 2 * INPUT_TERM_STRIDE] = terms.c;
      inputTerms[to + 3 * INPUT_TERM_STRIDE] = terms.d;
      inputTerms[to + 4 * INPUT_TERM_STRIDE] = terms.e;
      inputTerms[to + 5 * INPUT_TERM_STRIDE] = terms.f;
    }
  }
}

// Four blocks by two output groups: with the operands, that fills the registers that V8 has on x64.
fn multiplyBlocks(firstInput: u32, firstFilter: u32, groups: u32, to: u32) {
  var low = Four();
  var high = Four();
  var at = firstInput;
  var filters = firstFilter;
  var left = 4u * groups;
  // A way out after each channel keeps V8 from loading all four first, and spilling the sums.
  loop {
    var channel = 0u;
    addChannel(&low, &high, at, channel, filters);
    if (left == 1u) { break; }
    channel++;
    addChannel(&low, &high, at, channel, filters + WINOGRAD_SLICE_GROUPS);
    if (left == 2u) { break; }
    channel++;
    addChannel(&low, &high, at, channel, filters + 2 * WINOGRAD_SLICE_GROUPS);
    if (left == 3u) { break; }
    channel++;
    addChannel(&low, &high, at, channel, filters + 3 * WINOGRAD_SLICE_GROUPS);
    if (left == 4u) { break; }
    left -= 4u;
    at += STRIP_BLOCKS;
    filters += 4 * WINOGRAD_SLICE_GROUPS;
  }
  storeSums(to, low);
  storeSums(to + STRIP_BLOCKS, high);
}

fn addChannel(low: ptr<function, Four>, high: ptr<function, Four>, at: u32, channel: u32, filters: u32) {
  let lowFilter = layerWeights[filters];
  let highFilter = layerWeights[filters + 1];
  let v = Four(
    vec4f(inputTerms[at][channel]), vec4f(inputTerms[at + 1][channel]),
    vec4f(inputTerms[at + 2][channel]), vec4f(inputTerms[at + 3][channel]),
  );
  *low = addScaled(*low, v, lowFilter);
  *high = addScaled(*high, v, highFilter);
}

fn addScaled(sums: Four, v: Four, scale: vec4f) -> Four {
  return Four(sums.a + v.a * scale, sums.b + v.b * scale, sums.c + v.c * scale, sums.d + v.d * scale);
}

fn storeSums(to: u32, sums: Four) {
  outputTerms[to] = sums.a;
  outputTerms[to + 1] = sums.b;
  outputTerms[to + 2] = sums.c;
  outputTerms[to + 3] = sums.d;
}

fn multiplyTerms(blocks: u32) {
  let groups = u32(layer.sourceGroups + layer.skipGroups);
  let slices = u32(layer.resultGroups + WINOGRAD_SLICE_GROUPS - 1) / WINOGRAD_SLICE_GROUPS;
  for (var term = 0u; term < 36u; term++) {
    // Upsampled pixels come in equal pairs, which cancel at the point -1: 11 of their 36 terms are zero.
    let cancels = layer.upsampleShift == 1u && ((term / 6u == 2u) || (term % 6u == 2u));
    let first = select(0u, u32(layer.sourceGroups), cancels);
    for (var slice = 0u; slice < slices; slice++) {
      let filters = (slices + 4u * ((term * slices + slice) * groups + first)) * WINOGRAD_SLICE_GROUPS;
      for (var block = 0u; block < blocks; block += 4u) {
        let to = term * OUTPUT_TERM_STRIDE + slice * (WINOGRAD_SLICE_GROUPS * STRIP_BLOCKS) + block;
        multiplyBlocks(term * INPUT_TERM_STRIDE + first * STRIP_BLOCKS + block, filters, groups - first, to);
      }
    }
  }
}

fn fromRowOfTerms(row: u32, first: u32) -> Four {
  let at = first + row * 6 * OUTPUT_TERM_STRIDE;
  return fromTerms(Six(
    outputTerms[at], outputTerms[at + OUTPUT_TERM_STRIDE], outputTerms[at + 2 * OUTPUT_TERM_STRIDE],
    outputTerms[at + 3 * OUTPUT_TERM_STRIDE], outputTerms[at + 4 * OUTPUT_TERM_STRIDE],
    outputTerms[at + 5 * OUTPUT_TERM_STRIDE],
  ));
}

fn storeColumns(group: i32, x: i32, y: i32, leftTerms: Six, rightTerms: Six) {
  let left = fromTerms(leftTerms);
  let right = fromTerms(rightTerms);
  storeSquare(group, x, y, left.a, right.a, left.b, right.b);
  storeSquare(group, x, y + 2, left.c, right.c, left.d, right.d);
}

fn storeBlock(group: i32, block: u32, x: i32, y: i32) {
  let first = u32(group) * STRIP_BLOCKS + block;
  let a = fromRowOfTerms(0u, first);
  let b = fromRowOfTerms(1u, first);
  let c = fromRowOfTerms(2u, first);
  let d = fromRowOfTerms(3u, first);
  let e = fromRowOfTerms(4u, first);
  let f = fromRowOfTerms(5u, first);
  storeColumns(group, x, y, Six(a.a, b.a, c.a, d.a, e.a, f.a), Six(a.b, b.b, c.b, d.b, e.b, f.b));
  storeColumns(group, x + 2, y, Six(a.c, b.c, c.c, d.c, e.c, f.c), Six(a.d, b.d, c.d, d.d, e.d, f.d));
}

fn blockPlace(corner: vec2i, bit: u32) -> vec2i { return corner + 4 * vec2i(vec2u(bit % STRIP_BLOCKS, bit / STRIP_BLOCKS)); }

fn clearBlock(place: vec2i) {
  let side = 4 >> layer.poolShift;
  let first = place >> vec2u(layer.poolShift);
  for (var group = 0; group < layer.resultGroups; group++) {
    for (var y = first.y; y < first.y + side; y++) {
      for (var x = first.x; x < first.x + side; x++) { storePixel(group, x, y, vec4f(0.0)); }
    }
  }
}

// Gives the blocks that are to be convolved. A block mixes all its inputs, so what is skipped beside them is cleared:
// whatever an earlier picture left there would change the rounding.
fn claimBlocks(corner: vec2i) -> u32 {
  let end = vec2i(layer.result.left + layer.result.width, layer.result.top + layer.result.height) << vec2u(layer.poolShift);
  var claimed = 0u;
  for (var bit = 0u; bit < 32u; bit++) {
    let place = blockPlace(corner, bit);
    if (any(place >= end) || !isWanted(place - BLOCK_OVERREACH, vec2i(4 + 2 * BLOCK_OVERREACH))) { continue; }
    if (isWanted(place, vec2i(4))) { claimed |= 1u << bit; } else { clearBlock(place); }
  }
  return claimed;
}

fn convolveWinograd(cell: vec2i) {
  let corner = vec2i(firstConvolved(layer.result.left), firstConvolved(layer.result.top)) + cell * vec2i(WINOGRAD_WIDTH, WINOGRAD_HEIGHT);
  var waiting = claimBlocks(corner);
  while (waiting != 0u) {
    var blocks = 0u;
    while (waiting != 0u && blocks < STRIP_BLOCKS) {
      // Blocks side by side share columns.
      let bit = countTrailingZeros(waiting);
      let run = min(countTrailingZeros(~(waiting >> bit)), STRIP_BLOCKS - max(bit % STRIP_BLOCKS, blocks));
      let place = blockPlace(corner, bit);
      for (var group = 0; group < layer.sourceGroups + layer.skipGroups; group++) {
        transformColumns(group, place.x, place.y, 4u * run + 2u);
        transformRows(u32(group), blocks, run);
      }
      for (var block = 0u; block < run; block++) { stripPlaces[blocks + block] = blockPlace(corner, bit + block); }
      waiting ^= ((1u << run) - 1u) << bit;
      blocks += run;
    }
    multiplyTerms(blocks);
    for (var group = 0; group < layer.resultGroups; group++) {
      for (var block = 0u; block < blocks; block++) { storeBlock(group, block, stripPlaces[block].x, stripPlaces[block].y); }
    }
  }
}
