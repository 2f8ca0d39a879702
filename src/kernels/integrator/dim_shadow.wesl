// Takes from each shadow ray what the volumes on its way stop, before it is traced.
// Reads queue: shadows
// Path state:  reads identity; reads and writes the shadow fields
import package::frame::flatIndex;
import package::integrator::shadow_ray::isFromGround;
import package::materials::extras::HAS_INTERFACES;
import package::media::medium::{MEDIUM_NUMBER, seedOfPath};
import package::media::volume::{draw, seedOfRay, stretchOf, throughVolumes};
import package::paths::state::{
  loadShadowDirection, loadShadowMedium, loadShadowOrigin, loadShadowRadiance, loadShadowReach, setShadowFlags, setShadowRadiance,
  setShadowReach
};
import package::queues::queues::{QUEUE_WORKGROUP, SHADOW_QUEUE, queueLength, queuedPath};

fn dim(path: u32) {
  let origin = loadShadowOrigin(path);
  let direction = loadShadowDirection(path);
  var seed = seedOfPath(path, seedOfRay(origin, direction));
  // Past interfaces only crossShadow knows the medium, and so the volumes that are confined to it.
  let medium = select(loadShadowMedium(path) & MEDIUM_NUMBER, 0u, HAS_INTERFACES || isFromGround(path));
  let left = throughVolumes(stretchOf(origin, direction, loadShadowReach(path)), medium, true, ~seed);
  if (!isFromGround(path)) {
    setShadowRadiance(path, loadShadowRadiance(path) * left);
    if (any(left > vec3f(0.0))) { return; }
  } else if (3.0 * draw(&seed).choice < dot(left, vec3f(1.0))) {
    return;
  }
  // It goes nowhere and brings nothing, so the floor's light stays blocked.
  setShadowFlags(path, 0u);
  setShadowRadiance(path, vec3f(0.0));
  setShadowReach(path, 0.0);
}

@compute @workgroup_size(QUEUE_WORKGROUP)
fn dimShadow(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
  let slot = flatIndex(id, groups, QUEUE_WORKGROUP);
  if (slot < queueLength(SHADOW_QUEUE)) { dim(queuedPath(SHADOW_QUEUE, slot)); }
}
