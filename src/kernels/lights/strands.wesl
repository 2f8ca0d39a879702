// Glowing balls and pieces of lines and curves. A direction is drawn toward the ball that holds the element, in object
// space as for shapes, and counts if it meets the element.
import package::geometry::arena::largest;
import package::geometry::body::bodyOf;
import package::geometry::instances::{apply, placementOf, termSizes};
import package::geometry::ray::Ray;
import package::geometry::shapes::aroundAxis;
import package::geometry::strands::{STRAND_TOLERANCE, ballAround, elementOf, meetElement, placeCoordinates};
import package::geometry::surface::surfacePoint;
import package::lights::emitter_sample::emitterSample;
import package::lights::light_sample::{LightSample, noLightSample};
import package::lights::shapes::{SHAPE_CLEARANCE, coneVersine, solidAngleScale};
import package::materials::extras::meetsDarkSide;

// 1 minus the cosine of the half angle of the cone from `position`.
fn ballVersine(ball: vec4f, position: vec3f) -> f32 { return coneVersine((position - ball.xyz) / max(ball.w, 1e-18)); }

// Per steradian in the world, for a direction that meets the element.
fn strandPdf(instance: u32, triangle: u32, positionWorld: vec3f, wiWorld: vec3f) -> f32 {
  const isRare = true;
  let body = bodyOf(instance);
  let back = placementOf(instance).objectFromWorld;
  let cone = ballVersine(ballAround(body, elementOf(body, triangle)), apply(back, vec4f(positionWorld, 1.0)));
  return 0.15915494309 / cone * solidAngleScale(back, wiWorld);
}

fn sampleStrand(instance: u32, triangle: u32, positionWorld: vec3f, u: vec2f) -> LightSample {
  const isRare = true;
  let body = bodyOf(instance);
  let element = elementOf(body, triangle);
  let placement = placementOf(instance);
  let position = apply(placement.objectFromWorld, vec4f(positionWorld, 1.0));
  let ball = ballAround(body, element);
  let cone = ballVersine(ball, position);
  var axis = vec3f(0.0, 0.0, 1.0);
  if (cone < 2.0) { axis = normalize(ball.xyz - position); }
  let direction = aroundAxis(axis, cone * u.x, u.y);
  let found = meetElement(body, element, Ray(position, direction), 1.0);
  // The share of the way that the shadow ray leaves out is the rounding error over the receiver's height.
  let error = 0.1 * STRAND_TOLERANCE * ball.w + SHAPE_CLEARANCE * largest(termSizes(placement.objectFromWorld, vec4f(positionWorld, 1.0)));
  let height = found.distance * abs(dot(found.place.normal, direction));
  if (height <= error) { return noLightSample(); }

  let offsetWorld = apply(placement.worldFromObject, vec4f(found.distance * direction, 0.0));
  let pointDistance = length(offsetWorld);
  let wiWorld = offsetWorld / pointDistance;
  let coordinates = placeCoordinates(found.place);
  let pdf = 0.15915494309 / cone * solidAngleScale(placement.objectFromWorld, wiWorld);
  if (pdf < 1e-20 || meetsDarkSide(instance, triangle, coordinates, wiWorld)) { return noLightSample(); }
  let point = surfacePoint(instance, triangle, coordinates);
  return emitterSample(point, wiWorld, pointDistance * max(1.0 - error / height, 0.5), pdf);
}
