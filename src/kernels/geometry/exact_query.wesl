// Where both traversals meet what is not in their leaves: a shape, or a group of a body's parts.
// A shape's instance record has no tree that counts: the last row is the shape's side, the instance, the stand-in
// triangle's word and the inner radius.
import package::geometry::arena::geometry;
import package::geometry::body::{
  BODY_HOLLOW, BODY_KIND, BODY_TRIANGLES, CAPSULE_ROWS, HAS_DEFORMING_TRIANGLES, STRAND_GROUP, Pose, TRIANGLE_GROUP, hasBodies, hasStrands,
  poseOf, posedRow, posedPosition
};
import package::geometry::instances::{HAS_MOVING_INSTANCES, apply, isMoving, movingPlacement};
import package::geometry::query::{Query, countsAsHit, queryRay, takesAnyHit};
import package::geometry::ray::{
  Coordinates, FIRST_RECORD_ROW, Hit, Intersection, Lanes, NO_HIT, RECORD_ROWS, Ray, Shear, bvh, intersection,
  project, rayToObject
};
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

@if(!CPU) fn turned(shear: Shear, v: vec3f) -> vec3f { return select(select(v, v.zxy, shear.axes.x == 2u), v.yzx, shear.axes.x == 1u); }

// One corner of the triangles that are tested together, in the shear's axes.
struct Corner { x: Lanes, y: Lanes, z: Lanes }

@if(CPU) fn cornerInKey(key: u32, row: u32, corner: u32) -> Corner {
  let a = bitcast<vec4f>(geometry[key + geometry[row][corner]]);
  let b = bitcast<vec4f>(geometry[key + geometry[row + 1u][corner]]);
  let c = bitcast<vec4f>(geometry[key + geometry[row + 2u][corner]]);
  let d = bitcast<vec4f>(geometry[key + geometry[row + 3u][corner]]);
  let left = vec4f(a.x, b.x, a.y, b.y);
  let right = vec4f(c.x, d.x, c.y, d.y);
  let farLeft = vec4f(a.z, b.z, a.w, b.w);
  let farRight = vec4f(c.z, d.z, c.w, d.w);
  return Corner(vec4f(left.xy, right.xy), vec4f(left.zw, right.zw), vec4f(farLeft.xy, farRight.xy));
}

@if(CPU) fn cornerOf(pose: Pose, shear: Shear, row: u32, corner: u32) -> Corner {
  let before = cornerInKey(pose.before, row, corner);
  let after = cornerInKey(pose.after, row, corner);
  let x = before.x + pose.share * (after.x - before.x);
  let y = before.y + pose.share * (after.y - before.y);
  let z = before.z + pose.share * (after.z - before.z);
  let first = vec4u(shear.axes.x);
  let isY = first == vec4u(1u);
  let isZ = first == vec4u(2u);
  return Corner(select(select(x, z, isZ), y, isY), select(select(y, x, isZ), z, isY), select(select(z, y, isZ), x, isY));
}
@else fn cornerOf(pose: Pose, shear: Shear, row: u32, corner: u32) -> Corner {
  let a = turned(shear, posedPosition(pose, geometry[row][corner]));
  return Corner(a.x, a.y, a.z);
}

fn meetTriangles(body: u32, row: u32, shear: Shear, limit: f32) -> Intersection {
  const isRare = true;
  let pose = poseOf(body);
  let a = cornerOf(pose, shear, row, 0u);
  let b = cornerOf(pose, shear, row, 1u);
  let c = cornerOf(pose, shear, row, 2u);
  return intersection(shear, project(shear, Coordinates(a.x, b.x, c.x), Coordinates(a.y, b.y, c.y), Coordinates(a.z, b.z, c.z)), limit);
}

// What a leaf stands for.
struct Target {
  // Of the shape's instance record. In a body's tree, such a row numbers a group.
  record: u32,
  // 0 for a shape.
  body: u32,
  instance: u32,
  // In the instance's space.
  ray: Ray,
  shear: Shear,
}

struct Answer {
  hit: Hit,
  distance: f32,
}

// All kinds go through one loop, so that there is one copy of `countsAsHit`.
fn queryExact(query: Query, leaf: Target, limit: f32) -> Answer {
  var answer = Answer(Hit(NO_HIT, 0u, vec2f(0.0)), limit);
  let body = leaf.body;
  let isBody = hasBodies() && (!HAS_SHAPES || body != 0u);
  var first = (leaf.record - FIRST_RECORD_ROW) / RECORD_ROWS;
  var pending = 1u;
  var isTriangles = false;
  var scale = 1.0;
  @if(CPU) var lanes: Intersection;
  if (isBody) {
    isTriangles = HAS_DEFORMING_TRIANGLES && (!hasStrands() || (geometry[body].x & BODY_KIND) == BODY_TRIANGLES);
    if (isTriangles) {
      first = geometry[body].w + TRIANGLE_GROUP * first;
      pending = (1u << TRIANGLE_GROUP) - 1u;
      @if(CPU) {
        lanes = meetTriangles(body, first, leaf.shear, limit);
        pending = laneBits(lanes.valid);
      }
    } else {
      scale = inverseSqrt(dot(leaf.ray.direction, leaf.ray.direction));
      first *= STRAND_GROUP;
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
  }

  var isFar = false;
  while (pending != 0u) {
    let lane = countTrailingZeros(pending);
    var found: Candidate;
    if (!isBody) {
      found = shapeCandidate(leaf.record, leaf.ray, isFar);
    } else if (isTriangles) {
      let word = geometry[first + lane].w;
      @if(CPU) {
        found = Candidate(lanes.distance[lane], word, vec2f(lanes.u[lane], lanes.v[lane]), lanes.facing[lane] > 0.0, false);
      }
      @if(!CPU) {
        let met = meetTriangles(body, first + lane, leaf.shear, limit);
        found = Candidate(select(0.0, met.distance, met.valid), word, vec2f(met.u, met.v), met.facing > 0.0, false);
      }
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
