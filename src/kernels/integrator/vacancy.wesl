// The integrator's side of `regenerate`, which every source of rays has: sources/camera.wesl shows the four steps.
// No other kernel knows where a path came from or where its radiance goes.
import package::film::record::HAS_GROUND;
import package::frame::frame;
import package::geometry::ray::Ray;
import package::geometry::shutter::HAS_MOTION;
import package::materials::interior::HAS_INTERIORS;
import package::media::medium::CAMERA_MEDIUM;
import package::paths::moment::sampleInPhase;
import package::paths::state::{
  PATH_IDLE, PATH_SEE_THROUGH, storeDirection, storeGround, storeIdentity, storeInterior, storeOrigin, storeRadiance,
  storeThroughput
};
import package::queues::queues::{FINISHED_QUEUE, NO_QUEUE, RAY_QUEUE, enqueue, queueLength, queuedPath, queues};
import package::queues::work::{WorkItem, workItem};
import package::sampling::sampler::{Sampler, makeSampler};

// The slot of a path that has finished. At the start of a range it holds none, and its pixel is NO_PIXEL.
struct Vacancy {
  // False past the end of the queue.
  exists: bool,
  hasWork: bool,
  path: u32,
  item: u32,
}

fn vacancyAt(slot: u32) -> Vacancy {
  if (slot >= queueLength(FINISHED_QUEUE)) { return Vacancy(false, false, 0u, 0u); }
  return Vacancy(true, slot < queues.itemCount, queuedPath(FINISHED_QUEUE, slot), queues.firstItem + slot);
}

// What a source makes a ray from.
struct Birth {
  path: u32,
  // In the picture, and counted within the tile.
  pixel: vec2u,
  tilePixel: u32,
  state: Sampler,
}

fn birthOf(path: u32, item: WorkItem) -> Birth {
  let pixel = frame.tileOrigin + item.pixel;
  var state = makeSampler(pixel.x + pixel.y * 0x10000u, item.sample, frame.seed);
  if (HAS_MOTION) { state.reversedSample = reverseBits(sampleInPhase(state.stream, item.sample)); }
  return Birth(path, pixel, item.pixel.x + item.pixel.y * frame.tileSize.x, state);
}

fn itemIn(vacancy: Vacancy) -> WorkItem { return workItem(vacancy.item, vec2u(queues.coveredPixels, queues.openPixels)); }

fn birthIn(vacancy: Vacancy) -> Birth { return birthOf(vacancy.path, itemIn(vacancy)); }

// Gives every field that is read before it is written its first value.
fn startPath(birth: Birth, ray: Ray, throughput: vec3f) {
  let path = birth.path;
  storeOrigin(path, ray.origin, 0u);
  storeDirection(path, ray.direction, PATH_SEE_THROUGH);
  storeThroughput(path, throughput, 0.0);
  storeRadiance(path, vec3f(0.0), 0.0);
  storeIdentity(path, birth.state.stream, birth.state.reversedSample, birth.tilePixel, CAMERA_MEDIUM);
  if (HAS_INTERIORS) { storeInterior(path, vec2u(0u)); }
  if (HAS_GROUND) { storeGround(path, 0.0, 0.0); }
}

// Every invocation must call it, as it does `enqueue`.
fn requeue(vacancy: Vacancy, local: u32) {
  if (vacancy.exists && !vacancy.hasWork) { storeDirection(vacancy.path, vec3f(0.0), PATH_IDLE); }
  enqueue(select(NO_QUEUE, RAY_QUEUE, vacancy.hasWork), NO_QUEUE, vacancy.path, local);
}
