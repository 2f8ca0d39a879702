// The pool of work that all wavefronts steal from. An item is one sample of one of the listed pixels. For an open pixel,
// which shows only the background (sources/sift.wesl), it is all the samples that start together.
import package::frame::frame;

struct Work {
  nextItem: atomic<u32>,
  pixelCount: atomic<u32>,
  // The open pixels are the last of the list.
  openCount: atomic<u32>,
  // The others that have been sifted so far.
  coveredCount: atomic<u32>,
}

@group(0) @binding(7) var<storage, read_write> work: Work;
// The tile's pixels that still need samples, as x + 65536 y.
@group(0) @binding(9) var<storage, read_write> pixels: array<u32>;

struct WorkItem {
  pixel: vec2u,
  sample: u32,
  // How many samples an open pixel takes, from that one on; 0 for any other pixel.
  openSamples: u32,
}

// How many of the listed pixels are covered, and how many open.
fn pixelCounts() -> vec2u {
  let openCount = atomicLoad(&work.openCount);
  return vec2u(atomicLoad(&work.pixelCount) - openCount, openCount);
}

// The first of up to `wanted` items that are now the caller's alone, and how many they are.
fn stealWork(wanted: u32) -> vec2u {
  let counts = pixelCounts();
  let sweeps = (frame.sampleCount + frame.samplesInFlight - 1u) / max(frame.samplesInFlight, 1u);
  let total = counts.x * frame.sampleCount + counts.y * sweeps;
  // Looking first keeps the counter from running on and wrapping while the wavefronts drain.
  if (wanted == 0u || atomicLoad(&work.nextItem) >= total) { return vec2u(0u); }
  let first = min(atomicAdd(&work.nextItem, wanted), total);
  return vec2u(first, min(wanted, total - first));
}

// Items run through a pixel's samples in flight, then through the pixels, then on to the next samples.
struct Sweep {
  samplesDone: u32,
  inFlight: u32,
  // How many of its items come before the one in question.
  coveredItems: u32,
  openItems: u32,
  isOpen: bool,
}

fn sweepAt(item: u32, counts: vec2u) -> Sweep {
  let size = counts.x * frame.samplesInFlight + counts.y;
  let sweep = item / size;
  let done = sweep * frame.samplesInFlight;
  let inFlight = min(frame.samplesInFlight, frame.sampleCount - done);
  let rest = item - sweep * size;
  let covered = min(rest, counts.x * inFlight);
  return Sweep(done, inFlight, covered, rest - covered, covered == counts.x * inFlight);
}

// The samples that the items before this one stand for.
fn samplesBefore(item: u32, counts: vec2u) -> u32 {
  let sweep = sweepAt(item, counts);
  return min(sweep.samplesDone, frame.sampleCount) * (counts.x + counts.y) + sweep.coveredItems + sweep.openItems * sweep.inFlight;
}

fn workItem(item: u32, counts: vec2u) -> WorkItem {
  let sweep = sweepAt(item, counts);
  let index = sweep.coveredItems / sweep.inFlight;
  let packed = pixels[index + sweep.openItems];
  let sample = frame.firstSample + sweep.samplesDone + (sweep.coveredItems - index * sweep.inFlight);
  return WorkItem(vec2u(packed & 0xffffu, packed >> 16u), sample, select(0u, sweep.inFlight, sweep.isOpen));
}
