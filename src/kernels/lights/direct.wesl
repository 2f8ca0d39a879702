// Direct light, as the integrator sees it: one light sample at each surface, and the MIS weights of the light that the
// scattered ray finds instead. A bsdfPdf of 0 stands for a delta lobe.
import package::geometry::surface::Surface;
import package::lights::distant::{HAS_DIRECTIONAL_LAMPS, distantRadiance};
import package::lights::environment::{HAS_ENVIRONMENT_MAP, HORIZON_MARGIN, directionToMap, environmentTint, mapRadiance};
import package::lights::lamps::{HAS_AREA_LAMPS, HAS_POINT_LAMPS, areaLampsAlong};
import package::lights::light_sample::scatteredWeight;
import package::lights::receiver::{Receiver, receiverFacing};
import package::lights::selection::{hasTree, receiverAt, sampleLights, treeShare};
import package::lights::tree::SAMPLES_EMITTERS;
import package::lights::triangles::trianglePdf;
import package::materials::bsdf::{Bsdf, BsdfValue, bsdfEval};
import package::materials::record::HAS_NORMAL_MAPS;
import package::sampling::sampler::{LIGHT_DIMENSION, Sampler, sampleAtBounce};

struct DirectSample {
  wiWorld: vec3f,
  // It stops short of the light itself.
  distance: f32,
  // What reaches the viewer if nothing is in the way. At 0 no shadow ray is needed.
  radiance: vec3f,
  lightPdf: f32,
  bsdfPdf: f32,
}

// A normal map would give each sample of a pixel another table of the environment, and so undo their stratification.
// The mesh's own normal serves instead wherever its margin takes in all that the triangle can see.
fn samplingNormal(surface: Surface, bsdf: Bsdf) -> vec3f {
  if (!HAS_NORMAL_MAPS || HAS_DIRECTIONAL_LAMPS || hasTree()) { return bsdf.normalWorld; }
  let agreement = dot(surface.normalWorld, bsdf.geometricNormal);
  return select(bsdf.normalWorld, surface.normalWorld * sign(agreement), agreement * agreement > 1.0 - HORIZON_MARGIN * HORIZON_MARGIN);
}

fn makeReceiver(surface: Surface, bsdf: Bsdf, bounce: u32) -> Receiver {
  var seesBehind = bsdf.transmits;
  if (HAS_POINT_LAMPS || HAS_DIRECTIONAL_LAMPS) {
    // No scattered ray finds these, so none may be ruled out that a lobe with a normal of its own can see.
    var agreement = dot(bsdf.ggx.normal, bsdf.normalWorld);
    if (bsdf.chances.clearcoat > 0.0) { agreement = min(agreement, dot(bsdf.clearcoat.ggx.normal, bsdf.normalWorld)); }
    seesBehind |= agreement < 0.99999;
  }
  return receiverAt(surface.positionWorld, samplingNormal(surface, bsdf), seesBehind, bounce > 0u);
}

// It takes a pointer so that the CPU's compiler inlines it, however often it is used.
fn scatteringToward(bsdf: ptr<function, Bsdf>, wiWorld: vec3f) -> BsdfValue { return bsdfEval(*bsdf, wiWorld); }

// Leaves MIS to the caller, which may scatter by more than the BSDF.
fn sampleUnweighted(receiver: Receiver, bsdf: Bsdf, state: Sampler, bounce: u32) -> DirectSample {
  let light = sampleLights(receiver, sampleAtBounce(state, LIGHT_DIMENSION, bounce));
  if (!(light.misPdf > 1e-30)) { return DirectSample(light.wiWorld, light.distance, vec3f(0.0), 0.0, 0.0); }
  var lit = bsdf;
  let scattering = scatteringToward(&lit, light.wiWorld);
  return DirectSample(light.wiWorld, light.distance, light.radianceOverPdf * scattering.value, light.misPdf, scattering.pdfSolidAngle);
}

// What a camera ray sees behind the scene.
fn environmentRadiance(wiWorld: vec3f) -> vec3f {
  if (!HAS_ENVIRONMENT_MAP) { return environmentTint(); }
  return environmentTint() * mapRadiance(directionToMap(wiWorld));
}

// The weighted light on a scattered ray that leaves the scene.
fn escapedRadiance(receiver: Receiver, wiWorld: vec3f, bsdfPdf: f32) -> vec3f {
  return distantRadiance(receiver, receiverFacing(receiver), 1.0 - treeShare(receiver), wiWorld, bsdfPdf);
}

// The weight of the emission where a scattered ray meets a triangle.
fn emitterWeight(receiver: Receiver, instance: u32, triangle: u32, wiWorld: vec3f, hitDistance: f32, bsdfPdf: f32) -> f32 {
  let share = treeShare(receiver);
  if (!SAMPLES_EMITTERS || bsdfPdf <= 0.0 || share <= 0.0) { return 1.0; }
  let pdf = trianglePdf(receiver.positionWorld, receiverFacing(receiver), instance, triangle, wiWorld, hitDistance);
  return scatteredWeight(bsdfPdf, share * pdf);
}

// The weighted light of the area lamps that a scattered ray passes through.
fn areaLampRadiance(receiver: Receiver, wiWorld: vec3f, maxDistance: f32, bsdfPdf: f32) -> vec3f {
  if (!HAS_AREA_LAMPS) { return vec3f(0.0); }
  return areaLampsAlong(receiver.positionWorld, receiverFacing(receiver), treeShare(receiver), wiWorld, maxDistance, bsdfPdf);
}
