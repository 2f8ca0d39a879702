// For comparison only: each invocation follows one pixel's paths from camera to light, with the integrator's own functions.
// The benchmark makes the path pool a private variable, so that the one path stays in registers.
import package::film::record::addSample;
import package::frame::{flatIndex, frame};
import package::geometry::query::Query;
import package::geometry::ray::{NO_HIT, TRIANGLE_EMISSIVE};
@if(CPU) import package::geometry::wide4::traverse;
@if(!CPU) import package::geometry::wide8::traverse;
import package::paths::state::{FIELD_RADIANCE, PATH_BOUNCES, loadFlags, loadFloats};
import package::queues::queues::{RAY_QUEUE, SHADOW_QUEUE};
import package::queues::work::WorkItem;
import package::integrator::vacancy::birthOf;
import package::sources::camera::startFromCamera;
import package::integrator::emission::{addEmittedLight, addEscapedLight};
import package::integrator::shade::shadePath;
import package::integrator::trace::{answer, reachOf};

fn traced(query: Query) -> u32 {
  let hit = traverse(query, reachOf(query));
  answer(query, hit);
  return hit.word;
}

// Gives whether the path goes on.
fn bounce() -> bool {
  let word = traced(Query(0u, false));
  if (word == NO_HIT) {
    addEscapedLight(0u);
    return false;
  }
  if ((word & TRIANGLE_EMISSIVE) != 0u) { addEmittedLight(0u); }
  if ((loadFlags(0u) & PATH_BOUNCES) > frame.maxBounces) { return false; }
  let next = shadePath(0u);
  if (next.y == SHADOW_QUEUE) { _ = traced(Query(0u, true)); }
  return next.x == RAY_QUEUE;
}

// One flat loop, so that an invocation whose path has ended starts the next without waiting for its neighbours.
@compute @workgroup_size(64)
fn megakernel(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
  let index = flatIndex(id, groups, 64u);
  let block = index / 64u;
  let columns = frame.tileSize.x / 8u;
  let pixel = vec2u(block % columns, block / columns) * 8u + vec2u(index % 8u, (index / 8u) % 8u);
  if (pixel.y >= frame.tileSize.y) { return; }
  var sample = 0u;
  var isAlive = false;
  while (sample < frame.sampleCount) {
    if (!isAlive) { startFromCamera(birthOf(0u, WorkItem(pixel, frame.firstSample + sample, 0u))); }
    isAlive = bounce();
    if (!isAlive) {
      _ = addSample(pixel.x + pixel.y * frame.tileSize.x, loadFloats(0u, FIELD_RADIANCE), vec2f(0.0));
      sample++;
    }
  }
}
