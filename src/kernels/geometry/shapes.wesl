// Exact spheres and disks of radius 1, in object space. Each is an instance of a mesh with one stand-in triangle, which
// gives it a material and a number. The uv of that triangle's first vertex holds the shape's form.
// In place of barycentrics, a hit has the point's x and y on a disk, and its octahedral coordinates on a sphere.
import package::geometry::ray::Ray;

override HAS_SHAPES: bool = false;

struct Form {
  // Negative for a sphere.
  innerRadius: f32,
  // -1 if it is reversed, else 1.
  side: f32,
}

fn isSphere(form: Form) -> bool { return form.innerRadius < 0.0; }

fn foldOver(square: vec2f) -> vec2f {
  return (1.0 - abs(square.yx)) * select(vec2f(-1.0), vec2f(1.0), square >= vec2f(0.0));
}

fn shapeCoordinates(form: Form, point: vec3f) -> vec2f {
  if (!isSphere(form)) { return point.xy; }
  let square = point.xy / max(dot(abs(point), vec3f(1.0)), 1e-30);
  return select(square, foldOver(square), point.z < 0.0);
}

fn shapePoint(form: Form, coordinates: vec2f) -> vec3f {
  if (!isSphere(form)) { return vec3f(coordinates, 0.0); }
  let z = 1.0 - abs(coordinates.x) - abs(coordinates.y);
  return normalize(vec3f(select(coordinates, foldOver(coordinates), z < 0.0), z));
}

fn shapeNormal(form: Form, point: vec3f) -> vec3f {
  return form.side * select(vec3f(0.0, 0.0, 1.0), point, isSphere(form));
}

// Along u; the bitangent runs along v. The tiny term gives it a direction on the axis.
fn shapeTangent(form: Form, point: vec3f) -> vec4f {
  return vec4f(-point.y, point.x + 1e-12, 0.0, form.side);
}

fn shapeUv(form: Form, point: vec3f) -> vec2f {
  let radius = length(point.xy);
  let u = fract(atan2(point.y, point.x + 1e-12) * 0.15915494309);
  if (isSphere(form)) { return vec2f(u, atan2(radius, -point.z) * 0.31830988618); }
  return vec2f(u, (1.0 - radius) / (1.0 - form.innerRadius));
}

struct ShapeHit {
  // Not above 0 for a miss.
  distance: f32,
  point: vec3f,
  isFront: bool,
}

// `isFar` asks for where the ray leaves a sphere, and not for where it enters. The sphere's quadratic is solved from
// the ray's closest approach, which keeps its precision far away (Haines and others, Ray Tracing Gems, 2019).
fn intersectShape(form: Form, ray: Ray, isFar: bool) -> ShapeHit {
  let miss = ShapeHit(0.0, vec3f(0.0, 0.0, 1.0), false);
  let scale = inverseSqrt(dot(ray.direction, ray.direction));
  let direction = ray.direction * scale;
  if (!isSphere(form)) {
    if (isFar || abs(direction.z) < 1e-9) { return miss; }
    let along = -ray.origin.z / direction.z;
    let point = clamp(ray.origin.xy + along * direction.xy, vec2f(-2.0), vec2f(2.0));
    let radiusSquared = dot(point, point);
    if (radiusSquared > 1.0 || radiusSquared < form.innerRadius * form.innerRadius) { return miss; }
    return ShapeHit(along * scale, vec3f(point, 0.0), direction.z * form.side < 0.0);
  }
  let along = -dot(ray.origin, direction);
  let closest = ray.origin + along * direction;
  let halfSquared = 1.0 - dot(closest, closest);
  if (halfSquared <= 0.0) { return miss; }
  let halfChord = select(-1.0, 1.0, isFar) * sqrt(halfSquared);
  // The root that is nearer to 0 comes from the other, so that its sign is that of the origin's side.
  var root = along + halfChord;
  if (along * halfChord < 0.0) { root = (dot(ray.origin, ray.origin) - 1.0) / (along - halfChord); }
  return ShapeHit(root * scale, closest + halfChord * direction, isFar == (form.side < 0.0));
}

// A unit vector, given 1 minus its cosine with `axis`. The basis is that of Duff and others (JCGT 6(1), 2017).
fn aroundAxis(axis: vec3f, versine: f32, turns: f32) -> vec3f {
  let side = select(-1.0, 1.0, axis.z >= 0.0);
  let a = -1.0 / (side + axis.z);
  let b = axis.x * axis.y * a;
  let across = sqrt(max(versine * (2.0 - versine), 0.0)) * sin(6.283185307 * (turns - 0.5) + vec2f(1.570796327, 0.0));
  return normalize(
    across.x * vec3f(1.0 + side * axis.x * axis.x * a, side * b, -side * axis.x)
      + across.y * vec3f(b, side + axis.y * axis.y * a, -axis.y) + (1.0 - versine) * axis
  );
}
