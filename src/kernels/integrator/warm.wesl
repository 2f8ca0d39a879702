// For the CPU: loads what a batch of surfaces is about to need. Shading one surface meets its cache misses one after
// another, triangle, vertices, texels; here the misses of the whole batch overlap. Nothing in it changes the picture.
import package::geometry::arena::geometry;
import package::geometry::body::isStrand;
import package::geometry::ray::TRIANGLE_NUMBER;
import package::geometry::surface::surfacePoint;
import package::materials::record::{HAS_TEXTURES, MATERIAL_ROW_FEATURES, TEXTURE_ROWS, materialWords, materials, textureUv};
import package::paths::state::{loadHit, loadHitWord};
import package::queues::queues::{SURFACE_QUEUE, queueLength, queuedPath};
import package::textures::image::{HAS_16_BIT_IMAGES, IMAGE_16_BIT};
import package::textures::texels::fetchTexel;

const WARM_BATCH = 64u;
const WARM_TEXELS = 8u * WARM_BATCH;

var<private> wanted: array<u32, WARM_TEXELS>;

// Lists the two rows of texels under each texture look-up, as if it repeated. Gives their number.
fn listTexels(first: u32, end: u32) -> u32 {
  var count = 0u;
  for (var slot = first; slot < end; slot++) {
    let hit = loadHit(queuedPath(SURFACE_QUEUE, slot));
    let point = surfacePoint(hit.instance, hit.word & TRIANGLE_NUMBER, hit.barycentrics);
    let header = materialWords(point.material, MATERIAL_ROW_FEATURES);
    for (var row = header.y; row < header.z && count < WARM_TEXELS; row += TEXTURE_ROWS) {
      let image = materials[row];
      let size = vec2i(image.yz);
      let corner = vec2i(fract(textureUv(row, image.w, point)) * vec2f(size) - 0.5).xyxy + vec4i(0, 0, 0, 1);
      let taps = vec4u(clamp(corner, vec4i(0), size.xyxy - 1));
      let shift = u32(HAS_16_BIT_IMAGES && (image.w & IMAGE_16_BIT) != 0u);
      wanted[count] = image.x + ((taps.y * image.y + taps.x) << shift);
      wanted[count + 1u] = image.x + ((taps.w * image.y + taps.x) << shift);
      count += 2u;
    }
  }
  return count;
}

// Does its work at the first slot of each batch.
fn warmSurfaces(first: u32) {
  const isSerial = true;
  if (first % WARM_BATCH != 0u) { return; }
  let end = min(first + WARM_BATCH, queueLength(SURFACE_QUEUE));
  let triangles = geometry[0].x;
  var sum = 0u;
  var rows = 0u;
  for (var slot = first; slot < end; slot++) {
    let triangle = loadHitWord(queuedPath(SURFACE_QUEUE, slot)) & TRIANGLE_NUMBER;
    if (isStrand(triangle)) { continue; }
    let row = triangles + triangle;
    wanted[rows] = row;
    rows++;
    sum += geometry[row].x;
  }
  for (var index = 0u; index < rows; index++) {
    let row = wanted[index];
    sum += geometry[geometry[row].x].x + geometry[geometry[row].y].x + geometry[geometry[row].z].x;
  }
  if (HAS_TEXTURES) {
    let count = listTexels(first, end);
    for (var index = 0u; index < count; index++) { sum += fetchTexel(wanted[index]); }
  }
  // Stored, or the loads would be optimised away.
  wanted[0] = sum;
}
