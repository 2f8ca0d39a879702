// What both traversals share: rays, hits, the BVH's rows, and the watertight triangle test of Woop, Benthin and
// Wald (JCGT 2(1), 2013). src/pack/bvh describes the rows.
import package::geometry::shutter::{HAS_MOTION, momentIn};

@group(0) @binding(2) var<storage, read> bvh: array<vec4u>;

// Instance records come straight after the top tree's root, so their addresses are known before anything is built.
const FIRST_RECORD_ROW = 8u;
const RECORD_ROWS = 4u;
// Where things move, a tree may come in one version for each span of time. Their roots are this far apart.
const ROOT_ROWS = 8u;

fn bvhFloats(row: u32) -> vec4f { return bitcast<vec4f>(bvh[row]); }

// The root that holds at the path's moment. `entry` is the last row of a record: the first root is x, and w counts them.
fn rootNow(entry: vec4u) -> u32 {
  if (!HAS_MOTION) { return entry.x; }
  return entry.x + ROOT_ROWS * momentIn(entry.w).span;
}

// Where instances move, row 0 is such an entry in place of the top tree's root. Its y, which is no float, says so.
fn topRoot() -> u32 {
  if (!HAS_MOTION || bvh[0].y != NO_HIT) { return 0u; }
  return rootNow(bvh[0]);
}

// A leaf's word: the triangle's number and what is special about it.
const TRIANGLE_NUMBER = 0x0fffffffu;
const TRIANGLE_EMISSIVE = 0x10000000u;
// Only camera rays meet it, and only from the front.
const TRIANGLE_CAMERA_ONLY = 0x20000000u;
// Camera rays pass through its back.
const TRIANGLE_CULLED = 0x40000000u;
// Both of those bits together: every ray passes through its back.
const TRIANGLE_FRONT_ONLY = 0x60000000u;
// Its material may let rays pass.
const TRIANGLE_ALPHA = 0x80000000u;
const NO_HIT = 0xffffffffu;

const FAR_AWAY = 1e30;
// Covers the rounding of a slab test, so that no box is missed (Ize, JCGT 2(2), 2013).
const BOX_SLACK = 1.0000005;

// In an instance the direction is not a unit vector, so that distances stay those of the world.
struct Ray {
  origin: vec3f,
  direction: vec3f,
}

struct Hit {
  word: u32,
  instance: u32,
  barycentrics: vec2f,
}

fn hitWords(hit: Hit) -> vec4u { return vec4u(hit.word, hit.instance, bitcast<vec2u>(hit.barycentrics)); }
fn hitFromWords(words: vec4u) -> Hit { return Hit(words.x, words.y, bitcast<vec2f>(words.zw)); }

fn rayToObject(ray: Ray, recordRow: u32) -> Ray {
  let x = bvhFloats(recordRow);
  let y = bvhFloats(recordRow + 1u);
  let z = bvhFloats(recordRow + 2u);
  let origin = vec4f(ray.origin, 1.0);
  return Ray(
    vec3f(dot(x, origin), dot(y, origin), dot(z, origin)),
    vec3f(dot(x.xyz, ray.direction), dot(y.xyz, ray.direction), dot(z.xyz, ray.direction)),
  );
}

// Finite, and positive for both zeros.
fn reciprocal(direction: vec3f) -> vec3f {
  return 1.0 / select(direction, vec3f(1e-18), abs(direction) < vec3f(1e-18));
}

// The ray in axes that are turned so that it runs mostly along the third.
struct Shear {
  axes: vec3u,
  origin: vec3f,
  // The first two components of the direction over the third, and the third's reciprocal.
  slopes: vec3f,
}

fn makeShear(ray: Ray) -> Shear {
  let size = abs(ray.direction);
  let alongX = size.x > max(size.y, size.z);
  let alongY = size.y > size.z;
  let direction = select(select(ray.direction, ray.direction.zxy, alongY), ray.direction.yzx, alongX);
  return Shear(
    select(select(vec3u(0u, 1u, 2u), vec3u(2u, 0u, 1u), alongY), vec3u(1u, 2u, 0u), alongX),
    select(select(ray.origin, ray.origin.zxy, alongY), ray.origin.yzx, alongX),
    vec3f(direction.xy, 1.0) / direction.z,
  );
}

// The CPU tests four triangles at once.
@if(CPU) alias Lanes = vec4f;
@else alias Lanes = f32;
@if(CPU) alias LaneMask = vec4<bool>;
@else alias LaneMask = bool;

// One coordinate of the three corners.
struct Coordinates { a: Lanes, b: Lanes, c: Lanes }

struct Projection {
  inside: LaneMask,
  // The corners' weights, not yet divided by their sum, and their depths from the ray's origin.
  weights: Coordinates,
  depths: Coordinates,
}

fn project(shear: Shear, x: Coordinates, y: Coordinates, z: Coordinates) -> Projection {
  let depths = Coordinates(z.a - shear.origin.z, z.b - shear.origin.z, z.c - shear.origin.z);
  let ax = (x.a - shear.origin.x) - shear.slopes.x * depths.a;
  let bx = (x.b - shear.origin.x) - shear.slopes.x * depths.b;
  let cx = (x.c - shear.origin.x) - shear.slopes.x * depths.c;
  let ay = (y.a - shear.origin.y) - shear.slopes.y * depths.a;
  let by = (y.b - shear.origin.y) - shear.slopes.y * depths.b;
  let cy = (y.c - shear.origin.y) - shear.slopes.y * depths.c;
  let p = Coordinates(cx * by, ax * cy, bx * ay);
  let q = Coordinates(cy * bx, ay * cx, by * ax);
  // The products are compared, not subtracted: a fused multiply-add would round an edge differently for its two triangles.
  let inside = ((p.a >= q.a) & (p.b >= q.b) & (p.c >= q.c)) != ((p.a <= q.a) & (p.b <= q.b) & (p.c <= q.c));
  return Projection(inside, Coordinates(p.a - q.a, p.b - q.b, p.c - q.c), depths);
}

struct Intersection {
  valid: LaneMask,
  distance: Lanes,
  u: Lanes,
  v: Lanes,
  // Positive on the front.
  facing: Lanes,
}

fn intersection(shear: Shear, projection: Projection, maxDistance: f32) -> Intersection {
  let w = projection.weights;
  let sum = w.a + w.b + w.c;
  let solid = abs(sum) > Lanes(1e-36);
  let scale = 1.0 / select(Lanes(1.0), sum, solid);
  let depth = (w.a * projection.depths.a + w.b * projection.depths.b + w.c * projection.depths.c) * scale;
  let distance = depth * shear.slopes.z;
  let valid = projection.inside & solid & (distance > Lanes(0.0)) & (distance < Lanes(maxDistance));
  return Intersection(valid, distance, w.b * scale, w.c * scale, sum * shear.slopes.z);
}
