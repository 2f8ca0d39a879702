// Henyey and Greenstein's phase function. `direction` is the way that the path was going, so g > 0 scatters forward.
import package::geometry::shapes::aroundAxis;

// It is its own density per steradian.
fn phase(g: f32, direction: vec3f, wiWorld: vec3f) -> f32 {
  // This is 1 + g^2 - 2 g cos, without its cancellation at the peak.
  let apart = wiWorld - g * direction;
  let squared = dot(apart, apart);
  return 0.07957747155 * (1.0 - g * g) / (squared * sqrt(squared));
}

// The usual inverse, multiplied out so that it does not divide by g.
fn samplePhase(g: f32, direction: vec3f, u: vec2f) -> vec3f {
  let below = 1.0 - g + 2.0 * g * u.x;
  let versine = 2.0 * (1.0 - u.x) * (1.0 - g) * (1.0 - g) * (1.0 + g * u.x) / (below * below);
  return aroundAxis(direction, min(versine, 2.0), u.y);
}
