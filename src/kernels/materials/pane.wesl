// Panes: thin glass, which bends no ray, so that a shadow ray can go on through it.
import package::geometry::surface::Surface;
import package::materials::bsdf::bsdfFrom;
import package::materials::parameters::loadParameters;
import package::materials::record::{FEATURE_THIN_GLASS, MATERIAL_ROW_FEATURES, materialWords};

// The scene has thin glass, and shadow rays that pass it.
override HAS_PANES: bool = false;

fn isPane(material: u32) -> bool {
  return HAS_PANES && (materialWords(material, MATERIAL_ROW_FEATURES).x & FEATURE_THIN_GLASS) != 0u;
}

// The mean weight with which a path along `direction` goes straight on. Rough glass scatters that light; with
// `asSmooth` it is counted all the same, which is right for the amount of light and wrong for its sharpness.
fn paneTransmittance(surface: Surface, direction: vec3f, asSmooth: bool) -> vec3f {
  var p = loadParameters(surface, -direction);
  if (asSmooth) {
    p.roughness = 0.0;
    p.anisotropy = vec3f(0.0);
  }
  let bsdf = bsdfFrom(surface, p, -direction, vec2u(0u));
  return select(vec3f(0.0), bsdf.thin, bsdf.ggx.isSmooth);
}
