// Sends each traced path to the stages that its hit needs. Tracing cannot: its invocations end at different times.
// Reads queue:   rays
// Writes queues: surfaces or finished; and misses, emitters or neither
// Path state:    reads hit, flags
import package::frame::{flatIndex, frame};
import package::geometry::ray::{NO_HIT, TRIANGLE_EMISSIVE};
import package::lights::lamps::HAS_AREA_LAMPS;
import package::paths::state::{FIELD_HIT, PATH_BOUNCES, loadFlags, loadWord};
import package::queues::queues::{
  EMITTER_QUEUE, FINISHED_QUEUE, MISS_QUEUE, NO_QUEUE, RAY_QUEUE, STAGE_WORKGROUP, SURFACE_QUEUE, enqueue, queueLength, queuedPath
};

@compute @workgroup_size(STAGE_WORKGROUP)
fn routeHits(
  @builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u, @builtin(local_invocation_index) local: u32
) {
  let slot = flatIndex(id, groups, STAGE_WORKGROUP);
  var path = 0u;
  var next = NO_QUEUE;
  var light = NO_QUEUE;
  if (slot < queueLength(RAY_QUEUE)) {
    path = queuedPath(RAY_QUEUE, slot);
    let word = loadWord(path, FIELD_HIT, 0u);
    let bounces = loadFlags(path) & PATH_BOUNCES;
    let glows = ((word & TRIANGLE_EMISSIVE) != 0u) | (HAS_AREA_LAMPS & (bounces > 0u));
    next = select(SURFACE_QUEUE, FINISHED_QUEUE, (word == NO_HIT) | (bounces > frame.maxBounces));
    light = select(select(NO_QUEUE, EMITTER_QUEUE, glows), MISS_QUEUE, word == NO_HIT);
  }
  enqueue(next, light, path, local);
}
