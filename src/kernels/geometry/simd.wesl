// Operations that a CPU has and WGSL lacks. The compiler replaces each with one instruction.

// Bit i is set if lane i is.
fn laneBits(mask: vec4<bool>) -> u32 { return dot(vec4u(mask), vec4u(1u, 2u, 4u, 8u)); }

// Each byte of `bytes` picks one of the sixteen bytes of `v`.
fn shuffleBytes(v: vec4u, bytes: vec4u) -> vec4u {
  var picked = vec4u(0u);
  for (var shift = 0u; shift < 32u; shift += 8u) {
    let at = (bytes >> vec4u(shift)) & vec4u(15u);
    let words = vec4u(v[at.x >> 2u], v[at.y >> 2u], v[at.z >> 2u], v[at.w >> 2u]);
    picked |= ((words >> (8u * (at & vec4u(3u)))) & vec4u(255u)) << vec4u(shift);
  }
  return picked;
}

// For shuffleBytes to pick the lanes that bits 2 and 3 of the keys name. A product would take three times as long.
fn bytesOfLanes(keys: vec4u) -> vec4u {
  return (shuffleBytes(keys, vec4u(0u, 0x04040404u, 0x08080808u, 0x0c0c0c0cu)) & vec4u(0x0c0c0c0cu)) | vec4u(0x03020100u);
}

struct Four { a: vec4i, b: vec4i, c: vec4i, d: vec4i }

fn transposed(v: Four) -> Four {
  return Four(
    vec4i(v.a.x, v.b.x, v.c.x, v.d.x), vec4i(v.a.y, v.b.y, v.c.y, v.d.y),
    vec4i(v.a.z, v.b.z, v.c.z, v.d.z), vec4i(v.a.w, v.b.w, v.c.w, v.d.w),
  );
}

// The lanes of each vector, largest first. One sorting network serves all four.
fn eachSortedDown(vectors: Four) -> Four {
  let v = transposed(vectors);
  let pairs = Four(max(v.a, v.b), min(v.a, v.b), max(v.c, v.d), min(v.c, v.d));
  let high = min(pairs.a, pairs.c);
  let low = max(pairs.b, pairs.d);
  return transposed(Four(max(pairs.a, pairs.c), max(high, low), min(high, low), min(pairs.b, pairs.d)));
}
