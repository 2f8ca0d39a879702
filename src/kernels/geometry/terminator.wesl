// Smooth shading promises light to facets that face just away from it. Their shadow rays start from the curved
// surface that the vertex normals describe (Hanika, "Hacking the Shadow Terminator", Ray Tracing Gems II, 2021).
import package::geometry::octahedral::blendOctahedral;
import package::geometry::surface::{HAS_INSTANCES, Surface, geometry, instanceRow, pointToWorld};

// `upWorld` is the geometric normal on the viewer's side. Where the mesh is concave the point stays on the triangle.
fn liftedOriginWorld(surface: Surface, instance: u32, upWorld: vec3f) -> vec3f {
  var lift = upWorld * surface.clearance;
  for (var corner = 0u; corner < 3u; corner++) {
    let vertex = geometry[surface.point.vertexRows[corner]];
    var normal = blendOctahedral(vec3u(vertex.w), vec3f(1.0, 0.0, 0.0));
    if (HAS_INSTANCES && instance != 0u) {
      normal = normalize((normal.x * instanceRow(instance, 3u) + normal.y * instanceRow(instance, 4u) + normal.z * instanceRow(instance, 5u)).xyz);
    }
    normal *= sign(dot(normal, upWorld));
    let depth = dot(pointToWorld(instance, bitcast<vec3f>(vertex.xyz)) - surface.positionWorld, normal);
    lift += normal * (surface.point.weights[corner] * max(depth, 0.0));
  }
  return surface.positionWorld + lift;
}
