// The part of a triangle between two planes.
import package::bvh::references::{Box, farthest};

@group(0) @binding(2) var<storage, read> treePositions: array<f32>;
@group(0) @binding(3) var<storage, read> treeIndices: array<u32>;

// Its corners are in order along the axis, where they have those heights.
struct Sliced {
  a: vec3f,
  b: vec3f,
  c: vec3f,
  heights: vec3f,
  isAxis: vec3<bool>,
}

fn treeCorner(at: u32) -> vec3f {
  let first = 3u * treeIndices[at];
  return vec3f(treePositions[first], treePositions[first + 1u], treePositions[first + 2u]);
}

fn sliced(triangle: u32, axis: u32) -> Sliced {
  let p = treeCorner(3u * triangle);
  let q = treeCorner(3u * triangle + 1u);
  let r = treeCorner(3u * triangle + 2u);
  let low = select(p, q, q[axis] < p[axis]);
  let high = select(q, p, q[axis] < p[axis]);
  let isFirst = r[axis] < low[axis];
  let isLast = r[axis] > high[axis];
  let a = select(low, r, isFirst);
  let b = select(select(r, high, isLast), low, isFirst);
  let c = select(high, r, isLast);
  return Sliced(a, b, c, vec3f(a[axis], b[axis], c[axis]), vec3u(axis) == vec3u(0u, 1u, 2u));
}

// Where a plane meets the long edge, and one of the short ones.
fn section(triangle: Sliced, plane: f32) -> Box {
  let heights = triangle.heights;
  let along = saturate((plane - heights.xxy) / (heights.zyz - heights.xxy));
  let onLong = triangle.a + (triangle.c - triangle.a) * along.x;
  let onShort = triangle.a + (triangle.b - triangle.a) * select(1.0, along.y, plane < heights.y)
    + (triangle.c - triangle.b) * select(0.0, along.z, plane > heights.y);
  return Box(min(onLong, onShort), max(onLong, onShort));
}

// Bounds what lies between the planes and within `whole`, whatever the rounding.
fn clipped(triangle: Sliced, start: f32, end: f32, whole: Box) -> Box {
  let first = section(triangle, start);
  let last = section(triangle, end);
  let holdsMiddle = (start <= triangle.heights.y) & (triangle.heights.y <= end);
  // Sixteen roundings at the triangle's scale: ten for the sections, and the rest for a ray's test against it.
  let margin = (abs(triangle.a) + abs(triangle.b) + abs(triangle.c)) * 0x1p-20f + 0x1p-126f;
  let lo = min(min(first.lo, last.lo), select(vec3f(farthest), triangle.b, holdsMiddle)) - margin;
  let hi = max(max(first.hi, last.hi), select(vec3f(-farthest), triangle.b, holdsMiddle)) + margin;
  return Box(
    select(min(max(whole.lo, lo), whole.hi), vec3f(start), triangle.isAxis),
    select(max(min(whole.hi, hi), whole.lo), vec3f(end), triangle.isAxis),
  );
}
