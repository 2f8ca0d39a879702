// What traversal and lights ask of a material, without building its BSDF.
import package::geometry::surface::{SurfacePoint, surfaceColor};
import package::graph::interpreter::{HAS_ALPHA_GRAPHS, HAS_EMISSION_GRAPHS, graphPrograms, graphValue};
import package::materials::extras::isInterface;
import package::materials::parameters::textureValue;
import package::materials::record::{
  MATERIAL_ROW_EMISSION, MATERIAL_ROW_OPACITY, OPACITY_MASK, OPACITY_OPAQUE, materials, materialWords, textureUv
};
import package::textures::image::sampleImageAlpha;

override HAS_ALPHA_TEXTURES: bool = true;
override HAS_EMISSIVE_TEXTURES: bool = true;

// The chance that a ray stops here: 0 or 1 for a cut-out.
fn materialOpacity(point: SurfacePoint, woWorld: vec3f) -> f32 {
  let row = materialWords(point.material, MATERIAL_ROW_OPACITY);
  if (row.w == OPACITY_OPAQUE || isInterface(point.material)) { return 1.0; }
  var alpha = bitcast<f32>(row.x) * surfaceColor(point).w;
  if (HAS_ALPHA_TEXTURES && row.z != 0u) {
    let image = materials[row.z];
    alpha *= sampleImageAlpha(image, textureUv(row.z, image.w, point));
  }
  if (HAS_ALPHA_GRAPHS) {
    let program = graphPrograms(point.material).y;
    if (program != 0u) { alpha *= graphValue(program, point, woWorld).x; }
  }
  return select(alpha, 1.0, row.w == OPACITY_MASK) * step(bitcast<f32>(row.y), alpha);
}

// The radiance that leaves either side.
fn materialEmission(point: SurfacePoint, woWorld: vec3f) -> vec3f {
  let row = materialWords(point.material, MATERIAL_ROW_EMISSION);
  var radiance = bitcast<vec3f>(row.xyz);
  if (HAS_EMISSIVE_TEXTURES && row.w != 0u) { radiance *= textureValue(row.w, point).xyz; }
  if (HAS_EMISSION_GRAPHS) {
    let program = graphPrograms(point.material).z;
    if (program != 0u) { radiance *= graphValue(program, point, woWorld).xyz; }
  }
  return radiance;
}
