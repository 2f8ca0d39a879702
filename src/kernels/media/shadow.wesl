// What media take from a shadow ray. Without interfaces it stays in one medium, which is known as it starts.
// Volumes take their share later, in dimShadow.
import package::materials::extras::HAS_INTERFACES;
import package::materials::interior::innermostSolid;
import package::media::medium::{mediumIn, evenTransmittance};
import package::paths::clamp::clamped;
import package::paths::state::storeShadowRadiance;

// `ray` is the origin and the length. The field's last word takes the medium, and above it the solid.
fn storeShadowInMedium(path: u32, radiance: vec3f, bounces: u32, ray: vec4f, direction: vec3f, solids: u32, medium: u32) {
  var arriving = radiance;
  if (!HAS_INTERFACES) { arriving *= evenTransmittance(mediumIn(solids, medium), ray.xyz, direction, ray.w); }
  storeShadowRadiance(path, clamped(arriving, bounces), medium | (innermostSolid(solids) << 16u));
}
