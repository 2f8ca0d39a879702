// The camera as a source of rays, with the film as their sink.
import package::film::pixel_filter::{filterOffset, onCircle};
import package::film::sink::addToFilm;
import package::frame::flatIndex;
import package::geometry::ray::Ray;
import package::integrator::vacancy::{Birth, birthIn, requeue, startPath, vacancyAt};
import package::queues::queues::QUEUE_WORKGROUP;
import package::sampling::sampler::{SOURCE_DIMENSION, sample4};

struct CameraSource {
  // Its axes and place in the recentred world.
  right: vec4f,
  up: vec4f,
  back: vec4f,
  position: vec4f,
  // Takes pixel coordinates to the plane at distance 1, or to the film of an orthographic camera: xy scale, zw offset.
  planeFromPixel: vec4f,
  isOrthographic: u32,
  apertureRadius: f32,
  focusDistance: f32,
}

@group(0) @binding(5) var<uniform> source: CameraSource;

fn cameraRay(pixel: vec2u, u: vec4f) -> Ray {
  let onPlane = (vec2f(vec2i(pixel)) + 0.5 + filterOffset(u.xy)) * source.planeFromPixel.xy + source.planeFromPixel.zw;
  var start = select(vec2f(0.0), onPlane, source.isOrthographic != 0u);
  var slope = onPlane - start;
  if (source.apertureRadius > 0.0) {
    let onLens = source.apertureRadius * sqrt(u.z) * onCircle(u.w);
    start += onLens;
    slope -= onLens / source.focusDistance;
  }
  return Ray(
    (source.position + start.x * source.right + start.y * source.up).xyz,
    normalize((slope.x * source.right + slope.y * source.up - source.back).xyz),
  );
}

fn startFromCamera(birth: Birth) {
  startPath(birth, cameraRay(birth.pixel, sample4(birth.state, SOURCE_DIMENSION)), vec3f(1.0));
}

// Puts each finished path on film, and starts a new one in its slot.
// Reads queue:  finished
// Writes queue: rays, while there is work
@compute @workgroup_size(QUEUE_WORKGROUP)
fn regenerate(
  @builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u, @builtin(local_invocation_index) local: u32
) {
  let vacancy = vacancyAt(flatIndex(id, groups, QUEUE_WORKGROUP));
  if (vacancy.exists) { addToFilm(vacancy.path); }
  if (vacancy.hasWork) { startFromCamera(birthIn(vacancy)); }
  requeue(vacancy, local);
}
