// Volumes: media whose coefficients a grid multiplies. Their section of the `materials` arena:
//   their count | a plane above which they are cut away | then for each
//   extinction, g | albedo, the medium that it is confined to or 0 | emission | the rows of its density, albedo and glow
// Each is tracked by itself. The weight of a flight stays right on average wherever the flight is cut short, so the
// nearest collision wins, and the weights of all multiply.
import package::materials::record::{VOLUMES_SECTION, materials, sectionRow};
import package::media::grid::{
  Stretch, Walk, beginGridWalk, drawVoxel, enterCell, floatsAt, greatest3, gridAt, indexPosition, least3, walkDistanceWorld, walkPosition
};
import package::sampling::hash::hash;

override HAS_VOLUMES: bool = false;
override HAS_CONFINED_VOLUMES: bool = false;
override HAS_GLOWING_VOLUMES: bool = false;

const FIRST_VOLUME_ROW = 2u;
const VOLUME_ROWS = 4u;
// A ray that has met this many tentative collisions in one volume is stopped there.
const MOST_COLLISIONS = 16384u;
// Shadow rays are thinned out below this transmittance, which is that of the depth.
const FAINT = 0.125;
const FAINT_DEPTH = 2.0794415;
const GLOW_STEP_VOXELS = 2.0;

fn volumeCount() -> u32 { return materials[sectionRow(VOLUMES_SECTION)].x; }
fn volumeRow(volume: u32) -> u32 { return sectionRow(VOLUMES_SECTION) + FIRST_VOLUME_ROW + VOLUME_ROWS * volume; }
fn confinementOf(row: u32) -> u32 { return select(0u, materials[row + 1u].w, HAS_CONFINED_VOLUMES); }
fn isPresent(row: u32, medium: u32) -> bool { return confinementOf(row) == 0u || confinementOf(row) == medium; }

fn stretchOf(origin: vec3f, direction: vec3f, reach: f32) -> Stretch {
  let plane = floatsAt(sectionRow(VOLUMES_SECTION) + 1u);
  let rise = dot(plane.xyz, direction);
  let crossing = -(dot(plane.xyz, origin) + plane.w) / select(rise, 1e-15, abs(rise) < 1e-15);
  if (rise <= -1e-15) { return Stretch(origin, direction, max(crossing, 0.0), reach); }
  return Stretch(origin, direction, 0.0, min(crossing, reach));
}

// A walk needs any number of them, so they are hashed and not stratified.
struct Draws {
  jitter: vec3f,
  choice: f32,
  // Exponential.
  depth: f32,
}

fn draw(seed: ptr<function, u32>) -> Draws {
  *seed += 0x9e3779b9u;
  var bits = vec4u(*seed) ^ vec4u(0u, 0x68e31da4u, 0xb5297a4du, 0x1b56c4e9u);
  bits = (bits ^ (bits >> vec4u(16u))) * 0x7feb352du;
  bits = (bits ^ (bits >> vec4u(15u))) * 0x846ca68bu;
  bits ^= bits >> vec4u(16u);
  let u = (vec4f(bitcast<vec4i>(bits >> vec4u(9u))) + 0.5) * (1.0 / 8388608.0);
  // Eleven bits are enough for a place between two voxels, and the other 21 of one word give the depth.
  let low = (f32(i32(bits.x & 0x1fffffu)) + 0.5) * (1.0 / 2097152.0);
  return Draws(u.xyz, u.w, -log(low));
}

// Goes on to where the walk has passed `depth` of a density that is `rate` times each cell's greatest value, less
// `control` times its least. Gives the integral of the least values on the way.
fn advance(walk: ptr<function, Walk>, depth: f32, rate: f32, control: f32) -> f32 {
  var left = depth;
  var passed = 0.0;
  loop {
    let majorant = rate * ((*walk).greatest - control * (*walk).least);
    let room = (*walk).exit - (*walk).at;
    if (majorant * room > left) {
      let flight = left / majorant;
      (*walk).at += flight;
      return passed + flight * (*walk).least;
    }
    left -= majorant * room;
    passed += room * (*walk).least;
    (*walk).at = (*walk).exit;
    if (!((*walk).at < (*walk).end)) { break; }
    enterCell(walk);
  }
  return passed;
}

struct Collision {
  // As far as the ray goes, if there is none.
  distance: f32,
  exists: bool,
  // For extinction, whether or not there is one.
  weight: vec3f,
  albedo: vec3f,
  g: f32,
}

// Spectral tracking (Kutz et al., "Spectral and Decomposition Tracking for Rendering Heterogeneous Volumes", 2017),
// with the chance of a collision weighed by the throughput. In a grey volume it is delta tracking, and the weight is 1.
fn collide(ray: Stretch, medium: u32, throughput: vec3f, firstSeed: u32) -> Collision {
  var seed = firstSeed;
  var found = Collision(ray.end, false, vec3f(1.0), vec3f(0.0), 0.0);
  for (var volume = 0u; volume < volumeCount(); volume++) {
    let row = volumeRow(volume);
    let grids = materials[row + 3u];
    if (grids.x == 0u || !isPresent(row, medium)) { continue; }
    var walk = beginGridWalk(grids.x, Stretch(ray.origin, ray.direction, ray.start, found.distance));
    let extinction = floatsAt(row).xyz;
    let rate = greatest3(extinction) * walk.worldPerVoxel;
    let relative = extinction / greatest3(extinction);
    for (var count = 1u; walk.at < walk.end; count++) {
      let u = draw(&seed);
      advance(&walk, u.depth, rate, 0.0);
      if (!(walk.at < walk.end)) { break; }
      let real = min(relative * drawVoxel(walk.grid, walkPosition(walk), u.jitter) / walk.greatest, vec3f(1.0));
      let shares = throughput * found.weight + 1e-20;
      let chance = dot(shares, real) / dot(shares, vec3f(1.0));
      if (u.choice >= chance && count < MOST_COLLISIONS) {
        found.weight *= (1.0 - real) / (1.0 - chance);
        continue;
      }
      if (u.choice < chance) { found.weight *= real / chance; }
      found = Collision(walkDistanceWorld(walk), true, found.weight, floatsAt(row + 1u).xyz, floatsAt(row).w);
      // With the same numbers, the colour is that of the voxel that was met.
      if (grids.y != 0u) {
        found.albedo *= drawVoxel(gridAt(grids.y), indexPosition(grids.y, ray.origin + found.distance * ray.direction), u.jitter);
      }
      break;
    }
  }
  return found;
}

// Residual ratio tracking (Novák, Selle and Jarosz, 2014): each cell's least value is integrated exactly.
fn throughVolume(row: u32, ray: Stretch, seed: ptr<function, u32>, before: vec3f) -> vec3f {
  var walk = beginGridWalk(materials[row + 3u].x, ray);
  if (!(walk.at < walk.end)) { return before; }
  let extinction = floatsAt(row).xyz * walk.worldPerVoxel;
  let rate = greatest3(extinction);
  let relative = extinction / rate;
  let grey = least3(extinction);
  // The exact part, too, only thins rays out once it is deep.
  let deepest = FAINT_DEPTH + draw(seed).depth;
  var left = before;
  var exact = 0.0;
  for (var count = 0u; count < MOST_COLLISIONS; count++) {
    let u = draw(seed);
    exact += advance(&walk, u.depth, rate, 1.0);
    if (grey * exact > deepest) { break; }
    if (!(walk.at < walk.end)) {
      return left * exp(-min((extinction - grey) * exact + min(grey * exact, FAINT_DEPTH), vec3f(60.0)));
    }
    let residual = (drawVoxel(walk.grid, walkPosition(walk), u.jitter) - walk.least) / (walk.greatest - walk.least);
    left *= 1.0 - relative * saturate(residual);
    let chance = greatest3(left) / FAINT;
    if (u.choice >= chance) { break; }
    left /= min(chance, 1.0);
  }
  return vec3f(0.0);
}

// An estimate of the transmittance of the volumes that are confined to `medium`, and of the free ones if asked.
fn throughVolumes(ray: Stretch, medium: u32, withFree: bool, firstSeed: u32) -> vec3f {
  const isRare = true;
  var seed = firstSeed;
  var left = vec3f(1.0);
  for (var volume = 0u; volume < volumeCount() && any(left > vec3f(0.0)); volume++) {
    let row = volumeRow(volume);
    let confinement = confinementOf(row);
    if (materials[row + 3u].x != 0u && select(confinement == medium, withFree, confinement == 0u)) {
      left = throughVolume(row, ray, &seed, left);
    }
  }
  return left;
}

// For a ray whose path is not at hand. Its ends were drawn at random, so they serve as well.
fn seedOfRay(origin: vec3f, direction: vec3f) -> u32 {
  let words = bitcast<vec3u>(origin) + 0x9e3779b9u * bitcast<vec3u>(direction);
  return hash(words.x ^ hash(words.y ^ hash(words.z)));
}

// All that glows along a ray, as if it came from one place, which is drawn by its share.
struct Glow {
  distance: f32,
  radiance: vec3f,
}

// Even steps from a random start, through the cells that hold anything.
fn gatherGlow(ray: Stretch, medium: u32, firstSeed: u32) -> Glow {
  var seed = firstSeed;
  var chosen = Glow(0.0, vec3f(0.0));
  var total = 0.0;
  for (var volume = 0u; volume < volumeCount(); volume++) {
    let row = volumeRow(volume);
    if (materials[row + 3u].z == 0u || !isPresent(row, medium)) { continue; }
    var walk = beginGridWalk(materials[row + 3u].z, ray);
    let emission = floatsAt(row + 2u).xyz * (GLOW_STEP_VOXELS * walk.worldPerVoxel);
    var next = GLOW_STEP_VOXELS * draw(&seed).choice;
    while (walk.at < walk.end) {
      enterCell(&walk);
      if (walk.greatest == 0.0) { next += GLOW_STEP_VOXELS * max(ceil((walk.exit - next) / GLOW_STEP_VOXELS), 0.0); }
      for (; next < walk.exit; next += GLOW_STEP_VOXELS) {
        walk.at = next;
        let u = draw(&seed);
        let radiance = emission * drawVoxel(walk.grid, walkPosition(walk), u.jitter);
        let strength = dot(radiance, vec3f(1.0));
        total += strength;
        if (u.choice * total < strength) { chosen = Glow(walkDistanceWorld(walk), radiance / strength); }
      }
      walk.at = walk.exit;
    }
  }
  return Glow(chosen.distance, chosen.radiance * total);
}
