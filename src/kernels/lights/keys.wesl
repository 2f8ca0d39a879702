// Lamps that change while the shutter is open. All the lamps' rows then come once for each key, one set after another.
import package::geometry::shutter::momentIn;
import package::lights::arena::{LAMP_KEYS_ROW, lightFloats, lights};

override HAS_MOVING_LAMPS: bool = false;

// A row of a lamp, at the path's moment.
fn lampFloats(row: u32) -> vec4f {
  if (!HAS_MOVING_LAMPS) { return lightFloats(row); }
  let keys = lights[LAMP_KEYS_ROW];
  let moment = momentIn(keys.y);
  let before = lightFloats(row + moment.span * keys.x);
  return before + moment.share * (lightFloats(row + (moment.span + 1u) * keys.x) - before);
}

// The same, where xyz is a unit vector or 0.
fn lampAxis(row: u32) -> vec4f {
  let values = lampFloats(row);
  if (!HAS_MOVING_LAMPS) { return values; }
  return vec4f(values.xyz * inverseSqrt(dot(values.xyz, values.xyz) + 1e-30), values.w);
}
