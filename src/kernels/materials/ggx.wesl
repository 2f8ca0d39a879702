// The GGX microfacet distribution as one viewer sees it, with height-correlated Smith masking.
// Directions are unit vectors in world space that point away from the surface: wo to the viewer, wi to the light.
// Sampling: Dupuy and Benyoub, "Sampling Visible GGX Normals with Spherical Caps", CGF 42(8), 2023, with the bound of
// Eto and Tokuyoshi, "Bounded VNDF Sampling for Smith-GGX Reflections", SIGGRAPH Asia 2023.
import package::materials::normals::TangentFrame;
import package::materials::record::HAS_ANISOTROPY;

const inversePi = 0.318309886;
// Anything smoother is a mirror: its lobe would be narrower than a tenth of a degree.
const GGX_LEAST_ALPHA = 1e-3;

struct Ggx {
  normal: vec3f,
  // The direction that alpha.x applies to, perpendicular to the normal; 0 if both alphas are the same.
  axis: vec3f,
  alpha: vec2f,
  cosView: f32,
  stretchedView: f32,
  // The part of the cap below the horizon that is sampled. Reflection needs less than all of it.
  bound: f32,
  isSmooth: bool,
}

// The length of w with its tangential parts scaled by alpha: cosine * (1 + 2 Lambda).
fn ggxStretchedLength(ggx: Ggx, w: vec3f, cosine: f32) -> f32 {
  let alpha2 = ggx.alpha * ggx.alpha;
  var squared = alpha2.y + (1.0 - alpha2.y) * cosine * cosine;
  if (HAS_ANISOTROPY) {
    let along = dot(w, ggx.axis);
    squared += (alpha2.x - alpha2.y) * along * along;
  }
  return sqrt(squared);
}

// Needs alpha.x >= alpha.y.
fn makeGgx(normal: vec3f, axis: vec3f, alpha: vec2f, wo: vec3f) -> Ggx {
  var ggx: Ggx;
  ggx.normal = normal;
  ggx.axis = axis;
  ggx.alpha = max(alpha, vec2f(GGX_LEAST_ALPHA));
  ggx.isSmooth = alpha.x < GGX_LEAST_ALPHA;
  ggx.cosView = clamp(dot(normal, wo), 1e-5, 1.0);
  ggx.stretchedView = ggxStretchedLength(ggx, wo, ggx.cosView);
  let cos2 = ggx.cosView * ggx.cosView;
  let s = 1.0 + sqrt(1.0 - cos2);
  let alpha2 = ggx.alpha.y * ggx.alpha.y;
  ggx.bound = (1.0 - alpha2) * s * s / (s * s + alpha2 * cos2);
  return ggx;
}

// A microfacet's normal, given as any vector along it.
struct Facet {
  density: f32,
  lengthSquared: f32,
}

// `height` is dot(direction, normal). The slope comes from the tangential part, as 1 - cos^2 would round to 0.
fn ggxFacet(ggx: Ggx, direction: vec3f, height: f32) -> Facet {
  var across = direction - ggx.normal * height;
  var along = 0.0;
  if (HAS_ANISOTROPY) {
    along = dot(across, ggx.axis);
    across -= ggx.axis * along;
  }
  let across2 = dot(across, across);
  let height2 = height * height + 1e-20;
  let inverseAlpha = 1.0 / ggx.alpha;
  var lengthSquared = across2 + height2;
  var stretchedSquared = across2 * inverseAlpha.y * inverseAlpha.y + height2;
  if (HAS_ANISOTROPY) {
    lengthSquared += along * along;
    stretchedSquared += along * along * inverseAlpha.x * inverseAlpha.x;
  }
  let ratio = lengthSquared / stretchedSquared;
  return Facet(ratio * ratio * inversePi * inverseAlpha.x * inverseAlpha.y, lengthSquared);
}

// G2 / (4 cosView), expanded so that nothing is divided by a grazing cosine alone.
fn ggxVisibility(ggx: Ggx, wi: vec3f, cosLight: f32) -> f32 {
  return 0.5 * cosLight / (ggx.cosView * ggxStretchedLength(ggx, wi, cosLight) + cosLight * ggx.stretchedView);
}

// The density of a reflected direction, over the density of its facet.
fn ggxSamplingScale(ggx: Ggx) -> f32 {
  return 0.5 / (ggx.bound * ggx.cosView + ggx.stretchedView);
}

struct GgxReflection {
  // The BRDF times the cosine, for facets that reflect everything.
  value: f32,
  pdfSolidAngle: f32,
  cosFacet: f32,
}

// All 0 for light from below the shading normal's horizon.
fn ggxReflection(ggx: Ggx, wo: vec3f, wi: vec3f) -> GgxReflection {
  let signedCosLight = dot(ggx.normal, wi);
  let cosLight = abs(signedCosLight) + 1e-10;
  let facet = ggxFacet(ggx, wo + wi, ggx.cosView + cosLight);
  let density = select(0.0, facet.density, signedCosLight > 0.0);
  let cosFacet = min(0.5 * sqrt(facet.lengthSquared), 1.0);
  return GgxReflection(density * ggxVisibility(ggx, wi, cosLight), density * ggxSamplingScale(ggx), cosFacet);
}

// A visible facet's normal. `circle` is a uniform point on the unit circle; the frame's tangent is the axis, if any.
fn ggxSampleFacet(ggx: Ggx, frame: TangentFrame, wo: vec3f, u: f32, circle: vec2f) -> vec3f {
  let stretch = vec3f(ggx.alpha, 1.0);
  let view = vec3f(dot(wo, frame.tangent), dot(wo, frame.bitangent), ggx.cosView) * stretch / ggx.stretchedView;
  let drop = u * (1.0 + ggx.bound * view.z);
  let onCap = vec3f(circle * sqrt(max(drop * (2.0 - drop), 0.0)), 1.0 - drop);
  let facet = (view + onCap) * stretch;
  return normalize(frame.tangent * facet.x + frame.bitangent * facet.y + ggx.normal * max(facet.z, 1e-9));
}
