// The CPU's traversal: one ray against four boxes, or four triangles, in each SIMD operation.
// A lone ray would spend most of its time on cache misses and mispredicted branches. So a batch of rays takes
// turns, one step each: the loads of a whole turn are started together, and a step has no branch.
import package::geometry::arena::HAS_INSTANCES;
import package::geometry::body::{HAS_DEFORMING_TRIANGLES, hasBodies};
import package::geometry::query::{Query, keptReach, queryRay};
import package::geometry::ray::{Hit, NO_HIT, bvh, hitFromWords, topRoot};
import package::geometry::shutter::{HAS_MOTION, shutterTime};
import package::geometry::wide4_leaves::{takeGroups, visitGroups, visitRecord, visitTriangles};
import package::geometry::wide4_nodes::visitNodes;
import package::geometry::wide4_walks::{
  KIND_EXIT, KIND_INSTANCE, KIND_NODE, KIND_TRIANGLES, RAY_BATCH, STACK_BOTTOM, STACK_WORDS,
  makeSpace, pop, sink, stacks, turns, waitAt, walks, worlds
};
import package::paths::moment::enterMoment;

// The rays that have ended since `walkOn` began.
var<private> endedRays: array<u32, RAY_BATCH>;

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
