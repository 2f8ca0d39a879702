// The CPU's traversal: one ray against four boxes, or four triangles, in each SIMD operation.
import package::geometry::query::{Query, countsAsHit, queryRay};
import package::geometry::ray::{
  BOX_SLACK, Coordinates, Hit, NO_HIT, Ray, Shear, bvh, bvhFloats, intersection, makeShear, project, rayToObject, reciprocal
};
import package::geometry::surface::HAS_INSTANCES;

// A child is its row times four, plus its kind.
const KIND_TRIANGLES = 1u;
const KIND_INSTANCE = 2u;
// The fourth kind is only ever on the stack.
const LEAVE_INSTANCE = 3u;
const STACK_BOTTOM = 7u;

// Three children a level, for two trees of 31 levels. An entry is a child and the bits of its distance.
var<private> stack: array<vec2u, 192>;

// The compiler replaces this with one instruction.
fn laneBits(mask: vec4<bool>) -> u32 { return dot(vec4u(mask), vec4u(1u, 2u, 4u, 8u)); }

struct Slabs {
  origin: vec3f,
  inverse: vec3f,
  // The rows of a node that hold the sides which the ray meets first, and last.
  nearX: u32,
  nearY: u32,
  nearZ: u32,
}

fn makeSlabs(ray: Ray) -> Slabs {
  let inverse = reciprocal(ray.direction);
  let negative = laneBits(inverse.xyzz < vec4f(0.0));
  return Slabs(ray.origin, inverse, negative & 1u, (negative >> 1u) & 1u, (negative >> 2u) & 1u);
}

fn blockCoordinates(block: u32, axis: u32) -> Coordinates {
  let row = block + 3u * axis;
  return Coordinates(bitcast<vec4f>(bvh[row]), bitcast<vec4f>(bvh[row + 1u]), bitcast<vec4f>(bvh[row + 2u]));
}

// Gives whether it found a nearer hit.
fn testBlock(query: Query, shear: Shear, block: u32, instance: u32, hit: ptr<function, Hit>, limit: ptr<function, f32>) -> bool {
  let projection = project(
    shear, blockCoordinates(block, shear.axes.x), blockCoordinates(block, shear.axes.y), blockCoordinates(block, shear.axes.z)
  );
  if (!any(projection.inside)) { return false; }
  let found = intersection(shear, projection, *limit);
  var nearer = false;
  for (var lanes = laneBits(found.valid); lanes != 0u; lanes &= lanes - 1u) {
    let lane = countTrailingZeros(lanes);
    let candidate = Hit(bvh[block + 9u][lane], instance, vec2f(found.u[lane], found.v[lane]));
    let distance = found.distance[lane];
    if (distance < *limit) {
      if (countsAsHit(query, candidate, found.facing[lane] > 0.0)) {
        *hit = candidate;
        *limit = distance;
        nearer = true;
      }
    }
  }
  return nearer;
}

fn traverse(query: Query, maxDistance: f32) -> Hit {
  var hit = Hit(NO_HIT, 0u, vec2f(0.0));
  var limit = maxDistance;
  var instance = 0u;
  var ray = queryRay(query);
  var child = 0u;
  var top = 1u;
  stack[0] = vec2u(STACK_BOTTOM, 0u);
  // Once for each change of space.
  loop {
    let slabs = makeSlabs(ray);
    let shear = makeShear(ray);
    let originX = slabs.origin.x;
    let originY = slabs.origin.y;
    let originZ = slabs.origin.z;
    let inverseX = slabs.inverse.x;
    let inverseY = slabs.inverse.y;
    let inverseZ = slabs.inverse.z;
    let farX = 1u - slabs.nearX;
    let farY = 1u - slabs.nearY;
    let farZ = 1u - slabs.nearZ;
    loop {
      let row = child >> 2u;
      if ((child & 3u) == 0u) {
        let near = max(
          max((bitcast<vec4f>(bvh[row + slabs.nearX]) - originX) * inverseX, (bitcast<vec4f>(bvh[row + slabs.nearY + 2u]) - originY) * inverseY),
          max((bitcast<vec4f>(bvh[row + slabs.nearZ + 4u]) - originZ) * inverseZ, vec4f(0.0)),
        );
        let far = min(
          min((bitcast<vec4f>(bvh[row + farX]) - originX) * inverseX, (bitcast<vec4f>(bvh[row + farY + 2u]) - originY) * inverseY),
          min((bitcast<vec4f>(bvh[row + farZ + 4u]) - originZ) * inverseZ, vec4f(limit)),
        );
        var lanes = laneBits(near <= far * BOX_SLACK);
        if (lanes != 0u) {
          var lane = countTrailingZeros(lanes);
          child = bvh[row + 6u][lane];
          lanes &= lanes - 1u;
          if (lanes == 0u) { continue; }
          // Distances are not negative, so their bits sort as they do.
          distances[0] = bitcast<vec4u>(near);
          var nearest = distances[0][lane];
          let base = top;
          loop {
            lane = countTrailingZeros(lanes);
            let other = bvh[row + 6u][lane];
            if (query.isShadow) {
              stack[top].x = other;
            } else {
              let distance = distances[0][lane];
              let isNearer = distance < nearest;
              let pushed = select(other, child, isNearer);
              let pushedDistance = max(distance, nearest);
              child = select(child, other, isNearer);
              nearest = min(distance, nearest);
              var place = top;
              while (place > base) {
                let below = place - 1u;
                if (stack[below].y >= pushedDistance) { break; }
                stack[place] = stack[below];
                place = below;
              }
              stack[place].x = pushed;
              stack[place].y = pushedDistance;
            }
            top++;
            lanes &= lanes - 1u;
            if (lanes == 0u) { break; }
          }
          continue;
        }
      } else if ((child & 3u) == KIND_TRIANGLES) {
        if (testBlock(query, shear, row, instance, &hit, &limit) && query.isShadow) { return hit; }
      } else {
        break;
      }
      let reach = bitcast<u32>(limit * BOX_SLACK);
      loop {
        top--;
        if (query.isShadow || stack[top].y <= reach) { break; }
      }
      child = stack[top].x;
    }
    if (!HAS_INSTANCES || child == STACK_BOTTOM) { break; }
    ray = queryRay(query);
    if (child == LEAVE_INSTANCE) {
      instance = 0u;
      let reach = bitcast<u32>(limit * BOX_SLACK);
      loop {
        top--;
        if (query.isShadow || stack[top].y <= reach) { break; }
      }
      child = stack[top].x;
      if (child == STACK_BOTTOM) { break; }
    }
    // One instance often follows another, and then the world's slabs are not needed.
    if ((child & 3u) == KIND_INSTANCE) {
      let record = child >> 2u;
      ray = rayToObject(ray, record);
      child = bvh[record + 3u].x << 2u;
      instance = bvh[record + 3u].y;
      stack[top] = vec2u(LEAVE_INSTANCE, 0u);
      top++;
    }
  }
  return hit;
}

var<private> distances: array<vec4u, 1>;
