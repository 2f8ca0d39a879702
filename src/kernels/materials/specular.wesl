// The base's GGX reflection, in which metal and dielectric share one lobe, and the clearcoat's.
// Light that bounces between facets is put back by scaling the lobe, after Turquin, "Practical multiple scattering
// compensation for microfacet models", 2019, tinted as in Kulla and Conty, "Revisiting Physically Based Shading", 2017.
import package::materials::extras::HAS_CONDUCTORS;
import package::materials::fresnel::{dielectricRise, f0FromEta, schlickRise, strongestChannel};
import package::materials::ggx::{Ggx, makeGgx};
import package::materials::iridescence::{Film, filmReflectance};
import package::materials::normals::perpendicularTo;
import package::materials::open_pbr::{HAS_OPEN_PBR, hasLayers};
import package::materials::parameters::Parameters;
import package::materials::record::{HAS_ANISOTROPY, HAS_IRIDESCENCE};
import package::materials::tables::{
  TABLE_ANISOTROPY, TABLE_ANISOTROPY_RISE, TABLE_ANISOTROPY_STEPS, TABLE_DEFAULT_ETA_STEP, TABLE_REFLECTION,
  etaSteps, lookUpBetweenSlices, lookUpSlice
};

const defaultEta = 1.5;
const defaultF0 = 0.04;

// What a GGX lobe reflects in one bounce off its facets.
struct GgxAlbedo {
  // With facets that reflect everything.
  white: f32,
  // With facets that reflect Schlick's rise, and the dielectric's.
  schlick: f32,
  dielectric: f32,
  // `white`, averaged over all views.
  mean: f32,
}

// The factors by which anisotropy changes the white albedo, and those weighted by a rise.
fn anisotropyFactors(ggx: Ggx, wo: vec3f, roughness: f32, strength: f32) -> vec2f {
  let cosAzimuth = abs(dot(wo, ggx.axis)) * inverseSqrt(max(1.0 - ggx.cosView * ggx.cosView, 1e-8));
  let weights = saturate(1.0 - abs(vec4f(0.0, 1.0, 2.0, 3.0) - 3.0 * sqrt(min(cosAzimuth, 1.0))));
  let steps = strength * f32(TABLE_ANISOTROPY_STEPS);
  return vec2f(
    dot(weights, lookUpBetweenSlices(f32(TABLE_ANISOTROPY) + steps, ggx.cosView, roughness)),
    dot(weights, lookUpBetweenSlices(f32(TABLE_ANISOTROPY_RISE) + steps, ggx.cosView, roughness))
  );
}

fn ggxAlbedo(ggx: Ggx, roughness: f32, eta: f32, isDefaultEta: bool) -> GgxAlbedo {
  if (ggx.isSmooth) { return GgxAlbedo(1.0, schlickRise(ggx.cosView), dielectricRise(ggx.cosView, eta), 1.0); }
  var row: vec4f;
  if (isDefaultEta) {
    row = lookUpSlice(TABLE_REFLECTION + TABLE_DEFAULT_ETA_STEP, ggx.cosView, roughness);
  } else {
    row = lookUpBetweenSlices(f32(TABLE_REFLECTION) + etaSteps(eta), ggx.cosView, roughness);
  }
  return GgxAlbedo(row.x, row.y, row.z, row.w);
}

// `strength` is glTF's anisotropy.
fn stretchedGgx(normal: vec3f, roughAxis: vec3f, roughness: f32, strength: f32, wo: vec3f) -> Ggx {
  var alpha = vec2f(roughness * roughness);
  var axis = vec3f(0.0);
  if (HAS_ANISOTROPY && strength > 0.0) {
    alpha.x = mix(alpha.y, 1.0, strength * strength);
    axis = perpendicularTo(normal, roughAxis);
  }
  return makeGgx(normal, axis, alpha, wo);
}

fn stretchedAlbedo(ggx: Ggx, wo: vec3f, roughness: f32, strength: f32, eta: f32, isDefaultEta: bool) -> GgxAlbedo {
  let isAnisotropic = HAS_ANISOTROPY && strength > 0.0 && !ggx.isSmooth;
  var meanRoughness = roughness;
  if (isAnisotropic) { meanRoughness = sqrt(sqrt(0.5 * dot(ggx.alpha, ggx.alpha))); }
  let albedo = ggxAlbedo(ggx, meanRoughness, eta, isDefaultEta);
  if (!isAnisotropic) { return albedo; }
  let factors = anisotropyFactors(ggx, wo, roughness, strength);
  return GgxAlbedo(albedo.white * factors.x, albedo.schlick * factors.y, albedo.dielectric * factors.y, albedo.mean);
}

// The factor that adds every later bounce to the first.
fn multipleScattering(albedo: GgxAlbedo, f0: vec3f, f90: vec3f) -> vec3f {
  let meanFresnel = f0 + (f90 - f0) * (1.0 / 21.0);
  let escapes = meanFresnel * (albedo.mean * (1.0 - albedo.white));
  return 1.0 + escapes / ((1.0 - meanFresnel * (1.0 - albedo.mean)) * albedo.white);
}

struct Reflectance {
  f0: vec3f,
  f90: vec3f,
}

// KHR_materials_specular over an interface that reflects `f0` head-on, under the film if there is one.
fn dielectricReflectance(p: Parameters, f0: f32, film: Film) -> Reflectance {
  let tinted = min(p.specular.xyz * f0, vec3f(1.0));
  var reflectance = Reflectance(tinted, vec3f(1.0));
  if (HAS_IRIDESCENCE && film.weight > 0.0) {
    let color = filmReflectance(film, tinted);
    reflectance = Reflectance(mix(tinted, color, film.weight), mix(vec3f(1.0), color, film.weight));
  }
  return Reflectance(reflectance.f0 * p.specular.w, reflectance.f90 * p.specular.w);
}

fn metalReflectance(baseColor: vec3f, film: Film) -> Reflectance {
  if (!HAS_IRIDESCENCE || film.weight <= 0.0) { return Reflectance(baseColor, vec3f(1.0)); }
  let color = filmReflectance(film, baseColor);
  return Reflectance(mix(baseColor, color, film.weight), mix(vec3f(1.0), color, film.weight));
}

// Its facets reflect headOn + metalTint * schlickRise + dielectricTint * dielectricRise, all weights included.
struct Specular {
  headOn: vec3f,
  metalTint: vec3f,
  dielectricTint: vec3f,
  eta: f32,
  // See conductor.wesl, and `metalDip`.
  dip: vec3f,
}

struct SpecularLayer {
  specular: Specular,
  albedo: vec3f,
  // The weight of the dielectric that is left for what lies beneath.
  beneath: f32,
}

fn makeSpecular(
  albedo: GgxAlbedo, metal: Reflectance, metalWeight: f32, dielectric: Reflectance, dielectricWeight: f32, eta: f32
) -> SpecularLayer {
  let metalScale = metalWeight * multipleScattering(albedo, metal.f0, metal.f90);
  let dielectricScale = dielectricWeight * multipleScattering(albedo, dielectric.f0, dielectric.f90);
  let metalHeadOn = metal.f0 * metalScale;
  let dielectricHeadOn = dielectric.f0 * dielectricScale;
  let specular = Specular(
    metalHeadOn + dielectricHeadOn,
    metal.f90 * metalScale - metalHeadOn,
    dielectric.f90 * dielectricScale - dielectricHeadOn,
    eta,
    vec3f(0.0)
  );
  let dielectricAlbedo = dielectricHeadOn * albedo.white + specular.dielectricTint * albedo.dielectric;
  let metalAlbedo = metalHeadOn * albedo.white + specular.metalTint * albedo.schlick;
  let beneath = max(dielectricWeight - strongestChannel(dielectricAlbedo), 0.0);
  return SpecularLayer(specular, metalAlbedo + dielectricAlbedo, beneath);
}

fn specularColor(specular: Specular, cosFacet: f32) -> vec3f {
  let color = specular.headOn + specular.metalTint * schlickRise(cosFacet)
    + specular.dielectricTint * dielectricRise(cosFacet, specular.eta);
  if (!HAS_CONDUCTORS && !HAS_OPEN_PBR) { return color; }
  return max(color - specular.dip * (cosFacet * (1.0 - cosFacet) * schlickRise(cosFacet)), vec3f(0.0));
}

struct Clearcoat {
  ggx: Ggx,
  scale: f32,
  albedo: f32,
  eta: f32,
  f0: f32,
}

fn makeClearcoat(normal: vec3f, roughAxis: vec3f, wo: vec3f, p: Parameters) -> Clearcoat {
  var coat = Clearcoat(Ggx(), 0.0, 0.0, defaultEta, defaultF0);
  var strength = 0.0;
  if (hasLayers(p)) {
    coat.eta = p.layers.clearcoatIor;
    coat.f0 = f0FromEta(coat.eta);
    strength = p.layers.clearcoatAnisotropy;
  }
  coat.ggx = stretchedGgx(normal, roughAxis, p.clearcoatRoughness, strength, wo);
  let albedo = stretchedAlbedo(coat.ggx, wo, p.clearcoatRoughness, strength, coat.eta, !hasLayers(p));
  coat.scale = p.clearcoat * multipleScattering(albedo, vec3f(coat.f0), vec3f(1.0)).x;
  coat.albedo = min(coat.scale * mix(albedo.dielectric, albedo.white, coat.f0), 1.0);
  return coat;
}

fn clearcoatColor(clearcoat: Clearcoat, cosFacet: f32) -> f32 {
  // A compiler need not see that these are constant in a scene without OpenPBR's layers.
  let eta = select(defaultEta, clearcoat.eta, HAS_OPEN_PBR);
  return clearcoat.scale * mix(dielectricRise(cosFacet, eta), 1.0, select(defaultF0, clearcoat.f0, HAS_OPEN_PBR));
}
