// On the CPU, a group of deforming triangles is turned into a block like those of wide4_leaves.wesl, at its ray's moment.
import package::geometry::arena::geometry;
import package::geometry::body::{CPU_TRIANGLE_GROUP, Pose, poseOf, posedPosition, vertexRows};
import package::geometry::exact_query::groupAt;
import package::geometry::wide4_walks::RAY_BATCH;

const BLOCK_ROWS = 10u;

// For each ray of a batch: in the body that it is in, the pose and the row of the items; and its block.
struct RayPose { pose: Pose, items: u32 }
var<private> rayPoses: array<RayPose, RAY_BATCH>;
var<private> posedBlocks: array<vec4u, BLOCK_ROWS * RAY_BATCH>;

fn enterPose(ray: u32, body: u32) { rayPoses[ray] = RayPose(poseOf(body), geometry[body].w); }

fn firstItemOf(ray: u32, record: u32) -> u32 { return rayPoses[ray].items + CPU_TRIANGLE_GROUP * groupAt(record); }

// Loads most of the cache lines that `poseGroup` will.
fn touchVertices(ray: u32, record: u32) -> u32 {
  let pose = rayPoses[ray].pose;
  let first = firstItemOf(ray, record);
  var sum = 0u;
  for (var corner = 0u; corner < 3u; corner++) {
    sum += geometry[vertexRows(pose, geometry[first][corner])].x + geometry[vertexRows(pose, geometry[first + 3u][corner])].x;
  }
  return sum;
}

fn poseGroup(ray: u32, record: u32) {
  let pose = rayPoses[ray].pose;
  let first = firstItemOf(ray, record);
  let block = BLOCK_ROWS * ray;
  for (var corner = 0u; corner < 3u; corner++) {
    let a = posedPosition(pose, geometry[first][corner]);
    let b = posedPosition(pose, geometry[first + 1u][corner]);
    let c = posedPosition(pose, geometry[first + 2u][corner]);
    let d = posedPosition(pose, geometry[first + 3u][corner]);
    posedBlocks[block + corner] = bitcast<vec4u>(vec4f(a.x, b.x, c.x, d.x));
    posedBlocks[block + corner + 3u] = bitcast<vec4u>(vec4f(a.y, b.y, c.y, d.y));
    posedBlocks[block + corner + 6u] = bitcast<vec4u>(vec4f(a.z, b.z, c.z, d.z));
  }
  posedBlocks[block + 9u] = vec4u(geometry[first].w, geometry[first + 1u].w, geometry[first + 2u].w, geometry[first + 3u].w);
}
