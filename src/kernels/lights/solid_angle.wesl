// Even sampling of the directions towards a flat light (after Arvo, "Stratified Sampling of Spherical Triangles", 1995).
// Close to a light, points that are even by area differ a hundredfold in what they bring; from afar they do as well, for
// less. Corners are counted from the receiver.
import package::lights::light_sample::flatLightPdf;

// A light is near if its area is more than this times the squared distance to its centre.
const NEAR_LIGHT = 0.15;
// Below it the light is nearly edge-on, and rounding would show.
const LEAST_SOLID_ANGLE = 0.01;

fn isNearLight(centre: vec3f, areaVector: vec3f) -> bool {
  let least = NEAR_LIGHT * dot(centre, centre);
  return dot(areaVector, areaVector) > least * least;
}

// Van Oosterom and Strackee's formula.
fn triangleSolidAngle(cornerA: vec3f, cornerB: vec3f, cornerC: vec3f) -> f32 {
  let a = cornerA * inverseSqrt(max(dot(cornerA, cornerA), 1e-30));
  let b = cornerB * inverseSqrt(max(dot(cornerB, cornerB), 1e-30));
  let c = cornerC * inverseSqrt(max(dot(cornerC, cornerC), 1e-30));
  return 2.0 * atan2(abs(dot(a, cross(b, c))) + 1e-20, 1.0 + dot(a, b + c) + dot(b, c));
}

// 0 where the light is better sampled by area. Close to a hemisphere, the receiver all but lies on it.
fn usableSolidAngle(solidAngle: f32) -> f32 {
  return select(0.0, solidAngle, solidAngle > LEAST_SOLID_ANGLE && solidAngle < 6.2);
}

// Per steradian, whichever way the light is sampled.
fn flatOrEvenPdf(distanceSquared: f32, projectedArea: f32, solidAngle: f32) -> f32 {
  return select(flatLightPdf(distanceSquared, projectedArea), 1.0 / max(solidAngle, LEAST_SOLID_ANGLE), solidAngle > 0.0);
}

// Gives the weights of B and C. The point is on the line from B to that point of AC which cuts off the solid angle
// `swept`, and `v`, from 0 to 1, says how far along.
fn pointBySolidAngle(cornerA: vec3f, cornerB: vec3f, cornerC: vec3f, swept: f32, v: f32) -> vec2f {
  let a = normalize(cornerA);
  let b = normalize(cornerB);
  let along = normalize(cross(cross(a, cornerC - cornerA), a));
  // The formula above, solved for the tangent of half the arc from A, as rise over run.
  let turn = sin(vec2f(0.5 * swept, 1.570796327 - 0.5 * swept));
  let rise = turn.x * (1.0 + dot(a, b));
  let run = turn.y * abs(dot(along, cross(a, b))) - turn.x * dot(b, along);
  let end = ((run * run - rise * rise) * a + 2.0 * rise * run * along) / max(run * run + rise * rise, 1e-30);
  let cosEnd = dot(end, b);
  let cosPoint = 1.0 - v * (1.0 - cosEnd);
  let share = sqrt(max(v * (1.0 + cosPoint), 0.0) / max(1.0 + cosEnd, 1e-12));
  let direction = (cosPoint - share * cosEnd) * b + share * end;
  let weights = abs(vec3f(
    dot(direction, cross(cornerB, cornerC)), dot(direction, cross(cornerC, cornerA)), dot(direction, cross(cornerA, cornerB))
  ));
  return weights.yz / max(weights.x + weights.y + weights.z, 1e-36);
}

// A rectangle as two triangles that fan out from the corner at minus both half sides.
struct Fan {
  // 0 if it is to be sampled by area.
  solidAngle: f32,
  firstSolidAngle: f32,
}

fn fanOf(centre: vec3f, halfWidth: vec3f, halfHeight: vec3f) -> Fan {
  if (!isNearLight(centre, 4.0 * cross(halfWidth, halfHeight))) { return Fan(0.0, 0.0); }
  let hub = centre - halfWidth - halfHeight;
  let opposite = centre + halfWidth + halfHeight;
  let first = triangleSolidAngle(centre + halfWidth - halfHeight, hub, opposite);
  return Fan(usableSolidAngle(first + triangleSolidAngle(centre - halfWidth + halfHeight, hub, opposite)), first);
}

// From 0 to 1 along the width and the height.
fn pointInFan(fan: Fan, centre: vec3f, halfWidth: vec3f, halfHeight: vec3f, u: vec2f) -> vec2f {
  let swept = u.x * fan.solidAngle;
  let isFirst = swept < fan.firstSolidAngle;
  let side = select(halfHeight - halfWidth, halfWidth - halfHeight, isFirst);
  let diagonal = halfWidth + halfHeight;
  let weights = pointBySolidAngle(centre + side, centre - diagonal, centre + diagonal, select(fan.solidAngle - swept, swept, isFirst), u.y);
  return select(vec2f(weights.y, 1.0 - weights.x), vec2f(1.0 - weights.x, weights.y), isFirst);
}
