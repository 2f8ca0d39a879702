// The shadow floor. It is not in the BVH and lights nothing: a camera ray that misses the model, or passes through
// its clear glass, and meets the floor measures the light that falls there, and how much of it the model blocks.
// Reads queue:  misses
// Writes queue: shadows
// Path state:   reads origin, direction, throughput, identity; writes ground, the shadow ray
import package::film::record::IS_TRANSPARENT;
import package::frame::{flatIndex, frame};
import package::geometry::ray::FAR_AWAY;
import package::lights::direct::{areaLampRadiance, escapedRadiance};
import package::lights::matte::{cosineDirection, matteLightSample};
import package::lights::selection::receiverAt;
import package::materials::ggx::inversePi;
import package::paths::moment::enterMoment;
import package::paths::state::{
  PATH_BOUNCES, PATH_FROM_GROUND, PATH_SEE_THROUGH, loadDirection, loadFlags, loadOrigin, loadSampler,
  loadThroughput, storeGround, storeShadowDirection, storeShadowOrigin
};
import package::queues::queues::{MISS_QUEUE, NO_QUEUE, QUEUE_WORKGROUP, SHADOW_QUEUE, enqueue, queueLength, queuedPath};
import package::sampling::sampler::{SCATTER_DIMENSION, sampleAtBounce};

// Gives whether there is a shadow ray.
fn lightFloor(path: u32) -> bool {
  enterMoment(path);
  let direction = loadDirection(path);
  let origin = loadOrigin(path);
  let height = origin.y - frame.groundCenter.y;
  let flags = loadFlags(path);
  let bounce = flags & PATH_BOUNCES;
  let showsBackground = bounce == 0u || (IS_TRANSPARENT && (flags & PATH_SEE_THROUGH) != 0u);
  if (!showsBackground || direction.y > -1e-6 || height <= 0.0) { return false; }
  let onFloor = (origin - direction * (height / direction.y)).xz;
  let fade = 1.0 - smoothstep(frame.groundFade.x, frame.groundFade.y, distance(onFloor, frame.groundCenter.xz));
  if (fade <= 0.0) { return false; }

  // It is white and matte.
  let position = vec3f(onFloor.x, frame.groundCenter.y, onFloor.y);
  let receiver = receiverAt(position, vec3f(0.0, 1.0, 0.0), false, false);
  let state = loadSampler(path);
  let direct = matteLightSample(receiver, vec3f(0.0, 1.0, 0.0), state, bounce);
  let sampled = dot(direct.radianceOverPdf, vec3f(1.0));
  let u = sampleAtBounce(state, SCATTER_DIMENSION, bounce);
  let scattered = cosineDirection(u.xy).xzy;
  let found = escapedRadiance(receiver, scattered, scattered.y * inversePi)
    + areaLampRadiance(receiver, scattered, FAR_AWAY, scattered.y * inversePi);
  // The two samples together estimate the light; one of them, chosen by its share, stands for both in the shadow test.
  let light = sampled + dot(found, vec3f(1.0));
  let testsLight = u.w * light < sampled;
  let throughput = loadThroughput(path);
  let seen = light * min(throughput.x, min(throughput.y, throughput.z));
  storeGround(path, seen, seen * fade);
  storeShadowOrigin(path, position, select(FAR_AWAY, direct.distance, testsLight));
  storeShadowDirection(path, select(scattered, direct.wiWorld, testsLight), PATH_FROM_GROUND);
  return seen > 0.0;
}

@compute @workgroup_size(QUEUE_WORKGROUP)
fn shadeGround(
  @builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u, @builtin(local_invocation_index) local: u32
) {
  @if(CPU) const isWide = true;
  let slot = flatIndex(id, groups, QUEUE_WORKGROUP);
  var path = 0u;
  var next = NO_QUEUE;
  if (slot < queueLength(MISS_QUEUE)) {
    path = queuedPath(MISS_QUEUE, slot);
    if (lightFloor(path)) { next = SHADOW_QUEUE; }
  }
  enqueue(next, NO_QUEUE, path, local);
}
