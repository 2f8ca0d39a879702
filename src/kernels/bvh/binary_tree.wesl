// Writes the arrays of pack/bvh/binary-tree.ts, from the leaves up.
import package::bvh::references::{Box, joined, treeTask};

// Stands in the triangle counts for an instance or a finished subtree, which no leaf can share with anything.
const TREE_UNSHARED = 255u;

@group(0) @binding(4) var<storage, read_write> nodeBoxes: array<f32>;
@group(0) @binding(5) var<storage, read_write> nodeChildren: array<vec2i>;
@group(0) @binding(6) var<storage, read_write> nodeFirsts: array<u32>;
@group(0) @binding(7) var<storage, read_write> nodeTriangleCounts: array<u32>;
@group(0) @binding(8) var<storage, read_write> nodePrimitives: array<u32>;

var<private> primitiveCount: u32;
// The subtrees that wait for a parent, one for each level at most.
var<private> roots: array<u32, 80>;
var<private> rootCount: u32;

fn nodeBox(node: u32) -> Box {
  let at = 6u * node;
  return Box(vec3f(nodeBoxes[at], nodeBoxes[at + 1u], nodeBoxes[at + 2u]), vec3f(nodeBoxes[at + 3u], nodeBoxes[at + 4u], nodeBoxes[at + 5u]));
}

fn addNode(box: Box, children: vec2i, first: u32, triangleCount: u32) {
  let node = treeTask.nodeCount;
  treeTask.nodeCount++;
  for (var axis = 0u; axis < 3u; axis++) {
    nodeBoxes[6u * node + axis] = box.lo[axis];
    nodeBoxes[6u * node + axis + 3u] = box.hi[axis];
  }
  nodeChildren[node] = children;
  nodeFirsts[node] = first;
  nodeTriangleCounts[node] = min(triangleCount, TREE_UNSHARED);
  roots[rootCount] = node;
  rootCount++;
}

fn addPrimitive(primitive: u32) {
  nodePrimitives[primitiveCount] = primitive;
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
  addNode(joined(nodeBox(a), nodeBox(b)), vec2i(i32(a), i32(b)), nodeFirsts[a], nodeTriangleCounts[a] + nodeTriangleCounts[b]);
}
