// Takes photons through sharp scatterings, and leaves each on the first surface where it takes a rough lobe.
import package::caustics::cells::depositPhoton;
import package::caustics::chain::isPolished;
import package::frame::{flatIndex, frame};
import package::geometry::arena::largest;
import package::geometry::ray::TRIANGLE_NUMBER;
import package::geometry::surface::{rayOriginWorld, surfaceAt};
import package::integrator::windows::{Weighing, weighingPastPanes};
import package::materials::bsdf::{Bsdf, BsdfSample, bsdfSample, makeBsdf};
import package::materials::interior::{HAS_INTERIORS, crossingEta, interiorTransmittance};
import package::materials::mix::chooseFromMix;
import package::paths::moment::enterMoment;
import package::paths::state::{
  PATH_BOUNCES, PATH_IN_PANE, PATH_PAST_PANE, loadBackgroundShown, loadBounces, loadDirection, loadFlags, loadHit,
  loadInterior, loadOrigin, loadPixel, loadRadiance, loadSampler, loadThroughput, storeDirection, storeInterior, storeOrigin,
  storeThroughput
};
import package::queues::queues::{
  FINISHED_QUEUE, MISS_QUEUE, NO_QUEUE, QUEUE_WORKGROUP, RAY_QUEUE, SURFACE_QUEUE, SURFACE_WORKGROUP, enqueue, queueLength,
  queuedPath
};
import package::sampling::sampler::{LIGHT_DIMENSION, SCATTER_DIMENSION, sampleAtBounce};

const MOST_ADJOINT_GAIN = 16.0;
// A photon starts four clearances above its point.
const MOST_FIRST_STEP = 64.0;

// What turns a camera path's weight into a photon's. Shading normals are not symmetric (Veach, 1997, chapter 5), and
// camera paths leave out the square of the index by which refraction scales radiance.
fn adjointFactor(bsdf: Bsdf, scattered: BsdfSample) -> f32 {
  let shading = abs(vec2f(dot(bsdf.wo, bsdf.ggx.normal), dot(scattered.wiWorld, bsdf.ggx.normal)));
  let geometric = abs(vec2f(dot(bsdf.wo, bsdf.geometricNormal), dot(scattered.wiWorld, bsdf.geometricNormal)));
  var factor = min(shading.x * geometric.y / max(geometric.x * shading.y, 1e-12), MOST_ADJOINT_GAIN);
  if (HAS_INTERIORS && scattered.isTransmission && bsdf.chances.glass > 0.0) {
    let eta = crossingEta(bsdf.crossing, scattered.interior.y);
    factor /= eta * eta;
  }
  return factor;
}

fn deltaChance(bsdf: Bsdf) -> f32 {
  let chances = bsdf.chances;
  return select(0.0, chances.specular + chances.thin, bsdf.ggx.isSmooth) + select(0.0, chances.glass, bsdf.glass.ggx.isSmooth)
    + select(0.0, chances.clearcoat, bsdf.clearcoat.ggx.isSmooth);
}

fn land(path: u32, position: vec3f, flux: vec3f) {
  let u = sampleAtBounce(loadSampler(path), LIGHT_DIMENSION, loadBounces(path));
  depositPhoton(position, -loadDirection(path), flux * loadRadiance(path), u.xy);
}

// Gives whether it goes on.
fn scatterPhoton(path: u32) -> bool {
  let hit = loadHit(path);
  let flags = loadFlags(path);
  let bounce = flags & PATH_BOUNCES;
  // Its shadow ray is only back by the second surface.
  if (bounce == 1u && (hit.word & TRIANGLE_NUMBER) != loadPixel(path)) { return false; }
  if (bounce != 1u && largest(loadRadiance(path)) <= 0.0) { return false; }
  enterMoment(path);
  let surface = surfaceAt(hit.instance, hit.word & TRIANGLE_NUMBER, hit.barycentrics);
  // Where its point is cut away, it may meet the same shape's far side, or the same triangle of another instance.
  let height = abs(dot(loadOrigin(path) - surface.positionWorld, surface.geometricNormalWorld));
  if (bounce == 1u && height > MOST_FIRST_STEP * surface.clearance) { return false; }
  var interior = vec2u(0u);
  if (HAS_INTERIORS) { interior = loadInterior(path); }
  let bsdf = makeBsdf(chooseFromMix(surface, path), -loadDirection(path), interior);
  if (bsdf.isBlack) { return false; }
  let flux = loadThroughput(path) * interiorTransmittance(interior, distance(loadOrigin(path), surface.positionWorld));
  let scattered = bsdfSample(bsdf, sampleAtBounce(loadSampler(path), SCATTER_DIMENSION, bounce).xyz);
  let goesOn = largest(scattered.weight) > 0.0;
  if (!bsdf.isSmooth && !isPolished(surface, bsdf) && !(goesOn && scattered.pdfSolidAngle == 0.0)) {
    if (bounce > 1u) { land(path, surface.positionWorld, flux * (loadBackgroundShown(path) / max(1.0 - deltaChance(bsdf), 1e-4))); }
    return false;
  }
  // Light that has only crossed a pane is the light samples' to find.
  let crossing = weighingPastPanes(path, surface, bsdf, scattered, Weighing(0.0, 0u, 0u)).flags;
  if (crossing == PATH_PAST_PANE && bounce == select(1u, 2u, (flags & PATH_IN_PANE) != 0u)) { return false; }
  storeOrigin(path, rayOriginWorld(surface, scattered.wiWorld), 0u);
  storeDirection(path, scattered.wiWorld, (bounce + 1u) | crossing);
  storeThroughput(path, flux * scattered.weight * adjointFactor(bsdf, scattered), 0.0);
  if (HAS_INTERIORS) { storeInterior(path, scattered.interior); }
  return goesOn;
}

// Reads queue:   surfaces
// Writes queues: rays or finished
@compute @workgroup_size(SURFACE_WORKGROUP)
fn shadePhoton(
  @builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u, @builtin(local_invocation_index) local: u32
) {
  let slot = flatIndex(id, groups, SURFACE_WORKGROUP);
  var path = 0u;
  var next = NO_QUEUE;
  if (slot < queueLength(SURFACE_QUEUE)) {
    path = queuedPath(SURFACE_QUEUE, slot);
    next = select(FINISHED_QUEUE, RAY_QUEUE, scatterPhoton(path));
  }
  enqueue(next, NO_QUEUE, path, local);
}

// No ray from the shadow floor finds light through a caster, so there a photon counts in full.
// Reads queue: misses
@compute @workgroup_size(QUEUE_WORKGROUP)
fn landOnFloor(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
  let slot = flatIndex(id, groups, QUEUE_WORKGROUP);
  if (slot >= queueLength(MISS_QUEUE)) { return; }
  let path = queuedPath(MISS_QUEUE, slot);
  let origin = loadOrigin(path);
  let direction = loadDirection(path);
  let height = origin.y - frame.groundCenter.y;
  if (loadBounces(path) < 2u || direction.y > -1e-3 || height <= 0.0) { return; }
  let onFloor = (origin - direction * (height / direction.y)).xz;
  land(path, vec3f(onFloor.x, frame.groundCenter.y, onFloor.y), loadThroughput(path));
}
