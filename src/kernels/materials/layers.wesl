// Shares the light among the lobes of a BSDF's base.
import package::materials::bsdf::Bsdf;
import package::materials::conductor::conductorSpecular;
import package::materials::extras::{EXTRA_CONDUCTOR, HAS_CONDUCTORS, hasExtra};
import package::materials::fresnel::{f0FromEta, meanChannel};
import package::materials::ggx::Ggx;
import package::materials::glass::makeGlass;
import package::materials::interior::crossingEta;
import package::materials::iridescence::{Film, makeFilm};
import package::materials::lobes::Chances;
import package::materials::normals::{ShadingNormals, bendForReflection};
import package::materials::open_pbr::{glassColor, hasLayers, makeRoughDiffuse, metalDip};
import package::materials::parameters::{Parameters, hasFeature};
import package::materials::record::{
  FEATURE_SOLID_GLASS, FEATURE_SPECULAR, HAS_CLEARCOAT, HAS_DIFFUSE_TRANSMISSION, HAS_IRIDESCENCE,
  HAS_SHEEN, HAS_SOLID_GLASS, HAS_SPECULAR, HAS_THIN_GLASS, MATERIAL_ROW_FRESNEL, materialValues
};
import package::materials::specular::{
  defaultEta, defaultF0, dielectricReflectance, makeSpecular, metalReflectance, multipleScattering, stretchedAlbedo,
  stretchedGgx
};

fn baseGgx(normals: ShadingNormals, p: Parameters, wo: vec3f) -> Ggx {
  let normal = bendForReflection(normals.base, normals.geometric, wo);
  return stretchedGgx(normal, normals.roughAxis, p.roughness, p.anisotropy.z, wo);
}

fn addGlass(bsdf: ptr<function, Bsdf>, p: Parameters, film: Film, weight: f32) {
  let eta = crossingEta((*bsdf).crossing, (*bsdf).interior.y);
  var reflectance = dielectricReflectance(p, f0FromEta(eta), film);
  // Past the critical angle the light has nowhere else to go.
  if (eta < 1.0) { reflectance.f90 = vec3f(1.0); }
  // A ray through the solid crosses twice, and is tinted once.
  (*bsdf).glass = makeGlass((*bsdf).ggx.normal, (*bsdf).wo, p.roughness, eta, reflectance, sqrt(glassColor(p)), weight);
  (*bsdf).chances.glass = (*bsdf).glass.albedo;
}

// Everything under the sheen, given the share of the light that gets there.
fn addBase(bsdf: ptr<function, Bsdf>, p: Parameters, material: u32, weight: f32) {
  var f0 = defaultF0;
  var eta = defaultEta;
  if (HAS_SPECULAR && hasFeature(p.features, FEATURE_SPECULAR)) {
    let row = materialValues(material, MATERIAL_ROW_FRESNEL);
    f0 = row.x;
    eta = row.y;
  }
  let albedo = stretchedAlbedo((*bsdf).ggx, (*bsdf).wo, p.roughness, p.anisotropy.z, eta, !HAS_SPECULAR || eta == defaultEta);
  var film: Film;
  if (HAS_IRIDESCENCE && p.iridescence.x > 0.0 && p.iridescence.w > 0.0) {
    // The film is evaluated once, at the mean angle at which this viewer meets the facets.
    let cosFacet = 1.0 - pow(clamp(albedo.schlick / albedo.white, 1e-20, 1.0), 0.2);
    film = makeFilm(p.iridescence.x, p.iridescence.y, p.iridescence.w, cosFacet);
  }

  let metalWeight = weight * p.metallic;
  var dielectricWeight = weight - metalWeight;
  var thinShare = p.transmission;
  if (HAS_SOLID_GLASS && hasFeature(p.features, FEATURE_SOLID_GLASS)) {
    addGlass(bsdf, p, film, dielectricWeight * p.transmission);
    dielectricWeight *= 1.0 - p.transmission;
    thinShare = 0.0;
  }
  let metal = metalReflectance(p.baseColor, film);
  let layer = makeSpecular(albedo, metal, metalWeight, dielectricReflectance(p, f0, film), dielectricWeight, eta);
  (*bsdf).specular = layer.specular;
  if (HAS_CONDUCTORS && hasExtra(material, EXTRA_CONDUCTOR)) {
    (*bsdf).specular = conductorSpecular(material, p.baseColor * metalWeight, eta);
  }
  if (hasLayers(p)) {
    (*bsdf).specular.dip = metalDip(metal.f0, p.layers.metalEdgeColor) * metalWeight * multipleScattering(albedo, metal.f0, metal.f90);
    (*bsdf).roughDiffuse = makeRoughDiffuse(p.baseColor, p.layers.diffuseRoughness, dot((*bsdf).normalWorld, (*bsdf).wo));
  }
  (*bsdf).chances.specular = meanChannel(layer.albedo);

  var beneath = layer.beneath;
  if (HAS_THIN_GLASS) {
    let thinAlbedo = glassColor(p) * (beneath * thinShare);
    (*bsdf).thin = thinAlbedo / albedo.white;
    (*bsdf).chances.thin = meanChannel(thinAlbedo);
    beneath *= 1.0 - thinShare;
  }
  if (HAS_DIFFUSE_TRANSMISSION) {
    (*bsdf).diffuseBehind = p.diffuseTransmission.xyz * (beneath * p.diffuseTransmission.w);
    (*bsdf).chances.diffuseBehind = meanChannel((*bsdf).diffuseBehind);
    beneath *= 1.0 - p.diffuseTransmission.w;
  }
  (*bsdf).diffuse = p.baseColor * beneath;
  (*bsdf).chances.diffuse = meanChannel((*bsdf).diffuse);
}

// Turns the lobes' albedos into chances, and sums them up for the caller.
fn settleChances(bsdf: ptr<function, Bsdf>) {
  let c = (*bsdf).chances;
  var total = c.specular + c.diffuse;
  var roughInFront = c.diffuse + select(c.specular, 0.0, (*bsdf).ggx.isSmooth);
  var roughBehind = 0.0;
  if (HAS_CLEARCOAT) {
    total += c.clearcoat;
    roughInFront += select(c.clearcoat, 0.0, (*bsdf).clearcoat.ggx.isSmooth);
  }
  if (HAS_SHEEN) {
    total += c.sheen;
    roughInFront += c.sheen;
  }
  if (HAS_SOLID_GLASS) {
    total += c.glass;
    roughBehind += select(c.glass, 0.0, (*bsdf).glass.ggx.isSmooth);
  }
  if (HAS_THIN_GLASS) {
    total += c.thin;
    roughBehind += select(c.thin, 0.0, (*bsdf).ggx.isSmooth);
  }
  if (HAS_DIFFUSE_TRANSMISSION) {
    total += c.diffuseBehind;
    roughBehind += c.diffuseBehind;
  }
  (*bsdf).isBlack = total < 1e-10;
  (*bsdf).transmits = roughBehind > 0.0;
  (*bsdf).isSmooth = roughInFront + roughBehind <= 0.0;
  let scale = 1.0 / max(total, 1e-10);
  (*bsdf).chances = Chances(
    c.glass * scale, c.specular * scale, c.thin * scale, c.clearcoat * scale, c.diffuse * scale, c.sheen * scale,
    c.diffuseBehind * scale
  );
}
