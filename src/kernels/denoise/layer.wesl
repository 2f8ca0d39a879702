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
}

@group(0) @binding(20) var<uniform> layer: Layer;
@group(0) @binding(21) var<storage, read> sourceTensor: array<vec4f>;
@group(0) @binding(22) var<storage, read> skipTensor: array<vec4f>;
@group(0) @binding(23) var<storage, read_write> resultTensor: array<vec4f>;
// The biases, then the filters in the order that the back end's convolution reads them.
@group(0) @binding(24) var<storage, read> layerWeights: array<vec4f>;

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
