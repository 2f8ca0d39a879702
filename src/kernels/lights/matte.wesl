// The light on a white, matte surface, as the shadow floor and a baked map gather it.
import package::film::pixel_filter::onCircle;
import package::lights::light_sample::{LightSample, misWeight};
import package::lights::receiver::Receiver;
import package::lights::selection::sampleLights;
import package::materials::ggx::inversePi;
import package::sampling::sampler::{LIGHT_DIMENSION, Sampler, sampleAtBounce};

// Its `radianceOverPdf` is what the surface reflects of it, weighed against `cosineDirection`.
fn matteLightSample(receiver: Receiver, normal: vec3f, state: Sampler, bounce: u32) -> LightSample {
  var light = sampleLights(receiver, sampleAtBounce(state, LIGHT_DIMENSION, bounce));
  let density = dot(light.wiWorld, normal) * inversePi;
  var reflected = vec3f(0.0);
  if (light.misPdf > 1e-30 && density > 0.0) { reflected = light.radianceOverPdf * (density * misWeight(light.misPdf, density)); }
  light.radianceOverPdf = reflected;
  return light;
}

// About the z axis. Its density is z over pi.
fn cosineDirection(u: vec2f) -> vec3f { return vec3f(sqrt(u.x) * onCircle(u.y), sqrt(1.0 - u.x)); }
