// The light that a traced ray finds by itself.
import package::film::record::IS_TRANSPARENT;
import package::frame::flatIndex;
import package::geometry::ray::{FAR_AWAY, TRIANGLE_EMISSIVE, TRIANGLE_NUMBER};
import package::geometry::surface::{distanceToHit, surfacePoint};
import package::integrator::windows::{areaLampsBetween, reachBehind, receiverBehindPanes};
import package::lights::direct::{emitterWeight, environmentRadiance, escapedRadiance};
import package::materials::extras::meetsDarkSide;
import package::materials::interior::{HAS_INTERIORS, interiorTransmittance};
import package::materials::material::materialEmission;
import package::media::medium::HAS_MEDIA;
import package::paths::clamp::clamped;
import package::paths::moment::enterMoment;
import package::paths::state::{
  FIELD_RADIANCE, PATH_BOUNCES, PATH_SEE_THROUGH, addRadiance, loadBounces, loadDirection, loadFlags, loadFloats, loadHit,
  loadInterior, loadRayPdf, loadThroughput, storeFloats, storeRadiance
};
import package::queues::queues::{EMITTER_QUEUE, MISS_QUEUE, QUEUE_WORKGROUP, queueLength, queuedPath};

fn addEscapedLight(path: u32) {
  enterMoment(path);
  let direction = loadDirection(path);
  let flags = loadFlags(path);
  let bounces = flags & PATH_BOUNCES;
  if (bounces == 0u) {
    let left = loadThroughput(path);
    var seen = vec4f(0.0, 0.0, 0.0, 1.0);
    if (!IS_TRANSPARENT) {
      seen = vec4f(left * environmentRadiance(direction), 1.0);
    } else if (HAS_MEDIA) {
      let clear = min(left.x, min(left.y, left.z));
      seen = vec4f((left - clear) * environmentRadiance(direction), clear);
    }
    // A medium may have glowed on the way.
    if (HAS_MEDIA) { seen += loadFloats(path, FIELD_RADIANCE); }
    storeRadiance(path, seen.xyz, seen.w);
    return;
  }
  let throughput = loadThroughput(path);
  let rayPdf = loadRayPdf(path);
  let receiver = receiverBehindPanes(path, direction);
  // Alpha has no colour, so tinted glass lets its weakest channel through and shows the environment in the rest.
  var clear = 0.0;
  if (IS_TRANSPARENT && (flags & PATH_SEE_THROUGH) != 0u) { clear = min(throughput.x, min(throughput.y, throughput.z)); }
  var radiance = (throughput - clear) * escapedRadiance(receiver, direction, rayPdf);
  // With media, crossMedia has added the area lamps.
  if (!HAS_MEDIA) { radiance += throughput * areaLampsBetween(receiver, direction, reachBehind(path), FAR_AWAY, rayPdf); }
  storeFloats(path, FIELD_RADIANCE, loadFloats(path, FIELD_RADIANCE) + vec4f(clamped(radiance, bounces), clear));
}

// Reads queue: misses
// Path state:  reads origin, direction, throughput; adds to radiance
@compute @workgroup_size(QUEUE_WORKGROUP)
fn shadeEnvironment(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
  @if(CPU) const isWide = true;
  let slot = flatIndex(id, groups, QUEUE_WORKGROUP);
  if (slot < queueLength(MISS_QUEUE)) { addEscapedLight(queuedPath(MISS_QUEUE, slot)); }
}

fn addEmittedLight(path: u32) {
  enterMoment(path);
  let hit = loadHit(path);
  let triangle = hit.word & TRIANGLE_NUMBER;
  let direction = loadDirection(path);
  let bounces = loadBounces(path);
  let throughput = loadThroughput(path);
  let rayPdf = loadRayPdf(path);
  let receiver = receiverBehindPanes(path, direction);
  let reach = distanceToHit(receiver.positionWorld, hit.instance, triangle, hit.barycentrics);
  var radiance = vec3f(0.0);
  if ((hit.word & TRIANGLE_EMISSIVE) != 0u) { radiance = materialEmission(surfacePoint(hit.instance, triangle, hit.barycentrics), -direction); }
  if (meetsDarkSide(hit.instance, triangle, hit.barycentrics, direction)) { radiance = vec3f(0.0); }
  if (bounces > 0u) {
    if (any(radiance > vec3f(0.0))) { radiance *= emitterWeight(receiver, hit.instance, triangle, direction, reach, rayPdf); }
    if (!HAS_MEDIA) { radiance += areaLampsBetween(receiver, direction, reachBehind(path), reach, rayPdf); }
  }
  if (HAS_INTERIORS) { radiance *= interiorTransmittance(loadInterior(path), reach); }
  addRadiance(path, clamped(throughput * radiance, bounces));
}

// Reads queue: emitters
// Path state:  reads origin, direction, throughput, hit; adds to radiance
@compute @workgroup_size(QUEUE_WORKGROUP)
fn shadeEmitter(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
  let slot = flatIndex(id, groups, QUEUE_WORKGROUP);
  if (slot < queueLength(EMITTER_QUEUE)) { addEmittedLight(queuedPath(EMITTER_QUEUE, slot)); }
}
