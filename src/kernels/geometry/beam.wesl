// Whether any ray of a narrow bundle could meet the scene. It asks only the boxes of the top tree, and errs towards yes.
import package::geometry::ray::{Ray, bvh, bvhFloats};
@if(CPU) import package::geometry::wide4_walks::{KIND_NODE, NO_CHILD};
@if(!CPU) import package::geometry::wide8::WIDE8_NODE_ROWS;

// All that lies within `radius + spread * t` of the point at distance t along the axis.
struct Beam {
  axis: Ray,
  radius: f32,
  spread: f32,
}

// Covers the rounding of rays and of this test, relative to the size of the coordinates.
const BEAM_SLACK = 1e-5;
// A beam that grazes more nodes than this is taken to meet something.
const BEAM_NODES = 128u;
const BEAM_STACK = 48u;

var<private> pendingRows: array<u32, BEAM_STACK>;

// Each face of the box asks that rate * t >= gap.
fn beamMeetsBox(beam: Beam, low: vec3f, high: vec3f) -> bool {
  let origin = beam.axis.origin;
  let radius = beam.radius + BEAM_SLACK * dot(abs(origin), vec3f(1.0));
  let up = beam.spread + BEAM_SLACK + beam.axis.direction;
  let down = beam.spread + BEAM_SLACK - beam.axis.direction;
  let isRising = up >= vec3f(0.0);
  let isFalling = down >= vec3f(0.0);
  let atLow = (low - radius - origin) / select(up - 1e-9, up + 1e-9, isRising);
  let atHigh = (origin - radius - high) / select(down - 1e-9, down + 1e-9, isFalling);
  let near = max(select(vec3f(0.0), atLow, isRising), select(vec3f(0.0), atHigh, isFalling));
  let far = min(select(atLow, vec3f(3e38), isRising), select(atHigh, vec3f(3e38), isFalling));
  return max(max(near.x, near.y), max(near.z, 0.0)) <= min(far.x, min(far.y, far.z));
}

struct Child {
  exists: bool,
  isNode: bool,
  row: u32,
  low: vec3f,
  high: vec3f,
}

@if(CPU) fn childCount() -> u32 { return 4u; }
@else fn childCount() -> u32 { return 8u; }

@if(CPU) fn childOf(row: u32, slot: u32) -> Child {
  let link = bvh[row + 6u][slot];
  let centre = bitcast<vec3f>(vec3u(bvh[row][slot], bvh[row + 2u][slot], bvh[row + 4u][slot]));
  let half = bitcast<vec3f>(vec3u(bvh[row + 1u][slot], bvh[row + 3u][slot], bvh[row + 5u][slot]));
  return Child(link != NO_CHILD, (link & 3u) == KIND_NODE, link >> 2u, centre - half, centre + half);
}
@else fn childOf(row: u32, slot: u32) -> Child {
  let head = bvhFloats(row);
  let links = bvh[row + 1u];
  let inner = links.z >> 24u;
  let isNode = ((inner >> slot) & 1u) != 0u;
  return Child(
    isNode || ((links.z >> (3u * slot)) & 1u) != 0u,
    isNode,
    links.x + WIDE8_NODE_ROWS * countOneBits(inner & ((1u << slot) - 1u)),
    head.xyz + head.w * cornerAt(row + 2u, slot),
    head.xyz + head.w * cornerAt(row + 3u, slot),
  );
}

@if(!CPU) fn cornerAt(row: u32, slot: u32) -> vec3f {
  let pairs = vec3u(bvh[row][slot >> 1u], bvh[row + 2u][slot >> 1u], bvh[row + 4u][slot >> 1u]) >> vec3u(16u * (slot & 1u));
  return vec3f(unpack2x16float(pairs.x).x, unpack2x16float(pairs.y).x, unpack2x16float(pairs.z).x);
}

// For a top tree that holds throughout the shutter, whose root is the first row.
fn beamMeetsTree(beam: Beam) -> bool {
  pendingRows[0] = 0u;
  var top = 1u;
  for (var visited = 0u; visited < BEAM_NODES && top > 0u; visited++) {
    top--;
    let row = pendingRows[top];
    for (var slot = 0u; slot < childCount(); slot++) {
      let child = childOf(row, slot);
      if (!child.exists || !beamMeetsBox(beam, child.low, child.high)) { continue; }
      if (!child.isNode || top == BEAM_STACK) { return true; }
      pendingRows[top] = child.row;
      top++;
    }
  }
  return top > 0u;
}
