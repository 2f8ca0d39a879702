// The CPU's traversal: one ray against four boxes, or four triangles, in each SIMD operation.
// A lone ray would spend most of its time on cache misses and mispredicted branches. So a batch of rays takes
// turns, one step each: the loads of a whole turn are started together, and a step has no branch.
import package::geometry::arena::{HAS_INSTANCES, geometry};
import package::geometry::body::{HAS_DEFORMING_TRIANGLES, bodyOf, hasBodies, hasStrands, isTriangleBody};
import package::geometry::exact_query::{Target, isShapeRecord, queryExact, rayInInstance};
import package::geometry::instances::{HAS_MOVING_INSTANCES, isAbsent};
import package::geometry::posed_blocks::{BLOCK_ROWS, RAY_BATCH, enterPose, firstItemOf, poseGroup, posedBlocks, touchVertices};
import package::geometry::query::{Query, countsAsHit, keptReach, queryRay, takesAnyHit};
import package::geometry::ray::{
  BOX_SLACK, Coordinates, Hit, NO_HIT, Ray, Shear, bvh, bvhFloats, hitFromWords, hitWords, intersection, makeShear, project,
  reciprocal, rootNow, topRoot
};
import package::geometry::shutter::{HAS_MOTION, shutterTime};
import package::geometry::simd::{Four, bytesOfLanes, eachSortedDown, laneBits, shuffleBytes};
import package::paths::moment::enterMoment;

// A child is its row times four, plus its kind.
const KIND_NODE = 0u;
const KIND_TRIANGLES = 1u;
const KIND_INSTANCE = 2u;
// The fourth kind is only ever on a stack.
const KIND_EXIT = 3u;
const LEAVE_INSTANCE = 3u;
const STACK_BOTTOM = 7u;
const NO_CHILD = 0xffffffffu;

// Three children a level for two trees of 31 levels. An odd number of cache lines spreads the stacks over the cache.
const STACK_WORDS = 208u;
const STACK_DISTANCES = RAY_BATCH * STACK_WORDS;

// A ray in the space of the tree that it is in.
struct Space {
  // The origin times `inverse`, negated.
  start: vec4f,
  inverse: vec4f,
  shearOrigin: vec4f,
  slopes: vec4f,
  // Three times each of the shear's axes, which is where a block keeps it; the instance.
  rows: vec4u,
}

struct Walk {
  space: Space,
  hit: vec4u,
  limit: f32,
  top: u32,
  path: u32,
  // Of the instance that it is in, or 0.
  body: u32,
  time: f32,
  padding: array<u32, 3>,
}

struct Turn {
  ray: u32,
  child: u32,
}

var<private> walks: array<Walk, RAY_BATCH>;
var<private> worlds: array<Space, RAY_BATCH>;
// The children that are still to visit, and after them the bits of their distances.
var<private> stacks: array<u32, 2u * STACK_DISTANCES>;
// The rays that wait at each kind of child. Their four counts are the bytes of one word.
var<private> turns: array<Turn, 4u * RAY_BATCH>;
// For each ray that waits at a node, where it enters the children.
var<private> keys: array<vec4i, RAY_BATCH>;
// Those that waited at a record which stands for a group of deforming triangles.
var<private> groupTurns: array<Turn, RAY_BATCH>;
// The rays that have ended since `walkOn` began.
var<private> endedRays: array<u32, RAY_BATCH>;
// Takes what was loaded only to have it cached.
var<private> sink: array<u32, 1>;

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

// The compiler replaces this with one store.
fn storeLanes(words: ptr<private, array<u32, 2u * STACK_DISTANCES>>, first: u32, v: vec4u) {
  for (var lane = 0u; lane < 4u; lane++) { (*words)[first + lane] = v[lane]; }
}

fn makeSpace(ray: Ray, instance: u32) -> Space {
  let shear = makeShear(ray);
  let inverse = reciprocal(ray.direction).xyzz;
  return Space(-ray.origin.xyzz * inverse, inverse, shear.origin.xyzz, shear.slopes.xyzz, vec4u(3u * shear.axes, instance));
}

fn rayIn(space: Space) -> Ray {
  let turned = space.shearOrigin.xyz;
  return Ray(select(select(turned, turned.yzx, space.rows.x == 6u), turned.zxy, space.rows.x == 3u), 1.0 / space.inverse.xyz);
}

fn waitAt(counts: u32, ray: u32, child: u32) -> u32 {
  let shift = (child & 3u) * 8u;
  let place = (child & 3u) * RAY_BATCH + ((counts >> shift) & 255u);
  turns[place].ray = ray;
  turns[place].child = child;
  return counts + (1u << shift);
}

fn pop(counts: u32, ray: u32, top: u32) -> u32 {
  let below = top - 1u;
  walks[ray].top = below;
  return waitAt(counts, ray, stacks[below]);
}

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

// Takes what lies beyond a new hit off the stack, so that popping never has to look. Gives the new top.
fn prune(ray: u32, top: u32) -> u32 {
  let reach = bitcast<u32>(walks[ray].limit * BOX_SLACK) | 15u;
  var kept = ray * STACK_WORDS + 1u;
  for (var entry = kept; entry < top; entry++) {
    let bits = stacks[entry + STACK_DISTANCES];
    stacks[kept] = stacks[entry];
    stacks[kept + STACK_DISTANCES] = bits;
    kept += u32(bits <= reach);
  }
  return kept;
}

fn blockWord(block: u32, lane: u32, isPosed: bool) -> u32 {
  if (isPosed) { return posedBlocks[block + 9u][lane]; }
  return bvh[block + 9u][lane];
}

fn blockCoordinates(row: u32, isPosed: bool) -> Coordinates {
  if (isPosed) { return Coordinates(bitcast<vec4f>(posedBlocks[row]), bitcast<vec4f>(posedBlocks[row + 1u]), bitcast<vec4f>(posedBlocks[row + 2u])); }
  return Coordinates(bitcast<vec4f>(bvh[row]), bitcast<vec4f>(bvh[row + 1u]), bitcast<vec4f>(bvh[row + 2u]));
}

fn visitTriangles(counts: u32, ray: u32, block: u32, isPosed: bool, isShadow: bool) -> u32 {
  let walk = &walks[ray];
  let shear = Shear(vec3u(0u), walk.space.shearOrigin.xyz, walk.space.slopes.xyz);
  let x = blockCoordinates(block + walk.space.rows.x, isPosed);
  let y = blockCoordinates(block + walk.space.rows.y, isPosed);
  let z = blockCoordinates(block + walk.space.rows.z, isPosed);
  let found = intersection(shear, project(shear, x, y, z), walk.limit);
  var top = walk.top;
  for (var lanes = laneBits(found.valid); lanes != 0u; lanes &= lanes - 1u) {
    let lane = countTrailingZeros(lanes);
    let hit = Hit(blockWord(block, lane, isPosed), walk.space.rows.w, vec2f(found.u[lane], found.v[lane]));
    let reach = found.distance[lane];
    if (reach >= walk.limit || !countsAsHit(Query(walk.path, isShadow), hit, found.facing[lane] > 0.0)) { continue; }
    walk.hit = hitWords(hit);
    if (takesAnyHit(isShadow)) { return waitAt(counts, ray, STACK_BOTTOM); }
    walk.limit = reach;
    top = prune(ray, top);
  }
  return pop(counts, ray, top);
}

fn visitExact(counts: u32, ray: u32, leaf: Target, isShadow: bool) -> u32 {
  let walk = &walks[ray];
  let found = queryExact(Query(walk.path, isShadow), leaf, walk.limit);
  if (found.hit.word == NO_HIT) { return pop(counts, ray, walk.top); }
  walk.hit = hitWords(found.hit);
  if (takesAnyHit(isShadow)) { return waitAt(counts, ray, STACK_BOTTOM); }
  walk.limit = found.distance;
  return pop(counts, ray, prune(ray, walk.top));
}

fn visitRecord(counts: u32, ray: u32, record: u32, isShadow: bool) -> u32 {
  let walk = &walks[ray];
  if (HAS_MOTION) { shutterTime = walk.time; }
  var leaf: Target;
  leaf.record = record;
  if (hasStrands() && walk.body != 0u) {
    leaf.body = walk.body;
    leaf.instance = walk.space.rows.w;
    leaf.ray = rayIn(walk.space);
  } else {
    leaf.instance = bvh[record + 3u].y;
    if (HAS_MOVING_INSTANCES && isAbsent(leaf.instance)) { return pop(counts, ray, walk.top); }
    leaf.ray = rayInInstance(Query(walk.path, isShadow), record);
    if (!isShapeRecord(record)) {
      walk.space = makeSpace(leaf.ray, leaf.instance);
      if (hasBodies()) { walk.body = bodyOf(leaf.instance); }
      if (HAS_DEFORMING_TRIANGLES && walk.body != 0u) { enterPose(ray, walk.body); }
      stacks[walk.top] = LEAVE_INSTANCE;
      stacks[walk.top + STACK_DISTANCES] = 0u;
      walk.top++;
      return waitAt(counts, ray, rootNow(bvh[record + 3u]) << 2u);
    }
  }
  return visitExact(counts, ray, leaf, isShadow);
}

// `ray` is its number in the batch.
fn beginWalk(counts: u32, ray: u32, query: Query, maxDistance: f32) -> u32 {
  let walk = &walks[ray];
  let space = makeSpace(queryRay(query), 0u);
  walk.space = space;
  if (HAS_INSTANCES) { worlds[ray] = space; }
  walk.hit = vec4u(NO_HIT, 0u, 0u, 0u);
  walk.limit = keptReach(query, maxDistance);
  walk.path = query.path;
  if (hasBodies()) { walk.body = 0u; }
  enterMoment(query.path);
  if (HAS_MOTION) { walk.time = shutterTime; }
  walk.top = ray * STACK_WORDS + 1u;
  stacks[ray * STACK_WORDS] = STACK_BOTTOM;
  return waitAt(counts, ray, topRoot() << 2u);
}

// Hands over the rays that wait at one kind of child. Each adds at most one to that list, so it is refilled in place.
fn takeTurns(counts: ptr<function, u32>, kind: u32) -> u32 {
  let count = (*counts >> (8u * kind)) & 255u;
  *counts -= count << (8u * kind);
  return kind * RAY_BATCH + count;
}

// WebAssembly has no prefetch, but loads that do not depend on each other miss the cache side by side.
fn fetchAhead(kind: u32, end: u32) {
  var sum = 0u;
  for (var turn = kind * RAY_BATCH; turn < end; turn++) {
    let row = turns[turn].child >> 2u;
    sum += bvh[row].x + bvh[row + 4u].x;
    if (kind == KIND_TRIANGLES) { sum += bvh[row + 8u].x; }
  }
  sink[0] = sum;
}

// Moves the rays that wait at deforming triangles to a list of their own, and counts them. A branch would be mispredicted.
fn takeGroups(end: u32) -> u32 {
  var groups = 0u;
  for (var turn = KIND_INSTANCE * RAY_BATCH; turn < end; turn++) {
    let ray = turns[turn].ray;
    let child = turns[turn].child;
    groupTurns[groups].ray = ray;
    groupTurns[groups].child = child >> 2u;
    turns[turn - groups].ray = ray;
    turns[turn - groups].child = child;
    groups += u32((walks[ray].body != 0u) & isTriangleBody(walks[ray].body));
  }
  return groups;
}

// Step by step for all the rays, so that their cache misses overlap.
fn visitGroups(before: u32, groups: u32, isShadow: bool) -> u32 {
  var sum = 0u;
  for (var turn = 0u; turn < groups; turn++) { sum += geometry[firstItemOf(groupTurns[turn].ray, groupTurns[turn].child)].x; }
  for (var turn = 0u; turn < groups; turn++) { sum += touchVertices(groupTurns[turn].ray, groupTurns[turn].child); }
  sink[0] = sum;
  for (var turn = 0u; turn < groups; turn++) { poseGroup(groupTurns[turn].ray, groupTurns[turn].child); }
  var counts = before;
  for (var turn = 0u; turn < groups; turn++) {
    let ray = groupTurns[turn].ray;
    shutterTime = walks[ray].time;
    counts = visitTriangles(counts, ray, BLOCK_ROWS * ray, true, isShadow);
  }
  return counts;
}

struct Progress { counts: u32, ended: u32 }

// Goes on until at least `enough` walks have ended, or all.
fn walkOn(waiting: u32, enough: u32, isShadow: bool) -> Progress {
  var counts = waiting;
  var ended = 0u;
  while (counts != 0u && ended < enough) {
    let nodes = takeTurns(&counts, KIND_NODE);
    fetchAhead(KIND_NODE, nodes);
    visitNodes(nodes, isShadow);
    // A loop of its own, since a store whose address is known late holds up the next ray's loads.
    for (var turn = 0u; turn < nodes; turn++) { counts = waitAt(counts, turns[turn].ray, turns[turn].child); }
    // The rarer kinds wait until enough rays have gathered there.
    if ((counts & 255u) > ((counts >> 8u) & 255u) + ((counts >> 16u) & 255u)) { continue; }
    let blocks = takeTurns(&counts, KIND_TRIANGLES);
    fetchAhead(KIND_TRIANGLES, blocks);
    for (var turn = RAY_BATCH; turn < blocks; turn++) {
      counts = visitTriangles(counts, turns[turn].ray, turns[turn].child >> 2u, false, isShadow);
    }
    let exits = takeTurns(&counts, KIND_EXIT);
    for (var turn = KIND_EXIT * RAY_BATCH; turn < exits; turn++) {
      let ray = turns[turn].ray;
      if (!HAS_INSTANCES || turns[turn].child == STACK_BOTTOM) {
        endedRays[ended] = ray;
        ended++;
        continue;
      }
      walks[ray].space = worlds[ray];
      if (hasBodies()) { walks[ray].body = 0u; }
      counts = pop(counts, ray, walks[ray].top);
    }
    if (!HAS_INSTANCES) { continue; }
    let records = takeTurns(&counts, KIND_INSTANCE);
    var groups = 0u;
    if (HAS_DEFORMING_TRIANGLES) { groups = takeGroups(records); }
    for (var turn = KIND_INSTANCE * RAY_BATCH; turn < records - groups; turn++) {
      counts = visitRecord(counts, turns[turn].ray, turns[turn].child >> 2u, isShadow);
    }
    if (HAS_DEFORMING_TRIANGLES) { counts = visitGroups(counts, groups, isShadow); }
  }
  return Progress(counts, ended);
}

fn walkQuery(ray: u32, isShadow: bool) -> Query { return Query(walks[ray].path, isShadow); }
fn walkHit(ray: u32) -> Hit { return hitFromWords(walks[ray].hit); }

fn traverse(query: Query, maxDistance: f32) -> Hit {
  _ = walkOn(beginWalk(0u, 0u, query, maxDistance), 1u, query.isShadow);
  return walkHit(0u);
}
