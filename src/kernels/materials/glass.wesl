// The surface of a transparent solid: facets reflect or refract by their own Fresnel term.
// Walter et al., "Microfacet Models for Refraction through Rough Surfaces", 2007. What is lost between facets is put
// back by scaling both halves alike. Radiance is not scaled by eta squared, which cancels over a closed solid.
import package::materials::fresnel::{dielectricRise, meanChannel, strongestChannel};
import package::materials::ggx::{Ggx, ggxFacet, ggxReflection, ggxSamplingScale, ggxVisibility, makeGgx};
import package::materials::specular::Reflectance;
import package::materials::tables::{TABLE_ETA_STEPS, TABLE_GLASS, etaSteps, lookUpBetweenSlices};

struct Glass {
  ggx: Ggx,
  reflectance: Reflectance,
  eta: f32,
  tint: vec3f,
  scale: f32,
  albedo: f32,
}

fn makeGlass(
  normal: vec3f, wo: vec3f, roughness: f32, eta: f32, reflectance: Reflectance, tint: vec3f, weight: f32
) -> Glass {
  // Between like media no facet bends a ray.
  let alpha = select(roughness * roughness, 0.0, abs(eta - 1.0) < 1e-3);
  var ggx = makeGgx(normal, vec3f(0.0), vec2f(alpha), wo);
  ggx.bound = 1.0;
  var albedo = vec2f(1.0, dielectricRise(ggx.cosView, eta)).xyxy;
  if (!ggx.isSmooth) {
    albedo = lookUpBetweenSlices(f32(TABLE_GLASS + TABLE_ETA_STEPS) + etaSteps(eta), ggx.cosView, roughness);
  }
  let f0 = strongestChannel(reflectance.f0);
  let byFresnel = f0 * albedo.xz + (strongestChannel(reflectance.f90) - f0) * albedo.yw;
  let reflected = byFresnel.x;
  let refracted = max(albedo.z - byFresnel.y, 0.0);
  let scale = weight / max(reflected + refracted, 1e-3);
  return Glass(ggx, reflectance, eta, tint, scale, scale * (reflected + refracted * meanChannel(tint)));
}

// What one facet does with the light.
struct FacetSplit {
  reflected: vec3f,
  refracted: vec3f,
  reflectionChance: f32,
}

fn glassSplit(glass: Glass, cosFacet: f32) -> FacetSplit {
  let rise = dielectricRise(max(cosFacet, 1e-6), glass.eta);
  let reflected = glass.reflectance.f90 + (glass.reflectance.f0 - glass.reflectance.f90) * (1.0 - rise);
  let refracted = glass.tint * max(1.0 - strongestChannel(reflected), 0.0);
  let reflectedMean = meanChannel(reflected);
  let refractedMean = meanChannel(refracted);
  let chance = select(reflectedMean / max(reflectedMean + refractedMean, 1e-20), 1.0, refractedMean <= 0.0);
  return FacetSplit(reflected * glass.scale, refracted * glass.scale, chance);
}

// The BSDF times the cosine in xyz, and the density of the rough lobe's samples in w.
fn glassReflection(glass: Glass, wo: vec3f, wi: vec3f) -> vec4f {
  let lobe = ggxReflection(glass.ggx, wo, wi);
  let split = glassSplit(glass, lobe.cosFacet);
  return vec4f(split.reflected * lobe.value, split.reflectionChance * lobe.pdfSolidAngle);
}

fn glassRefraction(glass: Glass, wo: vec3f, wi: vec3f) -> vec4f {
  let cosLight = -dot(glass.ggx.normal, wi);
  let direction = wo + glass.eta * wi;
  let height = dot(direction, glass.ggx.normal);
  let facet = ggxFacet(glass.ggx, direction, height);
  let toUnit = select(-1.0, 1.0, height > 0.0) * inverseSqrt(facet.lengthSquared);
  let cosViewFacet = dot(wo, direction) * toUnit;
  let cosLightFacet = -dot(wi, direction) * toUnit;
  if (cosLight <= 0.0 || cosViewFacet <= 0.0 || cosLightFacet <= 0.0) { return vec4f(0.0); }
  let split = glassSplit(glass, cosViewFacet);
  // Refraction's Jacobian over reflection's.
  let density = facet.density * 4.0 * cosViewFacet * cosLightFacet * glass.eta * glass.eta / facet.lengthSquared;
  return vec4f(
    split.refracted * (density * ggxVisibility(glass.ggx, wi, cosLight)),
    (1.0 - split.reflectionChance) * density * ggxSamplingScale(glass.ggx)
  );
}

// Past the critical angle this grazes the facet.
fn refractThrough(facet: vec3f, wo: vec3f, eta: f32) -> vec3f {
  let cosFacet = dot(wo, facet);
  let tangential = (facet * cosFacet - wo) / eta;
  return normalize(tangential - facet * sqrt(max(1.0 - dot(tangential, tangential), 0.0)));
}
