// The `materials` arena holds, in 16-byte rows:
//   header     for each section, the row where it starts
//   tables     those of tables.wesl
//   materials  MATERIAL_ROWS each; a material reads only the rows of the features that it has
//   textures   image and flags | columns of the UV transform | its offset, the normal map's scale
//   sections   which paths/declarations.ts names. A solid is absorption per unit length, IOR | dispersion, its medium
import package::geometry::surface::{SurfacePoint, surfaceUv};
import package::materials::tables::{TABLE_SIZE, TABLE_SLICES};

@group(0) @binding(10) var<storage, read> materials: array<vec4u>;

// What any material of the scene has.
override HAS_TEXTURES: bool = true;
override HAS_UV_TRANSFORMS: bool = true;
override HAS_TEXTURE_CHANNELS: bool = true;
override HAS_SINGLE_SLOTS: bool = true;
override HAS_NORMAL_MAPS: bool = true;
override HAS_SPECULAR: bool = true;
override HAS_THIN_GLASS: bool = true;
override HAS_SOLID_GLASS: bool = true;
override HAS_DISPERSION: bool = true;
override HAS_CLEARCOAT: bool = true;
override HAS_SHEEN: bool = true;
override HAS_IRIDESCENCE: bool = true;
override HAS_ANISOTROPY: bool = true;
override HAS_DIFFUSE_TRANSMISSION: bool = true;
override HAS_UNLIT: bool = true;

// A multiple of four, so that the rows which every hit reads share a cache line.
const TABLES_ROW = (SECTION_COUNT + 3u) / 4u * 4u;
const FIRST_MATERIAL_ROW = TABLES_ROW + TABLE_SLICES * TABLE_SIZE * TABLE_SIZE;
const MATERIAL_ROWS = 12u;
const TEXTURE_ROWS = 3u;
const SOLID_ROWS = 2u;

const MATERIAL_ROW_BASE = 0u; // base colour, metallic
const MATERIAL_ROW_FEATURES = 1u; // features, row of the first texture, row after the last, roughness
const MATERIAL_ROW_SPECULAR = 2u; // colour, weight
const MATERIAL_ROW_FRESNEL = 3u; // f0 of the IOR, the IOR that shapes the Fresnel curve
const MATERIAL_ROW_OPACITY = 4u; // alpha, cutoff, row of the texture or 0, OPACITY_ mode
const MATERIAL_ROW_EMISSION = 5u; // radiance, row of the texture or 0
const MATERIAL_ROW_TRANSMISSION = 6u; // weight, solid or 0
const MATERIAL_ROW_CLEARCOAT = 7u; // weight, roughness
const MATERIAL_ROW_SHEEN = 8u; // colour, roughness
const MATERIAL_ROW_IRIDESCENCE = 9u; // weight, IOR, least and greatest thickness in nanometres
const MATERIAL_ROW_ANISOTROPY = 10u; // cosine and sine of the rotation, strength
const MATERIAL_ROW_DIFFUSE_TRANSMISSION = 11u; // colour, weight

const FEATURE_NORMAL_MAP = 1u;
const FEATURE_SPECULAR = 2u;
const FEATURE_THIN_GLASS = 4u;
const FEATURE_SOLID_GLASS = 8u;
const FEATURE_CLEARCOAT = 16u;
const FEATURE_CLEARCOAT_NORMAL_MAP = 32u;
const FEATURE_SHEEN = 64u;
const FEATURE_IRIDESCENCE = 128u;
const FEATURE_ANISOTROPY = 256u;
const FEATURE_DIFFUSE_TRANSMISSION = 512u;
const FEATURE_UNLIT = 1024u;
const FEATURE_HAIR = 0x10000u;
const FEATURE_OPEN_PBR = 2048u;
const FEATURE_GRAPH = 4096u;
const FEATURE_NO_VERTEX_COLORS = 8192u;

const OPACITY_OPAQUE = 0u;
const OPACITY_MASK = 1u;
const OPACITY_BLEND = 2u;

// A texture's flags, above those of its image.
const TEXTURE_TRANSFORMED = 128u;
const TEXTURE_SLOT_SHIFT = 8u;
// 1 more than the channel that stands for all four, or 0.
const TEXTURE_CHANNEL_SHIFT = 13u;
const TEXTURE_UV_SET_SHIFT = 16u;

const SLOT_BASE_COLOR = 0u;
const SLOT_METALLIC_ROUGHNESS = 1u;
const SLOT_NORMAL = 2u;
const SLOT_SPECULAR = 3u;
const SLOT_SPECULAR_COLOR = 4u;
const SLOT_SPECULAR_GLOSSINESS = 5u;
const SLOT_TRANSMISSION = 6u;
const SLOT_CLEARCOAT = 7u;
const SLOT_CLEARCOAT_ROUGHNESS = 8u;
const SLOT_CLEARCOAT_NORMAL = 9u;
const SLOT_SHEEN_COLOR = 10u;
const SLOT_SHEEN_ROUGHNESS = 11u;
const SLOT_IRIDESCENCE = 12u;
const SLOT_IRIDESCENCE_THICKNESS = 13u;
const SLOT_ANISOTROPY = 14u;
const SLOT_DIFFUSE_TRANSMISSION = 15u;
const SLOT_DIFFUSE_TRANSMISSION_COLOR = 16u;
const SLOT_EMISSIVE = 17u;
const SLOT_ALPHA = 18u;
const SLOT_ROUGHNESS = 19u;
const SLOT_METALLIC = 20u;

fn sectionRow(section: u32) -> u32 { return materials[section].x; }

fn materialWords(material: u32, row: u32) -> vec4u {
  return materials[FIRST_MATERIAL_ROW + material * MATERIAL_ROWS + row];
}

fn materialValues(material: u32, row: u32) -> vec4f {
  return bitcast<vec4f>(materialWords(material, row));
}

fn textureUv(textureRow: u32, flags: u32, point: SurfacePoint) -> vec2f {
  let uv = surfaceUv(point, flags >> TEXTURE_UV_SET_SHIFT);
  if (!HAS_UV_TRANSFORMS || (flags & TEXTURE_TRANSFORMED) == 0u) { return uv; }
  let terms = bitcast<vec4f>(materials[textureRow + 1u]) * uv.xxyy;
  return terms.xy + terms.zw + bitcast<vec2f>(materials[textureRow + 2u].xy);
}
