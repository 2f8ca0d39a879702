// What few scenes ask of a material. These rows are a section of the `materials` arena, if any material needs them:
//   flags, inside medium + 65536 outside medium, a mix's first and second material
//   a conductor's rise over its f0 | its dip over its f0
import package::geometry::surface::surfaceAt;
import package::materials::record::{EXTRAS_SECTION, materials, sectionRow};

override HAS_FRONT_EMISSION: bool = false;
override HAS_UNSEEN_GLOW: bool = false;
override HAS_INTERFACES: bool = false;
override HAS_CONDUCTORS: bool = false;
override HAS_MIXES: bool = false;

const EXTRA_ROWS = 3u;

const EXTRA_FRONT_EMISSION = 1u;
const EXTRA_UNSEEN_GLOW = 0x8000u;
const EXTRA_INTERFACE = 2u;
const EXTRA_MEDIA = 4u;
const EXTRA_CONDUCTOR = 8u;
const EXTRA_MIX = 16u;

fn materialExtras(material: u32, row: u32) -> vec4u {
  return materials[sectionRow(EXTRAS_SECTION) + material * EXTRA_ROWS + row];
}

fn hasExtra(material: u32, flag: u32) -> bool {
  return (materialExtras(material, 0u).x & flag) != 0u;
}

fn isInterface(material: u32) -> bool {
  return HAS_INTERFACES && hasExtra(material, EXTRA_INTERFACE);
}

// No ray meets it, and yet it gives all its light.
fn glowsUnseen(material: u32) -> bool {
  return HAS_UNSEEN_GLOW && hasExtra(material, EXTRA_UNSEEN_GLOW);
}

// Whether a ray along `wiWorld` meets the back of a surface that only glows in front.
fn meetsDarkSide(instance: u32, triangle: u32, barycentrics: vec2f, wiWorld: vec3f) -> bool {
  if (!HAS_FRONT_EMISSION) { return false; }
  let surface = surfaceAt(instance, triangle, barycentrics);
  return hasExtra(surface.point.material, EXTRA_FRONT_EMISSION) && dot(surface.geometricNormalWorld, wiWorld) >= 0.0;
}
