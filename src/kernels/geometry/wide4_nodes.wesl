// A turn of the CPU's rays that wait at nodes.
import package::geometry::query::takesAnyHit;
import package::geometry::ray::{BOX_SLACK, bvh, bvhFloats};
import package::geometry::simd::{Four, bytesOfLanes, eachSortedDown, laneBits, shuffleBytes};
import package::geometry::wide4_walks::{RAY_BATCH, STACK_DISTANCES, stacks, storeLanes, turns, walks};

// For each ray that waits at a node, where it enters the children.
var<private> keys: array<vec4i, RAY_BATCH>;

// For each set of lanes, the bytes of those lanes, last first. A shadow ray takes children as they are stored.
const LANE_X = 0x03020100u;
const LANE_Y = 0x07060504u;
const LANE_Z = 0x0b0a0908u;
const LANE_W = 0x0f0e0d0cu;
const PACKED_LANES = array(
  vec4u(LANE_X, LANE_X, LANE_X, LANE_X), vec4u(LANE_X, LANE_X, LANE_X, LANE_X),
  vec4u(LANE_Y, LANE_X, LANE_X, LANE_X), vec4u(LANE_Y, LANE_X, LANE_X, LANE_X),
  vec4u(LANE_Z, LANE_X, LANE_X, LANE_X), vec4u(LANE_Z, LANE_X, LANE_X, LANE_X),
  vec4u(LANE_Z, LANE_Y, LANE_X, LANE_X), vec4u(LANE_Z, LANE_Y, LANE_X, LANE_X),
  vec4u(LANE_W, LANE_X, LANE_X, LANE_X), vec4u(LANE_W, LANE_X, LANE_X, LANE_X),
  vec4u(LANE_W, LANE_Y, LANE_X, LANE_X), vec4u(LANE_W, LANE_Y, LANE_X, LANE_X),
  vec4u(LANE_W, LANE_Z, LANE_X, LANE_X), vec4u(LANE_W, LANE_Z, LANE_X, LANE_X),
  vec4u(LANE_W, LANE_Z, LANE_Y, LANE_X), vec4u(LANE_W, LANE_Z, LANE_Y, LANE_X),
);

struct Entries {
  near: vec4f,
  missed: vec4<bool>,
}

fn testBoxes(ray: u32, row: u32) -> Entries {
  let start = walks[ray].space.start;
  let inverse = walks[ray].space.inverse;
  let rates = abs(inverse);
  let x = bvhFloats(row) * inverse.x + start.x;
  let y = bvhFloats(row + 2u) * inverse.y + start.y;
  let z = bvhFloats(row + 4u) * inverse.z + start.z;
  let halfX = bvhFloats(row + 1u);
  let halfY = bvhFloats(row + 3u);
  let halfZ = bvhFloats(row + 5u);
  let near = max(max(x - halfX * rates.x, y - halfY * rates.y), max(z - halfZ * rates.z, vec4f(0.0)));
  let far = min(min(halfX * rates.x + x, halfY * rates.y + y), min(halfZ * rates.z + z, vec4f(walks[ray].limit)));
  return Entries(near, far * BOX_SLACK < near);
}

// After `met` children have been stored on the stack. Gives the child that the ray goes to next.
fn popAfter(ray: u32, top: u32, met: u32) -> u32 {
  let below = top + countOneBits(met) - 1u;
  walks[ray].top = below;
  return stacks[below];
}

// Gives each of the first `nodes` turns the child that its ray goes to next. The loops are short, so that the processor
// can work on several rays at a time.
fn visitNodes(nodes: u32, isShadow: bool) {
  if (takesAnyHit(isShadow)) {
    for (var turn = 0u; turn < nodes; turn++) {
      let ray = turns[turn].ray;
      let row = turns[turn].child >> 2u;
      let met = laneBits(testBoxes(ray, row).missed) ^ 15u;
      let top = walks[ray].top;
      storeLanes(&stacks, top, shuffleBytes(bvh[row + 6u], PACKED_LANES[met]));
      turns[turn].child = popAfter(ray, top, met);
    }
    return;
  }
  for (var turn = 0u; turn < nodes; turn++) {
    let entries = testBoxes(turns[turn].ray, turns[turn].child >> 2u);
    // The bits of distances sort as they do. The last four name the lane, and a miss is negative.
    keys[turn] = select((bitcast<vec4i>(entries.near) & vec4i(0x7ffffff0)) | vec4i(0, 4, 8, 12), vec4i(-1), entries.missed);
  }
  for (var turn = 0u; turn < nodes; turn += 4u) {
    let sorted = eachSortedDown(Four(keys[turn], keys[turn + 1u], keys[turn + 2u], keys[turn + 3u]));
    keys[turn] = sorted.a;
    keys[turn + 1u] = sorted.b;
    keys[turn + 2u] = sorted.c;
    keys[turn + 3u] = sorted.d;
  }
  for (var turn = 0u; turn < nodes; turn++) {
    let ray = turns[turn].ray;
    let sorted = keys[turn];
    let top = walks[ray].top;
    storeLanes(&stacks, top, shuffleBytes(bvh[(turns[turn].child >> 2u) + 6u], bytesOfLanes(vec4u(sorted))));
    storeLanes(&stacks, top + STACK_DISTANCES, vec4u(sorted));
    turns[turn].child = popAfter(ray, top, laneBits(sorted > vec4i(-1)));
  }
}
