// The cut: nothing that lies above the section's plane is there.
import package::geometry::arena::{SECTION_ROW, geometryFloats};
import package::geometry::ray::{FAR_AWAY, Ray};

override HAS_SECTION: bool = false;

fn isCutAway(positionWorld: vec3f) -> bool {
  return HAS_SECTION && dot(geometryFloats(SECTION_ROW), vec4f(positionWorld, 1.0)) > 0.0;
}

// The distances between which a ray is in what is kept. The second is negative if it never is.
fn keptStretch(ray: Ray) -> vec2f {
  if (!HAS_SECTION) { return vec2f(0.0, FAR_AWAY); }
  let plane = geometryFloats(SECTION_ROW);
  let height = dot(plane, vec4f(ray.origin, 1.0));
  let climb = dot(plane.xyz, ray.direction);
  let crossing = abs(height) / max(abs(climb), 1e-12);
  if (height <= 0.0) { return vec2f(0.0, select(FAR_AWAY, crossing, climb > 0.0)); }
  // Starting a little early keeps rounding from carrying the ray through what lies in the plane.
  return select(vec2f(0.0, -1.0), vec2f(0.999999 * crossing, FAR_AWAY), climb < 0.0);
}
