// Reflectance is always mix(f0, f90, rise), with a rise that goes from 0 head-on to 1 at a grazing angle.

fn schlickRise(cosine: f32) -> f32 {
  let m = 1.0 - cosine;
  let m2 = m * m;
  return m2 * m2 * m;
}

// With a dielectric's own f0 and an f90 of 1 this gives Fresnel's equations exactly, total reflection included.
// `eta` is the IOR behind the surface over the one in front. Needs cosine > 0.
fn dielectricRise(cosine: f32, eta: f32) -> f32 {
  let eta2 = eta * eta;
  let g = sqrt(max(eta2 - 1.0 + cosine * cosine, 0.0));
  // The two polarizations and the head-on case share one division.
  let near = vec3f(cosine, eta2 * cosine, 1.0);
  let far = vec3f(g, g, eta);
  let amplitudes = (near - far) / (near + far);
  let r = amplitudes * amplitudes;
  return saturate((0.5 * (r.x + r.y) - r.z) / (1.0 - r.z));
}

fn f0FromEta(eta: f32) -> f32 {
  let amplitude = (eta - 1.0) / (eta + 1.0);
  return amplitude * amplitude;
}

fn strongestChannel(color: vec3f) -> f32 {
  return max(color.x, max(color.y, color.z));
}

fn meanChannel(color: vec3f) -> f32 {
  return (color.x + color.y + color.z) * (1.0 / 3.0);
}
