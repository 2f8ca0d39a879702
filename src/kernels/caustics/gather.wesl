// Adds the light of a set of photons to camera paths.
import package::caustics::cells::gatherCell;
import package::caustics::chain::gathers;
import package::frame::{flatIndex, frame};
import package::geometry::arena::largest;
import package::geometry::ray::TRIANGLE_NUMBER;
import package::geometry::surface::surfaceAt;
import package::lights::environment::PI;
import package::materials::bsdf::{bsdfEval, makeBsdf};
import package::materials::interior::{HAS_INTERIORS, interiorTransmittance};
import package::materials::mix::chooseFromMix;
import package::paths::clamp::clamped;
import package::paths::moment::enterMoment;
import package::paths::state::{
  NO_PIXEL, addRadiance, loadBounces, loadDirection, loadGroundBlocked, loadGroundLight, loadHit, loadInterior, loadOrigin,
  loadPixel, loadThroughput, setGroundBlocked
};
import package::queues::queues::{FINISHED_QUEUE, QUEUE_WORKGROUP, SURFACE_QUEUE, SURFACE_WORKGROUP, queueLength, queuedPath};

// Reads queue: surfaces, before they are shaded
// Path state:  reads origin, direction, throughput, hit; adds to radiance
@compute @workgroup_size(SURFACE_WORKGROUP)
fn gatherPhotons(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
  let slot = flatIndex(id, groups, SURFACE_WORKGROUP);
  if (slot >= queueLength(SURFACE_QUEUE)) { return; }
  let path = queuedPath(SURFACE_QUEUE, slot);
  let bounce = loadBounces(path);
  // The caster is one more.
  if (bounce >= frame.maxBounces) { return; }
  enterMoment(path);
  let hit = loadHit(path);
  let surface = surfaceAt(hit.instance, hit.word & TRIANGLE_NUMBER, hit.barycentrics);
  let gathered = gatherCell(surface.positionWorld, surface.geometricNormalWorld);
  if (largest(gathered.irradiance) <= 0.0) { return; }
  var interior = vec2u(0u);
  if (HAS_INTERIORS) { interior = loadInterior(path); }
  let bsdf = makeBsdf(chooseFromMix(surface, path), -loadDirection(path), interior);
  if (!gathers(surface, bsdf)) { return; }
  let throughput = loadThroughput(path) * interiorTransmittance(interior, distance(loadOrigin(path), surface.positionWorld));
  let scattering = bsdfEval(bsdf, gathered.wiWorld).value / max(abs(dot(gathered.wiWorld, bsdf.geometricNormal)), 0.02);
  addRadiance(path, clamped(throughput * scattering * gathered.irradiance, bounce + 1u));
}

// Takes a caustic from the shadow on the floor, which may leave less than none.
// Reads queue: finished, once their shadow rays are back
// Path state:  reads origin, direction, throughput; changes ground
@compute @workgroup_size(QUEUE_WORKGROUP)
fn gatherOnFloor(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
  let slot = flatIndex(id, groups, QUEUE_WORKGROUP);
  if (slot >= queueLength(FINISHED_QUEUE)) { return; }
  let path = queuedPath(FINISHED_QUEUE, slot);
  if (loadPixel(path) == NO_PIXEL || loadGroundLight(path) <= 0.0) { return; }
  let origin = loadOrigin(path);
  let direction = loadDirection(path);
  let onFloor = (origin - direction * ((origin.y - frame.groundCenter.y) / direction.y)).xz;
  let gathered = gatherCell(vec3f(onFloor.x, frame.groundCenter.y, onFloor.y), vec3f(0.0, 1.0, 0.0));
  let fade = 1.0 - smoothstep(frame.groundFade.x, frame.groundFade.y, distance(onFloor, frame.groundCenter.xz));
  let seen = -largest(-loadThroughput(path)) * fade * step(0.0, gathered.wiWorld.y);
  setGroundBlocked(path, loadGroundBlocked(path) - seen * dot(gathered.irradiance, vec3f(1.0 / PI)));
}
