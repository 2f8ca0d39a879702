// Where an instance is, at the path's moment.
import package::geometry::arena::{HAS_INSTANCES, INSTANCE_ROWS, geometry, geometryFloats, instanceDetails};
import package::geometry::shutter::momentIn;

override HAS_MOVING_INSTANCES: bool = false;

const KEY_ROWS = 3u;
// The first word of a key at which the instance is absent. It is larger than any number of a transform.
const ABSENT_KEY = 0x7f7fffffu;

// The rows of a matrix.
struct Affine { x: vec4f, y: vec4f, z: vec4f }

struct Placement {
  worldFromObject: Affine,
  objectFromWorld: Affine,
}

fn affineAt(row: u32) -> Affine { return Affine(geometryFloats(row), geometryFloats(row + 1u), geometryFloats(row + 2u)); }
fn apply(m: Affine, v: vec4f) -> vec3f { return vec3f(dot(m.x, v), dot(m.y, v), dot(m.z, v)); }
fn applyTransposed(m: Affine, v: vec3f) -> vec3f { return (v.x * m.x + v.y * m.y + v.z * m.z).xyz; }

// What bounds the rounding error of `apply`.
fn termSizes(m: Affine, v: vec4f) -> vec3f {
  return vec3f(dot(abs(m.x), abs(v)), dot(abs(m.y), abs(v)), dot(abs(m.z), abs(v)));
}

fn inverted(m: Affine) -> Affine {
  // Scaled, so that neither a tiny nor a huge determinant leaves the range of f32.
  let sizes = max(max(abs(m.x.xyz), abs(m.y.xyz)), max(abs(m.z.xyz), vec3f(1e-30)));
  let a = vec3f(m.x.x, m.y.x, m.z.x) / sizes.x;
  let b = vec3f(m.x.y, m.y.y, m.z.y) / sizes.y;
  let c = vec3f(m.x.z, m.y.z, m.z.z) / sizes.z;
  let volume = dot(a, cross(b, c));
  let scales = 1.0 / (sizes * select(1.0, volume, abs(volume) > 1e-7));
  let x = cross(b, c) * scales.x;
  let y = cross(c, a) * scales.y;
  let z = cross(a, b) * scales.z;
  let origin = vec3f(m.x.w, m.y.w, m.z.w);
  return Affine(vec4f(x, -dot(x, origin)), vec4f(y, -dot(y, origin)), vec4f(z, -dot(z, origin)));
}

fn isMoving(instance: u32) -> bool { return HAS_MOVING_INSTANCES && instanceDetails(instance).z != 0u; }

fn isAbsent(instance: u32) -> bool {
  if (!isMoving(instance)) { return false; }
  let details = instanceDetails(instance);
  let row = details.y + KEY_ROWS * momentIn(details.z).span;
  return geometry[row].x == ABSENT_KEY || geometry[row + KEY_ROWS].x == ABSENT_KEY;
}

fn movingPlacement(instance: u32) -> Placement {
  const isRare = true;
  let details = instanceDetails(instance);
  let moment = momentIn(details.z);
  let row = details.y + KEY_ROWS * moment.span;
  let before = affineAt(row);
  let after = affineAt(row + KEY_ROWS);
  let now = Affine(
    before.x + moment.share * (after.x - before.x),
    before.y + moment.share * (after.y - before.y),
    before.z + moment.share * (after.z - before.z),
  );
  return Placement(now, inverted(now));
}

// One that is absent is where it is first seen.
fn placementOf(instance: u32) -> Placement {
  if (HAS_MOVING_INSTANCES && isMoving(instance) && !isAbsent(instance)) { return movingPlacement(instance); }
  let row = geometry[0].y + INSTANCE_ROWS * instance;
  return Placement(affineAt(row), affineAt(row + 3u));
}

fn isPlaced(instance: u32) -> bool { return HAS_INSTANCES && instance != 0u; }

fn pointToObject(instance: u32, p: vec3f) -> vec3f {
  if (!isPlaced(instance)) { return p; }
  return apply(placementOf(instance).objectFromWorld, vec4f(p, 1.0));
}
