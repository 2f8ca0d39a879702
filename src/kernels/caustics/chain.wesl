// Which paths belong to photons. A caustic runs from a light to a caster, on through sharp scatterings, and ends on a
// surface that gathers. A camera path can find the same chain from its other end. The two share it as MIS would between
// the light sample at the caster and a BSDF of density CAUSTIC_PDF: photons take small, bright lights, and camera paths
// broad ones.
import package::geometry::surface::{Surface, isOnStrand};
import package::lights::receiver::Receiver;
import package::lights::selection::receiverAt;
import package::materials::bsdf::Bsdf;
import package::materials::record::{GLAZING_SECTION, materials, sectionRow};

override HAS_CAUSTICS: bool = false;

const CAUSTIC_PDF = 2.0;
const POLISHED_ROUGHNESS = 0.2;

fn isCaster(surface: Surface) -> bool {
  return HAS_CAUSTICS && materials[sectionRow(GLAZING_SECTION) + surface.point.material].y != 0u && !isOnStrand(surface.point);
}

// Its rough lobes are narrow enough to count as sharp, like the delta lobes of any surface.
fn isPolished(surface: Surface, bsdf: Bsdf) -> bool {
  let broad = bsdf.chances.diffuse + bsdf.chances.diffuseBehind + bsdf.chances.sheen;
  return isCaster(surface) && broad < 1e-4 && bsdf.ggx.alpha.x <= 1.01 * POLISHED_ROUGHNESS * POLISHED_ROUGHNESS;
}

fn gathers(surface: Surface, bsdf: Bsdf) -> bool { return !bsdf.isSmooth && !isPolished(surface, bsdf); }

// `side` points away from the caster, on the light's side of it.
fn casterReceiver(surface: Surface, side: vec3f) -> Receiver {
  let normal = surface.geometricNormalWorld;
  return receiverAt(surface.positionWorld, select(-normal, normal, dot(normal, side) > 0.0), false, false);
}
