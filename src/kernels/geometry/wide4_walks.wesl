// What the CPU's traversal (wide4.wesl) keeps for each ray of a batch, and the lists in which rays wait for their turns.
import package::geometry::ray::{Ray, makeShear, reciprocal};

const RAY_BATCH = 64u;

// A child is its row times four, plus its kind.
const KIND_NODE = 0u;
const KIND_TRIANGLES = 1u;
const KIND_INSTANCE = 2u;
// The fourth kind is only ever on a stack.
const KIND_EXIT = 3u;
const LEAVE_INSTANCE = 3u;
const STACK_BOTTOM = 7u;
const NO_CHILD = 0xffffffffu;

// Three children a level for two trees of 31 levels. An odd number of cache lines spreads the stacks over the cache.
const STACK_WORDS = 208u;
const STACK_DISTANCES = RAY_BATCH * STACK_WORDS;

// A ray in the space of the tree that it is in.
struct Space {
  // The origin times `inverse`, negated.
  start: vec4f,
  inverse: vec4f,
  shearOrigin: vec4f,
  slopes: vec4f,
  // Three times each of the shear's axes, which is where a block keeps it; the instance.
  rows: vec4u,
}

struct Walk {
  space: Space,
  hit: vec4u,
  limit: f32,
  top: u32,
  path: u32,
  // Of the instance that it is in, or 0.
  body: u32,
  time: f32,
  padding: array<u32, 3>,
}

struct Turn {
  ray: u32,
  child: u32,
}

var<private> walks: array<Walk, RAY_BATCH>;
var<private> worlds: array<Space, RAY_BATCH>;
// The children that are still to visit, and after them the bits of their distances.
var<private> stacks: array<u32, 2u * STACK_DISTANCES>;
// The rays that wait at each kind of child. Their four counts are the bytes of one word.
var<private> turns: array<Turn, 4u * RAY_BATCH>;
// Takes what was loaded only to have it cached.
var<private> sink: array<u32, 1>;

// The compiler replaces this with one store.
fn storeLanes(words: ptr<private, array<u32, 2u * STACK_DISTANCES>>, first: u32, v: vec4u) {
  for (var lane = 0u; lane < 4u; lane++) { (*words)[first + lane] = v[lane]; }
}

fn makeSpace(ray: Ray, instance: u32) -> Space {
  let shear = makeShear(ray);
  let inverse = reciprocal(ray.direction).xyzz;
  return Space(-ray.origin.xyzz * inverse, inverse, shear.origin.xyzz, shear.slopes.xyzz, vec4u(3u * shear.axes, instance));
}

fn rayIn(space: Space) -> Ray {
  let turned = space.shearOrigin.xyz;
  return Ray(select(select(turned, turned.yzx, space.rows.x == 6u), turned.zxy, space.rows.x == 3u), 1.0 / space.inverse.xyz);
}

fn waitAt(counts: u32, ray: u32, child: u32) -> u32 {
  let shift = (child & 3u) * 8u;
  let place = (child & 3u) * RAY_BATCH + ((counts >> shift) & 255u);
  turns[place].ray = ray;
  turns[place].child = child;
  return counts + (1u << shift);
}

fn pop(counts: u32, ray: u32, top: u32) -> u32 {
  let below = top - 1u;
  walks[ray].top = below;
  return waitAt(counts, ray, stacks[below]);
}
