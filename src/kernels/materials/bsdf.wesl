// One layered BSDF for every material. From the top:
//   clearcoat, sheen, then a blend of metal, the surface of a solid glass, and a dielectric's reflection over
//   diffuse reflection, diffuse transmission and thin-walled transmission.
// Each layer gets the light that those above it do not reflect toward this viewer, so the albedos sum to at most 1.
// A lobe is sampled in proportion to its albedo and weighted by the density of all rough lobes together.
// Directions are unit vectors in world space that point away from the surface: wo to the viewer, wi to the light.
// Reflection stays on wo's side of the triangle and transmission on the other, whatever the shading normals say.
import package::geometry::surface::Surface;
import package::materials::fibre::{HAS_HAIR, fibreOf, hairAt};
import package::materials::fresnel::{meanChannel, strongestChannel};
import package::materials::ggx::{Ggx, ggxReflection, inversePi};
import package::materials::glass::{Glass, glassReflection, glassRefraction, glassSplit, refractThrough};
import package::materials::hair::{Hair, fibreColor, hairEval, hairSample};
import package::materials::interior::{
  Crossing, HAS_INTERIORS, crossingEta, mediaAtCrossing, sampleWavelength, stackAfterCrossing
};
import package::materials::layers::{addBase, baseGgx, settleChances};
import package::materials::lobes::{
  Chances, chooseLobe, clearcoatLobe, diffuseBehindLobe, diffuseLobe, glassLobe, sampleAround, thinLobe
};
import package::materials::normals::{bendForReflection, shadingNormals};
import package::materials::open_pbr::{HAS_OPEN_PBR, RoughDiffuse, hasLayers, leaveWhole, roughDiffuseFactor};
import package::materials::parameters::{Parameters, hasFeature, loadParameters};
import package::materials::record::{
  FEATURE_DIFFUSE_TRANSMISSION, FEATURE_HAIR, FEATURE_SOLID_GLASS, FEATURE_UNLIT, HAS_ANISOTROPY, HAS_CLEARCOAT,
  HAS_DIFFUSE_TRANSMISSION, HAS_DISPERSION, HAS_SHEEN, HAS_SOLID_GLASS, HAS_THIN_GLASS, HAS_UNLIT,
  MATERIAL_ROW_TRANSMISSION, materialWords
};
import package::materials::sheen::{Sheen, makeSheen, sheenEval};
import package::materials::specular::{Clearcoat, Specular, clearcoatColor, makeClearcoat, specularColor};

struct Bsdf {
  // The shading normal on wo's side.
  normalWorld: vec3f,
  // It has only delta lobes, so sampling a light is no use.
  isSmooth: bool,
  // A rough lobe takes light from behind.
  transmits: bool,
  // Nothing scatters.
  isBlack: bool,
  unlitRadiance: vec3f,

  wo: vec3f,
  geometricNormal: vec3f,
  // bsdfEval also takes light from above this horizon. It is 0 unless the caller sets it.
  smoothHorizon: vec3f,
  chances: Chances,
  // Albedos.
  diffuse: vec3f,
  diffuseBehind: vec3f,
  roughDiffuse: RoughDiffuse,
  // The base's facets, for `specular` and `thin`.
  ggx: Ggx,
  specular: Specular,
  thin: vec3f,
  clearcoat: Clearcoat,
  sheen: Sheen,
  glass: Glass,
  crossing: Crossing,
  interior: vec2u,
  stackBehind: u32,
  // In place of all the layers.
  isHair: bool,
  hair: Hair,
}

struct BsdfValue {
  // The BSDF times the cosine.
  value: vec3f,
  pdfSolidAngle: f32,
}

struct BsdfSample {
  wiWorld: vec3f,
  // 0 ends the path.
  weight: vec3f,
  // 0 for a delta lobe.
  pdfSolidAngle: f32,
  interior: vec2u,
  // Through glass, smooth or rough; not through a diffuse sheet.
  isTransmission: bool,
}

// Reads the textures and does all the work that depends on wo alone.
fn makeBsdf(surface: Surface, woWorld: vec3f, interior: vec2u) -> Bsdf {
  return bsdfFrom(surface, loadParameters(surface, woWorld), woWorld, interior);
}

fn bsdfFrom(surface: Surface, given: Parameters, woWorld: vec3f, interior: vec2u) -> Bsdf {
  var p = given;
  let normals = shadingNormals(surface, p, woWorld);
  if (hasLayers(p) && p.layers.leavesWhole && !normals.isFront && interior.x != 0u) { leaveWhole(&p); }
  var bsdf: Bsdf;
  bsdf.wo = woWorld;
  bsdf.geometricNormal = normals.geometric;
  bsdf.normalWorld = normals.base;
  bsdf.ggx = baseGgx(normals, p, woWorld);
  bsdf.interior = interior;
  bsdf.stackBehind = interior.x;
  if (HAS_HAIR && hasFeature(p.features, FEATURE_HAIR)) {
    bsdf.isHair = true;
    bsdf.transmits = true;
    bsdf.hair = hairAt(surface, p.baseColor, woWorld);
    return bsdf;
  }
  if (HAS_INTERIORS && hasFeature(p.features, FEATURE_SOLID_GLASS | FEATURE_DIFFUSE_TRANSMISSION)) {
    let solid = materialWords(surface.point.material, MATERIAL_ROW_TRANSMISSION).y;
    if (solid != 0u) {
      bsdf.stackBehind = stackAfterCrossing(interior.x, solid, normals.isFront);
      bsdf.crossing = mediaAtCrossing(interior.x, bsdf.stackBehind, solid, normals.isFront);
    }
  }

  var weight = 1.0;
  if (HAS_UNLIT && hasFeature(p.features, FEATURE_UNLIT)) {
    bsdf.unlitRadiance = p.baseColor;
    weight = 0.0;
  }
  if (HAS_CLEARCOAT && p.clearcoat > 0.0) {
    let normal = bendForReflection(normals.clearcoat, normals.geometric, woWorld);
    bsdf.clearcoat = makeClearcoat(normal, normals.roughAxis, woWorld, p);
    bsdf.chances.clearcoat = bsdf.clearcoat.albedo;
    weight = 1.0 - bsdf.clearcoat.albedo;
  }
  if (HAS_SHEEN && strongestChannel(p.sheen.xyz) > 0.0) {
    let layer = makeSheen(p.sheen.xyz * weight, p.sheen.w, max(bsdf.ggx.cosView, 1e-3));
    bsdf.sheen = layer.sheen;
    bsdf.chances.sheen = meanChannel(layer.albedo);
    weight = max(weight - strongestChannel(layer.albedo), 0.0);
  }
  addBase(&bsdf, p, surface.point.material, weight);
  settleChances(&bsdf);
  return bsdf;
}

// The rough lobes alone. While they are summed, xyz is the value and w the density.
fn bsdfEval(bsdf: Bsdf, wiWorld: vec3f) -> BsdfValue {
  if (HAS_HAIR && bsdf.isHair) {
    let fibre = hairEval(bsdf.hair, wiWorld);
    return BsdfValue(fibre.xyz, fibre.w);
  }
  let chances = bsdf.chances;
  let cosDiffuse = dot(bsdf.normalWorld, wiWorld) * inversePi;
  let isRoughGlass = HAS_SOLID_GLASS && chances.glass > 0.0 && !bsdf.glass.ggx.isSmooth;
  var sum = vec4f(0.0);
  if (max(dot(bsdf.geometricNormal, wiWorld), dot(bsdf.smoothHorizon, wiWorld)) > 0.0) {
    sum = vec4f(bsdf.diffuse, chances.diffuse) * max(cosDiffuse, 0.0);
    if (HAS_OPEN_PBR && bsdf.roughDiffuse.roughness > 0.0) {
      sum *= vec4f(roughDiffuseFactor(bsdf.roughDiffuse, bsdf.normalWorld, bsdf.wo, wiWorld), 1.0);
    }
    if (chances.specular > 0.0 && !bsdf.ggx.isSmooth) {
      let lobe = ggxReflection(bsdf.ggx, bsdf.wo, wiWorld);
      sum += vec4f(specularColor(bsdf.specular, lobe.cosFacet) * lobe.value, chances.specular * lobe.pdfSolidAngle);
    }
    if (HAS_CLEARCOAT && chances.clearcoat > 0.0 && !bsdf.clearcoat.ggx.isSmooth) {
      let lobe = ggxReflection(bsdf.clearcoat.ggx, bsdf.wo, wiWorld);
      let value = clearcoatColor(bsdf.clearcoat, lobe.cosFacet) * lobe.value;
      sum += vec4f(vec3f(value), chances.clearcoat * lobe.pdfSolidAngle);
    }
    if (HAS_SHEEN && chances.sheen > 0.0) {
      let cosLight = dot(bsdf.ggx.normal, wiWorld);
      if (cosLight > 0.0) {
        sum += vec4f(sheenEval(bsdf.sheen, bsdf.wo, wiWorld, cosLight), chances.sheen * 0.5 * inversePi);
      }
    }
    if (isRoughGlass) { sum += glassReflection(bsdf.glass, bsdf.wo, wiWorld) * vec4f(1.0, 1.0, 1.0, chances.glass); }
  } else {
    if (HAS_DIFFUSE_TRANSMISSION) { sum = vec4f(bsdf.diffuseBehind, chances.diffuseBehind) * max(-cosDiffuse, 0.0); }
    if (HAS_THIN_GLASS && chances.thin > 0.0 && !bsdf.ggx.isSmooth) {
      // A thin wall's lobe is the reflection's, mirrored to the other side.
      let lobe = ggxReflection(bsdf.ggx, bsdf.wo, reflect(wiWorld, bsdf.ggx.normal));
      sum += vec4f(bsdf.thin * lobe.value, chances.thin * lobe.pdfSolidAngle);
    }
    if (isRoughGlass) { sum += glassRefraction(bsdf.glass, bsdf.wo, wiWorld) * vec4f(1.0, 1.0, 1.0, chances.glass); }
  }
  return BsdfValue(sum.xyz, sum.w);
}

// u.xy picks the direction and u.z the lobe.
fn bsdfSample(bsdf: Bsdf, u: vec3f) -> BsdfSample {
  if (HAS_HAIR && bsdf.isHair) {
    let wi = hairSample(bsdf.hair, u);
    let fibre = hairEval(bsdf.hair, wi);
    return BsdfSample(wi, fibre.xyz / max(fibre.w, 1e-12), fibre.w, bsdf.interior, false);
  }
  let chances = bsdf.chances;
  let lobe = chooseLobe(chances, u.z);
  var ggx = bsdf.ggx;
  if (HAS_SOLID_GLASS && lobe == glassLobe) { ggx = bsdf.glass.ggx; }
  if (HAS_CLEARCOAT && lobe == clearcoatLobe) { ggx = bsdf.clearcoat.ggx; }
  let isLambertian = (lobe == diffuseLobe) | (HAS_DIFFUSE_TRANSMISSION && lobe == diffuseBehindLobe);
  ggx.normal = select(ggx.normal, bsdf.normalWorld, isLambertian);
  if (HAS_ANISOTROPY && isLambertian) { ggx.alpha = vec2f(1.0); }
  let isDelta = ggx.isSmooth & (lobe < diffuseLobe);

  var direction = ggx.normal;
  if (!isDelta) { direction = sampleAround(ggx, lobe, bsdf.wo, u.xy); }
  var wi = select(direction, reflect(-bsdf.wo, direction), lobe < diffuseLobe);
  var goesBehind = (HAS_THIN_GLASS && lobe == thinLobe) || (HAS_DIFFUSE_TRANSMISSION && lobe == diffuseBehindLobe);
  if (goesBehind) { wi = reflect(wi, ggx.normal); }

  var interior = bsdf.interior;
  var deltaWeight = vec3f(0.0);
  var spectralWeight = vec3f(1.0);
  if (HAS_SOLID_GLASS && lobe == glassLobe) {
    let split = glassSplit(bsdf.glass, dot(bsdf.wo, direction));
    // Glass is the first lobe, so what is left of u.z starts from 0.
    let uSplit = min(u.z / chances.glass, 0.99999994);
    goesBehind = uSplit >= split.reflectionChance;
    let chance = select(split.reflectionChance, 1.0 - split.reflectionChance, goesBehind);
    deltaWeight = select(split.reflected, split.refracted, goesBehind) / (chance * chances.glass);
    if (goesBehind) {
      var eta = bsdf.glass.eta;
      if (HAS_DISPERSION && interior.y == 0u && bsdf.crossing.before.y != bsdf.crossing.after.y) {
        let wavelength = sampleWavelength((uSplit - split.reflectionChance) / chance);
        interior.y = wavelength.bits;
        spectralWeight = wavelength.weight;
        // A rough lobe must stay the one that bsdfEval describes; it disperses from the next surface on.
        if (isDelta) { eta = crossingEta(bsdf.crossing, wavelength.bits); }
      }
      wi = refractThrough(direction, bsdf.wo, eta);
    }
  } else if (isDelta) {
    if (HAS_THIN_GLASS && lobe == thinLobe) {
      deltaWeight = bsdf.thin / chances.thin;
    } else if (HAS_CLEARCOAT && lobe == clearcoatLobe) {
      deltaWeight = vec3f(bsdf.clearcoat.albedo / chances.clearcoat);
    } else {
      deltaWeight = specularColor(bsdf.specular, ggx.cosView) / chances.specular;
    }
  }
  if (goesBehind) { interior.x = bsdf.stackBehind; }
  let isTransmission = goesBehind && lobe != diffuseBehindLobe;

  let side = select(1.0, -1.0, goesBehind);
  let height = dot(wi, bsdf.geometricNormal) * side;
  if (isDelta) {
    // Refraction about a shading normal can point back out of the triangle; no density constrains a delta lobe.
    if (height < 1e-5) { wi = normalize(wi + bsdf.geometricNormal * (side * (1e-3 - 2.0 * height))); }
    return BsdfSample(wi, deltaWeight * spectralWeight, 0.0, interior, isTransmission);
  }
  let rough = bsdfEval(bsdf, wi);
  let isValid = (min(height, dot(wi, ggx.normal) * side) > 0.0) & (rough.pdfSolidAngle > 1e-12);
  let weight = rough.value * spectralWeight / max(rough.pdfSolidAngle, 1e-12);
  return BsdfSample(wi, select(vec3f(0.0), weight, isValid), rough.pdfSolidAngle, interior, isTransmission);
}

// For the data passes and the denoiser's guides.
struct SurfaceTraits {
  albedo: vec3f,
  normalWorld: vec3f,
  roughness: f32,
  metallic: f32,
  transmission: f32,
}

fn surfaceTraits(surface: Surface, woWorld: vec3f) -> SurfaceTraits {
  let p = loadParameters(surface, woWorld);
  var albedo = mix(p.baseColor, p.diffuseTransmission.xyz, p.diffuseTransmission.w * (1.0 - p.metallic));
  if (HAS_HAIR && hasFeature(p.features, FEATURE_HAIR)) { albedo = fibreColor(fibreOf(surface.point.material, p.baseColor)); }
  return SurfaceTraits(albedo, shadingNormals(surface, p, woWorld).base, p.roughness, p.metallic, p.transmission);
}
