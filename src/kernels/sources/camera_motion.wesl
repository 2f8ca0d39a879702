// A camera that moves while the shutter is open makes its rays where it starts, and then carries them along.
import package::geometry::instances::{Affine, apply};
import package::geometry::ray::Ray;
import package::paths::moment::timeOf;
import package::sampling::sampler::Sampler;

const MOST_CAMERA_SPANS = 64u;

// Where the time lies among the keys: the first row of the one before it, and the share of the next.
fn cameraSpan(state: Sampler, spans: u32) -> vec2f {
  let place = timeOf(state) * f32(i32(spans));
  return vec2f(3.0 * floor(place), fract(place));
}

fn carried(ray: Ray, before: Affine, after: Affine, share: f32) -> Ray {
  let m = Affine(mix(before.x, after.x, share), mix(before.y, after.y, share), mix(before.z, after.z, share));
  return Ray(apply(m, vec4f(ray.origin, 1.0)), normalize(apply(m, vec4f(ray.direction, 0.0))));
}
