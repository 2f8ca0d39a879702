// A map's texels as a source of rays, with the film as their sink. bake/source.ts puts these kernels into a round.
// Those that read the queue of finished paths run before `routeHits` refills it, so they see this round's births.
// In the film, the background's channel counts the samples whose first ray met the back of a surface.
import package::film::noise::FILM_STOPPED;
import package::film::record::{film, filmRecord};
import package::film::sink::addToFilm;
import package::frame::{flatIndex, frame};
import package::geometry::ray::{Hit, NO_HIT, Ray, TRIANGLE_NUMBER};
import package::geometry::surface::{Surface, rayOriginWorld, surfaceAt};
import package::geometry::terminator::liftedOriginWorld;
import package::integrator::vacancy::{Birth, birthIn, requeue, startPath, vacancyAt};
import package::lights::matte::{cosineDirection, matteLightSample};
import package::lights::receiver::Receiver;
import package::lights::selection::receiverAt;
import package::materials::bsdf::surfaceTraits;
import package::materials::ggx::inversePi;
import package::materials::material::materialOpacity;
import package::materials::mix::chooseFromMix;
import package::materials::normals::{frameAround, meshFrame};
import package::media::medium::{HAS_MEDIA, IN_MEDIUM, mediumBeyond, pathMedium, storeMedium};
import package::media::shadow::storeShadowInMedium;
import package::paths::moment::enterMoment;
import package::paths::state::{
  FIELD_RADIANCE, loadBounces, loadDirection, loadFloats, loadHit, loadOrigin, storeDirection, storeHit, storeOrigin,
  storeRadiance, storeShadowDirection, storeShadowOrigin, storeShadowRadiance, storeThroughput
};
import package::queues::queues::{NO_QUEUE, QUEUE_WORKGROUP, SHADOW_QUEUE, enqueue};
import package::queues::schedule::sealRayQueue;
import package::sampling::sampler::{SCATTER_DIMENSION, Sampler, sampleAtBounce};
import package::sources::texel_sites::{Site, siteOf, siteSurface, siteTangentWorld, source, texelNumber, texelTable};

// The light that leaves along the normal; and what a white matte surface would reflect, of all light or of bounced light.
const MEASURES_COLOR = 0u;
const MEASURES_LIGHT = 1u;
const MEASURES_INDIRECT = 2u;
const MEASURES_OCCLUSION = 3u;
// Normals in the map's tangent space: of another surface, and of the material. Then the mesh's, in the world.
const MEASURES_DETAIL = 4u;
const MEASURES_BUMPS = 5u;
const MEASURES_FACING = 6u;
const MEASURES_BASE_COLOR = 7u;
// Opacity, roughness and metallic.
const MEASURES_FINISH = 8u;

// Keeps the texels that no triangle touches, often two in five, off the list of those that are sampled.
@compute @workgroup_size(QUEUE_WORKGROUP)
fn excludePixels(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
  let index = flatIndex(id, groups, QUEUE_WORKGROUP);
  if (index >= frame.tileSize.x * frame.tileSize.y) { return; }
  let texel = texelNumber(frame.tileOrigin + vec2u(index % frame.tileSize.x, index / frame.tileSize.x));
  if (texelTable[texel] == texelTable[texel + 1u]) { atomicStore(&film[filmRecord(index) + 1u], FILM_STOPPED); }
}

// Puts each finished path on film, and starts in its slot a ray that meets nothing, for the kernels below to turn.
// Reads queue:  finished
// Writes queue: rays, while there is work
@compute @workgroup_size(QUEUE_WORKGROUP)
fn regenerate(
  @builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u, @builtin(local_invocation_index) local: u32
) {
  @if(CPU) const isWide = true;
  let vacancy = vacancyAt(flatIndex(id, groups, QUEUE_WORKGROUP));
  if (vacancy.exists) { addToFilm(vacancy.path); }
  if (vacancy.hasWork) { startPath(birthIn(vacancy), Ray(source.skyWorld.xyz, vec3f(0.36, 0.8, 0.48)), vec3f(0.0)); }
  requeue(vacancy, local);
}

// Gives whether there is a shadow ray to trace.
fn sampleMatteLight(birth: Birth, surface: Surface, instance: u32, receiver: Receiver) -> bool {
  let light = matteLightSample(receiver, surface.normalWorld, birth.state, 0u);
  let radiance = light.radianceOverPdf;
  if (!any(radiance > vec3f(0.0))) { return false; }
  var origin = rayOriginWorld(surface, surface.geometricNormalWorld);
  if (dot(light.wiWorld, surface.geometricNormalWorld) <= 0.0) { origin = liftedOriginWorld(surface, instance, surface.geometricNormalWorld); }
  let back = surface.positionWorld - origin;
  let slack = 2.0 * length(back);
  let ray = vec4f(origin, light.distance - slack);
  let toLight = normalize(light.wiWorld + back / max(light.distance, slack + 1e-30));
  storeShadowOrigin(birth.path, ray.xyz, ray.w);
  storeShadowDirection(birth.path, toLight, 0u);
  storeShadowRadiance(birth.path, radiance, 0u);
  if (HAS_MEDIA) { storeShadowInMedium(birth.path, radiance, 1u, ray, toLight, 0u, pathMedium(birth.path)); }
  return true;
}

// A direction in proportion to its cosine, and its density. One below the triangle is mirrored, so that none is lost.
fn matteDirection(state: Sampler, surface: Surface) -> vec4f {
  let local = cosineDirection(sampleAtBounce(state, SCATTER_DIMENSION, 0u).xy);
  let axes = frameAround(surface.normalWorld);
  let direction = local.x * axes.tangent + local.y * axes.bitangent + local.z * surface.normalWorld;
  let below = min(dot(direction, surface.geometricNormalWorld), 0.0);
  return vec4f(normalize(direction - 2.0 * below * surface.geometricNormalWorld), local.z * inversePi);
}

// Gives whether there is a shadow ray to trace.
fn leaveSite(birth: Birth) -> bool {
  let site = siteOf(birth);
  let path = birth.path;
  enterMoment(path);
  let surface = siteSurface(site);
  if (source.measure == MEASURES_DETAIL) {
    storeOrigin(path, surface.positionWorld + source.distance * surface.normalWorld, 0u);
    storeDirection(path, -surface.normalWorld, 0u);
    return false;
  }
  if (HAS_MEDIA) { storeMedium(path, mediumBeyond(surface, pathMedium(path), surface.geometricNormalWorld), 0u); }
  let receiver = receiverAt(surface.positionWorld, surface.normalWorld, false, false);
  let scattered = matteDirection(birth.state, surface);
  storeOrigin(path, rayOriginWorld(surface, surface.geometricNormalWorld), receiver.code);
  storeDirection(path, scattered.xyz, 1u);
  storeThroughput(path, vec3f(1.0), scattered.w);
  if (source.measure != MEASURES_LIGHT) { return false; }
  return sampleMatteLight(birth, surface, site.instance, receiver);
}

// Turns each new ray into one that leaves its texel, as from a white matte surface, or that looks for the detail.
// Reads queue:  finished
// Writes queue: shadows
// Path state:   writes origin, direction, throughput, the shadow ray
@compute @workgroup_size(QUEUE_WORKGROUP)
fn leaveTexels(
  @builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u, @builtin(local_invocation_index) local: u32
) {
  @if(CPU) const isWide = true;
  let vacancy = vacancyAt(flatIndex(id, groups, QUEUE_WORKGROUP));
  var next = NO_QUEUE;
  if (vacancy.hasWork) { next = select(NO_QUEUE, SHADOW_QUEUE, leaveSite(birthIn(vacancy))); }
  enqueue(next, NO_QUEUE, vacancy.path, local);
}

// These shadow rays are traced at once, before the path's next surface needs their place.
@compute @workgroup_size(1)
fn sealTexelShadows() { _ = sealRayQueue(SHADOW_QUEUE); }

// Makes each new ray one that has met its texel head on, for the integrator to shade.
// Reads queue: finished
// Path state:  writes origin, direction, throughput, hit
@compute @workgroup_size(QUEUE_WORKGROUP)
fn landOnTexels(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
  let vacancy = vacancyAt(flatIndex(id, groups, QUEUE_WORKGROUP));
  if (!vacancy.hasWork) { return; }
  let site = siteOf(birthIn(vacancy));
  enterMoment(vacancy.path);
  let surface = siteSurface(site);
  storeOrigin(vacancy.path, rayOriginWorld(surface, surface.geometricNormalWorld), 0u);
  storeDirection(vacancy.path, -surface.normalWorld, 0u);
  storeThroughput(vacancy.path, vec3f(1.0), 0.0);
  storeHit(vacancy.path, site.word, site.instance, site.barycentrics);
}

fn hitSurface(hit: Hit) -> Surface { return surfaceAt(hit.instance, hit.word & TRIANGLE_NUMBER, hit.barycentrics); }

fn isBackOf(surface: Surface, path: u32) -> bool { return dot(surface.geometricNormalWorld, loadDirection(path)) > 0.0; }

// Notes whether the ray that left a texel has met a back. All the light that its path has so far is direct.
// Path state: reads hit, direction; writes radiance
@compute @workgroup_size(QUEUE_WORKGROUP)
fn noteFirstHits(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
  @if(CPU) const isWide = true;
  let path = flatIndex(id, groups, QUEUE_WORKGROUP);
  if (path < frame.poolSize && loadBounces(path) == 1u) { noteFirstHit(path); }
}

fn noteFirstHit(path: u32) {
  let hit = loadHit(path);
  var isBack = false;
  if (hit.word != NO_HIT && !(HAS_MEDIA && hit.word == IN_MEDIUM)) {
    enterMoment(path);
    isBack = isBackOf(hitSurface(hit), path);
  }
  let radiance = select(loadFloats(path, FIELD_RADIANCE).xyz, vec3f(0.0), source.measure == MEASURES_INDIRECT);
  storeRadiance(path, radiance, select(0.0, 1.0, isBack));
}

fn openness(path: u32) -> vec4f {
  let hit = loadHit(path);
  if (hit.word == NO_HIT) { return vec4f(1.0, 1.0, 1.0, 0.0); }
  let surface = hitSurface(hit);
  let isOpen = distance(surface.positionWorld, loadOrigin(path)) > source.distance;
  return vec4f(vec3f(select(0.0, 1.0, isOpen)), select(0.0, 1.0, isBackOf(surface, path)));
}

fn surfaceValue(path: u32, site: Site) -> vec3f {
  var own = siteSurface(site);
  let normal = own.normalWorld;
  if (source.measure == MEASURES_FACING) { return 0.5 + 0.5 * normal; }
  var shown = own;
  if (source.measure == MEASURES_DETAIL) {
    let hit = loadHit(path);
    if (hit.word == NO_HIT) { return vec3f(0.5, 0.5, 1.0); }
    shown = hitSurface(hit);
    if (distance(shown.positionWorld, loadOrigin(path)) > 2.0 * source.distance) { return vec3f(0.5, 0.5, 1.0); }
  }
  let traits = surfaceTraits(chooseFromMix(shown, path), normal);
  if (source.measure == MEASURES_BASE_COLOR) { return traits.albedo; }
  if (source.measure == MEASURES_FINISH) { return vec3f(materialOpacity(own.point, normal), traits.roughness, traits.metallic); }
  own.tangentWorld = siteTangentWorld(site);
  let axes = meshFrame(own);
  let found = traits.normalWorld;
  return 0.5 + 0.5 * vec3f(dot(found, axes.tangent), dot(found, axes.bitangent), dot(found, normal));
}

// In a map of data, a path is one ray. This gives it its value, and a bounce too many so that it ends.
// Reads queue: finished
// Path state:  reads origin, direction, hit; writes radiance, direction
@compute @workgroup_size(QUEUE_WORKGROUP)
fn measureTexels(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
  let vacancy = vacancyAt(flatIndex(id, groups, QUEUE_WORKGROUP));
  if (!vacancy.hasWork) { return; }
  let path = vacancy.path;
  enterMoment(path);
  var value = vec4f(0.0);
  if (source.measure == MEASURES_OCCLUSION) {
    value = openness(path);
  } else {
    value = vec4f(surfaceValue(path, siteOf(birthIn(vacancy))), 0.0);
  }
  storeRadiance(path, source.unit * value.xyz, value.w);
  storeDirection(path, vec3f(0.0), frame.maxBounces + 1u);
}
