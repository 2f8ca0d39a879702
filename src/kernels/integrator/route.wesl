// Sends each traced path to the kernels that its hit needs. Tracing cannot: its invocations end at different times.
// It goes through the pool and not the ray queue, which puts all later queues back in the pool's order: their
// kernels then read neighbouring paths together, and run two to three times as fast on a GPU.
// Writes queues: surfaces, media, rays or finished; and misses, emitters or neither
// Path state:    reads hit, flags; and what backdrop.wesl does
import package::frame::{flatIndex, frame};
import package::geometry::ray::{NO_HIT, TRIANGLE_EMISSIVE};
import package::integrator::backdrop::{HAS_MIRROR_GROUND, HAS_PROJECTED_GROUND, meetBackdrop};
import package::lights::lamps::HAS_AREA_LAMPS;
import package::media::medium::{HAS_MEDIA, IN_MEDIUM};
import package::paths::state::{PATH_IDLE, loadBounces, loadFlags, loadHitInstance, loadHitWord};
import package::queues::queues::{EMITTER_QUEUE, FINISHED_QUEUE, MISS_QUEUE, NO_QUEUE, QUEUE_WORKGROUP, RAY_QUEUE, SURFACE_QUEUE, enqueue};

@compute @workgroup_size(QUEUE_WORKGROUP)
fn routeHits(
  @builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u, @builtin(local_invocation_index) local: u32
) {
  let path = flatIndex(id, groups, QUEUE_WORKGROUP);
  var next = NO_QUEUE;
  var light = NO_QUEUE;
  if (path < frame.poolSize && loadFlags(path) != PATH_IDLE) {
    let word = loadHitWord(path);
    let bounces = loadBounces(path);
    let glows = ((word & TRIANGLE_EMISSIVE) != 0u) | ((HAS_AREA_LAMPS && !HAS_MEDIA) & (bounces > 0u));
    next = select(SURFACE_QUEUE, FINISHED_QUEUE, (word == NO_HIT) | (bounces > frame.maxBounces));
    light = select(select(NO_QUEUE, EMITTER_QUEUE, glows), MISS_QUEUE, word == NO_HIT);
    if (HAS_MEDIA && word == IN_MEDIUM) { next = loadHitInstance(path); }
    if ((HAS_MIRROR_GROUND || HAS_PROJECTED_GROUND) && word == NO_HIT && meetBackdrop(path)) {
      next = RAY_QUEUE;
      light = NO_QUEUE;
    }
  }
  enqueue(next, light, path, local);
}
