// The lamps in the light tree. Their rows:
//   point, spot   position, 0 | intensity, 1 / range^2 | direction, cone scale | 0, 0, 0, cone offset
//   area          centre, 1   | radiance, 0            | half width, trail     | half height, 0
import package::lights::arena::{LAMP_LISTS_ROW, lights};
import package::lights::keys::{lampAxis, lampFloats};
import package::lights::light_sample::{DELTA_PDF, LightSample, flatLightPdf, noLightSample, scatteredWeight};
import package::lights::receiver::Facing;
import package::lights::tree::{HAS_SPOT_LAMPS, walkTree};

// Spots count as point lamps too.
override HAS_POINT_LAMPS: bool = true;
override HAS_AREA_LAMPS: bool = true;

const LAMP_ROWS = 4u;

// A lamp that lies on a surface is not shadowed by it.
const LAMP_REACH = 0.9999;

// The range window is KHR_lights_punctual's. A cone's edge is a smooth step in the cosine.
fn samplePointLamp(row: u32, positionWorld: vec3f) -> LightSample {
  let offset = lampFloats(row).xyz - positionWorld;
  let distanceSquared = dot(offset, offset);
  if (distanceSquared < 1e-20) { return noLightSample(); }
  let lampDistance = sqrt(distanceSquared);
  let wiWorld = offset / lampDistance;
  let intensity = lampFloats(row + 1u);
  let rangeSquared = min(distanceSquared * intensity.w, 1.0);
  var falloff = (1.0 - rangeSquared * rangeSquared) / distanceSquared;
  if (HAS_SPOT_LAMPS) {
    let axis = lampAxis(row + 2u);
    let cone = saturate(lampFloats(row + 3u).w - dot(axis.xyz, wiWorld) * axis.w);
    falloff *= cone * cone * (3.0 - 2.0 * cone);
  }
  return LightSample(wiWorld, lampDistance * LAMP_REACH, intensity.xyz * falloff, select(0.0, DELTA_PDF, falloff > 0.0));
}

fn sampleAreaLamp(row: u32, positionWorld: vec3f, u: vec2f) -> LightSample {
  let halfWidth = lampFloats(row + 2u).xyz;
  let halfHeight = lampFloats(row + 3u).xyz;
  let offset = lampFloats(row).xyz - positionWorld + (2.0 * u.x - 1.0) * halfWidth + (2.0 * u.y - 1.0) * halfHeight;
  let distanceSquared = dot(offset, offset);
  let approach = -4.0 * dot(cross(halfWidth, halfHeight), offset);
  if (approach <= 0.0 || distanceSquared < 1e-20) { return noLightSample(); }
  let lampDistance = sqrt(distanceSquared);
  let pdf = flatLightPdf(distanceSquared, approach / lampDistance);
  return LightSample(offset / lampDistance, lampDistance * LAMP_REACH, lampFloats(row + 1u).xyz / pdf, pdf);
}

fn sampleLamp(row: u32, positionWorld: vec3f, u: vec2f) -> LightSample {
  if (HAS_AREA_LAMPS && (!HAS_POINT_LAMPS || lights[row].w != 0u)) { return sampleAreaLamp(row, positionWorld, u); }
  return samplePointLamp(row, positionWorld);
}

// The MIS-weighted radiance of all the area lamps along a ray. `share` is the probability of sampling the tree.
fn areaLampsAlong(positionWorld: vec3f, facing: Facing, share: f32, wiWorld: vec3f, maxDistance: f32, bsdfPdf: f32) -> vec3f {
  var radiance = vec3f(0.0);
  let list = lights[LAMP_LISTS_ROW];
  for (var lamp = 0u; lamp < list.w; lamp++) {
    let row = list.z + LAMP_ROWS * lamp;
    let halfWidth = lampFloats(row + 2u).xyz;
    let halfHeight = lampFloats(row + 3u).xyz;
    let normal = cross(halfWidth, halfHeight);
    let origin = positionWorld - lampFloats(row).xyz;
    // Cramer's rule, with every quotient left multiplied by the determinant.
    let approach = -dot(normal, wiWorld);
    let height = dot(normal, origin);
    let turn = cross(origin, wiWorld);
    if (height <= 0.0 || max(abs(dot(turn, halfWidth)), abs(dot(turn, halfHeight))) >= approach) { continue; }
    let lampDistance = height / approach;
    if (lampDistance * LAMP_REACH >= maxDistance) { continue; }
    let probability = share * walkTree(positionWorld, facing, true, vec2u(lights[row + 2u].w, 0u), vec2f(0.0)).probability;
    let pdf = probability * flatLightPdf(lampDistance * lampDistance, 4.0 * approach);
    radiance += lampFloats(row + 1u).xyz * scatteredWeight(bsdfPdf, pdf);
  }
  return radiance;
}
