// Motion blur. A path lives at one moment, and whatever moves has keys that are joined by straight lines.

// Anything but the camera moves: a lamp, an instance or a vertex.
override HAS_MOTION: bool = false;

// How far the exposure has got, in [0, 1). Every kernel that looks at the scene sets it, with `enterMoment`.
var<private> shutterTime: f32;

struct Moment {
  span: u32,
  share: f32,
}

const ONE_BITS = 0x3f800000u;
const FRACTION_BITS = 0x7fffffu;

// In fixed point, since a ray would wait for each conversion of a float. There are at most 256 spans.
fn momentIn(spans: u32) -> Moment {
  let place = min(bitcast<u32>(1.0 + shutterTime) - ONE_BITS, FRACTION_BITS) * spans;
  return Moment(place >> 23u, bitcast<f32>((place & FRACTION_BITS) | ONE_BITS) - 1.0);
}
