// Puts each finished path on film, and starts a new one in its slot.
// Reads queue:  finished
// Writes queue: rays, while there is work
// Path state:   reads radiance, identity; writes all but the hit and the shadow ray
import package::film::record::{HAS_GROUND, addSample};
import package::frame::{flatIndex, frame};
import package::geometry::ray::Ray;
import package::materials::interior::HAS_INTERIORS;
import package::media::medium::CAMERA_MEDIUM;
import package::paths::state::{
  FIELD_DIRECTION, FIELD_EXTRA, FIELD_IDENTITY, FIELD_ORIGIN, FIELD_RADIANCE, FIELD_THROUGHPUT, NO_PIXEL, PATH_IDLE, PATH_SEE_THROUGH,
  loadFloats, loadWord, loadWords, storeFloats, storeVector, storeWords
};
import package::queues::queues::{FINISHED_QUEUE, NO_QUEUE, RAY_QUEUE, STAGE_WORKGROUP, counters, enqueue, queueLength, queuedPath};
import package::queues::work::{WorkItem, workItem};
import package::sampling::sampler::{makeSampler, sample4};

fn onCircle(turns: f32) -> vec2f { return sin(6.283185307 * turns + vec2f(1.570796327, 0.0)); }

// From the pixel's centre. The Gaussian is drawn by Box and Muller's method, and ends at 3.3 deviations.
fn filterOffset(u: vec2f) -> vec2f {
  if (frame.filterDeviation <= 0.0) { return select(u - 0.5, vec2f(0.0), frame.filterDeviation < 0.0); }
  return frame.filterDeviation * sqrt(max(-2.0 * log(1.0 - 0.9957 * u.x), 0.0)) * onCircle(u.y);
}

fn cameraRay(pixel: vec2u, u: vec4f) -> Ray {
  let onPlane = (vec2f(vec2i(pixel)) + 0.5 + filterOffset(u.xy)) * frame.planeFromPixel.xy + frame.planeFromPixel.zw;
  var start = select(vec2f(0.0), onPlane, frame.isOrthographic != 0u);
  var slope = onPlane - start;
  if (frame.apertureRadius > 0.0) {
    let onLens = frame.apertureRadius * sqrt(u.z) * onCircle(u.w);
    start += onLens;
    slope -= onLens / frame.focusDistance;
  }
  return Ray(
    (frame.cameraPosition + start.x * frame.cameraRight + start.y * frame.cameraUp).xyz,
    normalize((slope.x * frame.cameraRight + slope.y * frame.cameraUp - frame.cameraBack).xyz),
  );
}

fn finishPath(path: u32) {
  let pixel = loadWord(path, FIELD_IDENTITY, 2u);
  if (pixel == NO_PIXEL) { return; }
  var ground = vec2f(0.0);
  if (HAS_GROUND) { ground = bitcast<vec2f>(loadWords(path, FIELD_EXTRA).zw); }
  if (!addSample(pixel, loadFloats(path, FIELD_RADIANCE), ground)) { atomicAdd(&counters.droppedSamples, 1u); }
}

fn startPath(path: u32, item: WorkItem) {
  let pixel = frame.tileOrigin + item.pixel;
  let state = makeSampler(pixel.x + pixel.y * 0x10000u, item.sample, frame.seed);
  let ray = cameraRay(pixel, sample4(state, 0u));
  storeVector(path, FIELD_ORIGIN, ray.origin, 0u);
  storeVector(path, FIELD_DIRECTION, ray.direction, PATH_SEE_THROUGH);
  storeFloats(path, FIELD_THROUGHPUT, vec4f(1.0, 1.0, 1.0, 0.0));
  storeFloats(path, FIELD_RADIANCE, vec4f(0.0));
  storeWords(path, FIELD_IDENTITY, vec4u(state.stream, state.reversedSample, item.pixel.x + item.pixel.y * frame.tileSize.x, CAMERA_MEDIUM));
  if (HAS_INTERIORS || HAS_GROUND) { storeWords(path, FIELD_EXTRA, vec4u(0u)); }
}

@compute @workgroup_size(STAGE_WORKGROUP)
fn regenerate(
  @builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u, @builtin(local_invocation_index) local: u32
) {
  let slot = flatIndex(id, groups, STAGE_WORKGROUP);
  var path = 0u;
  var next = NO_QUEUE;
  if (slot < queueLength(FINISHED_QUEUE)) {
    path = queuedPath(FINISHED_QUEUE, slot);
    finishPath(path);
    if (slot < counters.itemCount) {
      startPath(path, workItem(counters.firstItem + slot, counters.pixelCount));
      next = RAY_QUEUE;
    } else {
      storeWords(path, FIELD_DIRECTION, vec4u(PATH_IDLE));
    }
  }
  enqueue(next, NO_QUEUE, path, local);
}
