// How the rays of a queue are shared out. On a GPU, an invocation whose ray has ended takes another while its
// neighbours go on (Aila and Laine, "Understanding the Efficiency of Ray Traversal on GPUs", 2009).
import package::queues::queues::{QUEUE_COUNT, TRACE_WORKGROUP};

// The tail that counts the rays taken so far.
const RAY_CURSOR = QUEUE_COUNT;
// Bounded, because some drivers cut long loops short.
const RAYS_PER_INVOCATION = 32u;
// Enough to fill the largest GPUs.
const RESIDENT_GROUPS = 4096u;
// On the CPU, a workgroup takes this many.
const RAYS_PER_THREAD_GROUP = 1024u;

@if(CPU) fn traceGroups(rays: u32) -> u32 { return (rays + RAYS_PER_THREAD_GROUP - 1u) / RAYS_PER_THREAD_GROUP; }
@else fn traceGroups(rays: u32) -> u32 {
  let oneRayEach = (rays + TRACE_WORKGROUP - 1u) / TRACE_WORKGROUP;
  return min(oneRayEach, max(RESIDENT_GROUPS, (oneRayEach + RAYS_PER_INVOCATION - 1u) / RAYS_PER_INVOCATION));
}
