// What OpenPBR has beyond glTF. Each material has these rows in the `layers` section of the `materials` arena:
//   metal edge colour, diffuse roughness | transmission colour, whether light leaves its solid whole
//   coat colour, darkening | coat IOR, coat anisotropy
import package::materials::fresnel::f0FromEta;
import package::materials::parameters::{Parameters, hasFeature};
import package::materials::record::{FEATURE_OPEN_PBR, LAYERS_SECTION, materials, sectionRow};

override HAS_OPEN_PBR: bool = false;

const LAYER_ROWS = 4u;

struct Layers {
  metalEdgeColor: vec3f,
  diffuseRoughness: f32,
  transmissionColor: vec3f,
  leavesWhole: bool,
  clearcoatColor: vec3f,
  clearcoatDarkening: f32,
  clearcoatIor: f32,
  clearcoatAnisotropy: f32,
}

fn hasLayers(p: Parameters) -> bool { return HAS_OPEN_PBR && hasFeature(p.features, FEATURE_OPEN_PBR); }

fn loadLayers(material: u32) -> Layers {
  let first = sectionRow(LAYERS_SECTION) + LAYER_ROWS * material;
  let base = bitcast<vec4f>(materials[first]);
  let glass = bitcast<vec4f>(materials[first + 1u]);
  let tint = bitcast<vec4f>(materials[first + 2u]);
  let coat = bitcast<vec4f>(materials[first + 3u]);
  return Layers(base.xyz, base.w, glass.xyz, glass.w > 0.0, tint.xyz, tint.w, coat.x, coat.y);
}

// glTF's strength, from 1 less the ratio of the lobe's widths.
fn strengthFromRatio(roughness: f32, anisotropy: f32) -> f32 {
  let narrow = roughness * roughness;
  return sqrt(saturate(narrow * anisotropy / max((1.0 - anisotropy) * (1.0 - narrow), 1e-8)));
}

// Once the textures and the graph have had their say: tints all that lies under the coat.
fn settleLayers(p: ptr<function, Parameters>) {
  let layers = (*p).layers;
  (*p).anisotropy.z = strengthFromRatio((*p).roughness, (*p).anisotropy.z);
  if ((*p).clearcoat <= 0.0) { return; }
  (*p).layers.clearcoatAnisotropy = strengthFromRatio((*p).clearcoatRoughness, layers.clearcoatAnisotropy);
  // The coat sends this share of the base's light back to it, again and again (OpenPBR 1.1, "Darkening").
  let trapped = 1.0 - (1.0 - f0FromEta(layers.clearcoatIor)) / (layers.clearcoatIor * layers.clearcoatIor);
  let dielectric = mix((*p).baseColor, (*p).diffuseTransmission.xyz, (*p).diffuseTransmission.w);
  let albedo = mix(mix(dielectric, vec3f(1.0), (*p).transmission), (*p).baseColor, (*p).metallic);
  let darkened = mix(vec3f(1.0), (1.0 - trapped) / (1.0 - albedo * trapped), (*p).clearcoat * layers.clearcoatDarkening);
  let tint = darkened * mix(vec3f(1.0), layers.clearcoatColor, (*p).clearcoat);
  (*p).baseColor *= tint;
  (*p).specular *= vec4f(tint, 1.0);
  (*p).diffuseTransmission *= vec4f(tint, 1.0);
  (*p).layers.transmissionColor *= tint;
}

// For light that has walked through the solid, and was weighed and tinted on its way in.
fn leaveWhole(p: ptr<function, Parameters>) {
  (*p).diffuseTransmission = vec4f(1.0);
  (*p).metallic = 0.0;
  (*p).specular.w *= f32((*p).transmission > 0.0);
  (*p).clearcoat = 0.0;
  (*p).sheen = vec4f(0.0);
}

fn glassColor(p: Parameters) -> vec3f { return select(p.baseColor, p.layers.transmissionColor, hasLayers(p)); }

// The depth of the dip in Schlick's curve that tints it at 82 degrees (Kutz, Hašan and Edmondson, 2021).
fn metalDip(f0: vec3f, edgeColor: vec3f) -> vec3f {
  return mix(f0, vec3f(1.0), 0.462664366) * (1.0 - edgeColor) * 17.6513846;
}

// Portsmouth, Kutz and Hill, "EON: A Practical Energy-Preserving Rough Diffuse BRDF", JCGT 14(1), 2025.
struct RoughDiffuse {
  roughness: f32,
  // The light that bounces more than once, over the share that one bounce loses in the light's direction.
  repeated: vec3f,
}

fn roughDiffuseScale(roughness: f32) -> f32 { return 1.0 / (1.0 + 0.287793409 * roughness); }

// The share of the light that one bounce loses, over `roughness` and the scale.
fn roughDiffuseLoss(cosine: f32) -> f32 {
  let m = 1.0 - cosine;
  return max(0.287793409 - m * (0.0571085289 + m * (0.491881867 + m * (-0.332181442 + m * 0.0714429953))), 0.0);
}

fn makeRoughDiffuse(color: vec3f, roughness: f32, cosView: f32) -> RoughDiffuse {
  let lost = roughness * roughDiffuseScale(roughness);
  let meanLoss = 0.215305197;
  let albedo = color * (1.0 - lost * meanLoss) / (1.0 - color * (lost * meanLoss));
  return RoughDiffuse(roughness, albedo * (lost * roughDiffuseLoss(saturate(cosView)) / meanLoss));
}

// Over Lambert's value.
fn roughDiffuseFactor(lobe: RoughDiffuse, normal: vec3f, wo: vec3f, wi: vec3f) -> vec3f {
  let cosines = vec2f(dot(normal, wo), dot(normal, wi));
  let across = dot(wo, wi) - cosines.x * cosines.y;
  let facing = select(across, across / max(max(cosines.x, cosines.y), 1e-6), across > 0.0);
  return roughDiffuseScale(lobe.roughness) * (1.0 + lobe.roughness * facing) + lobe.repeated * roughDiffuseLoss(saturate(cosines.y));
}
