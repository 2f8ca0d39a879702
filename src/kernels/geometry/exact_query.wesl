// Where both traversals meet what is not in their leaves: a shape, or a group of strands.
// A shape's instance record has no tree that counts: the last row is the shape's side, the instance, the stand-in
// triangle's word and the inner radius.
import package::geometry::arena::geometry;
import package::geometry::body::{BODY_HOLLOW, CAPSULE_ROWS, Pose, STRAND_GROUP, hasStrands, poseOf, posedRow};
import package::geometry::instances::{HAS_MOVING_INSTANCES, apply, isMoving, movingPlacement};
import package::geometry::query::{Query, countsAsHit, queryRay, takesAnyHit};
import package::geometry::ray::{FIRST_RECORD_ROW, Hit, NO_HIT, RECORD_ROWS, Ray, bvh, rayToObject};
import package::geometry::shapes::{Form, HAS_SHAPES, intersectShape, shapeCoordinates};
import package::geometry::simd::laneBits;
import package::geometry::strands::{isCloud, meetElement, placeCoordinates};

// No tree has its root in these rows.
const SHAPE_FACES_OUT = 0u;
const SHAPE_FACES_IN = 1u;

fn isShapeRecord(record: u32) -> bool { return HAS_SHAPES && bvh[record + 3u].x <= SHAPE_FACES_IN; }

fn rayInInstance(query: Query, record: u32) -> Ray {
  let ray = queryRay(query);
  if (!HAS_MOVING_INSTANCES || !isMoving(bvh[record + 3u].y)) { return rayToObject(ray, record); }
  let objectFromWorld = movingPlacement(bvh[record + 3u].y).objectFromWorld;
  return Ray(apply(objectFromWorld, vec4f(ray.origin, 1.0)), apply(objectFromWorld, vec4f(ray.direction, 0.0)));
}

struct Candidate {
  // Not above 0 for a miss.
  distance: f32,
  word: u32,
  coordinates: vec2f,
  isFront: bool,
  // If this does not count, where the ray leaves again may.
  hasFarSide: bool,
}

fn shapeCandidate(record: u32, ray: Ray, isFar: bool) -> Candidate {
  let entry = bvh[record + 3u];
  let form = Form(bitcast<f32>(entry.w), select(1.0, -1.0, entry.x == SHAPE_FACES_IN));
  let found = intersectShape(form, ray, isFar);
  return Candidate(found.distance, entry.z, shapeCoordinates(form, found.point), found.isFront, true);
}

// Bit i is set if the line of the ray passes through ball first + i, of four.
fn ballsMet(pose: Pose, first: u32, origin: vec3f, direction: vec3f) -> u32 {
  const isRare = true;
  let a = posedRow(pose, first);
  let b = posedRow(pose, first + 1u);
  let c = posedRow(pose, first + 2u);
  let d = posedRow(pose, first + 3u);
  let x = vec4f(a.x, b.x, c.x, d.x) - origin.x;
  let y = vec4f(a.y, b.y, c.y, d.y) - origin.y;
  let z = vec4f(a.z, b.z, c.z, d.z) - origin.z;
  let radii = vec4f(a.w, b.w, c.w, d.w);
  let depths = x * direction.x + y * direction.y + z * direction.z;
  let offsetX = x - depths * direction.x;
  let offsetY = y - depths * direction.y;
  let offsetZ = z - depths * direction.z;
  return laneBits(offsetX * offsetX + offsetY * offsetY + offsetZ * offsetZ < radii * radii);
}

// The same for a block of capsules, within `reach`.
fn capsulesMet(pose: Pose, row: u32, origin: vec3f, direction: vec3f, reach: f32) -> u32 {
  const isRare = true;
  var x = posedRow(pose, row) - origin.x;
  var y = posedRow(pose, row + 1u) - origin.y;
  var z = posedRow(pose, row + 2u) - origin.z;
  var halfX = posedRow(pose, row + 3u);
  var halfY = posedRow(pose, row + 4u);
  var halfZ = posedRow(pose, row + 5u);
  let radii = posedRow(pose, row + 6u);
  let depths = x * direction.x + y * direction.y + z * direction.z;
  let rises = halfX * direction.x + halfY * direction.y + halfZ * direction.z;
  // Seen along the ray.
  x -= depths * direction.x;
  y -= depths * direction.y;
  z -= depths * direction.z;
  halfX -= rises * direction.x;
  halfY -= rises * direction.y;
  halfZ -= rises * direction.z;
  let squares = halfX * halfX + halfY * halfY + halfZ * halfZ + 1e-37;
  let along = clamp(x * halfX + y * halfY + z * halfZ, -squares, squares) / squares;
  x -= along * halfX;
  y -= along * halfY;
  z -= along * halfZ;
  let spreads = abs(rises) + radii;
  return laneBits((x * x + y * y + z * z < radii * radii) & (depths + spreads > vec4f(0.0)) & (depths - spreads < vec4f(reach)));
}

// The number of the group that a leaf of a body's tree stands for.
fn groupAt(record: u32) -> u32 { return (record - FIRST_RECORD_ROW) / RECORD_ROWS; }

// What a leaf stands for.
struct Target {
  // Of the shape's instance record. In a body's tree, such a row numbers a group.
  record: u32,
  // 0 for a shape.
  body: u32,
  instance: u32,
  // In the instance's space.
  ray: Ray,
}

struct Answer {
  hit: Hit,
  distance: f32,
}

// All kinds go through one loop, so that there is one copy of `countsAsHit`.
fn queryExact(query: Query, leaf: Target, limit: f32) -> Answer {
  var answer = Answer(Hit(NO_HIT, 0u, vec2f(0.0)), limit);
  let body = leaf.body;
  let isBody = hasStrands() && (!HAS_SHAPES || body != 0u);
  let first = STRAND_GROUP * groupAt(leaf.record);
  var pending = 1u;
  var scale = 1.0;
  if (isBody) {
    scale = inverseSqrt(dot(leaf.ray.direction, leaf.ray.direction));
    pending = 0u;
    let pose = poseOf(body);
    let direction = scale * leaf.ray.direction;
    for (var lane = 0u; lane < STRAND_GROUP; lane += 4u) {
      if (isCloud(body)) {
        pending |= ballsMet(pose, first + lane, leaf.ray.origin, direction) << lane;
      } else {
        let row = geometry[body + 2u].w + CAPSULE_ROWS * ((first + lane) / 4u);
        pending |= capsulesMet(pose, row, leaf.ray.origin, direction, min(limit, 1e18) / scale) << lane;
      }
    }
  }

  var isFar = false;
  while (pending != 0u) {
    let lane = countTrailingZeros(pending);
    var found: Candidate;
    if (!isBody) {
      found = shapeCandidate(leaf.record, leaf.ray, isFar);
    } else if (hasStrands()) {
      let met = meetElement(body, first + lane, Ray(leaf.ray.origin, scale * leaf.ray.direction), select(1.0, -1.0, isFar));
      found = Candidate(scale * met.distance, geometry[body].y + first + lane, vec2f(0.0), true, (geometry[body].x & BODY_HOLLOW) != 0u);
      if (met.distance > 0.0) { found.coordinates = placeCoordinates(met.place); }
    }
    let hit = Hit(found.word, leaf.instance, found.coordinates);
    if (found.distance > 0.0 && found.distance < answer.distance && countsAsHit(query, hit, found.isFront)) {
      answer = Answer(hit, found.distance);
    }
    if (answer.hit.word != NO_HIT && takesAnyHit(query.isShadow)) { break; }
    isFar = !isFar && found.hasFarSide && found.distance < answer.distance;
    if (!isFar) { pending &= pending - 1u; }
  }
  return answer;
}
