// The lamps in the light tree. Their rows:
//   point, spot   position, 0 | intensity, 1 / range^2 | direction, cone scale | radius, profile, trail, cone offset
//                 | the profile's front
//   area          centre, 1   | radiance, 0            | half width, trail     | half height, 0
// One with a radius is a ball. Scattered rays find it, so it is listed with the area lamps.
import package::geometry::shapes::aroundAxis;
import package::lights::arena::{LAMP_LISTS_ROW, lights};
import package::lights::keys::{lampAxis, lampFloats};
import package::lights::light_sample::{DELTA_PDF, LightSample, noLightSample, scatteredWeight};
import package::lights::profile::profileShare;
import package::lights::receiver::Facing;
import package::lights::solid_angle::{fanOf, flatOrEvenPdf, pointInFan};
import package::lights::tree::{HAS_SPOT_LAMPS, walkTree};

// Spots count as point lamps too, balls as area lamps too, and lamps with a profile as spots too.
override HAS_POINT_LAMPS: bool = true;
override HAS_AREA_LAMPS: bool = true;
override HAS_BALL_LAMPS: bool = false;
override HAS_LAMP_PROFILES: bool = false;

const LAMP_ROWS = 5u;

// A lamp that lies on a surface is not shadowed by it.
const LAMP_REACH = 0.9999;

// The share of its intensity that a point lamp sends back along wi. A cone's edge is a smooth step in the cosine.
fn beamShare(row: u32, wiWorld: vec3f) -> f32 {
  if (!HAS_SPOT_LAMPS) { return 1.0; }
  let axis = lampAxis(row + 2u);
  let cone = saturate(lampFloats(row + 3u).w - dot(axis.xyz, wiWorld) * axis.w);
  var share = cone * cone * (3.0 - 2.0 * cone);
  if (HAS_LAMP_PROFILES && share > 0.0 && lights[row + 3u].y != 0u) {
    share *= profileShare(lights[row + 3u].y, axis.xyz, lampAxis(row + 4u).xyz, -wiWorld);
  }
  return share;
}

// A ball as it is seen from a point. From inside, it fills the half of all directions that lies toward its centre.
struct Ball {
  toward: vec3f,
  centreDistance: f32,
  // 1 minus the cosine of its angular radius.
  versine: f32,
  radius: f32,
}

fn ballFrom(row: u32, positionWorld: vec3f) -> Ball {
  let offset = lampFloats(row).xyz - positionWorld;
  let radius = lampFloats(row + 3u).x;
  let distanceSquared = max(dot(offset, offset), 1e-30);
  let sinSquared = min(radius * radius / distanceSquared, 1.0);
  let centreDistance = sqrt(distanceSquared);
  return Ball(offset / centreDistance, centreDistance, max(sinSquared / (1.0 + sqrt(1.0 - sinSquared)), 1e-20), radius);
}

// For a direction that meets it.
fn ballSample(row: u32, ball: Ball, wiWorld: vec3f) -> LightSample {
  let aside = ball.centreDistance * cross(ball.toward, wiWorld);
  let halfChord = sqrt(max(ball.radius * ball.radius - dot(aside, aside), 0.0));
  let reach = max(ball.centreDistance * dot(ball.toward, wiWorld) - halfChord, 0.0);
  // Its radiance is its intensity over pi r^2, and its solid angle 2 pi times the versine.
  let falloff = beamShare(row, wiWorld) * 2.0 * ball.versine / (ball.radius * ball.radius);
  return LightSample(wiWorld, reach * LAMP_REACH, lampFloats(row + 1u).xyz * falloff, 0.15915494309 / ball.versine);
}

// The range window is KHR_lights_punctual's.
fn samplePointLamp(row: u32, positionWorld: vec3f) -> LightSample {
  let offset = lampFloats(row).xyz - positionWorld;
  let distanceSquared = dot(offset, offset);
  if (distanceSquared < 1e-20) { return noLightSample(); }
  let lampDistance = sqrt(distanceSquared);
  let wiWorld = offset / lampDistance;
  let intensity = lampFloats(row + 1u);
  let rangeSquared = min(distanceSquared * intensity.w, 1.0);
  let falloff = (1.0 - rangeSquared * rangeSquared) / distanceSquared * beamShare(row, wiWorld);
  return LightSample(wiWorld, lampDistance * LAMP_REACH, intensity.xyz * falloff, select(0.0, DELTA_PDF, falloff > 0.0));
}

fn sampleAreaLamp(row: u32, positionWorld: vec3f, u: vec2f) -> LightSample {
  let halfWidth = lampFloats(row + 2u).xyz;
  let halfHeight = lampFloats(row + 3u).xyz;
  let centre = lampFloats(row).xyz - positionWorld;
  let fan = fanOf(centre, halfWidth, halfHeight);
  var place = u;
  if (fan.solidAngle > 0.0) { place = pointInFan(fan, centre, halfWidth, halfHeight, u); }
  let offset = centre + (2.0 * place.x - 1.0) * halfWidth + (2.0 * place.y - 1.0) * halfHeight;
  let distanceSquared = dot(offset, offset);
  let approach = -4.0 * dot(cross(halfWidth, halfHeight), offset);
  if (approach <= 0.0 || distanceSquared < 1e-20) { return noLightSample(); }
  let lampDistance = sqrt(distanceSquared);
  let pdf = flatOrEvenPdf(distanceSquared, approach / lampDistance, fan.solidAngle);
  return LightSample(offset / lampDistance, lampDistance * LAMP_REACH, lampFloats(row + 1u).xyz / pdf, pdf);
}

fn isBall(row: u32) -> bool { return HAS_BALL_LAMPS && lights[row].w == 0u && lights[row + 3u].x != 0u; }

fn sampleLamp(row: u32, positionWorld: vec3f, u: vec2f) -> LightSample {
  if (isBall(row)) {
    let ball = ballFrom(row, positionWorld);
    return ballSample(row, ball, aroundAxis(ball.toward, u.x * ball.versine, u.y));
  }
  if (HAS_AREA_LAMPS && (!HAS_POINT_LAMPS || lights[row].w != 0u)) { return sampleAreaLamp(row, positionWorld, u); }
  return samplePointLamp(row, positionWorld);
}

// The MIS-weighted radiance of all the area lamps along a ray. `share` is the probability of sampling the tree.
fn areaLampsAlong(positionWorld: vec3f, facing: Facing, share: f32, wiWorld: vec3f, maxDistance: f32, bsdfPdf: f32) -> vec3f {
  var radiance = vec3f(0.0);
  let list = lights[LAMP_LISTS_ROW];
  for (var lamp = 0u; lamp < list.w; lamp++) {
    let row = list.z + LAMP_ROWS * lamp;
    if (isBall(row)) {
      let ball = ballFrom(row, positionWorld);
      // Chords keep their precision where cosines do not.
      let chord = wiWorld - ball.toward;
      if (dot(chord, chord) >= 2.0 * ball.versine) { continue; }
      let found = ballSample(row, ball, wiWorld);
      if (found.distance >= maxDistance) { continue; }
      let chance = share * walkTree(positionWorld, facing, true, vec2u(lights[row + 3u].z, 0u), vec2f(0.0)).probability;
      radiance += found.radianceOverPdf * (found.misPdf * scatteredWeight(bsdfPdf, chance * found.misPdf));
      continue;
    }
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
    let solidAngle = fanOf(-origin, halfWidth, halfHeight).solidAngle;
    let pdf = probability * flatOrEvenPdf(lampDistance * lampDistance, 4.0 * approach, solidAngle);
    radiance += lampFloats(row + 1u).xyz * scatteredWeight(bsdfPdf, pdf);
  }
  return radiance;
}
