// Smooth shading promises light to facets that face just away from it. Their shadow rays start from the curved
// surface that the vertex normals describe (Hanika, "Hacking the Shadow Terminator", Ray Tracing Gems II, 2021).
import package::geometry::body::verticesAt;
import package::geometry::instances::{apply, applyTransposed, isPlaced, placementOf};
import package::geometry::octahedral::blendOctahedral;
import package::geometry::surface::{Surface, isOnStrand};

// `upWorld` is the geometric normal on the viewer's side. Where the mesh is concave the point stays on the triangle.
fn liftedOriginWorld(surface: Surface, instance: u32, upWorld: vec3f) -> vec3f {
  var lift = upWorld * surface.clearance;
  if (isOnStrand(surface.point)) { return surface.positionWorld + lift; }
  let vertices = verticesAt(instance, surface.point.vertexRows);
  let placement = placementOf(instance);
  for (var corner = 0u; corner < 3u; corner++) {
    let vertex = select(select(vertices.a, vertices.b, corner == 1u), vertices.c, corner == 2u);
    var position = bitcast<vec3f>(vertex.xyz);
    var normal = blendOctahedral(vec3u(vertex.w), vec3f(1.0, 0.0, 0.0));
    if (isPlaced(instance)) {
      position = apply(placement.worldFromObject, vec4f(position, 1.0));
      normal = normalize(applyTransposed(placement.objectFromWorld, normal));
    }
    normal *= sign(dot(normal, upWorld));
    lift += normal * (surface.point.weights[corner] * max(dot(position - surface.positionWorld, normal), 0.0));
  }
  return surface.positionWorld + lift;
}
