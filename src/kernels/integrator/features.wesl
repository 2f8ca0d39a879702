// The kernels that take the place of shading in a wavefront that gathers the denoiser's guides or the passes.
// Its paths carry no radiance, so the film only counts them.
import package::film::feature_sums::{FEATURE_KIND, FINISH_FEATURES, GUIDE_FEATURES, POINT_FEATURES, VEIL_FEATURES, addFeatures, isBeforeStoredPoint, storePoint};
import package::film::record::IS_TRANSPARENT;
import package::frame::{flatIndex, frame};
import package::geometry::ray::{Hit, TRIANGLE_NUMBER};
import package::geometry::surface::{Surface, rayOriginWorld, surfaceAt};
import package::lights::direct::environmentRadiance;
import package::materials::bsdf::{SurfaceTraits, surfaceTraits};
import package::materials::interior::{HAS_INTERIORS, crossingEta, mediaAtCrossing, stackAfterCrossing};
import package::materials::material::materialOpacity;
import package::materials::mix::chooseFromMix;
import package::materials::record::{FEATURE_SOLID_GLASS, MATERIAL_ROW_FEATURES, MATERIAL_ROW_TRANSMISSION, materialWords};
import package::media::medium::solidFilling;
import package::paths::moment::enterMoment;
import package::paths::state::{
  PATH_BOUNCES, PATH_SEE_THROUGH, loadDirection, loadFlags, loadHit, loadInterior, loadPixel, loadThroughput, storeDirection,
  storeInterior, storeOrigin, storeThroughput
};
import package::queues::queues::{
  FINISHED_QUEUE, MISS_QUEUE, NO_QUEUE, QUEUE_WORKGROUP, RAY_QUEUE, SURFACE_QUEUE, enqueue, queueLength, queuedPath
};

// Rougher mirrors and glass blur what they show, so its edges are no guide.
const SHARP_ROUGHNESS = 0.1;

// Where a ray goes on through clear glass. It takes no chances, so that a few samples give a clean guide.
fn throughGlass(path: u32, surface: Surface, normal: vec3f, direction: vec3f) -> vec3f {
  let material = surface.point.material;
  if (!HAS_INTERIORS || (materialWords(material, MATERIAL_ROW_FEATURES).x & FEATURE_SOLID_GLASS) == 0u) { return direction; }
  let solid = materialWords(material, MATERIAL_ROW_TRANSMISSION).y;
  let isEntering = dot(direction, surface.geometricNormalWorld) < 0.0;
  let stack = loadInterior(path).x;
  let stackBehind = stackAfterCrossing(stack, solid, isEntering);
  let eta = crossingEta(mediaAtCrossing(stack, stackBehind, solid, isEntering), 0u);
  let tangential = (direction - normal * dot(direction, normal)) / eta;
  let cosSquared = 1.0 - dot(tangential, tangential);
  if (cosSquared <= 0.0) { return reflect(direction, normal); }
  storeInterior(path, vec2u(stackBehind, 0u));
  return tangential - normal * sqrt(cosSquared);
}

// Gives whether the path goes on, past a mirror or clear glass.
fn followSharp(path: u32, surface: Surface, traits: SurfaceTraits, direction: vec3f, tint: vec3f) -> bool {
  let flags = loadFlags(path);
  let isGlass = traits.transmission * (1.0 - traits.metallic) > 0.5;
  if (traits.roughness > SHARP_ROUGHNESS || !(isGlass || traits.metallic > 0.5)) { return false; }
  // So does a translucent solid.
  if (isGlass && solidFilling(materialWords(surface.point.material, MATERIAL_ROW_TRANSMISSION).y) != 0u) { return false; }
  if ((flags & PATH_BOUNCES) >= frame.maxBounces) { return false; }
  var onward = reflect(direction, traits.normalWorld);
  if (isGlass) { onward = throughGlass(path, surface, traits.normalWorld, direction); }
  storeOrigin(path, rayOriginWorld(surface, onward), 0u);
  storeDirection(path, normalize(onward), select(flags & PATH_BOUNCES, flags, isGlass) + 1u);
  storeThroughput(path, tint, 0.0);
  return true;
}

// Gives whether the path goes on. A surface that is half opaque by itself was found before, by a ray that passed all
// fainter ones in one go: starting anew behind a decal, this one may miss the wall that it lies on.
fn weighVeil(path: u32, hit: Hit) -> bool {
  let triangle = hit.word & TRIANGLE_NUMBER;
  let surface = surfaceAt(hit.instance, triangle, hit.barycentrics);
  let direction = loadDirection(path);
  let opacity = materialOpacity(surface.point, -direction);
  if (opacity >= 0.5 || !isBeforeStoredPoint(loadPixel(path), surface.positionWorld, direction)) { return false; }
  let left = loadThroughput(path) * (1.0 - opacity);
  if (left.x <= 0.5) {
    storePoint(loadPixel(path), triangle, hit.instance, surface.positionWorld, surface.point.uv);
    return false;
  }
  storeOrigin(path, rayOriginWorld(surface, direction), 0u);
  storeThroughput(path, left, 0.0);
  return true;
}

// Gives the queue that the path joins.
fn gatherFeatures(path: u32) -> u32 {
  enterMoment(path);
  let pixel = loadPixel(path);
  let hit = loadHit(path);
  if (FEATURE_KIND == VEIL_FEATURES) { return select(FINISHED_QUEUE, RAY_QUEUE, weighVeil(path, hit)); }
  let triangle = hit.word & TRIANGLE_NUMBER;
  let surface = chooseFromMix(surfaceAt(hit.instance, triangle, hit.barycentrics), path);
  if (FEATURE_KIND == POINT_FEATURES) {
    storePoint(pixel, triangle, hit.instance, surface.positionWorld, surface.point.uv);
    return FINISHED_QUEUE;
  }
  let direction = loadDirection(path);
  let traits = surfaceTraits(surface, -direction);
  if (FEATURE_KIND == FINISH_FEATURES) {
    addFeatures(pixel, vec3f(traits.roughness, traits.metallic, 1.0), vec3f(0.0));
    return FINISHED_QUEUE;
  }
  let albedo = loadThroughput(path) * traits.albedo;
  if (FEATURE_KIND == GUIDE_FEATURES && followSharp(path, surface, traits, direction, albedo)) { return RAY_QUEUE; }
  addFeatures(pixel, albedo, traits.normalWorld);
  return FINISHED_QUEUE;
}

// Reads queue:   surfaces
// Writes queues: rays or finished
// Path state:    reads hit, direction, throughput, identity; writes origin, direction, throughput
@compute @workgroup_size(QUEUE_WORKGROUP)
fn shadeFeatures(
  @builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u, @builtin(local_invocation_index) local: u32
) {
  @if(CPU) const isWide = true;
  let slot = flatIndex(id, groups, QUEUE_WORKGROUP);
  var path = 0u;
  var next = NO_QUEUE;
  if (slot < queueLength(SURFACE_QUEUE)) {
    path = queuedPath(SURFACE_QUEUE, slot);
    next = gatherFeatures(path);
  }
  enqueue(next, NO_QUEUE, path, local);
}

// The environment is its own albedo, so that the denoiser keeps its detail.
// Reads queue: misses
// Path state:  reads direction, throughput, identity
@compute @workgroup_size(QUEUE_WORKGROUP)
fn guideEnvironment(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
  @if(CPU) const isWide = true;
  let slot = flatIndex(id, groups, QUEUE_WORKGROUP);
  if (slot >= queueLength(MISS_QUEUE)) { return; }
  let path = queuedPath(MISS_QUEUE, slot);
  let flags = loadFlags(path);
  let isDirect = (flags & PATH_BOUNCES) == 0u;
  if (IS_TRANSPARENT && isDirect) { return; }
  let direction = loadDirection(path);
  var albedo = loadThroughput(path);
  if (!IS_TRANSPARENT || (flags & PATH_SEE_THROUGH) == 0u) {
    let radiance = environmentRadiance(direction);
    albedo *= radiance / (radiance + frame.typicalRadiance);
  }
  addFeatures(loadPixel(path), albedo, select(-direction, vec3f(0.0), isDirect));
}
