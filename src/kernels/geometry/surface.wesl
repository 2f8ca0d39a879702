// Turns a hit into the surface that shading needs.
// The `geometry` arena holds, in 16-byte rows:
//   row 0      where the triangles start, where the instances start, how many of the first triangles stand in for shapes
//   triangle   the rows of its three vertices, its material
//   vertex     position, octahedral normal | uv, octahedral tangent (bit 0: negative bitangent), where its extras start
//   extras     a colour of four half floats, then UV sets 1 and up, two words each
//   instance   three rows of worldFromObject, three of objectFromWorld; instance 0 is the world itself
import package::geometry::octahedral::{NO_DIRECTION, blendOctahedral};
import package::geometry::shapes::{Form, HAS_SHAPES, shapeNormal, shapePoint, shapeTangent, shapeUv};

@group(0) @binding(1) var<storage, read> geometry: array<vec4u>;

override HAS_INSTANCES: bool = true;
override HAS_VERTEX_COLORS: bool = true;
override HAS_TANGENTS: bool = true;

const VERTEX_ROWS = 2u;
const INSTANCE_ROWS = 6u;

// A place on a triangle: all that a texture look-up needs.
struct SurfacePoint {
  vertexRows: vec3u,
  weights: vec3f,
  uv: vec2f,
  material: u32,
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

fn shapeForm(triangle: u32) -> Form {
  let values = bitcast<vec2f>(geometry[geometry[geometry[0].x + triangle].x + 1u].xy);
  return Form(values.x, values.y);
}

// `barycentrics` weigh the second and third vertices.
fn surfacePoint(triangle: u32, barycentrics: vec2f) -> SurfacePoint {
  let record = geometry[geometry[0].x + triangle];
  let weights = vec3f(1.0 - barycentrics.x - barycentrics.y, barycentrics);
  var uv = weights.x * bitcast<vec2f>(geometry[record.x + 1u].xy)
    + weights.y * bitcast<vec2f>(geometry[record.y + 1u].xy)
    + weights.z * bitcast<vec2f>(geometry[record.z + 1u].xy);
  if (isShape(triangle)) { uv = shapeUv(shapeForm(triangle), shapePoint(shapeForm(triangle), barycentrics)); }
  return SurfacePoint(record.xyz, weights, uv, record.w);
}

// Extras are addressed in pairs of words.
fn vertexExtra(vertexRow: u32, index: u32) -> vec2u {
  let pair = geometry[vertexRow + 1u].w + index;
  let row = geometry[pair >> 1u];
  return select(row.xy, row.zw, (pair & 1u) != 0u);
}

fn surfaceUv(point: SurfacePoint, uvSet: u32) -> vec2f {
  if (uvSet == 0u) { return point.uv; }
  return point.weights.x * bitcast<vec2f>(vertexExtra(point.vertexRows.x, uvSet))
    + point.weights.y * bitcast<vec2f>(vertexExtra(point.vertexRows.y, uvSet))
    + point.weights.z * bitcast<vec2f>(vertexExtra(point.vertexRows.z, uvSet));
}

fn vertexColor(vertexRow: u32) -> vec4f {
  let halves = vertexExtra(vertexRow, 0u);
  return vec4f(unpack2x16float(halves.x), unpack2x16float(halves.y));
}

// White where the mesh has no colours.
fn surfaceColor(point: SurfacePoint) -> vec4f {
  if (!HAS_VERTEX_COLORS || geometry[point.vertexRows.x + 1u].w == 0u) { return vec4f(1.0); }
  return point.weights.x * vertexColor(point.vertexRows.x)
    + point.weights.y * vertexColor(point.vertexRows.y)
    + point.weights.z * vertexColor(point.vertexRows.z);
}

fn instanceRow(instance: u32, row: u32) -> vec4f {
  return bitcast<vec4f>(geometry[geometry[0].y + INSTANCE_ROWS * instance + row]);
}

fn transformed(instance: u32, firstRow: u32, v: vec4f) -> vec3f {
  if (!HAS_INSTANCES || instance == 0u) { return v.xyz; }
  return vec3f(
    dot(instanceRow(instance, firstRow), v),
    dot(instanceRow(instance, firstRow + 1u), v),
    dot(instanceRow(instance, firstRow + 2u), v),
  );
}

fn pointToWorld(instance: u32, p: vec3f) -> vec3f { return transformed(instance, 0u, vec4f(p, 1.0)); }
fn pointToObject(instance: u32, p: vec3f) -> vec3f { return transformed(instance, 3u, vec4f(p, 1.0)); }
fn directionToObject(instance: u32, d: vec3f) -> vec3f { return transformed(instance, 3u, vec4f(d, 0.0)); }

struct Corners { a: vec3f, b: vec3f, c: vec3f }

fn triangleCornersWorld(instance: u32, triangle: u32) -> Corners {
  let record = geometry[geometry[0].x + triangle];
  return Corners(
    pointToWorld(instance, bitcast<vec3f>(geometry[record.x].xyz)),
    pointToWorld(instance, bitcast<vec3f>(geometry[record.y].xyz)),
    pointToWorld(instance, bitcast<vec3f>(geometry[record.z].xyz)),
  );
}

fn largest(v: vec3f) -> f32 { return max(v.x, max(v.y, v.z)); }

// Rounding errors in units of the numbers' size: of one operation with a margin, and of the triangle test.
const POSITION_ERROR = 0x1p-22f;
const EXTENT_ERROR = 0x1p-21f;

fn surfaceAt(instance: u32, triangle: u32, barycentrics: vec2f) -> Surface {
  let point = surfacePoint(triangle, barycentrics);
  let a = geometry[point.vertexRows.x];
  let b = geometry[point.vertexRows.y];
  let c = geometry[point.vertexRows.z];
  let corner = bitcast<vec3f>(a.xyz);
  let edge1 = bitcast<vec3f>(b.xyz) - corner;
  let edge2 = bitcast<vec3f>(c.xyz) - corner;
  // Adding the corner last keeps the error of large coordinates to a single rounding.
  var position = corner + (barycentrics.x * edge1 + barycentrics.y * edge2);
  let extent = largest(max(abs(edge1), abs(edge2)));
  // Scaled, so that neither tiny nor huge triangles leave the range of f32.
  let across = cross(edge1 * (1.0 / extent), edge2 * (1.0 / extent));
  var geometricNormal = select(vec3f(0.0, 1.0, 0.0), across, dot(across, across) > 1e-30);
  var clearance = dot(abs(geometricNormal), POSITION_ERROR * abs(position) + EXTENT_ERROR * extent);

  var normal = geometricNormal;
  if (a.w != NO_DIRECTION && b.w != NO_DIRECTION && c.w != NO_DIRECTION) {
    normal = blendOctahedral(vec3u(a.w, b.w, c.w), point.weights);
  }
  var tangent = vec4f(0.0, 0.0, 0.0, 1.0);
  if (HAS_TANGENTS) {
    let rows = point.vertexRows + 1u;
    let words = vec3u(geometry[rows.x].z, geometry[rows.y].z, geometry[rows.z].z);
    if (words.x != NO_DIRECTION) {
      tangent = vec4f(blendOctahedral(words, point.weights), 1.0 - 2.0 * f32(words.x & 1u));
    }
  }
  if (isShape(triangle)) {
    let form = shapeForm(triangle);
    position = shapePoint(form, barycentrics);
    geometricNormal = shapeNormal(form, position);
    normal = geometricNormal;
    tangent = shapeTangent(form, position);
    clearance = EXTENT_ERROR;
  }

  if (HAS_INSTANCES && instance != 0u) {
    let x = instanceRow(instance, 0u);
    let y = instanceRow(instance, 1u);
    let z = instanceRow(instance, 2u);
    let inverseX = instanceRow(instance, 3u);
    let inverseY = instanceRow(instance, 4u);
    let inverseZ = instanceRow(instance, 5u);
    let object = vec4f(position, 1.0);
    position = vec3f(dot(x, object), dot(y, object), dot(z, object));
    // The next ray is taken back to object space, so both ways add their error (after van Antwerpen, 2023).
    let world = abs(vec4f(position, 1.0));
    let backError = vec3f(dot(abs(inverseX), world), dot(abs(inverseY), world), dot(abs(inverseZ), world));
    clearance += POSITION_ERROR * dot(abs(geometricNormal), backError);
    geometricNormal = (geometricNormal.x * inverseX + geometricNormal.y * inverseY + geometricNormal.z * inverseZ).xyz;
    let thereError = vec3f(dot(abs(x), abs(object)), dot(abs(y), abs(object)), dot(abs(z), abs(object)));
    clearance += POSITION_ERROR * dot(abs(geometricNormal), thereError);
    normal = (normal.x * inverseX + normal.y * inverseY + normal.z * inverseZ).xyz;
    if (HAS_TANGENTS) {
      let turned = vec3f(dot(x.xyz, tangent.xyz), dot(y.xyz, tangent.xyz), dot(z.xyz, tangent.xyz));
      let mirrored = dot(x.xyz, cross(y.xyz, z.xyz)) < 0.0;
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
