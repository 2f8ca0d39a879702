// Where in its pixel a sample lies.
import package::frame::frame;

fn onCircle(turns: f32) -> vec2f { return sin(6.283185307 * turns + vec2f(1.570796327, 0.0)); }

// From the pixel's centre. The Gaussian is drawn by Box and Muller's method, and ends at 3.3 deviations.
fn filterOffset(u: vec2f) -> vec2f {
  if (frame.filterDeviation <= 0.0) { return select(u - 0.5, vec2f(0.0), frame.filterDeviation < 0.0); }
  return frame.filterDeviation * sqrt(max(-2.0 * log(1.0 - 0.9957 * u.x), 0.0)) * onCircle(u.y);
}
