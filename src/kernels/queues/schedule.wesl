// The small kernels between those of the integrator. They let the device run round after round without asking the host.
import package::frame::{flatIndex, frame};
import package::paths::state::{NO_PIXEL, setPixel};
import package::queues::queues::{
  FINISHED_QUEUE, QUEUES_IN_USE, QUEUE_COUNT, QUEUE_WORKGROUP, RAY_QUEUE, SHADOW_QUEUE, SURFACE_QUEUE, SURFACE_WORKGROUP,
  entryIndex, queues, replaceTail
};
import package::queues::ray_pool::{RAY_CURSOR, traceGroups};
import package::queues::work::{pixelCounts, samplesBefore, stealWork, work};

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
  queues.lengths[queue] = count;
  queues.totals[queue] += count;
  let size = select(QUEUE_WORKGROUP, SURFACE_WORKGROUP, queue == SURFACE_QUEUE);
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
@compute @workgroup_size(QUEUE_WORKGROUP)
fn initPaths(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
  let path = flatIndex(id, groups, QUEUE_WORKGROUP);
  if (path >= frame.poolSize) { return; }
  setPixel(path, NO_PIXEL);
  queues.entries[entryIndex(FINISHED_QUEUE, path)] = path;
  if (path < QUEUE_COUNT) { _ = replaceTail(path, select(0u, frame.poolSize, path == FINISHED_QUEUE)); }
  if (path == 0u) { atomicStore(&work.nextItem, 0u); }
}

// Before the shadow rays and the source. One add takes the work for all the paths that have ended.
@compute @workgroup_size(1)
fn sealShading() {
  _ = sealRayQueue(SHADOW_QUEUE);
  let items = stealWork(sealQueue(FINISHED_QUEUE));
  queues.firstItem = items.x;
  queues.itemCount = items.y;
  // The source reads the counts from here: an atomic load in every invocation would queue up on one address.
  let counts = pixelCounts();
  queues.coveredPixels = counts.x;
  queues.openPixels = counts.y;
  if (items.y > 0u) { queues.startedPaths += samplesBefore(items.x + items.y, counts) - samplesBefore(items.x, counts); }
}

// After the source, which has put every finished path in its sink: with no ray left, the wavefront has drained.
@compute @workgroup_size(1)
fn sealRays() {
  queues.busy = min(sealRayQueue(RAY_QUEUE), 1u);
  // Routing looks at every slot.
  launches[RAY_QUEUE] = folded(queues.busy * ((frame.poolSize + QUEUE_WORKGROUP - 1u) / QUEUE_WORKGROUP));
  queues.rounds += queues.busy;
}

@compute @workgroup_size(1)
fn sealHits() {
  for (var queue = SURFACE_QUEUE; queue < QUEUES_IN_USE; queue++) { _ = sealQueue(queue); }
}
