// A body is a mesh that is not in the leaves of its tree: strands, or triangles whose vertices move. Its tree, of which
// it has one for each span, only bounds groups of its parts, and rays meet those in the `geometry` arena. Its rows:
//   0   its kind and flags, the word of its first element, its material as a triangle has it, the row of its items
//   1   the row of its first key, rows to a span, the number of spans or 0, for triangles the row of their first vertex
//   2   for strands, the pairs where their colours, UVs and normals start, or 0; the row within a key of its capsules
// A key has a row for each vertex: its position, and its radius or its octahedral normal. Lines and curves then have a
// capsule round each piece, in blocks of four: a row each for x, y and z of the middle, for those of the way from there
// to one end, and for the radius. Triangles have their keys by spans, with a vertex's two rows side by side: waiting for
// scattered vertices is most of what a ray pays for their motion. A leaf stands for
//   of points      STRAND_GROUP vertices in a row
//   of triangles   a group of items: the numbers of three vertices, and the triangle's word
//   otherwise      STRAND_GROUP items: pieces of rods or curves, as strands.wesl describes them
// Balls and pieces are the elements. They are numbered as triangles are, after all of those.
import package::geometry::arena::{VERTEX_ROWS, geometry, geometryFloats, instanceDetails};
import package::geometry::shutter::{HAS_MOTION, momentIn, shutterTime};

override HAS_POINTS: bool = false;
// Lines count as curves too.
override HAS_CURVES: bool = false;
override HAS_DEFORMING_TRIANGLES: bool = false;

const BODY_ROWS = 3u;
const STRAND_GROUP = 8u;
const CAPSULE_ROWS = 7u;
// The CPU tests the triangles of a group together. A GPU takes them in turn, so it gains from tighter boxes.
const CPU_TRIANGLE_GROUP = 4u;
const GPU_TRIANGLE_GROUP = 2u;

const BODY_KIND = 3u;
const BODY_POINTS = 0u;
const BODY_LINES = 1u;
const BODY_CURVES = 2u;
const BODY_TRIANGLES = 3u;
const BODY_FLAT = 4u;
const BODY_RIBBON = 8u;
// Rays that are inside meet it again on their way out.
const BODY_HOLLOW = 16u;
// Its UVs only run along it, and v is across.
const BODY_V_ACROSS = 32u;

fn hasStrands() -> bool { return HAS_POINTS || HAS_CURVES; }
fn hasBodies() -> bool { return hasStrands() || HAS_DEFORMING_TRIANGLES; }

// 0 for an instance that has none.
fn bodyOf(instance: u32) -> u32 {
  if (!hasBodies()) { return 0u; }
  return instanceDetails(instance).w;
}

fn isTriangleBody(body: u32) -> bool { return !hasStrands() || (geometry[body].x & BODY_KIND) == BODY_TRIANGLES; }

fn isStrand(triangle: u32) -> bool { return hasStrands() && triangle >= geometry[0].y - geometry[0].x; }

// The two keys about the path's moment. Triangles have both at `before`.
struct Pose {
  before: u32,
  after: u32,
  share: f32,
}

fn poseOf(body: u32) -> Pose {
  let keys = geometry[body + 1u];
  if (!HAS_MOTION || keys.z == 0u) { return Pose(keys.x, keys.x, 0.0); }
  let moment = momentIn(keys.z);
  let before = keys.x + moment.span * keys.y;
  return Pose(before, before + keys.y, moment.share);
}

// Of triangles: where a vertex's two rows start.
fn vertexRows(pose: Pose, vertex: u32) -> u32 { return pose.before + 2u * vertex; }

fn posedPosition(pose: Pose, vertex: u32) -> vec3f {
  let row = vertexRows(pose, vertex);
  let before = bitcast<vec3f>(geometry[row].xyz);
  return before + pose.share * (bitcast<vec3f>(geometry[row + 1u].xyz) - before);
}

// Of strands: a vertex's centre and radius, or a row of capsules.
fn posedRow(pose: Pose, row: u32) -> vec4f {
  let before = geometryFloats(pose.before + row);
  if (!HAS_MOTION) { return before; }
  return before + pose.share * (geometryFloats(pose.after + row) - before);
}

// The first rows of a triangle's vertices.
struct Vertices { a: vec4u, b: vec4u, c: vec4u }

fn deformedVertices(body: u32, rows: vec3u) -> Vertices {
  const isRare = true;
  let pose = poseOf(body);
  let numbers = (rows - geometry[body + 1u].w) / VERTEX_ROWS;
  // The time's low digits pick the key whose normals count, which over many paths blends the two.
  let key = u32(fract(4096.0 * shutterTime) < pose.share);
  return Vertices(
    vec4u(bitcast<vec3u>(posedPosition(pose, numbers.x)), geometry[vertexRows(pose, numbers.x) + key].w),
    vec4u(bitcast<vec3u>(posedPosition(pose, numbers.y)), geometry[vertexRows(pose, numbers.y) + key].w),
    vec4u(bitcast<vec3u>(posedPosition(pose, numbers.z)), geometry[vertexRows(pose, numbers.z) + key].w),
  );
}

fn verticesAt(instance: u32, rows: vec3u) -> Vertices {
  if (HAS_DEFORMING_TRIANGLES && bodyOf(instance) != 0u) { return deformedVertices(bodyOf(instance), rows); }
  return Vertices(geometry[rows.x], geometry[rows.y], geometry[rows.z]);
}
