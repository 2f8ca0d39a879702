// The small kernels between the stages. They let the device run round after round without asking the host.
import package::frame::{flatIndex, frame};
import package::media::medium::HAS_MEDIA;
import package::paths::state::{FIELD_IDENTITY, NO_PIXEL, storeWords};
import package::queues::queues::{
  EMITTER_QUEUE, FINISHED_QUEUE, MEDIUM_QUEUE, MISS_QUEUE, QUEUE_COUNT, RAY_QUEUE, SHADOW_QUEUE, STAGE_WORKGROUP, SURFACE_QUEUE,
  SURFACE_WORKGROUP,  counters, entryIndex, queues, replaceTail
};
import package::queues::ray_pool::{RAY_CURSOR, traceGroups};
import package::queues::work::{stealWork, work};

// Workgroup counts: one row for each queue, then one for the kernel that traces a queue of rays.
// A buffer cannot be written by the launch that it sizes, so this one is bound only here.
@group(0) @binding(8) var<storage, read_write> launches: array<vec4u>;
const TRACE_LAUNCH = QUEUE_COUNT;

// A dimension takes at most 65,535 workgroups.
fn folded(groups: u32) -> vec4u {
  let rows = max(1u, (groups + 65534u) / 65535u);
  return vec4u((groups + rows - 1u) / rows, rows, 1u, 0u);
}

fn sealQueue(queue: u32) -> u32 {
  let count = replaceTail(queue, 0u);
  counters.lengths[queue] = count;
  counters.totals[queue] += count;
  let size = select(STAGE_WORKGROUP, SURFACE_WORKGROUP, queue == SURFACE_QUEUE);
  launches[queue] = folded((count + size - 1u) / size);
  return count;
}

fn sealRayQueue(queue: u32) -> u32 {
  let count = sealQueue(queue);
  _ = replaceTail(RAY_CURSOR, 0u);
  launches[TRACE_LAUNCH] = folded(traceGroups(count));
  return count;
}

// Empties the pool and the queues, offers every slot for new work, and rewinds the work.
@compute @workgroup_size(STAGE_WORKGROUP)
fn initPaths(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
  let path = flatIndex(id, groups, STAGE_WORKGROUP);
  if (path >= frame.poolSize) { return; }
  storeWords(path, FIELD_IDENTITY, vec4u(NO_PIXEL));
  queues[entryIndex(FINISHED_QUEUE, path)] = path;
  if (path < QUEUE_COUNT) { _ = replaceTail(path, select(0u, frame.poolSize, path == FINISHED_QUEUE)); }
  if (path == 0u) { atomicStore(&work.nextItem, 0u); }
}

// Before the shadow rays and the camera. One add takes the work for all the paths that have ended.
@compute @workgroup_size(1)
fn sealShading() {
  _ = sealRayQueue(SHADOW_QUEUE);
  let items = stealWork(sealQueue(FINISHED_QUEUE));
  counters.firstItem = items.x;
  counters.itemCount = items.y;
  counters.startedPaths += items.y;
  // The camera reads the count from here: an atomic load in every invocation would queue up on one address.
  counters.pixelCount = atomicLoad(&work.pixelCount);
}

// After the camera, which has put every finished path on film: with no ray left, the wavefront has drained.
@compute @workgroup_size(1)
fn sealRays() {
  counters.busy = min(sealRayQueue(RAY_QUEUE), 1u);
  // Routing looks at every slot.
  launches[RAY_QUEUE] = folded(counters.busy * ((frame.poolSize + STAGE_WORKGROUP - 1u) / STAGE_WORKGROUP));
  counters.rounds += counters.busy;
}

@compute @workgroup_size(1)
fn sealHits() {
  _ = sealQueue(SURFACE_QUEUE);
  _ = sealQueue(MISS_QUEUE);
  _ = sealQueue(EMITTER_QUEUE);
  if (HAS_MEDIA) { _ = sealQueue(MEDIUM_QUEUE); }
}
