import package::geometry::surface::SurfacePoint;
import package::lights::light_sample::{DELTA_PDF, LightSample};
import package::materials::extras::glowsUnseen;
import package::materials::material::{materialEmission, materialOpacity};

// The light from a point of an emissive surface that was chosen with the density `pdf` per steradian.
fn emitterSample(point: SurfacePoint, wiWorld: vec3f, distance: f32, pdf: f32) -> LightSample {
  let isUnseen = glowsUnseen(point.material);
  let radiance = materialEmission(point, -wiWorld) * select(materialOpacity(point, -wiWorld), 1.0, isUnseen);
  return LightSample(wiWorld, distance, radiance / pdf, select(pdf, DELTA_PDF, isUnseen));
}
