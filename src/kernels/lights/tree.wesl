// A 4-wide tree over lamps and emissive instances, each of which leads on to its mesh's own tree over triangles, in
// object space. A walk takes each child in proportion to the irradiance that it is estimated to give (after Conty
// Estevez and Kulla, "Importance Sampling of Many Lights with Adaptive Tree Splitting", 2018).
// Each row of a node holds one value for all four children:
//   0-2 centre of power   3-5 half extent about it   6 power   7 link
// and in an oriented node
//   8-10 mean normal   11 the normals' spread   12 how one-sided they are   13 the cone that spots stay within
// An instance's record: the link to its mesh's root, its trail, the row and count of its mesh's parts | three rows that
// take a world normal to object space. A trail is the children taken from a root, two bits each from the lowest.
import package::geometry::instances::pointToObject;
import package::lights::arena::{LIGHT_TREE_ROW, lightFloats, lights};
import package::lights::light_sample::BELOW_ONE;
import package::lights::receiver::Facing;

override SAMPLES_EMITTERS: bool = true;
override HAS_SPOT_LAMPS: bool = true;

// A link's low bits say what the rest of it is.
const LINK_KIND_BITS = 3u;
const LINK_NODE_ROW = 0u;
const LINK_ORIENTED_NODE_ROW = 1u;
const LINK_INSTANCE = 2u;
const LINK_TRIANGLE = 3u;
const LINK_LAMP_ROW = 4u;
const LINK_NOTHING = 7u;

const LIGHT_NODE_ROWS = 8u;
const ORIENTED_LIGHT_NODE_ROWS = 14u;
const LIGHT_INSTANCE_ROWS = 4u;
const LIGHT_TREE_DEPTH = 15u;
const NO_TRAIL = 0xffffffffu;

// The share of a cluster's squared radius that is added to its squared distance.
const CLUSTER_SOFTENING = 0.03;
// A cluster counts as at least this share as high above the horizon as its highest corner. Too few samples for a
// cluster cost far more noise than too many.
const HORIZON_CAUTION = 0.7;

fn linkKind(link: u32) -> u32 {
  return link & ((1u << LINK_KIND_BITS) - 1u);
}

fn lightInstanceRow(instance: u32) -> u32 {
  return lights[LIGHT_TREE_ROW].z + LIGHT_INSTANCE_ROWS * instance;
}

// Above 0 for every child that holds a lamp which can light the point.
fn childIrradiances(link: u32, position: vec3f, facing: Facing) -> vec4f {
  let row = link >> LINK_KIND_BITS;
  let x = lightFloats(row) - position.x;
  let y = lightFloats(row + 1u) - position.y;
  let z = lightFloats(row + 2u) - position.z;
  let extentX = lightFloats(row + 3u);
  let extentY = lightFloats(row + 4u);
  let extentZ = lightFloats(row + 5u);
  let radiusSquared = extentX * extentX + extentY * extentY + extentZ * extentZ;
  let distanceSquared = x * x + y * y + z * z;
  let softSquared = distanceSquared + (CLUSTER_SOFTENING * radiusSquared + 1e-20);
  let softDistance = sqrt(softSquared);

  let height = x * facing.normal.x + y * facing.normal.y + z * facing.normal.z;
  let reach = abs(facing.normal);
  let greatestHeight = height + extentX * reach.x + extentY * reach.y + extentZ * reach.z;
  let likelyHeight = max(max(height, vec4f(0.0)), HORIZON_CAUTION * (greatestHeight + facing.slack * softDistance));
  let irradiances = lightFloats(row + 6u) / softSquared * (likelyHeight / softDistance);
  if (linkKind(link) == LINK_NODE_ROW) { return irradiances; }

  let toward = -(x * lightFloats(row + 8u) + y * lightFloats(row + 9u) + z * lightFloats(row + 10u));
  let emitted = toward / softDistance;
  var spread = max(sqrt(emitted * emitted + lightFloats(row + 11u)) + emitted * lightFloats(row + 12u), vec4f(0.0));
  if (HAS_SPOT_LAMPS) {
    // Moving a lamp by r changes either side by at most r.
    let lit = toward + 2.0 * sqrt(radiusSquared) >= lightFloats(row + 13u) * sqrt(distanceSquared);
    spread = select(vec4f(0.0), spread, lit);
  }
  return irradiances * spread;
}

fn treeIrradiance(positionWorld: vec3f, facing: Facing) -> f32 {
  return dot(childIrradiances(lights[LIGHT_TREE_ROW].x, positionWorld, facing), vec4f(1.0));
}

struct TreeLeaf {
  link: u32,
  instance: u32,
  probability: f32,
}

// Walks to a lamp or a triangle, along `trails` if `follow`, and otherwise as `u` picks. In both, x is for the top tree
// and y for the mesh's. The probability is 0 if the walk ends among lights that cannot reach the point.
fn walkTree(positionWorld: vec3f, facingWorld: Facing, follow: bool, trails: vec2u, u: vec2f) -> TreeLeaf {
  var leaf = TreeLeaf(lights[LIGHT_TREE_ROW].y, 0u, 1.0);
  var position = positionWorld;
  var facing = facingWorld;
  var trail = trails.x;
  var pick = u.x;
  loop {
    if (SAMPLES_EMITTERS && linkKind(leaf.link) == LINK_INSTANCE) {
      leaf.instance = leaf.link >> LINK_KIND_BITS;
      let row = lightInstanceRow(leaf.instance);
      leaf.link = lights[row].x;
      position = pointToObject(leaf.instance, positionWorld);
      let normal = lightFloats(row + 1u).xyz * facing.normal.x + lightFloats(row + 2u).xyz * facing.normal.y
        + lightFloats(row + 3u).xyz * facing.normal.z;
      facing.normal = normal * inverseSqrt(dot(normal, normal) + 1e-30);
      trail = trails.y;
      pick = u.y;
    }
    if (linkKind(leaf.link) > LINK_ORIENTED_NODE_ROW) { break; }

    let irradiances = childIrradiances(leaf.link, position, facing);
    let pairs = irradiances + vec4f(0.0, irradiances.xyz);
    let sums = pairs + vec4f(0.0, 0.0, pairs.xy);
    var child = trail & 3u;
    let level = pick * sums.w;
    if (!follow) {
      let passed = select(vec4u(0u), vec4u(1u), sums <= vec4f(level));
      child = passed.x + passed.y + passed.z;
    }
    let chosen = vec4u(child) == vec4u(0u, 1u, 2u, 3u);
    let irradiance = dot(select(vec4f(0.0), irradiances, chosen), vec4f(1.0));
    if (irradiance <= 1e-30) {
      leaf.probability = 0.0;
      break;
    }
    let before = dot(select(vec4f(0.0), vec4f(0.0, sums.xyz), chosen), vec4f(1.0));
    pick = min((level - before) / irradiance, BELOW_ONE);
    trail >>= 2u;
    leaf.probability *= irradiance / sums.w;
    leaf.link = lights[(leaf.link >> LINK_KIND_BITS) + 7u][child];
  }
  return leaf;
}
