// Where on a surface a sample of a map's texel lies. `texelTable` holds, in words:
//   for each texel, and one more   where its list starts
//   the lists                      the triangles that touch each texel, by their numbers here
//   for each triangle              its word and instance as a hit has them, and its three corners in texels
//   for each triangle              in a normal map, its three tangents in the world (octahedral; bit 0: negative bitangent)
import package::geometry::octahedral::blendOctahedral;
import package::geometry::ray::TRIANGLE_NUMBER;
import package::geometry::surface::{Surface, surfaceAt};
import package::integrator::vacancy::Birth;
import package::sampling::sampler::{SOURCE_DIMENSION, sample4};

const TEXEL_RECORD_WORDS = 8u;

struct TexelSource {
  // Above all that there is.
  skyWorld: vec4f,
  // One of the MEASURES_ of bake.wesl.
  measure: u32,
  width: u32,
  firstRecord: u32,
  firstTangent: u32,
  distance: f32,
  // The radiance that stands for 1 in a map of data, so that the film holds it precisely whatever the lights.
  unit: f32,
}

@group(0) @binding(5) var<uniform> source: TexelSource;
@group(0) @binding(19) var<storage, read> texelTable: array<u32>;

// Of a longer list each sample looks at a part.
const mostCandidates = 12u;
// In texels. On its very edge a floor is also in the plane of the wall, and its rays would start on either side.
const edgeInset = 0.05;

struct Site {
  triangle: u32,
  word: u32,
  instance: u32,
  barycentrics: vec2f,
}

fn texelNumber(pixel: vec2u) -> u32 { return pixel.x + pixel.y * source.width; }

fn tablePoint(word: u32) -> vec2f { return bitcast<vec2f>(vec2u(texelTable[word], texelTable[word + 1u])); }

fn turn(a: vec2f, b: vec2f) -> f32 { return a.x * b.y - a.y * b.x; }

// How far along the edge it comes nearest to the origin, and the square of that distance.
fn nearestOnEdge(start: vec2f, end: vec2f) -> vec2f {
  let edge = end - start;
  let along = saturate(-dot(start, edge) / max(dot(edge, edge), 1e-20));
  let nearest = start + along * edge;
  return vec2f(along, dot(nearest, nearest));
}

// The barycentrics of the triangle's point that is nearest to the origin, and the square of its distance.
fn nearestOnTriangle(a: vec2f, b: vec2f, c: vec2f) -> vec3f {
  let areas = vec3f(turn(b, c), turn(c, a), turn(a, b));
  if (all(areas > vec3f(0.0)) || all(areas < vec3f(0.0))) { return vec3f(areas.yz / (areas.x + areas.y + areas.z), 0.0); }
  let ab = nearestOnEdge(a, b);
  let bc = nearestOnEdge(b, c);
  let ca = nearestOnEdge(c, a);
  var nearest = vec3f(ab.x, 0.0, ab.y);
  if (bc.y < nearest.z) { nearest = vec3f(1.0 - bc.x, bc.x, bc.y); }
  if (ca.y < nearest.z) { nearest = vec3f(0.0, 1.0 - ca.x, ca.y); }
  let inward = 1.0 / 3.0 - nearest.xy;
  let toCentre = length(inward.x * (b - a) + inward.y * (c - a));
  return vec3f(nearest.xy + inward * (edgeInset / max(toCentre, 2.0 * edgeInset)), nearest.z);
}

// A sample that falls beside all the texel's triangles moves onto the nearest, so the thinnest of them has texels.
// The texel has some.
fn siteOf(birth: Birth) -> Site {
  let texel = texelNumber(birth.pixel);
  let first = texelTable[texel];
  let count = texelTable[texel + 1u] - first;
  let u = sample4(birth.state, SOURCE_DIMENSION);
  let corner = vec2f(vec2i(birth.pixel));
  var entry = min(u32(i32(u.z * f32(i32(count)))), count - 1u);
  var best = vec3f(0.0, 0.0, 1e30);
  var triangle = 0u;
  for (var i = 0u; i < min(count, mostCandidates) && best.z > 0.0; i++) {
    let candidate = texelTable[first + entry];
    let points = source.firstRecord + TEXEL_RECORD_WORDS * candidate + 2u;
    let nearest = nearestOnTriangle(
      tablePoint(points) - corner - u.xy, tablePoint(points + 2u) - corner - u.xy, tablePoint(points + 4u) - corner - u.xy
    );
    if (nearest.z < best.z) {
      best = nearest;
      triangle = candidate;
    }
    entry = select(entry + 1u, 0u, entry + 1u == count);
  }
  let record = source.firstRecord + TEXEL_RECORD_WORDS * triangle;
  return Site(triangle, texelTable[record], texelTable[record + 1u], best.xy);
}

fn siteSurface(site: Site) -> Surface { return surfaceAt(site.instance, site.word & TRIANGLE_NUMBER, site.barycentrics); }

// Along the map's own u, which need not be that of the material's textures.
fn siteTangentWorld(site: Site) -> vec4f {
  let first = source.firstTangent + 3u * site.triangle;
  let words = vec3u(texelTable[first], texelTable[first + 1u], texelTable[first + 2u]);
  let weights = vec3f(1.0 - site.barycentrics.x - site.barycentrics.y, site.barycentrics);
  return vec4f(blendOctahedral(words, weights), 1.0 - 2.0 * f32(words.x & 1u));
}
