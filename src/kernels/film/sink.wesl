// The film as a sink of radiance: a finished path is one sample of the pixel that it started for.
import package::film::record::{HAS_GROUND, addSample};
import package::paths::state::{FIELD_RADIANCE, NO_PIXEL, loadFloats, loadGroundBlocked, loadGroundLight, loadPixel};
import package::queues::queues::queues;

fn addToFilm(path: u32) {
  let pixel = loadPixel(path);
  if (pixel == NO_PIXEL) { return; }
  var ground = vec2f(0.0);
  if (HAS_GROUND) { ground = vec2f(loadGroundLight(path), loadGroundBlocked(path)); }
  if (!addSample(pixel, loadFloats(path, FIELD_RADIANCE), ground)) { atomicAdd(&queues.droppedSamples, 1u); }
}
