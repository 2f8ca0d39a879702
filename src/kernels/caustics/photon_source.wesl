// Photons as a source of rays. One starts where it meets a caster: at a point of it, from which a light is sampled as
// any surface would. So none is spent on the rest of the scene, and every kind of light emits without code of its own.
// The `casters` buffer has two rows for each placed part, and then the parts' cumulative shares of area, a word a triangle:
//   the cumulative chance before it, instance, first triangle, triangles | the word of its shares, its front's chance, its chance
// A photon's `radiance` holds what its shadow ray lets through, and its share of the caustic. Its `pixel` is its triangle.
import package::caustics::chain::{CAUSTIC_PDF, casterReceiver};
import package::film::pixel_filter::onCircle;
import package::frame::{flatIndex, frame};
import package::geometry::instances::{apply, placementOf};
import package::geometry::ray::{FAR_AWAY, Ray};
import package::geometry::shapes::{isSphere, shapeCoordinates, shapeNormal};
import package::geometry::surface::{isShape, rayOriginWorld, shapeForm, surfaceAt, triangleCornersWorld};
import package::integrator::vacancy::{Birth, startPath, vacancyAt};
import package::lights::environment::{PI, environmentTint};
import package::lights::light_sample::{BELOW_ONE, INFINITE_DISTANCE, LightSample, misWeight};
import package::lights::matte::cosineDirection;
import package::lights::selection::sampleLights;
import package::lights::triangles::{areaVector, squareToTriangle};
import package::materials::interior::{HAS_INTERIORS, interiorTransmittance};
import package::materials::normals::frameAround;
import package::materials::record::{MATERIAL_ROW_TRANSMISSION, materialWords};
import package::paths::moment::enterMoment;
import package::paths::state::{
  PATH_IDLE, setPixel, storeDirection, storeInterior, storeOrigin, storeRadiance, storeShadowDirection, storeShadowOrigin,
  storeShadowRadiance, storeThroughput
};
import package::queues::queues::{NO_QUEUE, QUEUE_WORKGROUP, RAY_QUEUE, SHADOW_QUEUE, enqueue};
import package::sampling::sampler::{LIGHT_DIMENSION, SOURCE_DIMENSION, makeSampler, sample4};

struct PhotonSource {
  casterCount: u32,
  // How often it takes a constant environment, which only the shadow floor needs photons for.
  skyChance: f32,
}

@group(0) @binding(5) var<uniform> source: PhotonSource;
@group(0) @binding(18) var<storage, read> casters: array<vec4u>;

fn casterFloat(word: u32) -> f32 { return bitcast<f32>(casters[word >> 2u][word & 3u]); }

// The last of `count` rising values that is at most u.
fn searchCasters(firstWord: u32, stride: u32, count: u32, u: f32) -> u32 {
  var found = 0u;
  for (var left = count; left > 1u; left -= left >> 1u) {
    found += select(0u, left >> 1u, casterFloat(firstWord + stride * (found + (left >> 1u))) <= u);
  }
  return found;
}

// A hit's barycentrics, and the area that it stands for.
fn pointOn(instance: u32, triangle: u32, u: vec2f) -> vec3f {
  if (!isShape(triangle)) { return vec3f(squareToTriangle(u), length(areaVector(triangleCornersWorld(instance, triangle)))); }
  let form = shapeForm(triangle);
  let hole = form.innerRadius * form.innerRadius;
  var point = vec4f(sqrt(mix(hole, 1.0, u.x)) * onCircle(u.y), 0.0, PI * (1.0 - hole));
  if (isSphere(form)) { point = vec4f(2.0 * sqrt(u.x * (1.0 - u.x)) * onCircle(u.y), 1.0 - 2.0 * u.x, 4.0 * PI); }
  let around = frameAround(shapeNormal(form, point.xyz));
  let m = placementOf(instance).worldFromObject;
  let stretch = length(cross(apply(m, vec4f(around.tangent, 0.0)), apply(m, vec4f(around.bitangent, 0.0))));
  return vec3f(shapeCoordinates(form, point.xyz), point.w * stretch);
}

fn sampleSky(normal: vec3f, u: vec2f) -> LightSample {
  let around = frameAround(normal);
  let local = cosineDirection(u);
  let wiWorld = around.tangent * local.x + around.bitangent * local.y + normal * local.z;
  return LightSample(wiWorld, INFINITE_DISTANCE, environmentTint() * (PI / local.z), 0.0);
}

// Gives whether there is light to send.
fn startPhoton(birth: Birth) -> bool {
  let path = birth.path;
  // Until it has found light, its ray leaves the scene at once.
  startPath(birth, Ray(vec3f(1e18), vec3f(0.57735027)), vec3f(0.0));
  enterMoment(path);
  let u = sample4(birth.state, SOURCE_DIMENSION);
  let row = 2u * searchCasters(0u, 8u, source.casterCount, u.y);
  let caster = casters[row];
  let sharesWord = casters[row + 1u].x;
  let chances = bitcast<vec4f>(casters[row + 1u]).yz;
  let index = searchCasters(sharesWord, 1u, caster.w, u.x);
  let isFront = u.y - bitcast<f32>(caster.x) < chances.x * chances.y;
  let chance = chances.y * select(1.0 - chances.x, chances.x, isFront) * (casterFloat(sharesWord + index + 1u) - casterFloat(sharesWord + index));
  let point = pointOn(caster.y, caster.z + index, u.zw);
  let surface = surfaceAt(caster.y, caster.z + index, point.xy);
  let normal = select(-surface.geometricNormalWorld, surface.geometricNormalWorld, isFront);

  let v = sample4(birth.state, LIGHT_DIMENSION);
  var light: LightSample;
  if (v.x < source.skyChance) {
    light = sampleSky(normal, v.zw);
    light.radianceOverPdf /= source.skyChance;
  } else {
    light = sampleLights(casterReceiver(surface, normal), vec4f(min((v.x - source.skyChance) / (1.0 - source.skyChance), BELOW_ONE), v.yzw));
    if (light.misPdf <= 1e-30) { return false; }
    light.radianceOverPdf /= 1.0 - source.skyChance;
  }
  let cosine = dot(normal, light.wiWorld);
  if (cosine < 1e-3 || chance <= 0.0) { return false; }
  var flux = light.radianceOverPdf * (cosine * point.z / (chance * f32(frame.sampleCount)));
  var solid = 0u;
  if (HAS_INTERIORS && !isFront) {
    solid = materialWords(surface.point.material, MATERIAL_ROW_TRANSMISSION).y;
    storeInterior(path, vec2u(solid, 0u));
    if (light.distance < FAR_AWAY) { flux *= interiorTransmittance(vec2u(solid, 0u), light.distance); }
  }
  // The last step to the point is traced, so that alpha, a section or motion take it away as they would for any ray.
  storeOrigin(path, surface.positionWorld + light.wiWorld * (4.0 * surface.clearance / cosine), 0u);
  storeDirection(path, -light.wiWorld, 1u);
  storeThroughput(path, flux, 0.0);
  storeRadiance(path, vec3f(0.0), misWeight(light.misPdf, CAUSTIC_PDF));
  setPixel(path, caster.z + index);
  let origin = rayOriginWorld(surface, normal);
  let slack = 2.0 * surface.clearance;
  storeShadowOrigin(path, origin, light.distance - slack);
  storeShadowDirection(path, normalize(light.wiWorld + (surface.positionWorld - origin) / max(light.distance, slack + 1e-30)), 0u);
  storeShadowRadiance(path, vec3f(1.0), solid << 16u);
  return true;
}

// Reads queue:   finished
// Writes queues: rays, while there is work; and shadows
@compute @workgroup_size(QUEUE_WORKGROUP)
fn regenerate(
  @builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u, @builtin(local_invocation_index) local: u32
) {
  let vacancy = vacancyAt(flatIndex(id, groups, QUEUE_WORKGROUP));
  var isLit = false;
  // All the photons of a set are samples of one pixel, so they are stratified together.
  if (vacancy.hasWork) { isLit = startPhoton(Birth(vacancy.path, vec2u(0u), 0u, makeSampler(0u, vacancy.item, frame.seed))); }
  if (vacancy.exists && !vacancy.hasWork) { storeDirection(vacancy.path, vec3f(0.0), PATH_IDLE); }
  enqueue(select(NO_QUEUE, RAY_QUEUE, vacancy.hasWork), select(NO_QUEUE, SHADOW_QUEUE, isLit), vacancy.path, local);
}
