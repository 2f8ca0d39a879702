// The queues between kernels, which paths/declarations.ts names. Kernels append to a queue's tail; sealing it fixes its
// length and sizes the launch that reads it. No kernel reads and appends to the same queue, so none needs a second buffer.

const NO_QUEUE = QUEUE_COUNT;

// Every workgroup adds to the same few tails, so the cheaper a kernel, the larger its workgroups.
const QUEUE_WORKGROUP = 256u;
const SURFACE_WORKGROUP = 128u;
const TRACE_WORKGROUP = 64u;

// A CPU thread has its wavefront to itself.
@if(CPU) alias Tally = u32;
@else alias Tally = atomic<u32>;

// A cache line each, since every workgroup adds to them.
struct Tail {
  count: Tally,
  padding: array<u32, 31>,
}

struct Queues {
  // 0 once the wavefront has drained. The device looks at this word.
  busy: u32,
  // The first work item that the finished paths take next, and how many there are for them.
  firstItem: u32,
  itemCount: u32,
  coveredPixels: u32,
  openPixels: u32,
  lengths: array<u32, QUEUE_COUNT>,
  // For statistics; they wrap.
  rounds: u32,
  startedPaths: u32,
  totals: array<u32, QUEUE_COUNT>,
  droppedSamples: atomic<u32>,
  padding: array<u32, 32u - (8u + 2u * QUEUE_COUNT) % 32u>,
  // One more than the queues: where the tracing kernels take their next ray.
  tails: array<Tail, QUEUE_COUNT + 1u>,
  // All above are the counters, which the host reads after each batch of rounds.
  entries: array<u32>,
}

@group(0) @binding(4) var<storage, read_write> queues: Queues;

fn entryIndex(queue: u32, slot: u32) -> u32 { return ((slot >> 6u) * QUEUES_IN_USE + queue) * 64u + (slot & 63u); }
fn queueLength(queue: u32) -> u32 { return queues.lengths[queue]; }
fn queuedPath(queue: u32, slot: u32) -> u32 { return queues.entries[entryIndex(queue, slot)]; }

// Gives the old value.
fn addToTail(queue: u32, count: u32) -> u32 {
  @if(CPU) {
    let old = queues.tails[queue].count;
    queues.tails[queue].count = old + count;
    return old;
  }
  @else { return atomicAdd(&queues.tails[queue].count, count); }
}

fn replaceTail(queue: u32, count: u32) -> u32 {
  @if(CPU) {
    let old = queues.tails[queue].count;
    queues.tails[queue].count = count;
    return old;
  }
  @else { return atomicExchange(&queues.tails[queue].count, count); }
}

@if(!CPU) var<workgroup> groupCounts: array<atomic<u32>, QUEUE_COUNT>;
@if(!CPU) var<workgroup> groupSlots: array<u32, QUEUE_COUNT>;

// Appends a path to up to two queues. A workgroup counts locally and reserves each range with one global add.
// It holds barriers, so every invocation must call it, from uniform control flow.
@if(!CPU) fn enqueue(first: u32, second: u32, path: u32, localIndex: u32) {
  if (localIndex < QUEUE_COUNT) { atomicStore(&groupCounts[localIndex], 0u); }
  workgroupBarrier();
  var ranks = vec2u(0u);
  if (first != NO_QUEUE) { ranks.x = atomicAdd(&groupCounts[first], 1u); }
  if (second != NO_QUEUE) { ranks.y = atomicAdd(&groupCounts[second], 1u); }
  workgroupBarrier();
  if (localIndex < QUEUE_COUNT) {
    let count = atomicLoad(&groupCounts[localIndex]);
    if (count > 0u) { groupSlots[localIndex] = addToTail(localIndex, count); }
  }
  workgroupBarrier();
  if (first != NO_QUEUE) { queues.entries[entryIndex(first, groupSlots[first] + ranks.x)] = path; }
  if (second != NO_QUEUE) { queues.entries[entryIndex(second, groupSlots[second] + ranks.y)] = path; }
}
@else fn enqueue(first: u32, second: u32, path: u32, localIndex: u32) {
  const isSerial = true;
  if (first != NO_QUEUE) { queues.entries[entryIndex(first, addToTail(first, 1u))] = path; }
  if (second != NO_QUEUE) { queues.entries[entryIndex(second, addToTail(second, 1u))] = path; }
}
