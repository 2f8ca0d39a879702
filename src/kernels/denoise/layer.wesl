// One step of the denoising network. A tensor covers a rectangle of the picture at its own resolution and is zero
// outside it. It is stored as planes of vec4f, one for each group of four channels.

struct Rect { left: i32, top: i32, width: i32, height: i32 }

struct Layer {
  source: Rect,
  skip: Rect,
  result: Rect,
  sourceGroups: i32,
  // Concatenated after the source's.
  skipGroups: i32,
  resultGroups: i32,
  // 1 where the source has half the convolution's resolution, and each of its pixels stands for four.
  upsampleShift: u32,
  // 1 where the result keeps the greatest of each 2x2 pixels.
  poolShift: u32,
  // The convolution's resolution is the picture's, halved this many times.
  level: u32,
  // How far a pixel that it convolves may lie from a wanted pixel and still count for it, in the picture's pixels.
  reach: i32,
  padding: u32,
  // The squares that `wantedSums` covers. Without any, all pixels are wanted.
  wanted: Rect,
}

// A filter from one input to four outputs, row by row.
alias Taps = array<vec4f, 9>;

// The side of the squares in which pixels are wanted, or not.
const WANTED_SHIFT = 2u;

@group(0) @binding(20) var<uniform> layer: Layer;
@group(0) @binding(21) var<storage, read> sourceTensor: array<vec4f>;
@group(0) @binding(22) var<storage, read> skipTensor: array<vec4f>;
@group(0) @binding(23) var<storage, read_write> resultTensor: array<vec4f>;
// The biases, then the filters in the order that the back end's convolution reads them.
@group(0) @binding(24) var<storage, read> layerWeights: array<vec4f>;
// For each corner of a square, how many wanted squares lie above and left of it.
@group(0) @binding(34) var<storage, read> wantedSums: array<i32>;

// Whether any wanted pixel depends on these of the convolution's.
fn isWanted(first: vec2i, size: vec2i) -> bool {
  let squares = vec2i(layer.wanted.width, layer.wanted.height);
  if (squares.x == 0) { return true; }
  let corner = vec2i(layer.wanted.left, layer.wanted.top);
  let scale = 1i << layer.level;
  let low = clamp(((first * scale - layer.reach) >> vec2u(WANTED_SHIFT)) - corner, vec2i(0), squares);
  let high = clamp((((first + size) * scale + layer.reach - 1) >> vec2u(WANTED_SHIFT)) + 1 - corner, vec2i(0), squares);
  let above = low.y * (squares.x + 1);
  let below = high.y * (squares.x + 1);
  return wantedSums[below + high.x] - wantedSums[below + low.x] != wantedSums[above + high.x] - wantedSums[above + low.x];
}

fn within(value: i32, first: i32, count: i32) -> bool {
  return u32(value - first) < u32(count);
}

fn contains(rect: Rect, x: i32, y: i32) -> bool {
  return within(x, rect.left, rect.width) && within(y, rect.top, rect.height);
}

fn tensorIndex(rect: Rect, group: i32, x: i32, y: i32) -> i32 {
  return (group * rect.height + y - rect.top) * rect.width + x - rect.left;
}

// Where the convolution starts along an axis. It is even, so that pooled and upsampled pixels are never split.
fn firstConvolved(resultStart: i32) -> i32 {
  return (resultStart << layer.poolShift) & -2;
}

fn storePixel(group: i32, x: i32, y: i32, value: vec4f) {
  if (contains(layer.result, x, y)) {
    resultTensor[tensorIndex(layer.result, group, x, y)] = max(value, vec4f(0.0));
  }
}

// Adds the bias to the 2x2 sums at an even (x, y), then rectifies, pools and stores them.
fn storeSquare(group: i32, x: i32, y: i32, topLeft: vec4f, topRight: vec4f, bottomLeft: vec4f, bottomRight: vec4f) {
  let bias = layerWeights[group];
  if (layer.poolShift == 1u) {
    storePixel(group, x >> 1u, y >> 1u, max(max(topLeft, topRight), max(bottomLeft, bottomRight)) + bias);
  } else {
    storePixel(group, x, y, topLeft + bias);
    storePixel(group, x + 1, y, topRight + bias);
    storePixel(group, x, y + 1, bottomLeft + bias);
    storePixel(group, x + 1, y + 1, bottomRight + bias);
  }
}
