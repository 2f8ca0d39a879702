// The `lights` arena, in 16-byte rows: the sampler's tables, a header of fixed rows, then whatever those point to.
@group(0) @binding(13) var<storage, read> lights: array<vec4u>;

// The sampler's first dimensions have tables of their own. The others use the first's.
const JOINT_DIMENSIONS = 3u;
// A table of 256 points for each byte of an index.
const DIMENSION_ROWS = 3u * 256u;
const SEQUENCE_ROWS = DIMENSION_ROWS * JOINT_DIMENSIONS;
// Floats: the environment's rgb, which multiplies a map's texels, and its rotation in turns.
const ENVIRONMENT_TINT_ROW = SEQUENCE_ROWS;
// The map's width and height, the word of its first texel, and the row of its first region.
const ENVIRONMENT_MAP_ROW = SEQUENCE_ROWS + 1u;
// The row of the first region table, then floats: the compensation threshold, the tint's brightness, and the tables'
// irradiance averaged over all normals.
const ENVIRONMENT_TABLES_ROW = SEQUENCE_ROWS + 2u;
// The first row and the count of the directional lamps, then of the area lamps.
const LAMP_LISTS_ROW = SEQUENCE_ROWS + 3u;
// The link to the light tree's root, the link where walks start, and the first row and the count of the instance records.
const LIGHT_TREE_ROW = SEQUENCE_ROWS + 4u;
// If lamps move: the rows from one key to the next, and the number of spans.
const LAMP_KEYS_ROW = SEQUENCE_ROWS + 5u;
const LIGHT_HEADER_END = SEQUENCE_ROWS + 6u;

fn lightFloats(row: u32) -> vec4f {
  return bitcast<vec4f>(lights[row]);
}

fn lightWord(word: u32) -> u32 {
  return lights[word >> 2u][word & 3u];
}
