// Small subtrees, which hold most of a tree's nodes: the references are sorted once along each axis, and then every
// split of those orders is tried.
import package::bvh::binary_tree::{addLeaf, addPrimitive};
import package::bvh::references::{Box, boxOf, costOf, emptyBox, farthest, joined, mustHalve, primitiveOf, treeTask};

const mostSwept = 32u;

// The first of the references, which the orders count from.
var<private> firstSwept: u32;
// One bit for each.
var<private> instanceMask: u32;
// For each axis, the references in order of their centres. A node is the same range of all three.
var<private> orders: array<u32, 3u * mostSwept>;
var<private> centres: array<vec4f, mostSwept>;
var<private> sweptCosts: array<f32, mostSwept>;
var<private> rightSide: array<u32, mostSwept>;

fn beginSweep(begin: u32, count: u32) {
  firstSwept = begin;
  instanceMask = 0u;
  for (var i = 0u; i < count; i++) {
    let box = boxOf(begin + i);
    centres[i] = (box.lo + box.hi).xyzz;
    instanceMask |= u32(primitiveOf(begin + i) >= treeTask.triangleCount) << i;
  }
  // Counting those that come before each ranks all three axes at once, and without a branch.
  for (var i = 0u; i < count; i++) {
    let centre = centres[i];
    var ranks = vec4u(0u);
    for (var j = 0u; j < i; j++) { ranks += vec4u(centres[j] <= centre); }
    for (var j = i + 1u; j < count; j++) { ranks += vec4u(centres[j] < centre); }
    orders[ranks.x] = i;
    orders[ranks.y + mostSwept] = i;
    orders[ranks.z + 2u * mostSwept] = i;
  }
}

fn sweptBox(place: u32) -> Box { return boxOf(firstSwept + orders[place]); }

fn maskOf(begin: u32, end: u32) -> u32 {
  var mask = 0u;
  for (var place = begin; place < end; place++) { mask |= 1u << orders[place]; }
  return mask;
}

// The place in `orders` where the best split's right child begins, or 0 if none costs less than `most`.
fn findSweptSplit(begin: u32, count: u32, most: f32) -> u32 {
  var bestCost = most;
  var best = 0u;
  for (var axis = 0u; axis < select(3u, 1u, count == 2u); axis++) {
    let first = axis * mostSwept + begin;
    var box = emptyBox();
    for (var i = count - 1u; i > 0u; i--) {
      box = joined(box, sweptBox(first + i));
      sweptCosts[i] = costOf(box, count - i);
    }
    box = emptyBox();
    for (var i = 1u; i < count; i++) {
      box = joined(box, sweptBox(first + i - 1u));
      // Ties go to the middle, or equal boxes would make a chain.
      let cost = (costOf(box, i) + sweptCosts[i]) * (1.0 + 1e-6 * abs(f32(i32(2u * i) - i32(count))));
      best = select(best, first + i, cost < bestCost);
      bestCost = min(bestCost, cost);
    }
  }
  return best;
}

// Moves the references in `leftMask` to the front of a range of `orders`, keeping both sides sorted.
fn partOrder(begin: u32, end: u32, leftMask: u32) {
  var left = begin;
  var right = 0u;
  for (var place = begin; place < end; place++) {
    let own = orders[place];
    let isLeft = (leftMask >> own) & 1u;
    orders[left] = own;
    rightSide[right] = own;
    left += isLeft;
    right += 1u - isLeft;
  }
  for (var i = 0u; i < right; i++) { orders[left + i] = rightSide[i]; }
}

// Splits a range of the orders and gives where, or adds it as a leaf and gives 0.
fn splitSwept(begin: u32, end: u32, depth: u32) -> u32 {
  let count = end - begin;
  let hasInstance = (maskOf(begin, end) & instanceMask) != 0u;
  let mayBeLeaf = count == 1u || (count <= treeTask.maxLeafTriangles && !hasInstance);
  var box = emptyBox();
  for (var place = begin; mayBeLeaf && place < end; place++) { box = joined(box, sweptBox(place)); }
  let place = findSweptSplit(begin, count, select(farthest, costOf(box, count) * treeTask.leafSplitShare, mayBeLeaf));
  if (place == 0u && mayBeLeaf) {
    for (var own = begin; own < end; own++) { addPrimitive(primitiveOf(firstSwept + orders[own])); }
    addLeaf(box, count, hasInstance);
    return 0u;
  }
  let order = place - place % mostSwept;
  let middle = select(place - order, begin + count / 2u, place == 0u || mustHalve(depth, count));
  let leftMask = maskOf(order + begin, order + middle);
  for (var other = 0u; other < 3u * mostSwept; other += mostSwept) {
    if (other != order) { partOrder(other + begin, other + end, leftMask); }
  }
  return middle;
}
