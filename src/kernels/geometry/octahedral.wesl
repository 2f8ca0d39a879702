// Unit vectors in 32 bits: two signed 16-bit coordinates on an unfolded octahedron (Cigolle et al., JCGT 2014).

// -32768 is no coordinate, so this word can stand for "no direction".
const NO_DIRECTION = 0x80008000u;

// The weighted sum of three directions, decoded side by side in the lanes of one vector.
fn blendOctahedral(words: vec3u, weights: vec3f) -> vec3f {
  let u = vec3f(bitcast<vec3i>(words << vec3u(16u)) >> vec3u(16u));
  let v = vec3f(bitcast<vec3i>(words) >> vec3u(16u));
  let z = 32767.0 - abs(u) - abs(v);
  let fold = bitcast<vec3u>(max(-z, vec3f(0.0)));
  let signBit = vec3u(0x80000000u);
  let x = u - bitcast<vec3f>(fold | (bitcast<vec3u>(u) & signBit));
  let y = v - bitcast<vec3f>(fold | (bitcast<vec3u>(v) & signBit));
  let scale = weights * inverseSqrt(x * x + y * y + z * z);
  return vec3f(dot(x, scale), dot(y, scale), dot(z, scale));
}
