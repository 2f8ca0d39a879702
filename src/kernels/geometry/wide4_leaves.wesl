// The steps of the CPU's rays at leaves: blocks of triangles, instances, shapes and the groups of bodies.
import package::geometry::arena::geometry;
import package::geometry::body::{HAS_DEFORMING_TRIANGLES, bodyOf, hasBodies, hasStrands, isTriangleBody};
import package::geometry::exact_query::{Target, isShapeRecord, queryExact, rayInInstance};
import package::geometry::instances::{HAS_MOVING_INSTANCES, isAbsent};
import package::geometry::posed_blocks::{BLOCK_ROWS, enterPose, firstItemOf, poseGroup, posedBlocks, touchVertices};
import package::geometry::query::{Query, countsAsHit, takesAnyHit};
import package::geometry::ray::{BOX_SLACK, Coordinates, Hit, NO_HIT, Shear, bvh, hitWords, intersection, project, rootNow};
import package::geometry::shutter::{HAS_MOTION, shutterTime};
import package::geometry::simd::laneBits;
import package::geometry::wide4_walks::{
  KIND_INSTANCE, LEAVE_INSTANCE, RAY_BATCH, STACK_BOTTOM, STACK_DISTANCES, STACK_WORDS, Turn,
  makeSpace, pop, rayIn, sink, stacks, turns, waitAt, walks
};

// Those that waited at a record which stands for a group of deforming triangles.
var<private> groupTurns: array<Turn, RAY_BATCH>;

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
  if (isPosed) {
    return Coordinates(bitcast<vec4f>(posedBlocks[row]), bitcast<vec4f>(posedBlocks[row + 1u]), bitcast<vec4f>(posedBlocks[row + 2u]));
  }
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
