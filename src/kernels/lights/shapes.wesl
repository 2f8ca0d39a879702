// Glowing spheres and disks. They are sampled in object space, a sphere within its cone and a disk by area. A linear map
// M then scales the solid angle about a unit direction d by det(M) / |M d|^3, so any transform is exact.
import package::geometry::arena::largest;
import package::geometry::instances::{Affine, apply, placementOf, termSizes};
import package::geometry::ray::Ray;
import package::geometry::shapes::{Form, aroundAxis, intersectShape, isSphere, shapeCoordinates, shapeNormal};
import package::geometry::surface::{shapeForm, surfacePoint};
import package::lights::emitter_sample::emitterSample;
import package::lights::light_sample::{LightSample, flatLightPdf, noLightSample};
import package::materials::extras::meetsDarkSide;

// Rounding cannot tell on which side a point of the sphere itself lies, so up to this squared radius all count as inside.
const SPHERE_SHELL = 1.0002;
// Relative to the size of the coordinates, as for triangles.
const SHAPE_CLEARANCE = 4e-6;

// 1 minus the cosine of the cone's half angle.
fn coneVersine(position: vec3f) -> f32 {
  let distanceSquared = dot(position, position);
  if (distanceSquared < SPHERE_SHELL) { return 2.0; }
  let sinSquared = 1.0 / distanceSquared;
  return max(sinSquared / (1.0 + sqrt(1.0 - sinSquared)), 1e-20);
}

// The solid angle in object space for a unit of that in the world.
fn solidAngleScale(objectFromWorld: Affine, wiWorld: vec3f) -> f32 {
  let stretched = apply(objectFromWorld, vec4f(wiWorld, 0.0));
  let scale = inverseSqrt(dot(stretched, stretched));
  return abs(dot(objectFromWorld.x.xyz * scale, cross(objectFromWorld.y.xyz * scale, objectFromWorld.z.xyz * scale)));
}

// Per steradian in the world, for a direction that meets the shape.
fn shapePdf(instance: u32, triangle: u32, positionWorld: vec3f, wiWorld: vec3f) -> f32 {
  let form = shapeForm(triangle);
  let back = placementOf(instance).objectFromWorld;
  let position = apply(back, vec4f(positionWorld, 1.0));
  let stretched = apply(back, vec4f(wiWorld, 0.0));
  let scale = inverseSqrt(dot(stretched, stretched));
  var pdf = 0.15915494309 / coneVersine(position);
  if (!isSphere(form)) {
    let cosine = max(abs(stretched.z * scale), 1e-9);
    let reach = position.z / cosine;
    pdf = flatLightPdf(reach * reach, 3.14159265359 * (1.0 - form.innerRadius * form.innerRadius) * cosine);
  }
  return pdf * solidAngleScale(back, wiWorld);
}

// The way from `position` to a point of the shape; 0 if there is none.
fn sampleOffset(form: Form, position: vec3f, u: vec2f) -> vec3f {
  if (!isSphere(form)) {
    let radius = sqrt(mix(form.innerRadius * form.innerRadius, 1.0, u.x));
    return radius * aroundAxis(vec3f(0.0, 0.0, 1.0), 1.0, u.y) - position;
  }
  let cone = coneVersine(position);
  if (cone == 2.0) {
    let direction = aroundAxis(vec3f(0.0, 0.0, 1.0), 2.0 * u.x, u.y);
    return direction * max(intersectShape(form, Ray(position, direction), true).distance, 0.0);
  }
  let centre = length(position);
  let versine = cone * u.x;
  let halfChord = sqrt(max(1.0 - centre * centre * versine * (2.0 - versine), 0.0));
  return aroundAxis(-position / centre, versine, u.y) * (centre * (1.0 - versine) - halfChord);
}

fn sampleShape(instance: u32, triangle: u32, positionWorld: vec3f, u: vec2f) -> LightSample {
  let form = shapeForm(triangle);
  let placement = placementOf(instance);
  let position = apply(placement.objectFromWorld, vec4f(positionWorld, 1.0));
  let offset = sampleOffset(form, position, u);
  let offsetWorld = apply(placement.worldFromObject, vec4f(offset, 0.0));
  let pointDistance = length(offsetWorld);
  let sizes = termSizes(placement.objectFromWorld, vec4f(positionWorld, 1.0));
  // The share of the way that the shadow ray leaves out is the rounding error over the receiver's height.
  let normal = shapeNormal(form, position + offset);
  let error = SHAPE_CLEARANCE * select(sizes.z, 1.0 + largest(sizes), isSphere(form));
  let height = abs(dot(normal, offset));
  if (pointDistance < 1e-10 || height <= error) { return noLightSample(); }

  let wiWorld = offsetWorld / pointDistance;
  let coordinates = shapeCoordinates(form, position + offset);
  let pdf = shapePdf(instance, triangle, positionWorld, wiWorld);
  if (pdf < 1e-20 || meetsDarkSide(instance, triangle, coordinates, wiWorld)) { return noLightSample(); }
  let point = surfacePoint(instance, triangle, coordinates);
  return emitterSample(point, wiWorld, pointDistance * max(1.0 - error / height, 0.5), pdf);
}
