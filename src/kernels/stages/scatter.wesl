// Scatters each path that a medium has stopped: samples a light for a shadow ray, and the phase function for the next ray.
// Reads queue:   media
// Writes queues: rays or finished; and shadows if the light sample brings anything
// Path state:    reads hit, identity; reads and writes origin, direction, throughput; writes the shadow ray
import package::frame::flatIndex;
import package::geometry::ray::FAR_AWAY;
import package::lights::light_sample::misWeight;
import package::lights::selection::{receiverAt, sampleLights};
import package::materials::interior::interiorTransmittance;
import package::media::medium::{mediumIn, mediumSurvival, pathMedium, pathSolids, storeMedium};
import package::media::phase::{phase, samplePhase};
import package::media::shadow::storeShadowInMedium;
import package::paths::state::{
  FIELD_DIRECTION, FIELD_HIT, FIELD_ORIGIN, FIELD_SHADOW_DIRECTION, FIELD_SHADOW_ORIGIN, FIELD_THROUGHPUT, PATH_BOUNCES,
  loadFlags, loadFloats, loadSampler, loadVector, storeFloats, storeVector
};
import package::queues::queues::{
  FINISHED_QUEUE, MEDIUM_QUEUE, NO_QUEUE, RAY_QUEUE, SHADOW_QUEUE, STAGE_WORKGROUP, enqueue, queueLength, queuedPath
};
import package::sampling::sampler::sample4;

// Gives the queues that the path joins.
fn scatterPath(path: u32) -> vec2u {
  let direction = loadVector(path, FIELD_DIRECTION);
  let reach = loadFloats(path, FIELD_HIT).z;
  let position = loadVector(path, FIELD_ORIGIN) + reach * direction;
  let bounce = loadFlags(path) & PATH_BOUNCES;
  let solids = pathSolids(path);
  let medium = pathMedium(path);
  let g = mediumIn(solids, medium).g;
  let throughput = loadVector(path, FIELD_THROUGHPUT) * interiorTransmittance(vec2u(solids, 0u), reach);
  let state = loadSampler(path);
  let receiver = receiverAt(position, direction, true, bounce > 0u);
  var next = vec2u(FINISHED_QUEUE, NO_QUEUE);

  let light = sampleLights(receiver, sample4(state, 2u + 4u * bounce));
  if (light.misPdf > 1e-30) {
    let value = phase(g, direction, light.wiWorld);
    var radiance = throughput * light.radianceOverPdf * (value * misWeight(light.misPdf, value));
    if (light.distance < FAR_AWAY) { radiance *= interiorTransmittance(vec2u(solids, 0u), light.distance); }
    if (any(radiance > vec3f(0.0))) {
      let ray = vec4f(position, light.distance);
      storeFloats(path, FIELD_SHADOW_ORIGIN, ray);
      storeVector(path, FIELD_SHADOW_DIRECTION, light.wiWorld, bounce);
      storeShadowInMedium(path, radiance, bounce + 1u, ray, light.wiWorld, solids, medium);
      next.y = SHADOW_QUEUE;
    }
  }

  let u = sample4(state, 1u + 4u * bounce);
  let chance = mediumSurvival(throughput);
  if (u.w < chance) {
    let wiWorld = samplePhase(g, direction, u.xy);
    storeVector(path, FIELD_ORIGIN, position, receiver.code);
    storeVector(path, FIELD_DIRECTION, wiWorld, bounce + 1u);
    storeFloats(path, FIELD_THROUGHPUT, vec4f(throughput / chance, phase(g, direction, wiWorld)));
    storeMedium(path, medium, 0u);
    next.x = RAY_QUEUE;
  }
  return next;
}

@compute @workgroup_size(STAGE_WORKGROUP)
fn shadeMedium(
  @builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u, @builtin(local_invocation_index) local: u32
) {
  let slot = flatIndex(id, groups, STAGE_WORKGROUP);
  var path = 0u;
  var next = vec2u(NO_QUEUE);
  if (slot < queueLength(MEDIUM_QUEUE)) {
    path = queuedPath(MEDIUM_QUEUE, slot);
    next = scatterPath(path);
  }
  enqueue(next.x, next.y, path, local);
}
