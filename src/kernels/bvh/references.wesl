// What the host's tree builder works on. It runs as WebAssembly whichever device renders (pack/bvh/splitter.ts).
// A reference is a box round a primitive or a part of one, in two rows: lo and the primitive's number, then hi and how
// many references it stands for. They are moved rather than indexed, so every pass is sequential.

struct TreeTask {
  // A range of references, which may grow up to `limit` as some are cut, at this depth of the binary tree.
  begin: u32,
  end: u32,
  limit: u32,
  depth: u32,
  // Results: where a split's right child begins, the free places that its left may use, and a subtree's size.
  middle: u32,
  leftRoom: u32,
  nodeCount: u32,
  // Higher primitives are instances.
  triangleCount: u32,
  // Where there is room for a sample.
  firstSample: u32,
  // Of pack/bvh/shapes.ts.
  blockShift: u32,
  maxLeafTriangles: u32,
  leafSplitShare: f32,
  mostLevels: u32,
  // Lengths times this give a typical primitive a half area of 1, which keeps costs within the range of f32.
  unit: f32,
}

@group(0) @binding(0) var<storage, read_write> treeTask: TreeTask;
@group(0) @binding(1) var<storage, read_write> references: array<vec4f>;

const farthest = 3.4e38;

struct Box {
  lo: vec3f,
  hi: vec3f,
}

fn emptyBox() -> Box { return Box(vec3f(farthest), vec3f(-farthest)); }
fn joined(a: Box, b: Box) -> Box { return Box(min(a.lo, b.lo), max(a.hi, b.hi)); }

fn halfArea(box: Box) -> f32 {
  let extent = (box.hi - box.lo) * treeTask.unit;
  return dot(extent, extent.yzx);
}

// Triangles are tested a block at a time.
fn costOf(box: Box, count: u32) -> f32 {
  return halfArea(box) * f32(i32((count + (1u << treeTask.blockShift) - 1u) >> treeTask.blockShift));
}

// Only halving keeps the binary tree so shallow that any subtree of it fits the levels that are left.
fn mustHalve(depth: u32, count: u32) -> bool { return depth + 32u - countLeadingZeros(count - 1u) > treeTask.mostLevels; }

fn boxOf(at: u32) -> Box { return Box(references[2u * at].xyz, references[2u * at + 1u].xyz); }
fn primitiveOf(at: u32) -> u32 { return bitcast<u32>(references[2u * at].w); }
fn weightOf(at: u32) -> u32 { return bitcast<u32>(references[2u * at + 1u].w); }
fn lowOf(at: u32, axis: u32) -> f32 { return references[2u * at][axis]; }
fn highOf(at: u32, axis: u32) -> f32 { return references[2u * at + 1u][axis]; }

fn writeReference(at: u32, box: Box, primitive: u32, weight: u32) {
  references[2u * at] = vec4f(box.lo, bitcast<f32>(primitive));
  references[2u * at + 1u] = vec4f(box.hi, bitcast<f32>(weight));
}

fn swapReferences(a: u32, b: u32) {
  let lo = references[2u * a];
  let hi = references[2u * a + 1u];
  references[2u * a] = references[2u * b];
  references[2u * a + 1u] = references[2u * b + 1u];
  references[2u * b] = lo;
  references[2u * b + 1u] = hi;
}

// One step of a partition, without a branch. Gives where the front part now ends.
fn sift(at: u32, front: u32, belongsInFront: bool) -> u32 {
  swapReferences(at, front);
  return front + u32(belongsInFront);
}

fn boundOf(begin: u32, end: u32) -> Box {
  var box = emptyBox();
  for (var at = begin; at < end; at++) { box = joined(box, boxOf(at)); }
  return box;
}

// By centre, with Shell's method. It is only for trees that have run out of depth.
fn sortReferences(begin: u32, end: u32, axis: u32) {
  for (var gap = (end - begin) / 2u; gap > 0u; gap = gap / 11u * 5u + gap % 11u / 2u) {
    for (var last = begin + gap; last < end; last++) {
      let centre = lowOf(last, axis) + highOf(last, axis);
      for (var at = last; at >= begin + gap && lowOf(at - gap, axis) + highOf(at - gap, axis) > centre; at -= gap) {
        swapReferences(at, at - gap);
      }
    }
  }
}
