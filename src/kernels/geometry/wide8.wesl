// The GPU's traversal, over the compressed nodes of Ylitie, Karras and Laine ("Efficient Incoherent Ray Traversal on
// GPUs Through Compressed Wide BVHs", HPG 2017). It goes step by step, so that an invocation can change rays.
import package::geometry::arena::HAS_INSTANCES;
import package::geometry::body::{bodyOf, hasBodies};
import package::geometry::exact_query::{Target, isShapeRecord, queryExact, rayInInstance};
import package::geometry::instances::isAbsent;
import package::geometry::query::{Query, countsAsHit, keptReach, queryRay, takesAnyHit};
import package::geometry::ray::{
  Coordinates, Hit, NO_HIT, Ray, Shear, bvh, intersection, makeShear, project, reciprocal, rootNow, topRoot
};
import package::paths::moment::enterMoment;

// One entry a level, for two trees of 15 levels, and two for entering an instance.
var<private> stack: array<vec2u, 32>;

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
  // A node's first triangle, and which ones are still to test.
  triangles: vec2u,
  top: u32,
  // The height of the stack when the instance was entered; 0 outside of instances.
  instanceTop: u32,
  instance: u32,
  body: u32,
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

fn byteValues(word: u32) -> vec4f { return vec4f((vec4u(word) >> vec4u(0u, 8u, 16u, 24u)) & vec4u(255u)); }

// Distances to a node's planes are byte * step + start.
struct Grid {
  step: vec3f,
  nearStart: vec3f,
  farStart: vec3f,
  negative: vec3<bool>,
  // Turns slots into the order in which the ray meets them, in each byte.
  order: u32,
  limit: f32,
}

// The bits, for `nodes` and `triangles`, of those of four children that the ray meets.
fn testChildren(grid: Grid, metas: u32, low: vec3u, high: vec3u) -> u32 {
  let first = select(low, high, grid.negative);
  let last = select(high, low, grid.negative);
  let near = max(
    max(byteValues(first.x) * grid.step.x + grid.nearStart.x, byteValues(first.y) * grid.step.y + grid.nearStart.y),
    max(byteValues(first.z) * grid.step.z + grid.nearStart.z, vec4f(0.0)),
  );
  let far = min(
    min(byteValues(last.x) * grid.step.x + grid.farStart.x, byteValues(last.y) * grid.step.y + grid.farStart.y),
    min(byteValues(last.z) * grid.step.z + grid.farStart.z, vec4f(grid.limit)),
  );
  let isInner = ((metas & (metas << 1u) & 0x10101010u) >> 4u) * 7u;
  let shifts = vec4u(0u, 8u, 16u, 24u);
  let places = (vec4u(metas ^ (grid.order & isInner)) >> shifts) & vec4u(31u);
  let bits = select(vec4u(0u), ((vec4u(metas) >> (shifts + 5u)) & vec4u(7u)) << places, near <= far);
  return bits.x | bits.y | bits.z | bits.w;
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
  let negative = inverse < vec3f(0.0);
  let order = select(4u, 0u, negative.x) | select(2u, 0u, negative.y) | select(1u, 0u, negative.z);
  let row = group.x + 5u * countOneBits(group.y & ((1u << ((bit - 24u) ^ order)) - 1u));
  let head = bvh[row];
  let links = bvh[row + 1u];
  let a = bvh[row + 2u];
  let b = bvh[row + 3u];
  let c = bvh[row + 4u];
  let step = bitcast<vec3f>((vec3u(head.w << 23u, head.w << 15u, head.w << 7u)) & vec3u(0x7f800000u)) * inverse;
  let start = (bitcast<vec3f>(head.xyz) - (*walk).origin) * inverse;
  // Covers the rounding of all this, so that no box is missed.
  let slack = 0x1p-21f * abs(start) + 0x1p-13f * abs(step);
  let grid = Grid(step, start - slack, start + slack, negative, order * 0x01010101u, (*walk).limit);
  let met = testChildren(grid, links.z, vec3u(a.x, a.z, b.x), vec3u(b.z, c.x, c.z))
    | testChildren(grid, links.w, vec3u(a.y, a.w, b.y), vec3u(b.w, c.y, c.w));
  (*walk).nodes = vec2u(links.x, (met & NODE_BITS) | (head.w >> 24u));
  (*walk).triangles = vec2u(links.y, met & ~NODE_BITS);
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
  let isInBody = hasBodies() && (*walk).body != 0u;
  if (!isInBody && isAbsent(bvh[record + 3u].y)) { return; }
  if (isInBody || isShapeRecord(record)) {
    var leaf = Target(record, (*walk).body, (*walk).instance, Ray((*walk).origin, 1.0 / (*walk).inverse), (*walk).shear);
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
    stack[(*walk).top] = (*walk).triangles;
    (*walk).top++;
  }
  (*walk).triangles.y = 0u;
  (*walk).nodes.y = NODE_BITS;
  (*walk).instanceTop = (*walk).top;
  (*walk).nextSpace = record;
}

fn visitTriangle(walk: ptr<function, Walk>) {
  let pending = (*walk).triangles.y;
  let bit = firstLeadingBit(pending);
  (*walk).triangles.y = pending & ~(1u << bit);
  let row = (*walk).triangles.x + 3u * bit;
  // A triangle has a row for each axis, so the ray's turn of the axes is free.
  let shear = (*walk).shear;
  let x = bvh[row + shear.axes.x];
  let y = bvh[row + shear.axes.y];
  let z = bvh[row + shear.axes.z];
  if (HAS_INSTANCES && x.w == NO_HIT) {
    visitRecord(walk, x.x);
    return;
  }
  let projection = project(shear, coordinates(x), coordinates(y), coordinates(z));
  if (!projection.inside) { return; }
  let found = intersection(shear, projection, (*walk).limit);
  let candidate = Hit(x.w, (*walk).instance, vec2f(found.u, found.v));
  if (found.valid && countsAsHit((*walk).query, candidate, found.facing > 0.0)) {
    takeHit(walk, candidate, found.distance);
  }
}

// At most one node and one triangle, so that neighbours stay in step. Gives whether the walk has ended.
// A ray meets its nodes and triangles in the same order whatever its neighbours do.
fn stepWalk(walk: ptr<function, Walk>) -> bool {
  if (HAS_INSTANCES && (*walk).nextSpace != SAME_SPACE) { enterSpace(walk); }
  if ((*walk).triangles.y == 0u) { visitNode(walk); }
  if ((*walk).triangles.y != 0u) { visitTriangle(walk); }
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
