// Where both traversals meet a shape. Its instance record has no tree that counts: the last row is the shape's side,
// the instance, the stand-in triangle's word and the inner radius.
import package::geometry::query::{Query, countsAsHit, queryRay};
import package::geometry::ray::{Hit, NO_HIT, bvh, rayToObject};
import package::geometry::shapes::{Form, HAS_SHAPES, intersectShape, shapeCoordinates};

// No tree has its root in these rows.
const SHAPE_FACES_OUT = 0u;
const SHAPE_FACES_IN = 1u;

fn isShapeRecord(record: u32) -> bool { return HAS_SHAPES && bvh[record + 3u].x <= SHAPE_FACES_IN; }

struct ShapeAnswer {
  hit: Hit,
  distance: f32,
}

fn queryShape(query: Query, record: u32, limit: f32) -> ShapeAnswer {
  let entry = bvh[record + 3u];
  let form = Form(bitcast<f32>(entry.w), select(1.0, -1.0, entry.x == SHAPE_FACES_IN));
  let ray = rayToObject(queryRay(query), record);
  for (var side = 0u; side < 2u; side++) {
    let found = intersectShape(form, ray, side == 1u);
    if (found.distance <= 0.0 || found.distance >= limit) { continue; }
    let hit = Hit(entry.z, entry.y, shapeCoordinates(form, found.point));
    if (countsAsHit(query, hit, found.isFront)) { return ShapeAnswer(hit, found.distance); }
  }
  return ShapeAnswer(Hit(NO_HIT, 0u, vec2f(0.0)), limit);
}
