// Where the hair BSDF meets materials and surfaces. A hair has no other layers, so it keeps its values in their rows.
import package::geometry::surface::{Surface, isOnStrand};
import package::materials::hair::{Fibre, Hair, absorptionForColor, makeHair};
import package::materials::normals::perpendicularTo;
import package::materials::record::{MATERIAL_ROW_IRIDESCENCE, MATERIAL_ROW_SHEEN, materialValues};

override HAS_HAIR: bool = false;

const MATERIAL_ROW_PIGMENT = MATERIAL_ROW_SHEEN; // absorption, IOR
const MATERIAL_ROW_CUTICLE = MATERIAL_ROW_IRIDESCENCE; // roughness along and around, the scales' tilt in radians

// The base colour is a dye on top of the pigment.
fn fibreOf(material: u32, baseColor: vec3f) -> Fibre {
  const isRare = true;
  let pigment = materialValues(material, MATERIAL_ROW_PIGMENT);
  let cuticle = materialValues(material, MATERIAL_ROW_CUTICLE);
  return Fibre(pigment.xyz + absorptionForColor(baseColor, cuticle.y), pigment.w, cuticle.x, cuticle.y, cuticle.z);
}

// On triangles, the fibre runs along the tangent, and v goes across it.
fn hairAt(surface: Surface, baseColor: vec3f, wo: vec3f) -> Hair {
  const isRare = true;
  let normal = surface.geometricNormalWorld;
  var tangent = perpendicularTo(normal, surface.tangentWorld.xyz);
  if (isOnStrand(surface.point)) { tangent = normalize(surface.tangentWorld.xyz); }
  let toViewer = perpendicularTo(tangent, wo);
  var offset = 2.0 * fract(surface.point.uv.y) - 1.0;
  if (isOnStrand(surface.point)) { offset = dot(perpendicularTo(tangent, normal), cross(tangent, toViewer)); }
  return makeHair(fibreOf(surface.point.material, baseColor), tangent, toViewer, offset, wo);
}
