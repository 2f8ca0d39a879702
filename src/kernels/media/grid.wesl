// A sparse grid, and a ray's walk through its cells. Its header in the `materials` arena:
//   three columns of indexFromWorld, with the translation in their last words
//   the low corner of its box, the row of its table | the high corner, its channels | its size in blocks
// The table has a word for each block of 8x8x8 cells: 0, or how many rows after the table the block's cells start.
// A cell spans 8 voxels each way, and is one row:
//   the least and the greatest value that it interpolates from, the row of its voxels after the table, their unit
// Voxels are 16 bits each, one channel after another. Without any, all have the value of the unit.
import package::materials::record::materials;

const GRID_ROWS = 6u;
const CELL_SIDE = 8u;
const BLOCK_SIDE = 64u;

struct Grid {
  table: u32,
  blocks: vec3u,
  isColored: bool,
}

fn gridAt(row: u32) -> Grid { return Grid(materials[row + 3u].w, materials[row + 5u].xyz, materials[row + 4u].w == 3u); }

fn floatsAt(row: u32) -> vec4f { return bitcast<vec4f>(materials[row]); }

fn indexDirection(row: u32, direction: vec3f) -> vec3f {
  return floatsAt(row).xyz * direction.x + floatsAt(row + 1u).xyz * direction.y + floatsAt(row + 2u).xyz * direction.z;
}

fn indexPosition(row: u32, position: vec3f) -> vec3f {
  return indexDirection(row, position) + vec3f(floatsAt(row).w, floatsAt(row + 1u).w, floatsAt(row + 2u).w);
}

// Whatever the position, it is one of the grid's.
fn voxelAt(grid: Grid, position: vec3f) -> vec3u {
  return min(bitcast<vec3u>(vec3i(position)), grid.blocks * BLOCK_SIDE - 1u);
}

// The row of a voxel's cell, or 0 in an empty block.
fn cellRow(grid: Grid, voxel: vec3u) -> u32 {
  let block = voxel >> vec3u(6u);
  let entry = (block.x * grid.blocks.y + block.y) * grid.blocks.z + block.z;
  let first = materials[grid.table + (entry >> 2u)][entry & 3u];
  let cell = (voxel >> vec3u(3u)) & vec3u(7u);
  return select(grid.table + first + 64u * cell.x + 8u * cell.y + cell.z, 0u, first == 0u);
}

fn levelAt(row: u32, voxel: vec3u) -> f32 {
  return f32(i32((materials[row][voxel.z >> 1u] >> (16u * (voxel.z & 1u))) & 0xffffu));
}

// One of the eight voxels around a position, drawn by its trilinear weight. Trackers are linear in the value, so
// this is as good as interpolating (Hofmann et al., "Interactive Path Tracing and Reconstruction of Sparse Volumes", 2021).
fn drawVoxel(grid: Grid, position: vec3f, u: vec3f) -> vec3f {
  let voxel = voxelAt(grid, position + u);
  let row = cellRow(grid, voxel);
  if (row == 0u) { return vec3f(0.0); }
  let unit = floatsAt(row).w;
  let voxels = materials[row].z;
  if (voxels == 0u) { return vec3f(unit); }
  let within = voxel & vec3u(7u);
  let line = grid.table + voxels + 8u * within.x + within.y;
  if (!grid.isColored) { return vec3f(unit * levelAt(line, within)); }
  return unit * vec3f(levelAt(line, within), levelAt(line + 64u, within), levelAt(line + 128u, within));
}

// The part of a ray that counts, by distances from its origin.
struct Stretch {
  origin: vec3f,
  direction: vec3f,
  start: f32,
  end: f32,
}

// Its lengths are in voxels, from where the ray enters the box. It is over once `at` is not below `end`.
struct Walk {
  grid: Grid,
  origin: vec3f,
  direction: vec3f,
  inverse: vec3f,
  at: f32,
  end: f32,
  // More than any rounding error in a position, so that a step gets into the next cell.
  nudge: f32,
  entryWorld: f32,
  worldPerVoxel: f32,
  // Where the ray leaves the cell that it is in, and that cell's bounds.
  exit: f32,
  least: f32,
  greatest: f32,
}

fn least3(v: vec3f) -> f32 { return min(v.x, min(v.y, v.z)); }
fn greatest3(v: vec3f) -> f32 { return max(v.x, max(v.y, v.z)); }

fn beginGridWalk(row: u32, ray: Stretch) -> Walk {
  let onward = indexDirection(row, ray.direction);
  let voxelsPerWorld = length(onward);
  let direction = onward / voxelsPerWorld;
  let inverse = 1.0 / select(direction, vec3f(1e-12), abs(direction) < vec3f(1e-12));
  let origin = indexPosition(row, ray.origin);
  let high = floatsAt(row + 4u).xyz;
  let toLow = (floatsAt(row + 3u).xyz - origin) * inverse;
  let toHigh = (high - origin) * inverse;
  let entry = max(greatest3(min(toLow, toHigh)), ray.start * voxelsPerWorld);
  let exit = min(least3(max(toLow, toHigh)), min(ray.end, 1e18) * voxelsPerWorld);
  let size = greatest3(high);
  // From very far away, rounding could make the way through the box longer than any is.
  let end = select(0.0, min(exit - entry, 2.0 * size), exit > entry);
  return Walk(
    gridAt(row), origin + entry * direction, direction, inverse, 0.0, end, 1e-6 * size, entry / voxelsPerWorld, 1.0 / voxelsPerWorld,
    0.0, 0.0, 0.0
  );
}

fn walkPosition(walk: Walk) -> vec3f { return walk.origin + walk.at * walk.direction; }
fn walkDistanceWorld(walk: Walk) -> f32 { return walk.entryWorld + walk.at * walk.worldPerVoxel; }

// Looks up the cell that lies ahead, or the whole block if that is empty.
fn enterCell(walk: ptr<function, Walk>) {
  let own = *walk;
  let ahead = own.at + own.nudge;
  let position = max(own.origin + ahead * own.direction, vec3f(0.0));
  let row = cellRow(own.grid, voxelAt(own.grid, position));
  let side = select(f32(CELL_SIDE), f32(BLOCK_SIDE), row == 0u);
  let share = select(1.0 / f32(CELL_SIDE), 1.0 / f32(BLOCK_SIDE), row == 0u);
  let wall = side * (floor(position * share) + select(vec3f(0.0), vec3f(1.0), own.inverse > vec3f(0.0)));
  // A ray that runs along a wall may be rounded to the side that it has left, and must still get on.
  let toWalls = (wall - own.origin) * own.inverse;
  let exit = least3(select(toWalls, vec3f(own.at + 0.25), toWalls <= vec3f(own.at)));
  (*walk).exit = min(max(exit, ahead), own.end);
  let bounds = select(floatsAt(row).xy, vec2f(0.0), row == 0u);
  (*walk).least = bounds.x;
  (*walk).greatest = bounds.y;
}
