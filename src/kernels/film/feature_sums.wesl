// Features borrow the film once its colours have been resolved. They are traced with few samples, so a word holds a sum.
//   guides   words 2-7: albedo and normal, behind mirrors and clear glass
//   surface  words 2-7: albedo and normal of the first surface
//   finish   words 2-4: its roughness, metallic and coverage
//   point    words 1-7, from one sample: the triangle plus 1, the instance, and the floats of position and uv
//   veil     the same, over the point's, where faint blended surfaces before it add up to half opaque
import package::film::record::{film, filmRecord};

const GUIDE_FEATURES = 0u;
const SURFACE_FEATURES = 1u;
const FINISH_FEATURES = 2u;
const POINT_FEATURES = 3u;
const VEIL_FEATURES = 4u;
// What a sample of 1 adds to a sum, which is signed.
const FEATURE_SCALE = 65536.0;

override FEATURE_KIND: u32 = GUIDE_FEATURES;

fn addTriple(word: u32, triple: vec3f) {
  if (all(triple == vec3f(0.0))) { return; }
  let units = bitcast<vec3u>(vec3i(round(clamp(triple, vec3f(-1.0), vec3f(1.0)) * FEATURE_SCALE)));
  atomicAdd(&film[word], units.x);
  atomicAdd(&film[word + 1u], units.y);
  atomicAdd(&film[word + 2u], units.z);
}

fn addFeatures(pixel: u32, first: vec3f, second: vec3f) {
  addTriple(filmRecord(pixel) + 2u, first);
  addTriple(filmRecord(pixel) + 5u, second);
}

fn isBeforeStoredPoint(pixel: u32, positionWorld: vec3f, direction: vec3f) -> bool {
  let record = filmRecord(pixel);
  let stored = vec3u(atomicLoad(&film[record + 3u]), atomicLoad(&film[record + 4u]), atomicLoad(&film[record + 5u]));
  return atomicLoad(&film[record + 1u]) == 0u || dot(bitcast<vec3f>(stored) - positionWorld, direction) >= 0.0;
}

fn storePoint(pixel: u32, triangle: u32, instance: u32, positionWorld: vec3f, uv: vec2f) {
  let record = filmRecord(pixel);
  atomicStore(&film[record + 1u], triangle + 1u);
  atomicStore(&film[record + 2u], instance);
  atomicStore(&film[record + 3u], bitcast<u32>(positionWorld.x));
  atomicStore(&film[record + 4u], bitcast<u32>(positionWorld.y));
  atomicStore(&film[record + 5u], bitcast<u32>(positionWorld.z));
  atomicStore(&film[record + 6u], bitcast<u32>(uv.x));
  atomicStore(&film[record + 7u], bitcast<u32>(uv.y));
}
