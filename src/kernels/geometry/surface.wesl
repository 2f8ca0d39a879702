// Turns a hit into the surface that shading needs.
import package::geometry::arena::{EXTENT_ERROR, POSITION_ERROR, boundMaterial, geometry, geometryHalves, geometryPair, largest};
import package::geometry::body::{HAS_DEFORMING_TRIANGLES, bodyOf, hasStrands, isStrand, verticesAt};
import package::geometry::instances::{apply, applyTransposed, isMoving, isPlaced, placementOf, termSizes};
import package::geometry::octahedral::{NO_DIRECTION, blendOctahedral};
import package::geometry::shapes::{Form, HAS_SHAPES, shapeNormal, shapePoint, shapeTangent, shapeUv};
import package::geometry::strands::{strandPoint, strandSurface};

override HAS_VERTEX_COLORS: bool = true;
override HAS_TANGENTS: bool = true;

// A place on a triangle: all that a texture look-up needs.
struct SurfacePoint {
  // On a strand, the pairs that hold the colours of its two ends, or 0; and then 0.
  vertexRows: vec3u,
  weights: vec3f,
  uv: vec2f,
  material: u32,
  // The triangle, the instance and the bits of the barycentrics, from which a graph finds all the rest.
  hit: vec4u,
}

struct Surface {
  point: SurfacePoint,
  positionWorld: vec3f,
  // Both normals are unit vectors on the triangle's front, whichever side the ray came from.
  geometricNormalWorld: vec3f,
  normalWorld: vec3f,
  // Interpolated, so neither unit nor quite perpendicular; 0 if the mesh has none. w is the bitangent's sign.
  tangentWorld: vec4f,
  // How far along the geometric normal a ray must start to clear rounding errors.
  clearance: f32,
}

fn isShape(triangle: u32) -> bool { return HAS_SHAPES && triangle < geometry[0].z; }

fn isOnStrand(point: SurfacePoint) -> bool { return hasStrands() && point.vertexRows.z == 0u; }

fn shapeForm(triangle: u32) -> Form {
  let values = bitcast<vec2f>(geometry[geometry[geometry[0].x + triangle].x + 1u].xy);
  return Form(values.x, values.y);
}

// `barycentrics` weigh the second and third vertices.
fn surfacePoint(instance: u32, triangle: u32, barycentrics: vec2f) -> SurfacePoint {
  let hit = vec4u(triangle, instance, bitcast<vec2u>(barycentrics));
  if (isStrand(triangle)) {
    let body = bodyOf(instance);
    let point = strandPoint(body, triangle, barycentrics);
    let colors = geometry[body + 2u].x;
    let pairs = select(vec2u(0u), colors + point.ends, colors != 0u);
    return SurfacePoint(vec3u(pairs, 0u), vec3f(1.0 - point.along, point.along, 0.0), point.uv, boundMaterial(instance, geometry[body].z), hit);
  }
  let record = geometry[geometry[0].x + triangle];
  let weights = vec3f(1.0 - barycentrics.x - barycentrics.y, barycentrics);
  var uv = weights.x * bitcast<vec2f>(geometry[record.x + 1u].xy)
    + weights.y * bitcast<vec2f>(geometry[record.y + 1u].xy)
    + weights.z * bitcast<vec2f>(geometry[record.z + 1u].xy);
  if (isShape(triangle)) { uv = shapeUv(shapeForm(triangle), shapePoint(shapeForm(triangle), barycentrics)); }
  return SurfacePoint(record.xyz, weights, uv, boundMaterial(instance, record.w), hit);
}

// Extras are addressed in pairs of words.
fn vertexExtra(vertexRow: u32, index: u32) -> vec2u { return geometryPair(geometry[vertexRow + 1u].w + index); }

fn surfaceUv(point: SurfacePoint, uvSet: u32) -> vec2f {
  if (uvSet == 0u || isOnStrand(point)) { return point.uv; }
  return point.weights.x * bitcast<vec2f>(vertexExtra(point.vertexRows.x, uvSet))
    + point.weights.y * bitcast<vec2f>(vertexExtra(point.vertexRows.y, uvSet))
    + point.weights.z * bitcast<vec2f>(vertexExtra(point.vertexRows.z, uvSet));
}

// White where the mesh has no colours.
fn surfaceColor(point: SurfacePoint) -> vec4f {
  if (!HAS_VERTEX_COLORS) { return vec4f(1.0); }
  var pairs = point.vertexRows.xyy;
  if (!isOnStrand(point)) {
    let rows = point.vertexRows + 1u;
    pairs = vec3u(geometry[rows.x].w, geometry[rows.y].w, geometry[rows.z].w);
  }
  if (pairs.x == 0u) { return vec4f(1.0); }
  return point.weights.x * geometryHalves(pairs.x) + point.weights.y * geometryHalves(pairs.y)
    + point.weights.z * geometryHalves(pairs.z);
}

struct Corners { a: vec3f, b: vec3f, c: vec3f }

// Not for strands.
fn triangleCornersWorld(instance: u32, triangle: u32) -> Corners {
  let vertices = verticesAt(instance, geometry[geometry[0].x + triangle].xyz);
  let corners = Corners(bitcast<vec3f>(vertices.a.xyz), bitcast<vec3f>(vertices.b.xyz), bitcast<vec3f>(vertices.c.xyz));
  if (!isPlaced(instance)) { return corners; }
  let m = placementOf(instance).worldFromObject;
  return Corners(apply(m, vec4f(corners.a, 1.0)), apply(m, vec4f(corners.b, 1.0)), apply(m, vec4f(corners.c, 1.0)));
}

// From `startWorld` to a hit.
fn distanceToHit(startWorld: vec3f, instance: u32, triangle: u32, barycentrics: vec2f) -> f32 {
  if (isShape(triangle) || isStrand(triangle)) { return distance(surfaceAt(instance, triangle, barycentrics).positionWorld, startWorld); }
  let corners = triangleCornersWorld(instance, triangle);
  return length(corners.a - startWorld + barycentrics.x * (corners.b - corners.a) + barycentrics.y * (corners.c - corners.a));
}

// What is worked out anew in each kernel, as moving things are, may round differently there.
const MOVING_ERROR = 4.0;

// Its vectors are in object space and of any length, and the clearance is in lengths of the geometric normal.
fn triangleSurface(instance: u32, point: SurfacePoint) -> Surface {
  let vertices = verticesAt(instance, point.vertexRows);
  let corner = bitcast<vec3f>(vertices.a.xyz);
  let edge1 = bitcast<vec3f>(vertices.b.xyz) - corner;
  let edge2 = bitcast<vec3f>(vertices.c.xyz) - corner;
  // Adding the corner last keeps the error of large coordinates to a single rounding.
  let position = corner + (point.weights.y * edge1 + point.weights.z * edge2);
  let extent = largest(max(abs(edge1), abs(edge2)));
  // Scaled, so that neither tiny nor huge triangles leave the range of f32.
  let across = cross(edge1 * (1.0 / extent), edge2 * (1.0 / extent));
  let geometricNormal = select(vec3f(0.0, 1.0, 0.0), across, dot(across, across) > 1e-30);
  let clearance = dot(abs(geometricNormal), POSITION_ERROR * abs(position) + EXTENT_ERROR * extent);

  var normal = geometricNormal;
  if (vertices.a.w != NO_DIRECTION && vertices.b.w != NO_DIRECTION && vertices.c.w != NO_DIRECTION) {
    normal = blendOctahedral(vec3u(vertices.a.w, vertices.b.w, vertices.c.w), point.weights);
  }
  var tangent = vec4f(0.0, 0.0, 0.0, 1.0);
  if (HAS_TANGENTS) {
    let rows = point.vertexRows + 1u;
    let words = vec3u(geometry[rows.x].z, geometry[rows.y].z, geometry[rows.z].z);
    if (words.x != NO_DIRECTION) {
      tangent = vec4f(blendOctahedral(words, point.weights), 1.0 - 2.0 * f32(words.x & 1u));
    }
  }
  return Surface(point, position, geometricNormal, normal, tangent, clearance);
}

fn surfaceInObject(instance: u32, triangle: u32, barycentrics: vec2f) -> Surface {
  let point = surfacePoint(instance, triangle, barycentrics);
  if (isStrand(triangle)) {
    let strand = strandSurface(bodyOf(instance), triangle, barycentrics);
    return Surface(point, strand.position, strand.normal, strand.normal, strand.tangent, strand.clearance);
  }
  if (isShape(triangle)) {
    let form = shapeForm(triangle);
    let position = shapePoint(form, barycentrics);
    return Surface(point, position, shapeNormal(form, position), shapeNormal(form, position), shapeTangent(form, position), EXTENT_ERROR);
  }
  return triangleSurface(instance, point);
}

fn surfaceAt(instance: u32, triangle: u32, barycentrics: vec2f) -> Surface {
  let local = surfaceInObject(instance, triangle, barycentrics);
  let point = local.point;
  var position = local.positionWorld;
  var geometricNormal = local.geometricNormalWorld;
  var normal = local.normalWorld;
  var tangent = local.tangentWorld;
  var clearance = local.clearance;
  if (isPlaced(instance)) {
    let placement = placementOf(instance);
    let there = placement.worldFromObject;
    let back = placement.objectFromWorld;
    let object = vec4f(position, 1.0);
    position = apply(there, object);
    // The next ray is taken back to object space, so both ways add their error (after van Antwerpen, 2023).
    clearance += POSITION_ERROR * dot(abs(geometricNormal), termSizes(back, vec4f(position, 1.0)));
    geometricNormal = applyTransposed(back, geometricNormal);
    clearance += POSITION_ERROR * dot(abs(geometricNormal), termSizes(there, object));
    if (isMoving(instance) || (HAS_DEFORMING_TRIANGLES && bodyOf(instance) != 0u)) { clearance *= MOVING_ERROR; }
    normal = applyTransposed(back, normal);
    if (HAS_TANGENTS) {
      let turned = vec3f(dot(there.x.xyz, tangent.xyz), dot(there.y.xyz, tangent.xyz), dot(there.z.xyz, tangent.xyz));
      let mirrored = dot(there.x.xyz, cross(there.y.xyz, there.z.xyz)) < 0.0;
      tangent = vec4f(turned * inverseSqrt(max(dot(turned, turned), 1e-30)), select(tangent.w, -tangent.w, mirrored));
    }
  }

  let scale = inverseSqrt(max(vec2f(dot(geometricNormal, geometricNormal), dot(normal, normal)), vec2f(1e-37)));
  geometricNormal *= scale.x;
  // Normals that point to the back are turned over, and those that cancel out give way to the triangle's.
  let side = dot(normal, geometricNormal) * scale.y;
  normal = select(normal * select(-scale.y, scale.y, side > 0.0), geometricNormal, abs(side) < 1e-6);
  return Surface(point, position, geometricNormal, normal, tangent, clearance * scale.x);
}

// Where a ray that leaves the surface along `directionWorld` starts.
fn rayOriginWorld(surface: Surface, directionWorld: vec3f) -> vec3f {
  let front = dot(directionWorld, surface.geometricNormalWorld) > 0.0;
  return surface.positionWorld + select(-surface.clearance, surface.clearance, front) * surface.geometricNormalWorld;
}
