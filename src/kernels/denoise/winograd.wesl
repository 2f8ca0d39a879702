// The CPU's 3x3 convolution: Winograd's F(4x4, 3x3), which needs 36 products for 16 pixels where the plain way needs
// 144. Lavin and Gray, "Fast Algorithms for Convolutional Neural Networks", CVPR 2016.
// An invocation takes a strip of 4x4 blocks through all three steps, so what lies between them stays in the cache.
// Filters: [term][output slice][input channel][output group], each a vec4f of output channels.
import package::denoise::layer::{
  Rect, Taps, firstConvolved, isWanted, layer, layerWeights, resultTensor, skipTensor, sourceTensor, storeSquare, tensorIndex, within
};

const STRIP_BLOCKS = 8;
const WINOGRAD_WIDTH = 4 * STRIP_BLOCKS;
const WINOGRAD_HEIGHT = 4;
// Blocks are multiplied in fours.
const HALF_WIDTH = WINOGRAD_WIDTH / 2;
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

fn transformRows(group: u32, blocks: u32) {
  for (var row = 0u; row < 6u; row++) {
    for (var block = 0u; block < blocks; block++) {
      let at = row * STRIP_COLUMNS + 4u * block;
      let terms = toTerms(Six(
        halfTerms[at], halfTerms[at + 1], halfTerms[at + 2], halfTerms[at + 3], halfTerms[at + 4], halfTerms[at + 5],
      ));
      let to = row * (6 * INPUT_TERM_STRIDE) + group * STRIP_BLOCKS + block;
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

// Gives whether half a strip is to be convolved. A block mixes all its inputs, so what is skipped is cleared:
// whatever an earlier picture left there would change the rounding.
fn claimHalf(left: i32, top: i32) -> bool {
  if (left >= (layer.result.left + layer.result.width) << layer.poolShift) { return false; }
  if (isWanted(vec2i(left, top), vec2i(HALF_WIDTH, WINOGRAD_HEIGHT))) { return true; }
  let end = vec2i(left + HALF_WIDTH, top + WINOGRAD_HEIGHT) >> vec2u(layer.poolShift);
  let first = max(vec2i(left, top) >> vec2u(layer.poolShift), vec2i(layer.result.left, layer.result.top));
  let count = min(end, vec2i(layer.result.left + layer.result.width, layer.result.top + layer.result.height)) - first;
  for (var group = 0; group < layer.resultGroups; group++) {
    for (var row = 0; row < count.y; row++) {
      let start = tensorIndex(layer.result, group, first.x, first.y + row);
      for (var at = start; at < start + count.x; at++) { resultTensor[at] = vec4f(0.0); }
    }
  }
  return false;
}

fn convolveWinograd(cell: vec2i) {
  var left = firstConvolved(layer.result.left) + cell.x * WINOGRAD_WIDTH;
  let top = firstConvolved(layer.result.top) + cell.y * WINOGRAD_HEIGHT;
  let hasLeft = claimHalf(left, top);
  let hasRight = claimHalf(left + HALF_WIDTH, top);
  let blocks = (u32(hasLeft) + u32(hasRight)) * (STRIP_BLOCKS / 2);
  if (blocks == 0u) { return; }
  if (!hasLeft) { left += HALF_WIDTH; }
  for (var group = 0; group < layer.sourceGroups + layer.skipGroups; group++) {
    transformColumns(group, left, top, 4u * blocks + 2u);
    transformRows(u32(group), blocks);
  }
  multiplyTerms(blocks);
  for (var group = 0; group < layer.resultGroups; group++) {
    for (var block = 0u; block < blocks; block++) { storeBlock(group, block, left + 4 * i32(block), top); }
  }
}
