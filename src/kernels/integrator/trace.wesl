// The two kernels that walk the BVH.
import package::frame::flatIndex;
import package::geometry::query::Query;
import package::geometry::ray::{FAR_AWAY, Hit, NO_HIT};
@if(CPU) import package::geometry::wide4::{Progress, beginWalk, endedRays, walkHit, walkOn, walkQuery};
@if(CPU) import package::geometry::wide4_walks::RAY_BATCH;
@if(!CPU) import package::geometry::wide8::{Walk, beginWalk, stepWalk};
import package::integrator::shadow_ray::{deliverShadow, noteBlocker};
import package::paths::state::{loadShadowReach, storeHit};
import package::queues::queues::{RAY_QUEUE, SHADOW_QUEUE, TRACE_WORKGROUP, addToTail, queueLength, queuedPath};
import package::queues::ray_pool::{RAYS_PER_INVOCATION, RAYS_PER_THREAD_GROUP, RAY_CURSOR};

fn reachOf(query: Query) -> f32 {
  if (!query.isShadow) { return FAR_AWAY; }
  return loadShadowReach(query.path);
}

fn answer(query: Query, hit: Hit) {
  let path = query.path;
  if (!query.isShadow) {
    storeHit(path, hit.word, hit.instance, hit.barycentrics);
  } else if (hit.word == NO_HIT) {
    deliverShadow(path, vec3f(1.0));
  } else {
    noteBlocker(path, hit);
  }
}

// Waiting a few steps lets several invocations change rays together.
const STEPS_PER_REFILL = 4u;

// The CPU's turns are the quicker, the more rays take them. So new ones join when this many have ended.
const RAYS_PER_REFILL = 16u;

// The first invocation of a workgroup takes all its rays.
@if(CPU) fn traceQueue(queue: u32, invocation: u32) {
  if (invocation % TRACE_WORKGROUP != 0u) { return; }
  let isShadow = queue == SHADOW_QUEUE;
  var next = invocation / TRACE_WORKGROUP * RAYS_PER_THREAD_GROUP;
  let end = min(queueLength(queue), next + RAYS_PER_THREAD_GROUP);
  for (var ray = 0u; ray < RAY_BATCH; ray++) { endedRays[ray] = ray; }
  var progress = Progress(0u, RAY_BATCH);
  while (progress.counts != 0u || next < end) {
    for (var at = 0u; at < progress.ended && next < end; at++) {
      let query = Query(queuedPath(queue, next), isShadow);
      progress.counts = beginWalk(progress.counts, endedRays[at], query, reachOf(query));
      next++;
    }
    progress = walkOn(progress.counts, select(RAY_BATCH, RAYS_PER_REFILL, next < end), isShadow);
    for (var at = 0u; at < progress.ended; at++) { answer(walkQuery(endedRays[at], isShadow), walkHit(endedRays[at])); }
  }
}
@else fn traceQueue(queue: u32, first: u32) {
  let count = queueLength(queue);
  var walk: Walk;
  var taken = 0u;
  var isIdle = true;
  loop {
    if (isIdle) {
      if (taken == RAYS_PER_INVOCATION) { break; }
      let slot = addToTail(RAY_CURSOR, 1u);
      if (slot >= count) { break; }
      taken++;
      let query = Query(queuedPath(queue, slot), queue == SHADOW_QUEUE);
      walk = beginWalk(query, reachOf(query));
      isIdle = false;
    }
    walk.query.isShadow = queue == SHADOW_QUEUE;
    for (var i = 0u; i < STEPS_PER_REFILL && !isIdle; i++) { isIdle = stepWalk(&walk); }
    if (isIdle) { answer(walk.query, walk.hit); }
  }
}

// Finds the nearest surface along each ray.
// Reads queue: rays
// Path state:  reads origin, direction; writes hit
@compute @workgroup_size(TRACE_WORKGROUP)
fn intersectClosest(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
  traceQueue(RAY_QUEUE, flatIndex(id, groups, TRACE_WORKGROUP));
}

// Lets the light of each shadow ray through if nothing is in its way.
// Reads queue: shadows
// Path state:  reads the shadow fields; adds to radiance, or flags the ray for crossShadow
@compute @workgroup_size(TRACE_WORKGROUP)
fn intersectShadow(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
  traceQueue(SHADOW_QUEUE, flatIndex(id, groups, TRACE_WORKGROUP));
}
