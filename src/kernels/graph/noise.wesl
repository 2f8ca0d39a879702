// MaterialX's noises, which are OSL's: Perlin's gradients and Worley's points on a lattice that Bob Jenkins's lookup3
// hashes. pbrt's is Perlin's with his own permutation. The lanes hold four corners of a cell, or three channels.
import package::materials::record::materials;

const NOISE_3D = 1u;
const NOISE_VECTOR = 2u;
const NOISE_PBRT = 4u;
const NOISE_TURBULENT = 8u;
const NOISE_POINT = 16u;

override HAS_PBRT_NOISE: bool = false;

fn turnBits(words: vec4u, bits: u32) -> vec4u { return (words << vec4u(bits)) | (words >> vec4u(32u - bits)); }
fn hashSeed(count: u32) -> u32 { return 0xdeadbeefu + 4u * count + 13u; }

fn finishHash(a0: vec4u, b0: vec4u, c0: vec4u) -> vec4u {
  let c1 = (c0 ^ b0) - turnBits(b0, 14u);
  let a1 = (a0 ^ c1) - turnBits(c1, 11u);
  let b1 = (b0 ^ a1) - turnBits(a1, 25u);
  let c2 = (c1 ^ b1) - turnBits(b1, 16u);
  let a2 = (a1 ^ c2) - turnBits(c2, 4u);
  let b2 = (b1 ^ a2) - turnBits(a2, 14u);
  return (c2 ^ b2) - turnBits(b2, 24u);
}

// Without `isVector` every lane is the same.
fn cellValues(cell: vec4f, is3d: bool, isVector: bool) -> vec4f {
  let channels = vec4u(0u, 1u, 2u, 2u) * u32(isVector);
  let words = bitcast<vec4u>(vec4i(cell));
  let seed = vec4u(hashSeed(2u + u32(is3d) + u32(isVector)));
  var a = seed + words.xxxx;
  var b = seed + words.yyyy;
  var c = seed + select(channels, words.zzzz, is3d);
  if (is3d && isVector) {
    a = (a - c) ^ turnBits(c, 4u); c += b;
    b = (b - a) ^ turnBits(a, 6u); a += c;
    c = (c - b) ^ turnBits(b, 8u); b += a;
    a = (a - c) ^ turnBits(c, 16u); c += b;
    b = (b - a) ^ turnBits(a, 19u); a += c;
    c = (c - b) ^ turnBits(b, 4u); b += a;
    a += channels;
  }
  return vec4f(vec4i(finishHash(a, b, c) >> vec4u(8u))) * 0x1p-24f;
}

fn permuted(table: u32, index: vec4u) -> vec4u {
  let rows = table + (index & vec4u(255u));
  return vec4u(materials[rows.x].x, materials[rows.y].x, materials[rows.z].x, materials[rows.w].x);
}

// Bits 0 and 1 give the signs.
fn signedSum(bits: vec4u, u: vec4f, v: vec4f) -> vec4f {
  let signs = vec4u(0x80000000u);
  return bitcast<vec4f>(bitcast<vec4u>(u) ^ (bits << vec4u(31u))) + bitcast<vec4f>(bitcast<vec4u>(v) ^ ((bits << vec4u(30u)) & signs));
}

// What four corners of one level of a cell give at these offsets from them.
fn cornerValues(kind: u32, bits: vec4u, x: vec4f, y: vec4f, z: vec4f) -> vec4f {
  let zero = vec4u(0u);
  if ((kind & NOISE_3D) == 0u) {
    let isFirst = (bits & vec4u(4u)) == zero;
    return 0.6616 * signedSum(bits, select(y, x, isFirst), 2.0 * select(x, y, isFirst));
  }
  let belowEight = (bits & vec4u(8u)) == zero;
  let belowFour = (bits & vec4u(12u)) == zero;
  if (HAS_PBRT_NOISE && (kind & NOISE_PBRT) != 0u) {
    let repeats = (bits & vec4u(14u)) == vec4u(12u);
    return signedSum(bits, select(y, x, belowEight | repeats), select(z, y, belowFour | repeats));
  }
  return 0.982 * signedSum(bits, select(y, x, belowEight), select(select(z, x, (bits & vec4u(13u)) == vec4u(12u)), y, belowFour));
}

// `table` is the row of Perlin's permutation.
fn perlinOctave(kind: u32, point: vec4f, table: u32) -> vec4f {
  let is3d = (kind & NOISE_3D) != 0u;
  let corner = floor(point);
  let within = point - corner;
  let cell = bitcast<vec4u>(vec4i(corner));
  let i = cell.xxxx + vec4u(0u, 1u, 0u, 1u);
  let j = cell.yyyy + vec4u(0u, 0u, 1u, 1u);
  var lower: vec4u;
  var upper: vec4u;
  if (HAS_PBRT_NOISE && (kind & NOISE_PBRT) != 0u) {
    let column = permuted(table, permuted(table, i) + j) + cell.zzzz;
    lower = permuted(table, column);
    upper = permuted(table, column + 1u);
  } else {
    let seed = vec4u(hashSeed(2u + u32(is3d)));
    let k = select(seed, seed + cell.zzzz, is3d);
    lower = finishHash(seed + i, seed + j, k);
    upper = finishHash(seed + i, seed + j, k + 1u);
  }
  let x = within.xxxx - vec4f(0.0, 1.0, 0.0, 1.0);
  let y = within.yyyy - vec4f(0.0, 0.0, 1.0, 1.0);
  let faded = within * within * within * (within * (within * 6.0 - 15.0) + 10.0);
  let weights = abs(vec4f(1.0, 0.0, 1.0, 0.0) - faded.xxxx) * abs(vec4f(1.0, 1.0, 0.0, 0.0) - faded.yyyy);
  let height = select(0.0, faded.z, is3d);
  var values = vec4f(0.0);
  // Each channel takes a byte of the hash. Those found later go in front.
  for (var left = select(1u, 3u, (kind & NOISE_VECTOR) != 0u); left > 0u; left--) {
    let shift = vec4u(8u * (left - 1u));
    let below = cornerValues(kind, lower >> shift, x, y, within.zzzz);
    let above = cornerValues(kind, upper >> shift, x, y, within.zzzz - 1.0);
    values = vec4f(dot(weights, below + (above - below) * height), values.xyz);
  }
  return values;
}

// `shape` is the number of octaves, the lacunarity and the gain.
fn perlinNoise(kind: u32, point: vec4f, shape: vec4f, table: u32) -> vec4f {
  var sum = vec4f(0.0);
  var at = point;
  var amplitude = 1.0;
  for (var octaves = i32(clamp(shape.x, 0.0, 24.0)); octaves > 0; octaves--) {
    let value = perlinOctave(kind, at, table);
    sum += amplitude * select(value, abs(value), HAS_PBRT_NOISE && (kind & NOISE_TURBULENT) != 0u);
    amplitude *= shape.z;
    at *= shape.y;
  }
  return select(sum.xxxx, sum.xyzz, (kind & NOISE_VECTOR) != 0u);
}

fn worleyNoise(kind: u32, point: vec4f, jitter: f32) -> vec4f {
  let is3d = (kind & NOISE_3D) != 0u;
  let axes = vec3f(1.0, 1.0, f32(is3d));
  let corner = floor(point.xyz);
  var squares = vec3f(1e12);
  var nearest = vec3f(0.0);
  for (var index = 0i; index < select(9i, 27i, is3d); index++) {
    let neighbour = vec3f(f32(index % 3), f32(index / 3 % 3), f32(index / 9)) - 1.0;
    let place = (neighbour + 0.5 + jitter * (cellValues(vec4f(corner + neighbour, 0.0), is3d, true).xyz - 0.5)) * axes;
    let offset = place - (point.xyz - corner) * axes;
    let squared = dot(offset, offset);
    nearest = select(nearest, place, squared < squares.x);
    squares = min(squares, max(vec3f(0.0, squares.xy), vec3f(squared)));
  }
  return select(sqrt(squares), corner * axes + nearest, (kind & NOISE_POINT) != 0u).xyzz;
}
