// KHR_materials_sheen: Conty and Kulla, "Production Friendly Microfacet Sheen BRDF", 2017.
import package::materials::tables::{TABLE_SHEEN, lookUpSlice};

// Below this the lobe is a ring at the silhouette, thinner than a pixel.
const SHEEN_LEAST_ROUGHNESS = 0.07;

struct Sheen {
  // Scaled down where the fitted masking would reflect more than arrives.
  color: vec3f,
  alpha: f32,
  // 1 + Lambda(wo).
  maskingView: f32,
  cosView: f32,
}

fn sheenLambda(cosine: f32, alpha: f32) -> f32 {
  let t = (1.0 - alpha) * (1.0 - alpha);
  let abcd = mix(vec4f(21.5473, 3.82987, 0.19823, -1.97760), vec4f(25.3245, 3.32435, 0.16801, -1.27393), t);
  let e = mix(-4.32054, -4.85967, t);
  // The fit covers cosines up to 0.5, and is mirrored about that point.
  let x = vec2f(max(min(cosine, 1.0 - cosine), 1e-12), 0.5);
  let fit = abcd.x / (1.0 + abcd.y * pow(x, abcd.zz)) + abcd.w * x + e;
  return exp(select(2.0 * fit.y - fit.x, fit.x, cosine < 0.5));
}

struct SheenLayer {
  sheen: Sheen,
  albedo: vec3f,
}

fn makeSheen(color: vec3f, roughness: f32, cosView: f32) -> SheenLayer {
  let clamped = max(roughness, SHEEN_LEAST_ROUGHNESS);
  let alpha = clamped * clamped;
  // The table holds the albedo without its division by the cosine, which would not interpolate.
  let albedo = lookUpSlice(TABLE_SHEEN, cosView, clamped).x / cosView;
  let limited = color / max(albedo, 1.0);
  return SheenLayer(Sheen(limited, alpha, 1.0 + sheenLambda(cosView, alpha), cosView), limited * albedo);
}

// The BRDF times the cosine. Needs cosLight > 0.
fn sheenEval(sheen: Sheen, wo: vec3f, wi: vec3f, cosLight: f32) -> vec3f {
  let height = sheen.cosView + cosLight;
  let sin2Facet = max(1.0 - height * height / max(2.0 + 2.0 * dot(wo, wi), 1e-12), 1e-12);
  let inverseAlpha = 1.0 / sheen.alpha;
  let density = (2.0 + inverseAlpha) * exp2(max(0.5 * inverseAlpha * log2(sin2Facet), -100.0)) * 0.159154943;
  let masking = sheen.maskingView + sheenLambda(cosLight, sheen.alpha);
  return sheen.color * (density / (4.0 * sheen.cosView * masking));
}
