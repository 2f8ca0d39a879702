// Turns a hit into the surface that shading needs.
// The `geometry` arena holds, in 16-byte rows:
//   row 0      where the triangles start, where the instances start
//   triangle   the rows of its three vertices, its material
//   vertex     position, octahedral normal | uv, octahedral tangent with its sign, where its extras start
//   extras     a colour of four half floats, then UV sets 1 and up, two words each
//   instance   three rows of worldFromObject, three of objectFromWorld; instance 0 is the world itself
import package::geometry::octahedral::decodeOctahedral3;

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

// `barycentrics` weigh the second and third vertices.
fn surfacePoint(triangle: u32, barycentrics: vec2f) -> SurfacePoint {
  let record = geometry[geometry[0].x + triangle];
  let weights = vec3f(1.0 - barycentrics.x - barycentrics.y, barycentrics);
  let uv = weights.x * bitcast<vec2f>(geometry[record.x + 1u].xy)
    + weights.y * bitcast<vec2f>(geometry[record.y + 1u].xy)
    + weights.z * bitcast<vec2f>(geometry[record.z + 1u].xy);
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
