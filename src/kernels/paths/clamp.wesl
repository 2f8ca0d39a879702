// Firefly clamping, which trades a little of the indirect light for much less noise.
import package::frame::frame;
import package::geometry::arena::largest;

// `bounces` is the number of surfaces that the light has scattered from.
fn clamped(radiance: vec3f, bounces: u32) -> vec3f {
  if (frame.clampRadiance == 0.0 || bounces < 2u) { return radiance; }
  return radiance * (frame.clampRadiance / max(largest(radiance), frame.clampRadiance));
}
