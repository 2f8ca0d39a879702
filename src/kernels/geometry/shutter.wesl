// Motion blur. A path lives at one moment, and whatever moves has keys that are joined by straight lines.

// Anything but the camera moves: a lamp, an instance or a vertex.
override HAS_MOTION: bool = false;

// How far the exposure has got, in [0, 1). Every kernel that looks at the scene sets it, with `enterMoment`.
var<private> shutterTime: f32;

struct Moment {
  span: u32,
  share: f32,
}

fn momentIn(spans: u32) -> Moment {
  let place = shutterTime * f32(i32(spans));
  let span = floor(place);
  return Moment(u32(i32(span)), place - span);
}
