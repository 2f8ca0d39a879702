// The `geometry` arena holds, in 16-byte rows:
//   row 0      where the triangles start, where the instances start, how many of the first triangles stand in for shapes,
//              where the details start
//   row 1      the section's plane: its unit normal, and the height of the origin above it
//   triangle   the rows of its three vertices; its material, or where the instance has bindings its place among them
//   vertex     position, octahedral normal | uv, octahedral tangent (bit 0: negative bitangent), where its extras start
//   extras     a colour of four half floats, then UV sets 1 and up, two words each
//   instance   three rows of worldFromObject, three of objectFromWorld; instance 0 is the world itself
//   details    a row for each instance: the word where its bindings start, the row of its first key, the number of
//              spans between its keys, the row of its body; 0 for what it does not have
//   key        three rows of worldFromObject
//   body       strands or deforming triangles, as body.wesl describes them

@group(0) @binding(1) var<storage, read> geometry: array<vec4u>;

override HAS_INSTANCES: bool = true;
// Instances of one mesh wear different materials.
override HAS_BINDINGS: bool = false;

const SECTION_ROW = 1u;
const FIRST_VERTEX_ROW = 2u;
const VERTEX_ROWS = 2u;
const INSTANCE_ROWS = 6u;

fn geometryFloats(row: u32) -> vec4f { return bitcast<vec4f>(geometry[row]); }

fn geometryPair(pair: u32) -> vec2u {
  let row = geometry[pair >> 1u];
  return select(row.xy, row.zw, (pair & 1u) != 0u);
}

fn geometryHalves(pair: u32) -> vec4f {
  let halves = geometryPair(pair);
  return vec4f(unpack2x16float(halves.x), unpack2x16float(halves.y));
}

fn instanceDetails(instance: u32) -> vec4u { return geometry[geometry[0].w + instance]; }

fn boundMaterial(instance: u32, stored: u32) -> u32 {
  if (!HAS_BINDINGS) { return stored; }
  let first = instanceDetails(instance).x;
  if (first == 0u) { return stored; }
  return geometry[(first + stored) >> 2u][(first + stored) & 3u];
}

fn largest(v: vec3f) -> f32 { return max(v.x, max(v.y, v.z)); }

// Rounding errors in units of the numbers' size: of one operation with a margin, and of the triangle test.
const POSITION_ERROR = 0x1p-22f;
const EXTENT_ERROR = 0x1p-21f;
