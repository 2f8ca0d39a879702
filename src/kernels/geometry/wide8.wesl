// The GPU's traversal, after Ylitie, Karras and Laine ("Efficient Incoherent Ray Traversal on GPUs Through Compressed
// Wide BVHs", HPG 2017), over the nodes of pack/bvh/wide8.ts. It goes step by step, so that an invocation can change rays.
import package::geometry::arena::{HAS_INSTANCES, geometry};
import package::geometry::body::{GPU_TRIANGLE_GROUP, HAS_DEFORMING_TRIANGLES, bodyOf, hasStrands, isTriangleBody, poseOf, posedPosition};
import package::geometry::exact_query::{Target, groupAt, isShapeRecord, queryExact, rayInInstance};
import package::geometry::instances::isAbsent;
import package::geometry::query::{Query, countsAsHit, keptReach, queryRay, takesAnyHit};
import package::geometry::ray::{
  Coordinates, Hit, NO_HIT, Ray, Shear, bvh, bvhFloats, intersection, makeShear, project, reciprocal, rootNow, topRoot
};
import package::paths::moment::enterMoment;

// One entry a level, for two trees of 15 levels, and three for entering an instance.
var<private> stack: array<vec2u, 33>;

const WIDE8_NODE_ROWS = 8u;
// No plane lies more steps from its node's centre.
const WIDE8_REACH = 32768.0;
// A node's contents have three bits for the triangles of each slot, and then these, one for each slot that is a node.
const NODE_BITS = 0xff000000u;
// Where a walk is to go on before its next step: in the instance with that record, or one of these.
const SAME_SPACE = 0u;
const WORLD_SPACE = 1u;

struct Walk {
  query: Query,
  hit: Hit,
  limit: f32,
  origin: vec3f,
  inverse: vec3f,
  shear: Shear,
  // A node's first child, and which children are still to visit: the top byte in ray order, the low byte by slot.
  nodes: vec2u,
  // A node's first triangle, and which of its contents are still to test.
  triangles: vec2u,
  contents: u32,
  top: u32,
  // The height of the stack when the instance was entered; 0 outside of instances.
  instanceTop: u32,
  instance: u32,
  body: u32,
  // The next triangle within a group.
  member: u32,
  nextSpace: u32,
}

fn enterSpace(walk: ptr<function, Walk>) {
  let record = (*walk).nextSpace;
  var ray: Ray;
  if (HAS_INSTANCES && record != WORLD_SPACE) {
    ray = rayInInstance((*walk).query, record);
    let entry = bvh[record + 3u];
    (*walk).nodes = vec2u(rootNow(entry), 0x80000000u);
    (*walk).instance = entry.y;
    (*walk).body = bodyOf(entry.y);
  } else {
    ray = queryRay((*walk).query);
    (*walk).instance = 0u;
    (*walk).body = 0u;
  }
  (*walk).origin = ray.origin;
  (*walk).inverse = reciprocal(ray.direction);
  (*walk).shear = makeShear(ray);
  (*walk).nextSpace = SAME_SPACE;
}

fn beginWalk(query: Query, maxDistance: f32) -> Walk {
  var walk: Walk;
  walk.query = query;
  walk.hit.word = NO_HIT;
  walk.limit = keptReach(query, maxDistance);
  enterMoment(query.path);
  walk.nodes = vec2u(topRoot(), 0x80000000u);
  walk.nextSpace = WORLD_SPACE;
  if (!HAS_INSTANCES) { enterSpace(&walk); }
  return walk;
}

// The bits of the distances to four planes, which compare as the distances do once either is above 0.
// Some GPUs take the greatest of three integers in one instruction.
fn planeDistances(halves: vec2u, step: f32, start: f32) -> vec4i {
  return bitcast<vec4i>(vec4f(unpack2x16float(halves.x), unpack2x16float(halves.y)) * step + start);
}

// Where the ray enters and leaves eight children along one axis.
struct Slabs { near: array<vec4i, 2>, far: array<vec4i, 2> }

// `side` is 1 for a ray that enters by the high planes.
fn slabsAt(row: u32, side: u32, step: f32, start: f32) -> Slabs {
  let near = bvh[row + side];
  let far = bvh[row + 1u - side];
  // Covers the rounding of all this, so that no box is missed.
  let slack = 0x1p-21f * (abs(start) + WIDE8_REACH * abs(step));
  return Slabs(
    array(planeDistances(near.xy, step, start - slack), planeDistances(near.zw, step, start - slack)),
    array(planeDistances(far.xy, step, start + slack), planeDistances(far.zw, step, start + slack)),
  );
}

fn bitsMet(x: Slabs, y: Slabs, z: Slabs, limit: f32, four: u32) -> u32 {
  let near = max(max(max(x.near[four], y.near[four]), z.near[four]), vec4i(0));
  let far = min(min(min(x.far[four], y.far[four]), z.far[four]), vec4i(bitcast<i32>(limit)));
  let slots = vec4u(0u, 1u, 2u, 3u) + 4u * four;
  let bits = select(vec4u(0u), (vec4u(7u) << (3u * slots)) | (vec4u(0x1000000u) << slots), near <= far);
  return bits.x | bits.y | bits.z | bits.w;
}

// Moves the bit of each slot that is a node to the place `slot ^ order`.
fn inRayOrder(met: u32, order: u32) -> u32 {
  var bits = ((met << (order & 1u)) & 0xaa000000u) | ((met >> (order & 1u)) & 0x55ffffffu);
  bits = ((bits << (order & 2u)) & 0xcc000000u) | ((bits >> (order & 2u)) & 0x33ffffffu);
  return ((bits << (order & 4u)) & 0xf0000000u) | ((bits >> (order & 4u)) & 0x0f000000u);
}

fn visitNode(walk: ptr<function, Walk>) {
  let group = (*walk).nodes;
  let bit = firstLeadingBit(group.y);
  let rest = group.y & ~(1u << bit);
  if ((rest & NODE_BITS) != 0u) {
    stack[(*walk).top] = vec2u(group.x, rest);
    (*walk).top++;
  }
  let inverse = (*walk).inverse;
  // A shadow ray starts among boxes that it will not hit, so it takes the far ones first.
  let isLowFirst = (inverse > vec3f(0.0)) != vec3(takesAnyHit((*walk).query.isShadow));
  let order = select(0u, 4u, isLowFirst.x) | select(0u, 2u, isLowFirst.y) | select(0u, 1u, isLowFirst.z);
  let row = group.x + WIDE8_NODE_ROWS * countOneBits(group.y & ((1u << ((bit - 24u) ^ order)) - 1u));
  let head = bvhFloats(row);
  let links = bvh[row + 1u];
  let step = head.w * inverse;
  let start = (head.xyz - (*walk).origin) * inverse;
  let sides = vec3u(inverse < vec3f(0.0));
  let x = slabsAt(row + 2u, sides.x, step.x, start.x);
  let y = slabsAt(row + 4u, sides.y, step.y, start.y);
  let z = slabsAt(row + 6u, sides.z, step.z, start.z);
  let met = links.z & (bitsMet(x, y, z, (*walk).limit, 0u) | bitsMet(x, y, z, (*walk).limit, 1u));
  (*walk).nodes = vec2u(links.x, inRayOrder(met, order) | (links.z >> 24u));
  (*walk).triangles = vec2u(links.y, met & ~NODE_BITS);
  (*walk).contents = links.z;
}

fn coordinates(row: vec4u) -> Coordinates {
  return Coordinates(bitcast<f32>(row.x), bitcast<f32>(row.y), bitcast<f32>(row.z));
}

fn takeHit(walk: ptr<function, Walk>, hit: Hit, distance: f32) {
  (*walk).hit = hit;
  (*walk).limit = distance;
  if (takesAnyHit((*walk).query.isShadow)) {
    (*walk).triangles.y = 0u;
    (*walk).nodes.y = 0u;
    (*walk).top = 0u;
  }
}

fn visitRecord(walk: ptr<function, Walk>, record: u32) {
  let isInBody = hasStrands() && (*walk).body != 0u;
  if (!isInBody && isAbsent(bvh[record + 3u].y)) { return; }
  if (isInBody || isShapeRecord(record)) {
    var leaf = Target(record, (*walk).body, (*walk).instance, Ray((*walk).origin, 1.0 / (*walk).inverse));
    if (!isInBody) {
      leaf.instance = bvh[record + 3u].y;
      leaf.ray = rayInInstance((*walk).query, record);
    }
    let found = queryExact((*walk).query, leaf, (*walk).limit);
    if (found.hit.word != NO_HIT) { takeHit(walk, found.hit, found.distance); }
    return;
  }
  if (((*walk).nodes.y & NODE_BITS) != 0u) {
    stack[(*walk).top] = (*walk).nodes;
    (*walk).top++;
  }
  if ((*walk).triangles.y != 0u) {
    stack[(*walk).top].x = (*walk).contents;
    stack[(*walk).top + 1u] = (*walk).triangles;
    (*walk).top += 2u;
  }
  (*walk).triangles.y = 0u;
  (*walk).nodes.y = NODE_BITS;
  (*walk).instanceTop = (*walk).top;
  (*walk).nextSpace = record;
}

// A triangle's coordinates in the shear's axes, and its word.
struct Rows { x: vec4u, y: vec4u, z: vec4u }

fn turned(shear: Shear, v: vec3f) -> vec3u {
  return bitcast<vec3u>(select(select(v, v.zxy, shear.axes.x == 2u), v.yzx, shear.axes.x == 1u));
}

fn posedRows(walk: Walk, item: vec4u) -> Rows {
  let pose = poseOf(walk.body);
  let a = turned(walk.shear, posedPosition(pose, item.x));
  let b = turned(walk.shear, posedPosition(pose, item.y));
  let c = turned(walk.shear, posedPosition(pose, item.z));
  return Rows(vec4u(a.x, b.x, c.x, item.w), vec4u(a.y, b.y, c.y, item.w), vec4u(a.z, b.z, c.z, item.w));
}

// A group of deforming triangles takes a step for each.
fn visitTriangle(walk: ptr<function, Walk>) {
  let pending = (*walk).triangles.y;
  let bit = firstLeadingBit(pending);
  (*walk).triangles.y = pending & ~(1u << bit);
  let row = (*walk).triangles.x + 3u * countOneBits((*walk).contents & ((1u << bit) - 1u));
  // A triangle has a row for each axis, so the ray's turn of the axes is free.
  let shear = (*walk).shear;
  var rows: Rows;
  if (HAS_DEFORMING_TRIANGLES && (*walk).body != 0u && isTriangleBody((*walk).body)) {
    let first = geometry[(*walk).body].w + GPU_TRIANGLE_GROUP * groupAt(bvh[row].x);
    rows = posedRows(*walk, geometry[first + (*walk).member]);
    (*walk).member = ((*walk).member + 1u) % GPU_TRIANGLE_GROUP;
    if ((*walk).member != 0u) { (*walk).triangles.y = pending; }
  } else {
    rows = Rows(bvh[row + shear.axes.x], bvh[row + shear.axes.y], bvh[row + shear.axes.z]);
    if (HAS_INSTANCES && rows.x.w == NO_HIT) {
      visitRecord(walk, rows.x.x);
      return;
    }
  }
  let projection = project(shear, coordinates(rows.x), coordinates(rows.y), coordinates(rows.z));
  if (!projection.inside) { return; }
  let found = intersection(shear, projection, (*walk).limit);
  let candidate = Hit(rows.x.w, (*walk).instance, vec2f(found.u, found.v));
  if (found.valid && countsAsHit((*walk).query, candidate, found.facing > 0.0)) {
    takeHit(walk, candidate, found.distance);
  }
}

// At most one node and two triangles, so that neighbours stay in step. Gives whether the walk has ended.
// A ray meets its nodes and triangles in the same order whatever its neighbours do.
fn stepWalk(walk: ptr<function, Walk>) -> bool {
  if (HAS_INSTANCES && (*walk).nextSpace != SAME_SPACE) { enterSpace(walk); }
  if ((*walk).triangles.y == 0u) { visitNode(walk); }
  for (var left = select(2u, 1u, (*walk).query.isShadow); left > 0u && (*walk).triangles.y != 0u; left--) { visitTriangle(walk); }
  if (((*walk).triangles.y | ((*walk).nodes.y & NODE_BITS)) != 0u) { return false; }
  if ((*walk).top == 0u) { return true; }
  if (HAS_INSTANCES && (*walk).top == (*walk).instanceTop) {
    (*walk).instanceTop = 0u;
    (*walk).nextSpace = WORLD_SPACE;
  }
  (*walk).top--;
  let entry = stack[(*walk).top];
  if (HAS_INSTANCES && (entry.y & NODE_BITS) == 0u) {
    (*walk).triangles = entry;
    (*walk).top--;
    (*walk).contents = stack[(*walk).top].x;
  } else {
    (*walk).nodes = entry;
  }
  return false;
}

fn traverse(query: Query, maxDistance: f32) -> Hit {
  var walk = beginWalk(query, maxDistance);
  while (!stepWalk(&walk)) {}
  return walk.hit;
}
