// What light sampling knows of the point being lit. It is small enough to travel with the path, so that the light which
// the next ray finds is weighed against the very choice that light sampling had.

struct Receiver {
  positionWorld: vec3f,
  // From the lowest bit: the normal's two octahedral coordinates (11 bits each), whether light from behind counts (1),
  // whether the path has scattered before (1), and the light tree's share of the samples (8).
  code: u32,
}

const NORMAL_STEPS = 1023.0;
const TRANSMITS_BIT = 0x400000u;
const INDIRECT_BIT = 0x800000u;
const SHARE_SHIFT = 24u;
const SHARE_STEPS = 128.0;
// Added to a cosine before a light is ruled out. It exceeds the error of the packed normal.
const COSINE_SLACK = 0.003;

// The octahedron's upper half is +Y.
fn encodeFacing(normalWorld: vec3f, transmits: bool) -> u32 {
  let onOctahedron = normalWorld.xz / dot(abs(normalWorld), vec3f(1.0));
  let folded = (1.0 - abs(onOctahedron.yx)) * select(vec2f(-1.0), vec2f(1.0), onOctahedron >= vec2f(0.0));
  let steps = vec2i(select(onOctahedron, folded, normalWorld.y < 0.0) * NORMAL_STEPS + (NORMAL_STEPS + 0.5));
  return select(u32(steps.x) | (u32(steps.y) << 11u), TRANSMITS_BIT, transmits);
}

fn receiverTransmits(receiver: Receiver) -> bool {
  return (receiver.code & TRANSMITS_BIT) != 0u;
}

// The side from which light counts: a light matters where dot(normal, wi) + slack is above 0.
struct Facing {
  normal: vec3f,
  slack: f32,
}

fn receiverFacing(receiver: Receiver) -> Facing {
  if (receiverTransmits(receiver)) { return Facing(vec3f(0.0), 1.0); }
  let steps = vec2i(i32(receiver.code & 2047u), i32((receiver.code >> 11u) & 2047u));
  let square = vec2f(steps) * (1.0 / NORMAL_STEPS) - 1.0;
  let y = 1.0 - abs(square.x) - abs(square.y);
  let fold = vec2f(min(y, 0.0));
  let xz = square + select(-fold, fold, square >= vec2f(0.0));
  return Facing(normalize(vec3f(xz.x, y, xz.y)), COSINE_SLACK);
}

// The probability that the sample goes to the light tree, and not to the environment or a directional lamp.
fn receiverTreeShare(receiver: Receiver) -> f32 {
  return f32(i32(receiver.code >> SHARE_SHIFT)) * (1.0 / SHARE_STEPS);
}
