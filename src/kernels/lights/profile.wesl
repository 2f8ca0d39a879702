// A lamp's measured intensity by direction. A profile is a row with the counts of its vertical and horizontal angles,
// then words: those angles, then the shares of its peak, with the vertical angle running fastest.
import package::lights::arena::{lightWord, lights};

fn profileFloat(word: u32) -> f32 { return bitcast<f32>(lightWord(word)); }

struct Cell {
  index: u32,
  // Outside [0, 1] beyond the first or the last angle.
  along: f32,
}

fn cellOf(firstWord: u32, count: u32, angle: f32) -> Cell {
  var low = 0u;
  var high = count - 1u;
  while (high - low > 1u) {
    let middle = (low + high) >> 1u;
    if (profileFloat(firstWord + middle) <= angle) { low = middle; } else { high = middle; }
  }
  let start = profileFloat(firstWord + low);
  return Cell(low, (angle - start) / max(profileFloat(firstWord + high) - start, 1e-9));
}

// For light that leaves along `outward`.
fn profileShare(row: u32, nadir: vec3f, front: vec3f, outward: vec3f) -> f32 {
  let counts = lights[row].xy;
  let across = vec2f(dot(outward, front), dot(outward, cross(front, nadir)));
  // The tiny term keeps atan2 defined at the poles.
  let angles = atan2(vec2f(length(across), across.y), vec2f(dot(outward, nadir), across.x) + 1e-20);
  let firstWord = 4u * (row + 1u);
  let down = cellOf(firstWord, counts.x, angles.x);
  if (abs(down.along - 0.5) > 0.501) { return 0.0; }
  let around = cellOf(firstWord + counts.x, counts.y, angles.y + select(0.0, 6.283185307, angles.y < 0.0));
  let word = firstWord + counts.x + counts.y + around.index * counts.x + down.index;
  let planes = mix(
    vec2f(profileFloat(word), profileFloat(word + counts.x)),
    vec2f(profileFloat(word + 1u), profileFloat(word + counts.x + 1u)),
    saturate(down.along),
  );
  return mix(planes.x, planes.y, saturate(around.along));
}
