// A metal with a complex IOR reflects Schlick's curve less a dip that makes it exact at 82 degrees (Hoffman, "Fresnel
// Equations Considered Harmful", 2019). As in pbrt, the light that bounces between its facets is lost.
import package::materials::extras::materialExtras;
import package::materials::specular::Specular;

fn conductorSpecular(material: u32, headOn: vec3f, eta: f32) -> Specular {
  let rise = bitcast<vec3f>(materialExtras(material, 1u).xyz);
  let dip = bitcast<vec3f>(materialExtras(material, 2u).xyz);
  return Specular(headOn, headOn * rise, vec3f(0.0), eta, headOn * dip);
}
