// Writes down the paths of a pilot picture, which has one a pixel, for render/transport/pilot.ts. Each ray has a record:
//   where it met a surface, 1 if it did | that surface's normal, the guide's boost
//   its direction, its density if it left a rough surface | the path's brightness before it
// The last row of a path's first record is: its brightness, its rays, the light on the shadow floor and what is blocked.
import package::film::record::HAS_GROUND;
import package::frame::{flatIndex, frame};
import package::geometry::ray::{NO_HIT, TRIANGLE_NUMBER};
import package::geometry::surface::surfaceAt;
import package::guide::guide::boostIn;
import package::lights::light_sample::brightness;
import package::media::medium::{HAS_MEDIA, IN_MEDIUM};
import package::paths::moment::enterMoment;
import package::paths::state::{
  NO_PIXEL, PATH_BOUNCES, PATH_IDLE, PATH_PAST_PANE, loadBounces, loadDirection, loadFlags, loadGroundBlocked,
  loadGroundLight, loadHit, loadPixel, loadRadiance, loadRayPdf
};
import package::queues::queues::{FINISHED_QUEUE, QUEUE_WORKGROUP, queueLength, queuedPath};

@group(0) @binding(15) var<storage, read_write> pathLog: array<vec4f>;

const LOGGED_RAYS = 6u;
const LOG_RAY_ROWS = 4u;

fn logRow(path: u32, ray: u32) -> u32 { return (loadPixel(path) * LOGGED_RAYS + ray) * LOG_RAY_ROWS; }

// Like routing, it goes through the pool.
@compute @workgroup_size(QUEUE_WORKGROUP)
fn logRays(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
  let path = flatIndex(id, groups, QUEUE_WORKGROUP);
  if (path >= frame.poolSize) { return; }
  let flags = loadFlags(path);
  if (flags == PATH_IDLE || (flags & PATH_BOUNCES) >= LOGGED_RAYS) { return; }
  enterMoment(path);
  let hit = loadHit(path);
  let direction = loadDirection(path);
  var end = vec4f(0.0);
  var normal = vec3f(0.0);
  if (hit.word != NO_HIT && !(HAS_MEDIA && hit.word == IN_MEDIUM)) {
    let surface = surfaceAt(hit.instance, hit.word & TRIANGLE_NUMBER, hit.barycentrics);
    end = vec4f(surface.positionWorld, 1.0);
    normal = surface.normalWorld * -sign(dot(surface.geometricNormalWorld, direction));
  }
  let row = logRow(path, flags & PATH_BOUNCES);
  pathLog[row] = end;
  pathLog[row + 1u] = vec4f(normal, boostIn(flags));
  pathLog[row + 2u] = vec4f(direction, select(loadRayPdf(path), 0.0, (flags & PATH_PAST_PANE) != 0u));
  pathLog[row + 3u] = vec4f(brightness(loadRadiance(path)));
}

// Reads queue: finished
@compute @workgroup_size(QUEUE_WORKGROUP)
fn logEnds(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
  let slot = flatIndex(id, groups, QUEUE_WORKGROUP);
  if (slot >= queueLength(FINISHED_QUEUE)) { return; }
  let path = queuedPath(FINISHED_QUEUE, slot);
  if (loadPixel(path) == NO_PIXEL) { return; }
  var ground = vec2f(0.0);
  if (HAS_GROUND) { ground = vec2f(loadGroundLight(path), loadGroundBlocked(path)); }
  pathLog[logRow(path, 0u) + 3u] = vec4f(brightness(loadRadiance(path)), f32(loadBounces(path) + 1u), ground);
}
