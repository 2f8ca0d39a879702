// Follows shadow rays from surface to surface, through the interfaces of media and through panes. With interfaces it
// takes the place of intersectShadow. Without, it comes after that, for the few rays that have met a pane.
// Reads queue: shadows
// Path state:  reads and writes the shadow fields; adds to radiance
import package::frame::flatIndex;
import package::geometry::query::Query;
import package::geometry::ray::{NO_HIT, TRIANGLE_NUMBER};
import package::geometry::surface::{Surface, rayOriginWorld, surfaceAt};
@if(CPU) import package::geometry::wide4::traverse;
@if(!CPU) import package::geometry::wide8::traverse;
import package::integrator::shadow_ray::{deliverShadow, isFromGround, passesPanes};
import package::integrator::windows::{HAS_SOLID_PANES, entersPane, leavesPane, paneThickness};
import package::materials::bsdf::makeBsdf;
import package::materials::extras::{HAS_INTERFACES, isInterface};
import package::materials::glass::{glassSplit, refractThrough};
import package::materials::interior::interiorTransmittance;
import package::materials::mix::chooseFromMix;
import package::materials::pane::{isPane, paneTransmittance};
import package::media::medium::{MEDIUM_NUMBER, mediumBeyond, mediumIn, transmittance};
import package::paths::moment::enterMoment;
import package::paths::state::{
  PATH_MET_PANE, loadShadowDirection, loadShadowFlags, loadShadowMedium, loadShadowOrigin, loadShadowReach, storeShadowOrigin
};
import package::queues::queues::{QUEUE_WORKGROUP, SHADOW_QUEUE, queueLength, queuedPath};

const MOST_CROSSINGS = 128u;

// A shadow ray goes straight through a solid pane, and takes the losses of the ray that would be bent there.
struct Slab {
  // 0 outside.
  solids: u32,
  entryWorld: vec3f,
  entryNormal: vec3f,
  bentWorld: vec3f,
}

// Enters a slab or leaves it, and gives what passes.
fn crossFace(slab: ptr<function, Slab>, surface: Surface, direction: vec3f) -> vec3f {
  let before = *slab;
  let isInside = before.solids != 0u;
  let bsdf = makeBsdf(surface, -select(direction, before.bentWorld, isInside), vec2u(before.solids, 0u));
  var passing = glassSplit(bsdf.glass, dot(bsdf.wo, bsdf.geometricNormal)).refracted;
  if (isInside) {
    if (!leavesPane(surface, bsdf, before.entryWorld, before.entryNormal)) { return vec3f(0.0); }
    let depth = dot(surface.positionWorld - before.entryWorld, before.entryNormal);
    passing *= interiorTransmittance(bsdf.interior, abs(depth / dot(before.bentWorld, before.entryNormal)));
  } else if (!entersPane(surface, bsdf)) {
    return vec3f(0.0);
  }
  *slab = Slab(bsdf.stackBehind, surface.positionWorld, bsdf.geometricNormal, refractThrough(bsdf.geometricNormal, bsdf.wo, bsdf.glass.eta));
  return passing;
}

fn followShadow(path: u32) {
  enterMoment(path);
  let direction = loadShadowDirection(path);
  // Without interfaces the ray stays in one medium, which has taken its share already. Media cast no shadow on the floor.
  let isInMedia = HAS_INTERFACES && !isFromGround(path);
  let solid = loadShadowMedium(path) >> 16u;
  var medium = loadShadowMedium(path) & MEDIUM_NUMBER;
  var left = vec3f(1.0);
  var slab: Slab;
  for (var crossing = 0u; crossing < MOST_CROSSINGS; crossing++) {
    let origin = loadShadowOrigin(path);
    let end = loadShadowReach(path);
    let hit = traverse(Query(path, true), end);
    if (hit.word == NO_HIT) {
      if (slab.solids != 0u) { return; }
      if (isInMedia) { left *= transmittance(mediumIn(solid, medium), origin, direction, end); }
      deliverShadow(path, left);
      return;
    }
    let surface = surfaceAt(hit.instance, hit.word & TRIANGLE_NUMBER, hit.barycentrics);
    if (!isInterface(surface.point.material)) {
      if (!passesPanes(path)) { return; }
      if (HAS_SOLID_PANES && paneThickness(surface.point.material) > 0.0) {
        left *= crossFace(&slab, surface, direction);
      } else if (slab.solids == 0u && isPane(surface.point.material)) {
        left *= paneTransmittance(chooseFromMix(surface, path), direction, isFromGround(path));
      } else {
        return;
      }
      if (all(left <= vec3f(0.0))) { return; }
    }
    let reach = distance(origin, surface.positionWorld);
    if (isInMedia) {
      left *= transmittance(mediumIn(solid, medium), origin, direction, reach);
      medium = mediumBeyond(surface, medium, direction);
    }
    storeShadowOrigin(path, rayOriginWorld(surface, direction), end - reach - 2.0 * surface.clearance);
  }
}

@compute @workgroup_size(QUEUE_WORKGROUP)
fn crossShadow(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
  let slot = flatIndex(id, groups, QUEUE_WORKGROUP);
  if (slot >= queueLength(SHADOW_QUEUE)) { return; }
  let path = queuedPath(SHADOW_QUEUE, slot);
  if (HAS_INTERFACES || (loadShadowFlags(path) & PATH_MET_PANE) != 0u) { followShadow(path); }
}
