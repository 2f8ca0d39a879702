// Emissive triangles, sampled evenly by area or, if near, by solid angle.
// They shine from both sides, unless their material says otherwise.
// A mesh's parts are sorted rows of: first triangle, triangle count, the word where its triangles' trails start.
import package::geometry::body::isStrand;
import package::geometry::surface::{Corners, isShape, surfacePoint, triangleCornersWorld};
import package::lights::arena::{LIGHT_TREE_ROW, lightWord, lights};
import package::lights::emitter_sample::emitterSample;
import package::lights::light_sample::{LightSample, noLightSample};
import package::lights::receiver::Facing;
import package::lights::shapes::{sampleShape, shapePdf};
import package::lights::solid_angle::{flatOrEvenPdf, isNearLight, pointBySolidAngle, triangleSolidAngle, usableSolidAngle};
import package::lights::strands::{sampleStrand, strandPdf};
import package::lights::tree::{NO_TRAIL, lightInstanceRow, walkTree};
import package::materials::extras::meetsDarkSide;

// How far a shadow ray keeps from the emitter's plane, relative to the size of the coordinates. It covers their rounding
// and the step that the ray's origin takes off its own surface.
const EMITTER_CLEARANCE = 4e-6;

fn areaVector(corners: Corners) -> vec3f {
  return 0.5 * cross(corners.b - corners.a, corners.c - corners.a);
}

// Heitz, "A Low-Distortion Map Between Triangle and Square", 2019.
fn squareToTriangle(u: vec2f) -> vec2f {
  return u - 0.5 * min(u.x, u.y);
}

// 0 if it is sampled by area.
fn sampledSolidAngle(corners: Corners, positionWorld: vec3f) -> f32 {
  let centre = (corners.a + corners.b + corners.c) * (1.0 / 3.0) - positionWorld;
  if (!isNearLight(centre, areaVector(corners))) { return 0.0; }
  return usableSolidAngle(triangleSolidAngle(corners.a - positionWorld, corners.b - positionWorld, corners.c - positionWorld));
}

fn sampleTriangle(instance: u32, triangle: u32, positionWorld: vec3f, u: vec2f) -> LightSample {
  if (isShape(triangle)) { return sampleShape(instance, triangle, positionWorld, u); }
  if (isStrand(triangle)) { return sampleStrand(instance, triangle, positionWorld, u); }
  let corners = triangleCornersWorld(instance, triangle);
  let solidAngle = sampledSolidAngle(corners, positionWorld);
  var barycentrics = squareToTriangle(u);
  if (solidAngle > 0.0) {
    barycentrics = pointBySolidAngle(corners.a - positionWorld, corners.b - positionWorld, corners.c - positionWorld, u.x * solidAngle, u.y);
  }
  let offset = corners.a - positionWorld + barycentrics.x * (corners.b - corners.a) + barycentrics.y * (corners.c - corners.a);
  let distanceSquared = dot(offset, offset);
  if (distanceSquared < 1e-20) { return noLightSample(); }
  let pointDistance = sqrt(distanceSquared);
  let wiWorld = offset / pointDistance;
  let area = areaVector(corners);
  let projectedArea = abs(dot(area, wiWorld));
  if (projectedArea < 1e-30 || meetsDarkSide(instance, triangle, barycentrics, wiWorld)) { return noLightSample(); }

  let sizes = max(max(abs(corners.a), abs(corners.b)), max(abs(corners.c), abs(positionWorld)));
  let margin = EMITTER_CLEARANCE * max(sizes.x, max(sizes.y, sizes.z)) * dot(abs(area), vec3f(1.0)) / projectedArea;
  let point = surfacePoint(instance, triangle, barycentrics);
  let pdf = flatOrEvenPdf(distanceSquared, projectedArea, solidAngle);
  return emitterSample(point, wiWorld, max(pointDistance - margin, 0.5 * pointDistance), pdf);
}

fn triangleTrail(record: vec4u, triangle: u32) -> u32 {
  var row = record.z;
  for (var count = record.w; count > 1u; count -= count >> 1u) {
    row += select(0u, count >> 1u, lights[row + (count >> 1u)].x <= triangle);
  }
  let part = lights[row];
  if (record.w == 0u || (triangle - part.x) >= part.y) { return NO_TRAIL; }
  return lightWord(part.z + triangle - part.x);
}

// The density per steradian with which the tree samples a point that a ray has found.
fn trianglePdf(positionWorld: vec3f, facing: Facing, instance: u32, triangle: u32, wiWorld: vec3f, hitDistance: f32) -> f32 {
  if (instance >= lights[LIGHT_TREE_ROW].w) { return 0.0; }
  let record = lights[lightInstanceRow(instance)];
  let trail = triangleTrail(record, triangle);
  if (trail == NO_TRAIL) { return 0.0; }
  let probability = walkTree(positionWorld, facing, true, vec2u(record.y, trail), vec2f(0.0)).probability;
  if (isShape(triangle)) { return probability * shapePdf(instance, triangle, positionWorld, wiWorld); }
  if (isStrand(triangle)) { return probability * strandPdf(instance, triangle, positionWorld, wiWorld); }
  let corners = triangleCornersWorld(instance, triangle);
  let projectedArea = abs(dot(areaVector(corners), wiWorld));
  return probability * flatOrEvenPdf(hitDistance * hitDistance, projectedArea, sampledSolidAngle(corners, positionWorld));
}
