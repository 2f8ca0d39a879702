// The camera as a source of rays, with the film as their sink.
import package::film::background::{BackgroundSum, addBackgroundSum, withBackgroundSample};
import package::film::pixel_filter::{filterOffset, onCircle};
import package::film::record::IS_TRANSPARENT;
import package::film::sink::addToFilm;
import package::frame::flatIndex;
import package::geometry::instances::Affine;
import package::geometry::ray::Ray;
import package::integrator::vacancy::{Birth, birthOf, itemIn, requeue, startPath, vacancyAt};
import package::lights::direct::environmentRadiance;
import package::paths::state::NO_PIXEL;
import package::queues::queues::QUEUE_WORKGROUP;
import package::queues::work::WorkItem;
import package::sampling::sampler::{SOURCE_DIMENSION, Sampler, sample4};
import package::sources::camera_motion::{MOST_CAMERA_SPANS, cameraSpan, carried};

struct CameraSource {
  // Its axes and place in the recentred world.
  right: vec4f,
  up: vec4f,
  back: vec4f,
  position: vec4f,
  // Takes pixel coordinates to the plane at distance 1, or to the film of an orthographic camera: xy scale, zw offset.
  planeFromPixel: vec4f,
  isOrthographic: u32,
  // Its plane holds longitude and latitude.
  isPanoramic: u32,
  apertureRadius: f32,
  focusDistance: f32,
  // 0 if it stands still.
  motionSpans: u32,
  motionKeys: array<vec4f, 3u * (MOST_CAMERA_SPANS + 1u)>,
}

@group(0) @binding(5) var<uniform> source: CameraSource;

fn cameraRay(pixel: vec2u, u: vec4f) -> Ray {
  let onPlane = (vec2f(vec2i(pixel)) + 0.5 + filterOffset(u.xy)) * source.planeFromPixel.xy + source.planeFromPixel.zw;
  if (source.isPanoramic != 0u) {
    let sines = sin(onPlane.xxyy + vec4f(0.0, 1.570796327, 0.0, 1.570796327));
    let direction = sines.w * (sines.x * source.right - sines.y * source.back) + sines.z * source.up;
    return Ray(source.position.xyz, normalize(direction.xyz));
  }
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

fn cameraKey(row: u32) -> Affine { return Affine(source.motionKeys[row], source.motionKeys[row + 1u], source.motionKeys[row + 2u]); }

fn startFromCamera(birth: Birth) {
  var ray = cameraRay(birth.pixel, sample4(birth.state, SOURCE_DIMENSION));
  if (source.motionSpans != 0u) {
    let span = cameraSpan(birth.state, source.motionSpans);
    ray = carried(ray, cameraKey(u32(span.x)), cameraKey(u32(span.x) + 3u), span.y);
  }
  startPath(birth, ray, vec3f(1.0));
}

// No ray of an open pixel meets anything, so its samples go straight to the film.
fn exposeBackground(birth: Birth, item: WorkItem) {
  var sum = BackgroundSum();
  for (var i = 0u; !IS_TRANSPARENT && i < item.openSamples; i++) {
    let u = sample4(Sampler(birth.state.stream, reverseBits(item.sample + i)), SOURCE_DIMENSION);
    sum = withBackgroundSample(sum, environmentRadiance(cameraRay(birth.pixel, u).direction));
  }
  addBackgroundSum(birth.tilePixel, sum, item.openSamples);
}

// Puts each finished path on film, and starts a new one in its slot.
// Reads queue:  finished
// Writes queue: rays, while there is work
@compute @workgroup_size(QUEUE_WORKGROUP)
fn regenerate(
  @builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u, @builtin(local_invocation_index) local: u32
) {
  @if(CPU) const isWide = true;
  let vacancy = vacancyAt(flatIndex(id, groups, QUEUE_WORKGROUP));
  if (vacancy.exists) { addToFilm(vacancy.path); }
  if (vacancy.hasWork) {
    let item = itemIn(vacancy);
    var birth = birthOf(vacancy.path, item);
    if (item.openSamples > 0u) {
      exposeBackground(birth, item);
      // The slot comes back for more work on a path that belongs to no pixel.
      birth.tilePixel = NO_PIXEL;
    }
    startFromCamera(birth);
  }
  requeue(vacancy, local);
}
