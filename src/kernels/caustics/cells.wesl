// A set of photons, as sums in the cubic cells of a grid: about a pixel wide, so larger further from the camera. Adding
// a photon and gathering a cell both take constant time, however dense the focus, and integer sums commute.
// The cells are in a hash table with linear probing, which has room for every photon. A slot's words are:
//   0-1 the cell's key   2-4 its flux in fixed point   5 ten more bits for each of those, and SLOT_CLAIMED
//   6   a rank, and below it the direction of the photon with the highest: one chosen in proportion to its flux
import package::geometry::arena::largest;
import package::sampling::hash::hash;

struct PhotonSet {
  eyeWorld: vec4f,
  // A corner of the cells of all sizes.
  gridOrigin: vec4f,
  leastCellSize: f32,
  // The largest size of a cell over its distance from the eye.
  cellSlope: f32,
  unitsPerLumen: f32,
  // One less than the number of slots, which is a power of two.
  slotMask: u32,
}

@group(0) @binding(16) var<uniform> photonSet: PhotonSet;
@group(0) @binding(17) var<storage, read_write> photonCells: array<atomic<u32>>;

const CELL_WORDS = 7u;
const SLOT_CLAIMED = 0x80000000u;
const DIRECTION_STEPS = 510.0;

struct Cell {
  key: vec2u,
  size: f32,
  // Of the point, from 0 to 1.
  within: vec3f,
}

fn widestCellAt(position: vec3f) -> f32 { return photonSet.cellSlope * distance(position, photonSet.eyeWorld.xyz); }

// A cell is halved by the distance of its centre, so that all its points agree.
fn cellAt(position: vec3f) -> Cell {
  let offset = position - photonSet.gridOrigin.xyz;
  var level = bitcast<u32>(max(widestCellAt(position) * 1.1 / photonSet.leastCellSize, 1.0)) >> 23u;
  var size = photonSet.leastCellSize * bitcast<f32>(level << 23u);
  if (level > 127u && size > widestCellAt(photonSet.gridOrigin.xyz + (floor(offset / size) + 0.5) * size)) {
    level--;
    size *= 0.5;
  }
  let scaled = offset / size;
  let corner = floor(scaled);
  let index = bitcast<vec3u>(vec3i(corner));
  let first = hash(hash(hash(index.x + (level << 24u)) + index.y) + index.z);
  let second = (index.x * 0x2c1b3c6du + index.y * 0x297a2d39u + index.z * 0x9e485565u + level) << 1u;
  return Cell(vec2u(first, second) | vec2u(1u), size, scaled - corner);
}

fn slotWord(key: vec2u, probe: u32) -> u32 { return (((key.x >> 1u) + probe) & photonSet.slotMask) * CELL_WORDS; }
fn keyAt(word: u32) -> vec2u { return vec2u(atomicLoad(&photonCells[word]), atomicLoad(&photonCells[word + 1u])); }

// Nobody waits for a key that is still being written. The cell then gets a second slot, and gathering adds them up.
fn slotFor(key: vec2u) -> u32 {
  var word = 0u;
  for (var probe = 0u; probe <= photonSet.slotMask; probe++) {
    word = slotWord(key, probe);
    if (atomicLoad(&photonCells[word]) == 0u && (atomicOr(&photonCells[word + 5u], SLOT_CLAIMED) & SLOT_CLAIMED) == 0u) {
      atomicStore(&photonCells[word + 1u], key.y);
      atomicStore(&photonCells[word], key.x);
    }
    if (all(keyAt(word) == key)) { break; }
  }
  return word;
}

fn unfolded(square: vec2f) -> vec2f { return (1.0 - abs(square.yx)) * select(vec2f(-1.0), vec2f(1.0), square >= vec2f(0.0)); }

fn encodeDirection(direction: vec3f) -> u32 {
  let square = direction.xz / dot(abs(direction), vec3f(1.0));
  let steps = vec2u((select(square, unfolded(square), direction.y < 0.0) * 0.5 + 0.5) * DIRECTION_STEPS + 0.5);
  return steps.x | (steps.y << 9u);
}

fn decodeDirection(bits: u32) -> vec3f {
  let square = vec2f(vec2u(bits & 511u, (bits >> 9u) & 511u)) * (2.0 / DIRECTION_STEPS) - 1.0;
  let y = 1.0 - abs(square.x) - abs(square.y);
  let xz = select(square, unfolded(square), y < 0.0);
  return normalize(vec3f(xz.x, y, xz.y));
}

// `wiWorld` points back along the photon's way. u.x rounds its flux, and u.y ranks it (Efraimidis and Spirakis, 2006).
fn depositPhoton(position: vec3f, wiWorld: vec3f, fluxLumens: vec3f, u: vec2f) {
  let units = floor(clamp(fluxLumens * photonSet.unitsPerLumen, vec3f(0.0), vec3f(2e9)) + u.x);
  if (!(largest(units) >= 1.0)) { return; }
  let word = slotFor(cellAt(position).key);
  let whole = vec3u(vec3i(units));
  for (var channel = 0u; channel < 3u; channel++) {
    let added = whole[channel];
    if (atomicAdd(&photonCells[word + 2u + channel], added) + added < added) { atomicAdd(&photonCells[word + 5u], 1u << (10u * channel)); }
  }
  let rank = log2(dot(units, vec3f(1.0)) / max(-log(max(u.y, 1e-7)), 1e-7));
  atomicMax(&photonCells[word + 6u], (u32(clamp((rank + 5.0) * 256.0, 0.0, 16383.0)) << 18u) | encodeDirection(wiWorld));
}

// The area of a plane within the unit cube.
fn sectionArea(within: vec3f, normal: vec3f) -> f32 {
  let slopes = max(abs(normal), vec3f(1e-3));
  let height = dot(slopes, select(within, 1.0 - within, normal < vec3f(0.0)));
  let most = largest(slopes);
  let least = -largest(-slopes);
  let middle = max(dot(slopes, vec3f(1.0)) - most - least, least);
  let past = max(height - vec4f(0.0, middle, most, most + middle), vec4f(0.0));
  let ramps = select(past - 0.5 * least, past * past / (2.0 * least), past < vec4f(least));
  return dot(ramps, vec4f(1.0, -1.0, -1.0, 1.0)) / (most * middle);
}

struct Gathered {
  irradiance: vec3f,
  wiWorld: vec3f,
}

fn gatherCell(position: vec3f, normal: vec3f) -> Gathered {
  let cell = cellAt(position);
  var low = vec3u(0u);
  var high = vec3u(0u);
  var best = 0u;
  for (var probe = 0u; probe <= photonSet.slotMask; probe++) {
    let word = slotWord(cell.key, probe);
    let key = keyAt(word);
    if (key.x == 0u) { break; }
    if (any(key != cell.key)) { continue; }
    let added = vec3u(atomicLoad(&photonCells[word + 2u]), atomicLoad(&photonCells[word + 3u]), atomicLoad(&photonCells[word + 4u]));
    low += added;
    high += ((vec3u(atomicLoad(&photonCells[word + 5u])) >> vec3u(0u, 10u, 20u)) & vec3u(1023u)) + select(vec3u(0u), vec3u(1u), low < added);
    best = max(best, atomicLoad(&photonCells[word + 6u]));
  }
  if (best == 0u) { return Gathered(vec3f(0.0), normal); }
  let area = max(sectionArea(cell.within, normal), 0.02) * cell.size * cell.size;
  return Gathered((vec3f(high) * 0x1p32f + vec3f(low)) / (photonSet.unitsPerLumen * area), decodeDirection(best));
}
