// Scattering by a whole fibre: Chiang, Bitterli, Tappan and Burley, "A Practical and Controllable Hair and Fur Model for
// Production Path Tracing", 2016. The lanes of each vec4f are the lobes: reflection, light that has crossed the fibre
// once, twice, and all the rest. Theta is a direction's angle out of the plane across the fibre, and phi is its angle
// in that plane, from wo.

const hairPi = 3.14159265359;

struct Fibre {
  // Per radius.
  absorption: vec3f,
  eta: f32,
  roughness: f32,
  radialRoughness: f32,
  scaleRadians: f32,
}

struct Hair {
  tangent: vec3f,
  // Where phi is 0, and a quarter turn on.
  toViewer: vec3f,
  side: vec3f,
  // Of wo's theta, as the scales tilt it for each lobe.
  sinView: vec4f,
  cosView: vec4f,
  variance: vec4f,
  // The phi that a smooth fibre gives, and the scale of the logistic distribution about it.
  exitPhi: vec4f,
  phiScale: f32,
  red: vec4f,
  green: vec4f,
  blue: vec4f,
  chances: vec4f,
}

// Equation 9: hair of absorption (log(colour) / this)^2 has about that colour, once light has scattered among many.
fn hairColorDepth(radialRoughness: f32) -> f32 {
  let b = radialRoughness;
  return 5.969 + b * (-0.215 + b * (2.532 + b * (-10.73 + b * (5.574 + b * 0.245))));
}

fn absorptionForColor(color: vec3f, radialRoughness: f32) -> vec3f {
  let root = log(clamp(color, vec3f(1e-6), vec3f(1.0))) / hairColorDepth(radialRoughness);
  return root * root;
}

fn fibreColor(fibre: Fibre) -> vec3f {
  const isRare = true;
  return exp(-sqrt(fibre.absorption) * hairColorDepth(fibre.radialRoughness));
}

fn cuticleReflectance(cosine: f32, eta: f32) -> f32 {
  let refracted = sqrt(max(1.0 - (1.0 - cosine * cosine) / (eta * eta), 1e-12));
  let amplitudes = vec2f(eta * cosine - refracted, cosine - eta * refracted) / vec2f(eta * cosine + refracted, cosine + eta * refracted);
  return min(0.5 * dot(amplitudes, amplitudes), 0.9999);
}

// One channel of each lobe. `crossing` is what is left after one way through.
fn lobeAlbedos(reflectance: f32, crossing: f32) -> vec4f {
  let once = (1.0 - reflectance) * (1.0 - reflectance) * crossing;
  let again = reflectance * crossing;
  return vec4f(reflectance, once, once * again, once * again * again / (1.0 - again));
}

// `toViewer` is a unit vector across the fibre toward wo. The ray passes its axis at `offset` radii along
// cross(tangent, toViewer).
fn makeHair(fibre: Fibre, tangent: vec3f, toViewer: vec3f, offset: f32, wo: vec3f) -> Hair {
  var hair: Hair;
  hair.tangent = tangent;
  hair.toViewer = toViewer;
  hair.side = cross(tangent, toViewer);
  let sinView = clamp(dot(wo, tangent), -1.0, 1.0);
  let cosView = sqrt(1.0 - sinView * sinView);
  let tilts = fibre.scaleRadians * vec4f(-2.0, 1.0, 4.0, 0.0);
  hair.sinView = sinView * cos(tilts) + cosView * sin(tilts);
  hair.cosView = abs(cosView * cos(tilts) - sinView * sin(tilts));

  // Equations 7 and 8.
  let m = clamp(fibre.roughness, 0.03, 1.0);
  let deviation = 0.726 * m + 0.812 * m * m + 3.7 * pow(m, 20.0);
  hair.variance = deviation * deviation * vec4f(1.0, 0.25, 4.0, 4.0);
  let n = clamp(fibre.radialRoughness, 0.03, 1.0);
  hair.phiScale = 0.626657069 * (0.265 * n + 1.194 * n * n + 5.372 * pow(n, 22.0));

  let eta = max(fibre.eta, 1.001);
  let cosInside = sqrt(1.0 - sinView * sinView / (eta * eta));
  let sinGammas = -clamp(offset, -1.0, 1.0) * vec2f(1.0, cosView / (eta * cosInside));
  let cosGammas = sqrt(max(1.0 - sinGammas * sinGammas, vec2f(0.0)));
  let gammas = atan2(sinGammas, cosGammas);
  hair.exitPhi = vec4f(0.0, 1.0, 2.0, 0.0) * (2.0 * gammas.y + hairPi) - 2.0 * gammas.x;

  let reflectance = cuticleReflectance(cosView * cosGammas.x, eta);
  let crossing = exp(-fibre.absorption * (2.0 * cosGammas.y / cosInside));
  hair.red = lobeAlbedos(reflectance, crossing.x);
  hair.green = lobeAlbedos(reflectance, crossing.y);
  hair.blue = lobeAlbedos(reflectance, crossing.z);
  let sums = hair.red + hair.green + hair.blue + 1e-12;
  hair.chances = sums / dot(sums, vec4f(1.0));
  return hair;
}

// exp(-x) I0(x), by Abramowitz and Stegun's 9.8.1 and 9.8.2.
fn scaledBessel(x: vec4f) -> vec4f {
  let low = min(x, vec4f(3.75));
  let s = low * low * (1.0 / 14.0625);
  let near = 1.0 + s * (3.5156229 + s * (3.0899424 + s * (1.2067492 + s * (0.2659732 + s * (0.0360768 + s * 0.0045813)))));
  let high = max(x, vec4f(3.75));
  let t = 3.75 / high;
  let tail = 0.00916281 + t * (-0.02057706 + t * (0.02635537 + t * (-0.01647633 + t * 0.00392377)));
  let far = 0.39894228 + t * (0.01328592 + t * (0.00225319 + t * (-0.00157565 + t * tail)));
  return select(far * inverseSqrt(high), near * exp(-low), x < vec4f(3.75));
}

// xyz is the BSDF times the cosine, and w the density of hairSample per steradian.
fn hairEval(hair: Hair, wi: vec3f) -> vec4f {
  const isRare = true;
  let across = vec2f(dot(wi, hair.toViewer), dot(wi, hair.side));
  let cosines = length(across) * hair.cosView;
  // The longitudinal lobe of d'Eon and others (2011), arranged so that no term overflows.
  let exponent = min(cosines - dot(wi, hair.tangent) * hair.sinView - 1.0, vec4f(0.0)) / hair.variance;
  let along = scaledBessel(cosines / hair.variance) * exp(max(exponent, vec4f(-60.0)))
    / (hair.variance * (1.0 - exp(max(-2.0 / hair.variance, vec4f(-60.0)))));

  let turns = (atan2(across.y, across.x + 1e-20) - hair.exitPhi) / (2.0 * hairPi);
  let falloff = exp(max(-2.0 * hairPi * abs(turns - floor(turns + 0.5)) / hair.phiScale, vec4f(-60.0)));
  let atRim = exp(max(-hairPi / hair.phiScale, -60.0));
  let around = falloff / ((1.0 + falloff) * (1.0 + falloff)) * ((1.0 + atRim) / (hair.phiScale * (1.0 - atRim)));

  let densities = along * vec4f(around.xyz, 0.5 / hairPi);
  return vec4f(dot(densities, hair.red), dot(densities, hair.green), dot(densities, hair.blue), dot(densities, hair.chances));
}

// u.xy picks theta. u.z picks the lobe, and what is left of it phi.
fn hairSample(hair: Hair, u: vec3f) -> vec3f {
  const isRare = true;
  let pairs = hair.chances + vec4f(0.0, hair.chances.xyz);
  let sums = pairs + vec4f(0.0, 0.0, pairs.xy);
  let passed = select(vec3f(0.0), vec3f(1.0), sums.xyz <= vec3f(u.z));
  let chosen = vec4f(1.0, passed) - vec4f(passed, 0.0);
  let uPhi = saturate((u.z - dot(passed, hair.chances.xyz)) / dot(chosen, hair.chances));

  // A von Mises-Fisher direction about the mirror cone, of which only theta is kept.
  let variance = dot(chosen, hair.variance);
  let cosSpread = max(1.0 + variance * log(1.0 - u.x + u.x * exp(max(-2.0 / variance, -60.0))), -1.0);
  let sinSpread = sqrt(max(1.0 - cosSpread * cosSpread, 0.0));
  let sinTheta = sinSpread * cos(2.0 * hairPi * (u.y - 0.5)) * dot(chosen, hair.cosView) - cosSpread * dot(chosen, hair.sinView);

  let atRim = exp(max(-hairPi / hair.phiScale, -60.0));
  let level = clamp(mix(atRim, 1.0, uPhi) / (1.0 + atRim), 1e-7, 0.9999999);
  var phi = dot(chosen, hair.exitPhi) + hair.phiScale * log(level / (1.0 - level));
  if (chosen.w > 0.0) { phi = 2.0 * hairPi * uPhi; }
  // A GPU's sine is only good within half a turn of 0.
  phi -= 2.0 * hairPi * floor(phi / (2.0 * hairPi) + 0.5);
  let cosTheta = sqrt(max(1.0 - sinTheta * sinTheta, 0.0));
  return normalize(sinTheta * hair.tangent + cosTheta * (cos(phi) * hair.toViewer + sin(phi) * hair.side));
}
