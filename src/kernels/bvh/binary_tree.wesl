// Writes the arrays of pack/bvh/binary-tree.ts, from the leaves up.
import package::bvh::references::{Box, joined, treeTask};

// Stands in the triangle counts for an instance or a finished subtree, which no leaf can share with anything.
const TREE_UNSHARED = 255u;

// A range with room for more references than this is split into two tasks.
const PIECE_CAPACITY = 8192u;

struct TreeNodes {
  boxes: array<f32, 12u * PIECE_CAPACITY>,
  children: array<vec2i, 2u * PIECE_CAPACITY>,
  firsts: array<u32, 2u * PIECE_CAPACITY>,
  triangleCounts: array<u32, 2u * PIECE_CAPACITY>,
  primitives: array<u32, PIECE_CAPACITY>,
}

@group(0) @binding(4) var<storage, read_write> treeNodes: TreeNodes;

var<private> primitiveCount: u32;
// The subtrees that wait for a parent, one for each level at most.
var<private> roots: array<u32, 80>;
var<private> rootCount: u32;

fn nodeBox(node: u32) -> Box {
  let at = 6u * node;
  let boxes = &treeNodes.boxes;
  return Box(vec3f(boxes[at], boxes[at + 1u], boxes[at + 2u]), vec3f(boxes[at + 3u], boxes[at + 4u], boxes[at + 5u]));
}

fn addNode(box: Box, children: vec2i, first: u32, triangleCount: u32) {
  let node = treeTask.nodeCount;
  treeTask.nodeCount++;
  for (var axis = 0u; axis < 3u; axis++) {
    treeNodes.boxes[6u * node + axis] = box.lo[axis];
    treeNodes.boxes[6u * node + axis + 3u] = box.hi[axis];
  }
  treeNodes.children[node] = children;
  treeNodes.firsts[node] = first;
  treeNodes.triangleCounts[node] = min(triangleCount, TREE_UNSHARED);
  roots[rootCount] = node;
  rootCount++;
}

fn addPrimitive(primitive: u32) {
  treeNodes.primitives[primitiveCount] = primitive;
  primitiveCount++;
}

// Over the last `count` primitives that were added.
fn addLeaf(box: Box, count: u32, isInstance: bool) {
  addNode(box, vec2i(-1), primitiveCount - count, select(count, TREE_UNSHARED, isInstance));
}

// The parent of the last two subtrees that were added.
fn addParent() {
  rootCount -= 2u;
  let a = roots[rootCount];
  let b = roots[rootCount + 1u];
  let triangleCount = treeNodes.triangleCounts[a] + treeNodes.triangleCounts[b];
  addNode(joined(nodeBox(a), nodeBox(b)), vec2i(i32(a), i32(b)), treeNodes.firsts[a], triangleCount);
}
