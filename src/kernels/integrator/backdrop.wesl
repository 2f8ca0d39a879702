// What the shadow floor does to a ray that has missed the model, before the environment is looked up: it may mirror
// the ray, or send it to the part of the map that lies where the ray meets the ground. Neither counts as a bounce.
// Path state: reads identity, throughput; reads and writes origin, direction
import package::film::pixel_filter::onCircle;
import package::frame::frame;
import package::lights::lamps::HAS_AREA_LAMPS;
import package::paths::state::{
  PATH_BOUNCES, loadDirection, loadFlags, loadOrigin, loadRayPdf, loadSampler, setDirection, setOrigin
};
import package::sampling::sampler::{MIRROR_DIMENSION, sample4};

override HAS_MIRROR_GROUND: bool = false;
override HAS_PROJECTED_GROUND: bool = false;

// Huge for a ray that does not come down on it.
fn distanceToFloor(origin: vec3f, direction: vec3f) -> f32 {
  let height = origin.y - frame.groundCenter.y;
  return select(1e30, height / max(-direction.y, 1e-6), direction.y < -1e-6 && height > 0.0);
}

fn mirrorInFloor(path: u32) -> bool {
  let origin = loadOrigin(path);
  let direction = loadDirection(path);
  let reach = distanceToFloor(origin, direction);
  if ((loadFlags(path) & PATH_BOUNCES) != 0u || reach >= 1e30) { return false; }
  let onFloor = origin + reach * direction;
  let mirror = frame.groundMirror;
  let u = sample4(loadSampler(path), MIRROR_DIMENSION);
  if (u.x >= mirror.x * (1.0 - smoothstep(mirror.z, mirror.w, distance(onFloor.xz, frame.groundCenter.xz)))) { return false; }
  // A facet of Beckmann's distribution. What it would send below the floor is folded back up.
  let slope = mirror.y * sqrt(max(-log(1.0 - 0.999 * u.z), 0.0)) * onCircle(u.w);
  let mirrored = reflect(direction, normalize(vec3f(slope.x, 1.0, slope.y)));
  setOrigin(path, vec3f(onFloor.x, frame.groundCenter.y, onFloor.z));
  setDirection(path, vec3f(mirrored.x, abs(mirrored.y), mirrored.z));
  return true;
}

// The ray becomes the one from where the map was taken to the same point of the floor or the dome. After a bounce that
// is safe only where no light sample is weighed against it, and no lamp lies along it.
fn projectOnGround(path: u32) {
  if ((loadFlags(path) & PATH_BOUNCES) != 0u && (HAS_AREA_LAMPS || loadRayPdf(path) > 0.0)) { return; }
  let origin = loadOrigin(path);
  let direction = loadDirection(path);
  let tripod = frame.groundCenter.xyz + vec3f(0.0, frame.groundDome.x, 0.0);
  let offset = (origin - tripod) / frame.groundDome.y;
  let nearest = -dot(offset, direction);
  let toDome = max(nearest + sqrt(max(1.0 + nearest * nearest - dot(offset, offset), 0.0)), 0.0);
  let reach = min(toDome, distanceToFloor(origin, direction) / frame.groundDome.y);
  setOrigin(path, tripod);
  setDirection(path, normalize(offset + reach * direction));
}

// Gives whether the ray is to be traced again.
fn meetBackdrop(path: u32) -> bool {
  if (HAS_PROJECTED_GROUND) { projectOnGround(path); }
  return HAS_MIRROR_GROUND && mirrorInFloor(path);
}
