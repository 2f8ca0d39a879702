// Operations that a CPU has and WGSL lacks. The compiler replaces each with one instruction.

// Bit i is set if lane i is.
fn laneBits(mask: vec4<bool>) -> u32 { return dot(vec4u(mask), vec4u(1u, 2u, 4u, 8u)); }

// Each byte of `bytes` picks one of the sixteen bytes of `v`. Here they must pick whole lanes.
fn shuffleBytes(v: vec4u, bytes: vec4u) -> vec4u {
  let lanes = (bytes & vec4u(15u)) >> vec4u(2u);
  return vec4u(v[lanes.x], v[lanes.y], v[lanes.z], v[lanes.w]);
}

fn bytesOfLanes(lanes: vec4u) -> vec4u { return lanes * 0x04040404u + 0x03020100u; }

// Largest first, by a sorting network.
fn sortedDown(keys: vec4i) -> vec4i {
  let pairs = vec4i(max(keys, keys.yxwz).x, min(keys, keys.yxwz).y, max(keys, keys.yxwz).z, min(keys, keys.yxwz).w);
  let ends = vec4i(max(pairs, pairs.zwxy).xy, min(pairs, pairs.zwxy).zw);
  return vec4i(max(ends, ends.xzyw).xy, min(ends, ends.xzyw).zw);
}
