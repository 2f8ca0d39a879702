// A material's factors at one point, with its textures, graph and vertex colours multiplied in.
import package::geometry::surface::{Surface, SurfacePoint, surfaceColor};
import package::graph::interpreter::HAS_SURFACE_GRAPHS;
import package::graph::outputs::applyGraph;
import package::materials::open_pbr::{Layers, hasLayers, loadLayers, settleLayers};
import package::materials::record;
import package::materials::record::{
  HAS_ANISOTROPY, HAS_CLEARCOAT, HAS_DIFFUSE_TRANSMISSION, HAS_IRIDESCENCE, HAS_NORMAL_MAPS, HAS_SHEEN, HAS_SINGLE_SLOTS,
  HAS_SOLID_GLASS, HAS_SPECULAR, HAS_TEXTURE_CHANNELS, HAS_TEXTURES, HAS_THIN_GLASS, materials,
  materialValues, materialWords, textureUv
};
import package::textures::image::sampleImage;

// The vec4f fields keep the order of their rows in record.wesl.
struct Parameters {
  features: u32,
  baseColor: vec3f,
  metallic: f32,
  roughness: f32,
  normalTangent: vec3f,
  specular: vec4f,
  transmission: f32,
  clearcoat: f32,
  clearcoatRoughness: f32,
  clearcoatNormalTangent: vec3f,
  sheen: vec4f,
  // w is the film's thickness here.
  iridescence: vec4f,
  anisotropy: vec3f,
  diffuseTransmission: vec4f,
  layers: Layers,
}

fn hasFeature(features: u32, feature: u32) -> bool {
  return (features & feature) != 0u;
}

fn loadFactors(material: u32, header: vec4u) -> Parameters {
  var p: Parameters;
  let base = materialValues(material, record::MATERIAL_ROW_BASE);
  p.features = header.x;
  p.baseColor = base.xyz;
  p.metallic = base.w;
  p.roughness = bitcast<f32>(header.w);
  p.specular = vec4f(1.0);
  if (HAS_SPECULAR && hasFeature(p.features, record::FEATURE_SPECULAR)) {
    p.specular = materialValues(material, record::MATERIAL_ROW_SPECULAR);
  }
  if ((HAS_THIN_GLASS || HAS_SOLID_GLASS)
    && hasFeature(p.features, record::FEATURE_THIN_GLASS | record::FEATURE_SOLID_GLASS)) {
    p.transmission = materialValues(material, record::MATERIAL_ROW_TRANSMISSION).x;
  }
  if (HAS_CLEARCOAT && hasFeature(p.features, record::FEATURE_CLEARCOAT)) {
    let clearcoat = materialValues(material, record::MATERIAL_ROW_CLEARCOAT);
    p.clearcoat = clearcoat.x;
    p.clearcoatRoughness = clearcoat.y;
  }
  if (HAS_SHEEN && hasFeature(p.features, record::FEATURE_SHEEN)) {
    p.sheen = materialValues(material, record::MATERIAL_ROW_SHEEN);
  }
  if (HAS_IRIDESCENCE && hasFeature(p.features, record::FEATURE_IRIDESCENCE)) {
    p.iridescence = materialValues(material, record::MATERIAL_ROW_IRIDESCENCE);
  }
  if (HAS_ANISOTROPY && hasFeature(p.features, record::FEATURE_ANISOTROPY)) {
    p.anisotropy = materialValues(material, record::MATERIAL_ROW_ANISOTROPY).xyz;
  }
  if (HAS_DIFFUSE_TRANSMISSION && hasFeature(p.features, record::FEATURE_DIFFUSE_TRANSMISSION)) {
    p.diffuseTransmission = materialValues(material, record::MATERIAL_ROW_DIFFUSE_TRANSMISSION);
  }
  if (hasLayers(p)) { p.layers = loadLayers(material); }
  return p;
}

fn textureValue(textureRow: u32, point: SurfacePoint) -> vec4f {
  let image = materials[textureRow];
  let texel = sampleImage(image, textureUv(textureRow, image.w, point));
  if (!HAS_TEXTURE_CHANNELS) { return texel; }
  let channel = (image.w >> record::TEXTURE_CHANNEL_SHIFT) & 7u;
  let single = dot(select(vec4f(0.0), texel, vec4u(channel) == vec4u(1u, 2u, 3u, 4u)), vec4f(1.0));
  return select(texel, vec4f(single), channel != 0u);
}

fn normalFromTexel(texel: vec4f, textureRow: u32) -> vec3f {
  let scale = bitcast<f32>(materials[textureRow + 2u].z);
  return (2.0 * texel.xyz - 1.0) * vec3f(scale, scale, 1.0);
}

// Tests against overrides rather than a switch, so that the slots of absent lobes compile to nothing.
fn applyTexel(p: ptr<function, Parameters>, slot: u32, texel: vec4f, textureRow: u32) {
  if (slot == record::SLOT_BASE_COLOR) {
    (*p).baseColor *= texel.xyz;
  } else if (slot == record::SLOT_METALLIC_ROUGHNESS) {
    (*p).roughness *= texel.y;
    (*p).metallic *= texel.z;
  } else if (HAS_SINGLE_SLOTS && slot == record::SLOT_ROUGHNESS) {
    (*p).roughness *= texel.x;
  } else if (HAS_SINGLE_SLOTS && slot == record::SLOT_METALLIC) {
    (*p).metallic *= texel.x;
  } else if (HAS_NORMAL_MAPS && slot == record::SLOT_NORMAL) {
    (*p).normalTangent = normalFromTexel(texel, textureRow);
  } else if (HAS_SPECULAR && slot == record::SLOT_SPECULAR) {
    (*p).specular.w *= texel.w;
  } else if (HAS_SPECULAR && slot == record::SLOT_SPECULAR_COLOR) {
    (*p).specular *= vec4f(texel.xyz, 1.0);
  } else if (HAS_SPECULAR && slot == record::SLOT_SPECULAR_GLOSSINESS) {
    (*p).specular *= vec4f(texel.xyz, 1.0);
    (*p).roughness = 1.0 - (1.0 - (*p).roughness) * texel.w;
  } else if ((HAS_THIN_GLASS || HAS_SOLID_GLASS) && slot == record::SLOT_TRANSMISSION) {
    (*p).transmission *= texel.x;
  } else if (HAS_CLEARCOAT && slot == record::SLOT_CLEARCOAT) {
    (*p).clearcoat *= texel.x;
  } else if (HAS_CLEARCOAT && slot == record::SLOT_CLEARCOAT_ROUGHNESS) {
    (*p).clearcoatRoughness *= texel.y;
  } else if (HAS_CLEARCOAT && HAS_NORMAL_MAPS && slot == record::SLOT_CLEARCOAT_NORMAL) {
    (*p).clearcoatNormalTangent = normalFromTexel(texel, textureRow);
  } else if (HAS_SHEEN && slot == record::SLOT_SHEEN_COLOR) {
    (*p).sheen *= vec4f(texel.xyz, 1.0);
  } else if (HAS_SHEEN && slot == record::SLOT_SHEEN_ROUGHNESS) {
    (*p).sheen.w *= texel.w;
  } else if (HAS_IRIDESCENCE && slot == record::SLOT_IRIDESCENCE) {
    (*p).iridescence.x *= texel.x;
  } else if (HAS_IRIDESCENCE && slot == record::SLOT_IRIDESCENCE_THICKNESS) {
    (*p).iridescence.w = mix((*p).iridescence.z, (*p).iridescence.w, texel.y);
  } else if (HAS_ANISOTROPY && slot == record::SLOT_ANISOTROPY) {
    let turn = (*p).anisotropy;
    let direction = 2.0 * texel.xy - 1.0;
    (*p).anisotropy = vec3f(direction.x * turn.xy + direction.y * vec2f(-turn.y, turn.x), turn.z * texel.z);
  } else if (HAS_DIFFUSE_TRANSMISSION && slot == record::SLOT_DIFFUSE_TRANSMISSION) {
    (*p).diffuseTransmission.w *= texel.w;
  } else if (HAS_DIFFUSE_TRANSMISSION && slot == record::SLOT_DIFFUSE_TRANSMISSION_COLOR) {
    (*p).diffuseTransmission *= vec4f(texel.xyz, 1.0);
  }
}

fn loadParameters(surface: Surface, woWorld: vec3f) -> Parameters {
  let point = surface.point;
  let header = materialWords(point.material, record::MATERIAL_ROW_FEATURES);
  var p = loadFactors(point.material, header);
  // Float vertex colours stray out of range, where a metal's later bounces would not converge.
  p.baseColor *= select(saturate(surfaceColor(point).xyz), vec3f(1.0), hasFeature(p.features, record::FEATURE_NO_VERTEX_COLORS));
  if (HAS_TEXTURES) {
    // One copy of the filter serves every slot, and a GPU's threads stay together whichever slots they have.
    for (var row = header.y; row < header.z; row += record::TEXTURE_ROWS) {
      applyTexel(&p, (materials[row].w >> record::TEXTURE_SLOT_SHIFT) & 31u, textureValue(row, point), row);
    }
  }
  if (HAS_SURFACE_GRAPHS && hasFeature(p.features, record::FEATURE_GRAPH)) { applyGraph(&p, surface, woWorld); }
  // The factor may be above 1 where something varies it.
  if (HAS_TEXTURES || HAS_SURFACE_GRAPHS) { p.baseColor = min(p.baseColor, vec3f(1.0)); }
  if (hasLayers(p)) { settleLayers(&p); }
  return p;
}
