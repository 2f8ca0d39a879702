// Shading normals and the frames around them. All directions are in world space.
import package::geometry::surface::Surface;
import package::materials::parameters::{Parameters, hasFeature};
import package::materials::record::{
  FEATURE_ANISOTROPY, FEATURE_CLEARCOAT_NORMAL_MAP, FEATURE_NORMAL_MAP, HAS_ANISOTROPY, HAS_CLEARCOAT, HAS_NORMAL_MAPS
};

struct TangentFrame {
  tangent: vec3f,
  bitangent: vec3f,
}

// Duff et al., "Building an Orthonormal Basis, Revisited", JCGT 6(1), 2017.
fn frameAround(normal: vec3f) -> TangentFrame {
  let pole = select(-1.0, 1.0, normal.z >= 0.0);
  let axis = normal + vec3f(0.0, 0.0, pole);
  let scaled = axis / axis.z;
  return TangentFrame(vec3f(1.0, 0.0, 0.0) - scaled * (pole * normal.x), vec3f(0.0, pole, 0.0) - scaled * normal.y);
}

// The part of `direction` that is perpendicular to `normal`, as a unit vector; any such vector if there is none.
fn perpendicularTo(normal: vec3f, direction: vec3f) -> vec3f {
  let rest = direction - normal * dot(normal, direction);
  let lengthSquared = dot(rest, rest);
  if (lengthSquared <= 1e-30 + 1e-8 * dot(direction, direction)) { return frameAround(normal).tangent; }
  return rest * inverseSqrt(lengthSquared);
}

// The frame of the mesh's UVs, on the triangle's front.
fn meshFrame(surface: Surface) -> TangentFrame {
  let tangent = perpendicularTo(surface.normalWorld, surface.tangentWorld.xyz);
  let handedness = select(1.0, -1.0, surface.tangentWorld.w < 0.0);
  return TangentFrame(tangent, cross(surface.normalWorld, tangent) * handedness);
}

fn mappedNormal(frame: TangentFrame, normal: vec3f, normalTangent: vec3f) -> vec3f {
  // Keeping z positive gives a grey or corrupt texel a direction.
  return normalize(
    frame.tangent * normalTangent.x + frame.bitangent * normalTangent.y + normal * max(normalTangent.z, 1e-3)
  );
}

// Turns `normal` just far enough that wo's mirror image leaves the true surface. Without this, a tilted normal
// seen at a grazing angle reflects into the object and shows black. `geometricNormal` is on wo's side.
fn bendForReflection(normal: vec3f, geometricNormal: vec3f, wo: vec3f) -> vec3f {
  let cosShading = dot(normal, wo);
  let mirrored = 2.0 * cosShading * normal - wo;
  let height = dot(mirrored, geometricNormal);
  let least = clamp(0.9 * dot(wo, geometricNormal), 1e-4, 0.02);
  if (height >= least && cosShading > 0.0) { return normal; }
  return normalize(wo + normalize(mirrored + geometricNormal * max(least - height, 0.0)));
}

// On wo's side.
struct ShadingNormals {
  isFront: bool,
  geometric: vec3f,
  base: vec3f,
  clearcoat: vec3f,
  roughAxis: vec3f,
}

fn shadingNormals(surface: Surface, p: Parameters, wo: vec3f) -> ShadingNormals {
  var base = surface.normalWorld;
  var clearcoat = surface.normalWorld;
  var roughAxis = vec3f(0.0);
  if ((HAS_NORMAL_MAPS || HAS_ANISOTROPY)
    && hasFeature(p.features, FEATURE_NORMAL_MAP | FEATURE_CLEARCOAT_NORMAL_MAP | FEATURE_ANISOTROPY)) {
    let frame = meshFrame(surface);
    if (HAS_NORMAL_MAPS && hasFeature(p.features, FEATURE_NORMAL_MAP)) {
      base = mappedNormal(frame, surface.normalWorld, p.normalTangent);
    }
    if (HAS_NORMAL_MAPS && HAS_CLEARCOAT && hasFeature(p.features, FEATURE_CLEARCOAT_NORMAL_MAP)) {
      clearcoat = mappedNormal(frame, surface.normalWorld, p.clearcoatNormalTangent);
    }
    if (HAS_ANISOTROPY) { roughAxis = frame.tangent * p.anisotropy.x + frame.bitangent * p.anisotropy.y; }
  }
  let isFront = dot(surface.geometricNormalWorld, wo) >= 0.0;
  let side = select(-1.0, 1.0, isFront);
  return ShadingNormals(isFront, surface.geometricNormalWorld * side, base * side, clearcoat * side, roughAxis);
}
