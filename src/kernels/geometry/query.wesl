// A path's question to the BVH: which ray it asks about, and which triangles count.
import package::frame::frame;
import package::geometry::ray::{Hit, Ray, TRIANGLE_ALPHA, TRIANGLE_CAMERA_ONLY, TRIANGLE_FRONT_ONLY, TRIANGLE_NUMBER};
import package::geometry::section::{HAS_SECTION, keptStretch};
import package::geometry::surface::surfacePoint;
import package::materials::material::materialOpacity;
import package::paths::state::{
  FIELD_DIRECTION, FIELD_ORIGIN, FIELD_SHADOW_DIRECTION, FIELD_SHADOW_ORIGIN, PATH_BOUNCES, loadFloats, loadSampler, loadWord
};
import package::sampling::sampler::sample1;

override HAS_ALPHA: bool = true;
override HAS_CULLING: bool = true;
// For a kernel whose shadow rays go on past some surfaces, and so need the nearest.
override ORDERS_SHADOWS: bool = false;
// For a kernel that weighs by itself the blended surfaces on a ray through a pixel's centre.
override MEETS_ALL_VEILS: bool = false;

struct Query {
  path: u32,
  isShadow: bool,
}

fn takesAnyHit(isShadow: bool) -> bool { return isShadow && !ORDERS_SHADOWS; }

fn originField(query: Query) -> u32 { return select(FIELD_ORIGIN, FIELD_SHADOW_ORIGIN, query.isShadow); }
fn directionField(query: Query) -> u32 { return select(FIELD_DIRECTION, FIELD_SHADOW_DIRECTION, query.isShadow); }

fn storedRay(query: Query) -> Ray {
  return Ray(loadFloats(query.path, originField(query)).xyz, loadFloats(query.path, directionField(query)).xyz);
}

// Under a section, it starts where it comes into what is kept.
fn queryRay(query: Query) -> Ray {
  let ray = storedRay(query);
  if (!HAS_SECTION) { return ray; }
  return Ray(ray.origin + keptStretch(ray).x * ray.direction, ray.direction);
}

// How far `queryRay` goes, if the stored ray goes `maxDistance`. Negative if it meets nothing.
fn keptReach(query: Query, maxDistance: f32) -> f32 {
  if (!HAS_SECTION) { return maxDistance; }
  let kept = keptStretch(storedRay(query));
  return min(kept.y, maxDistance) - kept.x;
}

fn countsAsHit(query: Query, hit: Hit, isFront: bool) -> bool {
  if (!(HAS_ALPHA || HAS_CULLING) || hit.word < TRIANGLE_CAMERA_ONLY) { return true; }
  let bounces = loadWord(query.path, directionField(query), 3u) & PATH_BOUNCES;
  if (HAS_CULLING) {
    let fromCamera = bounces == 0u && !query.isShadow;
    let kind = hit.word & TRIANGLE_FRONT_ONLY;
    let passesBack = kind == TRIANGLE_FRONT_ONLY || (fromCamera && kind != 0u);
    if ((passesBack && !isFront) || (kind == TRIANGLE_CAMERA_ONLY && !fromCamera)) { return false; }
  }
  if (!HAS_ALPHA || hit.word < TRIANGLE_ALPHA) { return true; }
  let triangle = hit.word & TRIANGLE_NUMBER;
  let opacity = materialOpacity(surfacePoint(hit.instance, triangle, hit.barycentrics), -queryRay(query).direction);
  if (opacity <= 0.0 || opacity >= 1.0) { return opacity > 0.0; }
  // A single ray through the pixel's centre would make speckle of a blend.
  if (frame.filterDeviation < 0.0) { return MEETS_ALL_VEILS || opacity >= 0.5; }
  // The number belongs to this ray and triangle, so a triangle that lies in several leaves gives one answer.
  let key = triangle * 0x9e3779b9u + hit.instance * 0x85ebca6bu + (2u * bounces + u32(query.isShadow)) * 0xc2b2ae35u;
  return sample1(loadSampler(query.path), key) < opacity;
}
