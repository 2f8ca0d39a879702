// What a graph can ask about the surface. scene/graph/graph.ts says what each means.
import package::geometry::arena::geometry;
import package::geometry::instances::{Affine, apply, applyTransposed, isPlaced, placementOf, pointToObject};
import package::geometry::shapes::isSphere;
import package::geometry::surface::{Surface, isOnStrand, isShape, shapeForm, surfaceColor, triangleCornersWorld};
import package::materials::normals::meshFrame;
import package::sampling::hash::hash;

const QUANTITY_POSITION = 0u;
const QUANTITY_OBJECT_POSITION = 1u;
const QUANTITY_NORMAL = 2u;
const QUANTITY_FLAT_NORMAL = 3u;
const QUANTITY_VIEW = 4u;
const QUANTITY_COLOR = 5u;
const QUANTITY_RANDOM = 6u;
const QUANTITY_TANGENT = 7u;
const QUANTITY_BITANGENT = 8u;
const QUANTITY_ALONG_U = 9u;
const QUANTITY_ALONG_V = 10u;
const QUANTITY_EDGE_DISTANCE = 11u;

const TRANSFORM_TO_OBJECT = 1u;
const TRANSFORM_NORMAL = 2u;

fn transformDirection(instance: u32, kind: u32, direction: vec3f) -> vec3f {
  if (!isPlaced(instance)) { return direction; }
  let placement = placementOf(instance);
  var matrix: Affine = placement.worldFromObject;
  // A normal goes by the transpose of the other way's matrix.
  if (kind == TRANSFORM_TO_OBJECT || kind == TRANSFORM_NORMAL) { matrix = placement.objectFromWorld; }
  return select(apply(matrix, vec4f(direction, 0.0)), applyTransposed(matrix, direction), kind >= TRANSFORM_NORMAL);
}

// An exact shape's u goes once around, and its v from pole to pole or from the rim inward.
fn alongShape(surface: Surface, isU: bool) -> vec3f {
  let instance = surface.point.hit.y;
  let point = pointToObject(instance, surface.positionWorld);
  let around = vec3f(-point.y, point.x, 0.0);
  let axis = select(vec3f(0.0, 0.0, 1.0), 3.14159265 * point, isSphere(shapeForm(surface.point.hit.x)));
  let across = cross(axis, around) * inverseSqrt(max(dot(around, around), 1e-12));
  return transformDirection(instance, 0u, select(across, 6.28318531 * around, isU));
}

fn measureTriangle(surface: Surface, quantity: u32) -> vec3f {
  let point = surface.point;
  if (isShape(point.hit.x) && quantity != QUANTITY_EDGE_DISTANCE) { return alongShape(surface, quantity == QUANTITY_ALONG_U); }
  // Only triangles have edges.
  if (isShape(point.hit.x) || isOnStrand(point)) { return vec3f(select(0.0, 1e30, quantity == QUANTITY_EDGE_DISTANCE)); }
  let corners = triangleCornersWorld(point.hit.y, point.hit.x);
  let edge1 = corners.b - corners.a;
  let edge2 = corners.c - corners.a;
  if (quantity == QUANTITY_EDGE_DISTANCE) {
    let opposite = vec3f(length(edge2 - edge1), length(edge2), length(edge1));
    let heights = point.weights * length(cross(edge1, edge2)) / max(opposite, vec3f(1e-30));
    return vec3f(min(heights.x, min(heights.y, heights.z)));
  }
  let first = bitcast<vec2f>(geometry[point.vertexRows.x + 1u].xy);
  let step1 = bitcast<vec2f>(geometry[point.vertexRows.y + 1u].xy) - first;
  let step2 = bitcast<vec2f>(geometry[point.vertexRows.z + 1u].xy) - first;
  let area = step1.x * step2.y - step1.y * step2.x;
  if (abs(area) < 1e-20) {
    let frame = meshFrame(surface);
    return select(-frame.bitangent, frame.tangent, quantity == QUANTITY_ALONG_U);
  }
  return select(edge2 * step1.x - edge1 * step2.x, edge1 * step2.y - edge2 * step1.y, quantity == QUANTITY_ALONG_U) / area;
}

// The position is that in the recentred world.
fn surfaceQuantity(surface: Surface, woWorld: vec3f, quantity: u32) -> vec4f {
  var vector = surface.positionWorld;
  switch (quantity) {
    case QUANTITY_POSITION: {}
    case QUANTITY_OBJECT_POSITION: { vector = pointToObject(surface.point.hit.y, vector); }
    case QUANTITY_NORMAL: { vector = surface.normalWorld; }
    case QUANTITY_FLAT_NORMAL: { vector = surface.geometricNormalWorld; }
    case QUANTITY_VIEW: { vector = woWorld; }
    case QUANTITY_COLOR: { return surfaceColor(surface.point); }
    case QUANTITY_RANDOM: {
      let words = surface.point.hit.zw ^ bitcast<vec2u>(woWorld.xy);
      return vec4f(f32(hash(hash(words.x) + words.y) >> 8u) * 0x1p-24f);
    }
    case QUANTITY_TANGENT, QUANTITY_BITANGENT: {
      let frame = meshFrame(surface);
      vector = select(frame.bitangent, frame.tangent, quantity == QUANTITY_TANGENT);
    }
    default: { vector = measureTriangle(surface, quantity); }
  }
  return vector.xyzz;
}
