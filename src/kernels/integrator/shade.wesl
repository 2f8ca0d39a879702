// Shades each surface that a path has reached: samples a light for a shadow ray, and the BSDF for the next ray.
// Reads queue:   surfaces
// Writes queues: rays or finished; and shadows if the light sample brings anything
// Path state:    reads hit, direction, throughput, identity; writes origin, direction, throughput, the shadow ray
import package::caustics::chain::{CAUSTIC_PDF, HAS_CAUSTICS, casterReceiver, isCaster, isPolished};
import package::frame::flatIndex;
import package::geometry::arena::largest;
import package::geometry::ray::{FAR_AWAY, TRIANGLE_NUMBER};
import package::geometry::surface::{Surface, rayOriginWorld, surfaceAt};
import package::geometry::terminator::liftedOriginWorld;
import package::guide::guide::{boostFlags, boostIn, guidedPdf};
import package::integrator::guided::{beaconsFor, sampleGuided};
@if(CPU) import package::integrator::warm::warmSurfaces;
import package::integrator::windows::{Weighing, weighingPastPanes};
import package::lights::direct::{makeReceiver, sampleUnweighted};
import package::lights::light_sample::misWeight;
import package::materials::bsdf::{Bsdf, BsdfSample, makeBsdf};
import package::materials::interior::{HAS_INTERIORS, innermostSolid, interiorTransmittance};
import package::materials::mix::chooseFromMix;
import package::materials::record::HAS_UNLIT;
import package::media::medium::{HAS_MEDIA, mediumBeyond, pathMedium, storeMedium};
import package::media::shadow::storeShadowInMedium;
import package::paths::clamp::clamped;
import package::paths::moment::enterMoment;
import package::paths::state::{
  PATH_BOUNCES, PATH_GATHERED, PATH_SEE_THROUGH, addRadiance, loadDirection, loadFlags, loadHit, loadInterior, loadOrigin, loadSampler, loadThroughput,
  storeDirection, storeInterior, storeOrigin, storeShadowDirection, storeShadowOrigin, storeShadowRadiance, storeThroughput
};
import package::queues::queues::{
  FINISHED_QUEUE, NO_QUEUE, RAY_QUEUE, SHADOW_QUEUE, SURFACE_QUEUE, SURFACE_WORKGROUP, enqueue, queueLength, queuedPath
};
import package::sampling::sampler::{SCATTER_DIMENSION, sampleAtBounce};

// Transmission that is sharper than this, per steradian, counts as clear glass.
const CLEAR_GLASS_PDF = 50.0;

override ROULETTE_GROWTH: f32 = 0.17;

// The chance that a path goes on. Early bounces light the dark parts of a picture, where noise shows most, so the
// throughput below which paths are thinned out starts at 0, and grows with the square of their number.
fn survival(throughput: vec3f, bounce: u32) -> f32 {
  let level = min(f32(i32(bounce)) * f32(i32(bounce)) * ROULETTE_GROWTH, 1.0);
  let strength = largest(throughput);
  return sqrt(strength / max(max(strength, level), 1e-30));
}

// A ray that leaves a caster, on its way from a surface that has gathered photons, shares its light with them.
fn weighingOf(surface: Surface, bsdf: Bsdf, scattered: BsdfSample, receiverCode: u32, flags: u32) -> Weighing {
  let own = Weighing(scattered.pdfSolidAngle, receiverCode, 0u);
  if (!HAS_CAUSTICS) { return own; }
  if (scattered.pdfSolidAngle > 0.0 && !isPolished(surface, bsdf)) { return Weighing(own.pdfSolidAngle, receiverCode, PATH_GATHERED); }
  if ((flags & PATH_GATHERED) == 0u) { return own; }
  if (!isCaster(surface)) { return Weighing(0.0, receiverCode, PATH_GATHERED); }
  return Weighing(CAUSTIC_PDF, casterReceiver(surface, scattered.wiWorld).code, PATH_GATHERED);
}

// Gives the queues that the path joins.
fn shadePath(path: u32) -> vec2u {
  enterMoment(path);
  let hit = loadHit(path);
  let surface = surfaceAt(hit.instance, hit.word & TRIANGLE_NUMBER, hit.barycentrics);
  let wo = -loadDirection(path);
  var interior = vec2u(0u);
  if (HAS_INTERIORS) { interior = loadInterior(path); }
  let bsdf = makeBsdf(chooseFromMix(surface, path), wo, interior);

  let flags = loadFlags(path);
  let bounce = flags & PATH_BOUNCES;
  var throughput = loadThroughput(path);
  if (HAS_INTERIORS) { throughput *= interiorTransmittance(interior, distance(loadOrigin(path), surface.positionWorld)); }
  if (HAS_UNLIT) { addRadiance(path, clamped(throughput * bsdf.unlitRadiance, bounce)); }
  var next = vec2u(FINISHED_QUEUE, NO_QUEUE);
  if (bsdf.isBlack) { return next; }

  let state = loadSampler(path);
  let receiver = makeReceiver(surface, bsdf, bounce);
  let beacons = beaconsFor(surface.positionWorld, bsdf);
  if (!bsdf.isSmooth && !(HAS_CAUSTICS && (flags & PATH_GATHERED) != 0u && isPolished(surface, bsdf))) {
    var lit = bsdf;
    lit.smoothHorizon = surface.normalWorld * select(sign(dot(surface.normalWorld, bsdf.geometricNormal)), 0.0, bsdf.transmits);
    let direct = sampleUnweighted(receiver, lit, state, bounce);
    var radiance = throughput * direct.radiance;
    var solids = 0u;
    if (HAS_INTERIORS) {
      solids = select(bsdf.stackBehind, interior.x, dot(direct.wiWorld, bsdf.geometricNormal) > 0.0);
      if (direct.distance < FAR_AWAY) { radiance *= interiorTransmittance(vec2u(solids, interior.y), direct.distance); }
    }
    if (any(radiance > vec3f(0.0))) {
      radiance *= misWeight(direct.lightPdf, guidedPdf(beacons, direct.wiWorld, direct.bsdfPdf));
      var origin = rayOriginWorld(surface, direct.wiWorld);
      if (dot(direct.wiWorld, bsdf.geometricNormal) <= 0.0 && !bsdf.transmits) {
        origin = liftedOriginWorld(surface, hit.instance, bsdf.geometricNormal);
      }
      // Moving the origin must not carry the ray's end into the light, either lengthwise or, at a slant, sideways.
      let back = surface.positionWorld - origin;
      let slack = 2.0 * length(back);
      let reach = direct.distance - slack;
      let toLight = normalize(direct.wiWorld + back / max(direct.distance, slack + 1e-30));
      storeShadowOrigin(path, origin, reach);
      storeShadowDirection(path, toLight, bounce);
      storeShadowRadiance(path, clamped(radiance, bounce + 1u), innermostSolid(solids) << 16u);
      if (HAS_MEDIA) {
        let medium = mediumBeyond(surface, pathMedium(path), direct.wiWorld);
        storeShadowInMedium(path, radiance, bounce + 1u, vec4f(origin, reach), toLight, solids, medium);
      }
      next.y = SHADOW_QUEUE;
    }
  }

  let u = sampleAtBounce(state, SCATTER_DIMENSION, bounce);
  let guided = sampleGuided(bsdf, beacons, u.xyz);
  let scattered = guided.scattered;
  let boost = boostIn(flags) * guided.boost;
  throughput *= scattered.weight;
  let chance = survival(throughput * boost, bounce);
  if (u.w < chance) {
    let isClear = scattered.isTransmission & ((scattered.pdfSolidAngle == 0.0) | (scattered.pdfSolidAngle > CLEAR_GLASS_PDF));
    let own = weighingOf(surface, bsdf, scattered, receiver.code, flags);
    let weighing = weighingPastPanes(path, surface, bsdf, scattered, own);
    let kept = select(0u, flags & PATH_SEE_THROUGH, isClear) | own.flags | weighing.flags | boostFlags(boost);
    storeOrigin(path, rayOriginWorld(surface, scattered.wiWorld), weighing.receiverCode);
    storeDirection(path, scattered.wiWorld, (bounce + 1u) | kept);
    storeThroughput(path, throughput / chance, weighing.pdfSolidAngle);
    if (HAS_INTERIORS) { storeInterior(path, scattered.interior); }
    if (HAS_MEDIA) { storeMedium(path, mediumBeyond(surface, pathMedium(path), scattered.wiWorld), 0u); }
    next.x = RAY_QUEUE;
  }
  return next;
}

@compute @workgroup_size(SURFACE_WORKGROUP)
fn shadeSurface(
  @builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u, @builtin(local_invocation_index) local: u32
) {
  @if(CPU) const isWide = true;
  let slot = flatIndex(id, groups, SURFACE_WORKGROUP);
  @if(CPU) warmSurfaces(slot);
  var path = 0u;
  var next = vec2u(NO_QUEUE);
  if (slot < queueLength(SURFACE_QUEUE)) {
    path = queuedPath(SURFACE_QUEUE, slot);
    next = shadePath(path);
  }
  enqueue(next.x, next.y, path, local);
}
