// KHR_materials_iridescence: interference in a thin film, integrated against the eye's response in Fourier space.
// Belcour and Barla, "A Practical Extension to Microfacet Theory for the Modeling of Varying Iridescence", 2017.
import package::materials::fresnel::{f0FromEta, schlickRise};

// All that does not depend on what lies under the film.
struct Film {
  weight: f32,
  ior: f32,
  topReflectance: f32,
  riseInside: f32,
  // The colour of the interference between rays one, and two, round trips apart.
  firstOrder: vec3f,
  secondOrder: vec3f,
}

// The CIE curves as four Gaussians over wavenumber: X's main peak, Y, Z and X's second peak.
fn interferenceColor(pathDifferenceNm: f32) -> vec3f {
  let centresPerNm = vec4f(1.6810e-3, 1.7953e-3, 2.2084e-3, 2.2399e-3);
  let variancesPerNm2 = vec4f(4.3278e-9, 9.3046e-9, 6.6121e-9, 4.5282e-9);
  let areas = vec4f(0.846590, 1.000222, 1.001122, 0.153868);
  let turns = centresPerNm * pathDifferenceNm;
  let phase = 6.283185307 * pathDifferenceNm;
  let coherence = exp(max(-phase * phase * variancesPerNm2, vec4f(-60.0)));
  let peaks = areas * cos(6.283185307 * (turns - round(turns))) * coherence;
  return (peaks.x + peaks.w) * vec3f(3.2404542, -0.9692660, 0.0556434)
    + peaks.y * vec3f(-1.5371385, 1.8760108, -0.2040259)
    + peaks.z * vec3f(-0.4985314, 0.0415560, 1.0572252);
}

// Needs ior >= 1.
fn makeFilm(weight: f32, ior: f32, thicknessNm: f32, cosine: f32) -> Film {
  let cosInside = sqrt(max(1.0 - (1.0 - cosine * cosine) / (ior * ior), 0.0));
  let pathDifferenceNm = 2.0 * ior * thicknessNm * cosInside;
  return Film(
    weight,
    ior,
    mix(f0FromEta(ior), 1.0, schlickRise(cosine)),
    schlickRise(cosInside),
    interferenceColor(pathDifferenceNm),
    interferenceColor(2.0 * pathDifferenceNm)
  );
}

fn filmReflectance(film: Film, baseF0: vec3f) -> vec3f {
  let baseAmplitude = sqrt(clamp(baseF0, vec3f(0.0), vec3f(0.9999)));
  let baseIor = (1.0 + baseAmplitude) / (1.0 - baseAmplitude);
  let amplitude = (baseIor - film.ior) / (baseIor + film.ior);
  let bottom = mix(amplitude * amplitude, vec3f(1.0), film.riseInside);
  let enters = 1.0 - film.topReflectance;
  let roundTrip = clamp(film.topReflectance * bottom, vec3f(1e-5), vec3f(0.9999));
  let returns = enters * enters * bottom / (1.0 - roundTrip);
  // A denser base turns each round trip by half a wave.
  let decay = sqrt(roundTrip) * select(vec3f(-1.0), vec3f(1.0), amplitude < vec3f(0.0));
  let fringes = 2.0 * (returns - enters) * decay * (film.firstOrder + decay * film.secondOrder);
  return saturate(film.topReflectance + returns + fringes);
}
