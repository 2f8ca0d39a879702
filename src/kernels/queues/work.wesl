// The pool of work that all wavefronts steal from. An item is one sample of one of the listed pixels.
import package::frame::frame;

struct Work {
  nextItem: atomic<u32>,
  pixelCount: atomic<u32>,
}

@group(0) @binding(7) var<storage, read_write> work: Work;
// The tile's pixels that still need samples, as x + 65536 y.
@group(0) @binding(9) var<storage, read_write> pixels: array<u32>;

struct WorkItem {
  pixel: vec2u,
  sample: u32,
}

// The first of up to `wanted` items that are now the caller's alone, and how many they are.
fn stealWork(wanted: u32) -> vec2u {
  let total = atomicLoad(&work.pixelCount) * frame.sampleCount;
  // Looking first keeps the counter from running on and wrapping while the wavefronts drain.
  if (wanted == 0u || atomicLoad(&work.nextItem) >= total) { return vec2u(0u); }
  let first = min(atomicAdd(&work.nextItem, wanted), total);
  return vec2u(first, min(wanted, total - first));
}

// Items run through a pixel's samples in flight, then through the pixels, then on to the next samples.
fn workItem(item: u32, pixelCount: u32) -> WorkItem {
  let sweep = item / (pixelCount * frame.samplesInFlight);
  let done = sweep * frame.samplesInFlight;
  let inFlight = min(frame.samplesInFlight, frame.sampleCount - done);
  let rest = item - done * pixelCount;
  let index = rest / inFlight;
  let packed = pixels[index];
  return WorkItem(vec2u(packed & 0xffffu, packed >> 16u), frame.firstSample + done + (rest - index * inFlight));
}
