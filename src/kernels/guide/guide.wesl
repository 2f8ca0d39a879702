// The guide: where the light that scattered rays find comes from. It is a set of beacons, soft ellipsoids that stand
// for a window, a gap or a bright patch, and rays are aimed at them beside the BSDF. Having a place and not a direction,
// one beacon serves a whole room. render/transport/beacons.ts fits them.
// The buffer is a binary tree of regions, with the children of node i at 2i + 1 and 2i + 2. A node's first row is the
// plane that cuts it, or 0. A leaf's other rows each hold one value for its four beacons:
//   1-3 centre   4-9 the upper triangle, by rows, of the matrix that makes the beacon a unit ball   10 strength
import package::lights::environment::PI;
import package::materials::normals::frameAround;
import package::paths::state::PATH_BOOST_SHIFT;

@group(0) @binding(14) var<storage, read> guide: array<vec4f>;

override HAS_GUIDE: bool = false;

const GUIDE_NODE_ROWS = 11u;
const GUIDE_DEPTH = 5u;
const GUIDE_BYTES = 16u * GUIDE_NODE_ROWS * (2u << GUIDE_DEPTH);
// The rest of the rays are left to the BSDF, for the light that the pilot has missed.
const GUIDE_TRUST = 0.85;
// Keeps a beacon wider than f32 can tell cosines apart.
const LEAST_BEACON_WIDTH = 1e-4;
const BOOST_STEPS = 16.0;

// A region's beacons from one point.
struct Beacons {
  row: u32,
  // The chance of aiming at each, and at any.
  chances: vec4f,
  share: f32,
  // In its own space: the direction to it, and the versine at which its density has fallen to an eighth.
  x: vec4f,
  y: vec4f,
  z: vec4f,
  width: vec4f,
}

// `most` bounds the share.
fn beaconsFrom(position: vec3f, normal: vec3f, most: f32) -> Beacons {
  var node = 0u;
  for (var depth = 0u; depth < GUIDE_DEPTH; depth++) {
    let plane = guide[node * GUIDE_NODE_ROWS];
    if (all(plane.xyz == vec3f(0.0))) { break; }
    node = 2u * node + 1u + u32(dot(plane.xyz, position) > plane.w);
  }
  let row = node * GUIDE_NODE_ROWS;
  let x = guide[row + 1u] - position.x;
  let y = guide[row + 2u] - position.y;
  let z = guide[row + 3u] - position.z;
  let ownX = guide[row + 4u] * x + guide[row + 5u] * y + guide[row + 6u] * z;
  let ownY = guide[row + 7u] * y + guide[row + 8u] * z;
  let ownZ = guide[row + 9u] * z + 1e-6;
  let spread = inverseSqrt(ownX * ownX + ownY * ownY + ownZ * ownZ + 1e-20);
  let distanceSquared = x * x + y * y + z * z + 1e-30;
  let cosine = (x * normal.x + y * normal.y + z * normal.z) * inverseSqrt(distanceSquared);
  // Roughly the irradiance from each, where that from everywhere else is 1.
  let pull = guide[row + 10u] * max(cosine + min(spread, vec4f(1.0)), vec4f(0.0)) / (distanceSquared * (1.0 + spread * spread));
  let chances = pull * (GUIDE_TRUST * most / (1.0 + dot(pull, vec4f(1.0))));
  let width = min(2.0 * spread * spread + LEAST_BEACON_WIDTH, vec4f(16.0));
  return Beacons(row, chances, dot(chances, vec4f(1.0)), ownX * spread, ownY * spread, ownZ * spread, width);
}

// The density of the mixture of the beacons and a BSDF. In a beacon's own space it falls with the cube of its width
// plus the versine, and a linear map M scales solid angles by det(M) / |M d|^3.
fn guidedPdf(beacons: Beacons, wi: vec3f, bsdfPdf: f32) -> f32 {
  if (!HAS_GUIDE || beacons.share <= 0.0) { return bsdfPdf; }
  let row = beacons.row;
  let x = guide[row + 4u] * wi.x + guide[row + 5u] * wi.y + guide[row + 6u] * wi.z;
  let y = guide[row + 7u] * wi.y + guide[row + 8u] * wi.z;
  let z = guide[row + 9u] * wi.z;
  let scale = inverseSqrt(x * x + y * y + z * z);
  let width = beacons.width;
  let falloff = scale / (width + max(1.0 - (x * beacons.x + y * beacons.y + z * beacons.z) * scale, vec4f(0.0)));
  let peak = width * (width + 2.0);
  let densities = (guide[row + 4u] * falloff) * (guide[row + 7u] * falloff) * (guide[row + 9u] * falloff) * peak * peak / (width + 1.0);
  return (1.0 - beacons.share) * bsdfPdf + dot(beacons.chances, densities) * (0.25 / PI);
}

// u.z, which is below the share, picks the beacon.
fn aimAtBeacon(beacons: Beacons, u: vec3f) -> vec3f {
  let pairs = beacons.chances + vec4f(0.0, beacons.chances.xyz);
  let ends = pairs + vec4f(0.0, 0.0, pairs.xy);
  let lane = u32(u.z >= ends.x) + u32(u.z >= ends.y) + u32(u.z >= ends.z);
  let chosen = select(vec4f(0.0), vec4f(1.0), vec4u(lane) == vec4u(0u, 1u, 2u, 3u));
  let width = dot(chosen, beacons.width);
  let least = width / (width + 2.0);
  let versine = clamp(width * (inverseSqrt(mix(1.0, least * least, u.x)) - 1.0), 0.0, 2.0);
  let axis = vec3f(dot(chosen, beacons.x), dot(chosen, beacons.y), dot(chosen, beacons.z));
  let around = frameAround(axis);
  let azimuth = (2.0 * u.y - 1.0) * PI;
  let circle = sin(vec2f(0.5 * PI - abs(azimuth), azimuth)) * sqrt(versine * (2.0 - versine));
  let own = axis * (1.0 - versine) + around.tangent * circle.x + around.bitangent * circle.y;
  let row = beacons.row;
  let z = own.z / dot(chosen, guide[row + 9u]);
  let y = (own.y - z * dot(chosen, guide[row + 8u])) / dot(chosen, guide[row + 7u]);
  let x = (own.x - y * dot(chosen, guide[row + 5u]) - z * dot(chosen, guide[row + 6u])) / dot(chosen, guide[row + 4u]);
  return normalize(vec3f(x, y, z));
}

// How much likelier the guide has made a path. Its throughput is that much lower, which must not make it end sooner.
fn boostIn(flags: u32) -> f32 {
  if (!HAS_GUIDE) { return 1.0; }
  return exp2(f32(bitcast<i32>(flags) >> PATH_BOOST_SHIFT) / BOOST_STEPS);
}

fn boostFlags(boost: f32) -> u32 {
  if (!HAS_GUIDE) { return 0u; }
  return bitcast<u32>(i32(round(clamp(log2(max(boost, 1e-9)), -15.0, 15.0) * BOOST_STEPS))) << PATH_BOOST_SHIFT;
}
