// Takes one sample from all the scene's lights, and weighs the light that scattered rays find against it.
import package::geometry::instances::isAbsent;
import package::geometry::section::isCutAway;
import package::lights::distant::{HAS_DIRECTIONAL_LAMPS, distantIrradiance, sampleDistant};
import package::lights::environment::HAS_ENVIRONMENT_MAP;
import package::lights::lamps::{HAS_AREA_LAMPS, HAS_POINT_LAMPS, sampleLamp};
import package::lights::light_sample::{BELOW_ONE, LightSample, noLightSample};
import package::lights::receiver::{INDIRECT_BIT, Receiver, SHARE_SHIFT, SHARE_STEPS, encodeFacing, receiverFacing, receiverTreeShare};
import package::lights::tree::{SAMPLES_EMITTERS, LINK_KIND_BITS, LINK_LAMP_ROW, LINK_TRIANGLE, linkKind, treeIrradiance, walkTree};
import package::lights::triangles::sampleTriangle;

fn hasTree() -> bool {
  return SAMPLES_EMITTERS || HAS_POINT_LAMPS || HAS_AREA_LAMPS;
}

fn hasDistantLights() -> bool {
  return HAS_ENVIRONMENT_MAP || HAS_DIRECTIONAL_LAMPS;
}

fn treeShare(receiver: Receiver) -> f32 {
  if (hasTree() && hasDistantLights()) { return receiverTreeShare(receiver); }
  return select(0.0, 1.0, hasTree());
}

fn receiverAt(positionWorld: vec3f, normalWorld: vec3f, transmits: bool, isIndirect: bool) -> Receiver {
  var receiver = Receiver(positionWorld, encodeFacing(normalWorld, transmits) | select(0u, INDIRECT_BIT, isIndirect));
  if (hasTree() && hasDistantLights()) {
    let facing = receiverFacing(receiver);
    // Either kind may be wholly in shadow, as the sun is indoors; roots keep the weaker one from being starved.
    let roots = sqrt(vec2f(treeIrradiance(positionWorld, facing), distantIrradiance(receiver, facing)));
    let least = select(vec2f(0.0), vec2f(1.0), roots > vec2f(0.0));
    let steps = clamp(SHARE_STEPS * roots.x / (roots.x + roots.y + 1e-30), least.x, SHARE_STEPS - least.y);
    receiver.code |= u32(i32(steps + 0.5)) << SHARE_SHIFT;
  }
  return receiver;
}

fn sampleLights(receiver: Receiver, u: vec4f) -> LightSample {
  let facing = receiverFacing(receiver);
  let share = treeShare(receiver);
  var light = noLightSample();
  if (hasTree() && (!hasDistantLights() || u.x < share)) {
    let leaf = walkTree(receiver.positionWorld, facing, false, vec2u(0u), vec2f(min(u.x / share, BELOW_ONE), u.y));
    let probability = share * leaf.probability;
    if (probability < 1e-20) { return light; }
    if (SAMPLES_EMITTERS && linkKind(leaf.link) == LINK_TRIANGLE) {
      if (isAbsent(leaf.instance)) { return light; }
      light = sampleTriangle(leaf.instance, leaf.link >> LINK_KIND_BITS, receiver.positionWorld, u.zw);
      if (isCutAway(receiver.positionWorld + light.distance * light.wiWorld)) { return noLightSample(); }
    } else if ((HAS_POINT_LAMPS || HAS_AREA_LAMPS) && linkKind(leaf.link) == LINK_LAMP_ROW) {
      light = sampleLamp(leaf.link >> LINK_KIND_BITS, receiver.positionWorld, u.zw);
    }
    light.radianceOverPdf /= probability;
    light.misPdf *= probability;
  } else if (hasDistantLights()) {
    light = sampleDistant(receiver, facing, 1.0 - share, vec4f(min((u.x - share) / (1.0 - share), BELOW_ONE), u.yzw));
  }
  return light;
}
