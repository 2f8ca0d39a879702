// Scatters each path that a medium has stopped: samples a light for a shadow ray, and the phase function for the next ray.
// Reads queue:   media
// Writes queues: rays or finished; and shadows if the light sample brings anything
// Path state:    reads hit, identity; reads and writes origin, direction, throughput; writes the shadow ray
import package::frame::flatIndex;
import package::geometry::ray::FAR_AWAY;
import package::lights::light_sample::misWeight;
import package::lights::selection::{receiverAt, sampleLights};
import package::materials::interior::interiorTransmittance;
import package::media::medium::{mediumSurvival, pathMedium, pathSolids, storeMedium};
import package::media::phase::{phase, samplePhase};
import package::media::shadow::storeShadowInMedium;
import package::paths::moment::enterMoment;
import package::paths::state::{
  loadBounces, loadDirection, loadHitBarycentrics, loadOrigin, loadSampler, loadThroughput, storeDirection, storeOrigin,
  storeShadowDirection, storeShadowOrigin, storeThroughput
};
import package::queues::queues::{
  FINISHED_QUEUE, MEDIUM_QUEUE, NO_QUEUE, QUEUE_WORKGROUP, RAY_QUEUE, SHADOW_QUEUE, enqueue, queueLength, queuedPath
};
import package::sampling::sampler::{LIGHT_DIMENSION, SCATTER_DIMENSION, sampleAtBounce};

// Gives the queues that the path joins.
fn scatterPath(path: u32) -> vec2u {
  enterMoment(path);
  let direction = loadDirection(path);
  let reach = loadHitBarycentrics(path).x;
  let position = loadOrigin(path) + reach * direction;
  let bounce = loadBounces(path);
  let solids = pathSolids(path);
  let medium = pathMedium(path);
  let g = loadHitBarycentrics(path).y;
  let throughput = loadThroughput(path) * interiorTransmittance(vec2u(solids, 0u), reach);
  let state = loadSampler(path);
  let receiver = receiverAt(position, direction, true, bounce > 0u);
  var next = vec2u(FINISHED_QUEUE, NO_QUEUE);

  let light = sampleLights(receiver, sampleAtBounce(state, LIGHT_DIMENSION, bounce));
  if (light.misPdf > 1e-30) {
    let value = phase(g, direction, light.wiWorld);
    var radiance = throughput * light.radianceOverPdf * (value * misWeight(light.misPdf, value));
    if (light.distance < FAR_AWAY) { radiance *= interiorTransmittance(vec2u(solids, 0u), light.distance); }
    if (any(radiance > vec3f(0.0))) {
      let ray = vec4f(position, light.distance);
      storeShadowOrigin(path, position, light.distance);
      storeShadowDirection(path, light.wiWorld, bounce);
      storeShadowInMedium(path, radiance, bounce + 1u, ray, light.wiWorld, solids, medium);
      next.y = SHADOW_QUEUE;
    }
  }

  let u = sampleAtBounce(state, SCATTER_DIMENSION, bounce);
  let chance = mediumSurvival(throughput);
  if (u.w < chance) {
    let wiWorld = samplePhase(g, direction, u.xy);
    storeOrigin(path, position, receiver.code);
    storeDirection(path, wiWorld, bounce + 1u);
    storeThroughput(path, throughput / chance, phase(g, direction, wiWorld));
    storeMedium(path, medium, 0u);
    next.x = RAY_QUEUE;
  }
  return next;
}

@compute @workgroup_size(QUEUE_WORKGROUP)
fn shadeMedium(
  @builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u, @builtin(local_invocation_index) local: u32
) {
  let slot = flatIndex(id, groups, QUEUE_WORKGROUP);
  var path = 0u;
  var next = vec2u(NO_QUEUE);
  if (slot < queueLength(MEDIUM_QUEUE)) {
    path = queuedPath(MEDIUM_QUEUE, slot);
    next = scatterPath(path);
  }
  enqueue(next.x, next.y, path, local);
}
