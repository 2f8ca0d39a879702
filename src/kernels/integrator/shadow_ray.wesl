// The two ends that a shadow ray can come to.
import package::film::record::HAS_GROUND;
import package::geometry::ray::{Hit, TRIANGLE_NUMBER};
import package::geometry::surface::surfacePoint;
import package::integrator::windows::{HAS_WINDOWS, paneThickness};
import package::materials::fresnel::meanChannel;
import package::materials::pane::{HAS_PANES, isPane};
import package::paths::state::{
  PATH_FROM_GROUND, PATH_MET_PANE, addRadiance, loadGroundBlocked, loadShadowFlags, loadShadowMedium, loadShadowRadiance,
  setGroundBlocked, setShadowFlags
};

fn isFromGround(path: u32) -> bool { return HAS_GROUND && (loadShadowFlags(path) & PATH_FROM_GROUND) != 0u; }

// Not from inside a solid, where a pane would bend it by other indices.
fn passesPanes(path: u32) -> bool {
  return HAS_PANES && (isFromGround(path) || (HAS_WINDOWS && (loadShadowMedium(path) >> 16u) == 0u));
}

// It has reached its light, through whatever lets `transmittance` pass.
fn deliverShadow(path: u32, transmittance: vec3f) {
  if (isFromGround(path)) {
    // A shadow on the floor has no colour.
    setGroundBlocked(path, loadGroundBlocked(path) * saturate(meanChannel(1.0 - transmittance)));
  } else {
    addRadiance(path, loadShadowRadiance(path) * transmittance);
  }
}

// It has met something, which need not be the nearest. Only behind a pane may there be light yet.
fn noteBlocker(path: u32, hit: Hit) {
  if (!passesPanes(path)) { return; }
  let material = surfacePoint(hit.instance, hit.word & TRIANGLE_NUMBER, hit.barycentrics).material;
  if (isPane(material) || paneThickness(material) > 0.0) { setShadowFlags(path, loadShadowFlags(path) | PATH_MET_PANE); }
}
