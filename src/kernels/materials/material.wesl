// What traversal and lights ask of a material, without building its BSDF.
import package::geometry::surface::{SurfacePoint, surfaceColor};
import package::materials::extras::isInterface;
import package::materials::record::{
  MATERIAL_ROW_EMISSION, MATERIAL_ROW_OPACITY, OPACITY_MASK, OPACITY_OPAQUE, materials, materialWords, textureUv
};
import package::textures::image::{sampleImage, sampleImageAlpha};

override HAS_ALPHA_TEXTURES: bool = true;
override HAS_EMISSIVE_TEXTURES: bool = true;

// The chance that a ray stops here: 0 or 1 for a cut-out.
fn materialOpacity(point: SurfacePoint) -> f32 {
  let row = materialWords(point.material, MATERIAL_ROW_OPACITY);
  if (row.w == OPACITY_OPAQUE || isInterface(point.material)) { return 1.0; }
  var alpha = bitcast<f32>(row.x) * surfaceColor(point).w;
  if (HAS_ALPHA_TEXTURES && row.z != 0u) {
    let image = materials[row.z];
    alpha *= sampleImageAlpha(image, textureUv(row.z, image.w, point));
  }
  return select(alpha, 1.0, row.w == OPACITY_MASK) * step(bitcast<f32>(row.y), alpha);
}

// The radiance that leaves either side, in every direction.
fn materialEmission(point: SurfacePoint) -> vec3f {
  let row = materialWords(point.material, MATERIAL_ROW_EMISSION);
  var radiance = bitcast<vec3f>(row.xyz);
  if (HAS_EMISSIVE_TEXTURES && row.w != 0u) {
    let image = materials[row.w];
    radiance *= sampleImage(image, textureUv(row.w, image.w, point)).xyz;
  }
  return radiance;
}
