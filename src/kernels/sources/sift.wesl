// Finds the open pixels: those of which no camera ray can meet the scene or the shadow floor. In a product shot they
// are most of the picture, and their samples need not go through the wavefront.
import package::film::record::HAS_GROUND;
import package::frame::{flatIndex, frame};
import package::geometry::beam::{Beam, beamMeetsBox, beamMeetsTree};
import package::geometry::ray::Ray;
import package::queues::work::{pixels, work};
import package::sources::camera::source;

const SIFT_WORKGROUP = 32u;
// The pixels of the list that one invocation takes.
const SIFT_RUN = 32u;
// A square of this many pixels a side is open or not as a whole.
const CELL_PIXELS = 4u;
// Just past where film/pixel_filter.wesl ends the Gaussian.
const GAUSSIAN_REACH = 3.32;

// As `listPixels` has left them.
@group(0) @binding(20) var<storage, read> listed: array<u32>;

// Holds the rays through all the filters of a cell's pixels, from all of the lens.
fn cellBeam(cell: vec2u) -> Beam {
  let onPlane = (vec2f(vec2i(cell)) + 0.5) * f32(CELL_PIXELS) * source.planeFromPixel.xy + source.planeFromPixel.zw;
  let start = select(vec2f(0.0), onPlane, source.isOrthographic != 0u);
  let slope = onPlane - start;
  let direction = (slope.x * source.right + slope.y * source.up - source.back).xyz;
  let axis = Ray((source.position + start.x * source.right + start.y * source.up).xyz, normalize(direction));
  let filterReach = max(0.5, GAUSSIAN_REACH * frame.filterDeviation);
  let reach = (0.5 * f32(CELL_PIXELS - 1u) + filterReach) * length(source.planeFromPixel.xy);
  let atStart = select(0.0, reach, source.isOrthographic != 0u);
  let scale = max(length(source.right.xyz), length(source.up.xyz));
  let spread = reach - atStart + source.apertureRadius / max(source.focusDistance, 1e-20);
  return Beam(axis, scale * (atStart + source.apertureRadius), scale * spread / length(direction));
}

fn isOpen(cell: vec2u) -> bool {
  if (source.isPanoramic != 0u || source.motionSpans != 0u) { return false; }
  let beam = cellBeam(cell);
  let floorReach = vec3f(frame.groundFade.y, 0.0, frame.groundFade.y);
  if (HAS_GROUND && beamMeetsBox(beam, frame.groundCenter.xyz - floorReach, frame.groundCenter.xyz + floorReach)) { return false; }
  return !beamMeetsTree(beam);
}

// Copies the list of pixels, with the open ones last. Pixels are listed by blocks, so a run lies in few cells.
@compute @workgroup_size(SIFT_WORKGROUP)
fn siftPixels(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
  let first = SIFT_RUN * flatIndex(id, groups, SIFT_WORKGROUP);
  let count = atomicLoad(&work.pixelCount);
  if (first >= count) { return; }
  let run = min(SIFT_RUN, count - first);
  // The last cell of an even and of an odd column, with its answer in the top bit.
  var known = vec2u(0x7fffffffu);
  var openBits = 0u;
  for (var i = 0u; i < run; i++) {
    let packed = listed[first + i];
    let cell = (frame.tileOrigin + vec2u(packed & 0xffffu, packed >> 16u)) / CELL_PIXELS;
    let key = cell.x + (cell.y << 16u);
    let isOdd = (cell.x & 1u) != 0u;
    var answer = select(known.x, known.y, isOdd);
    if ((answer & 0x7fffffffu) != key) { answer = key | (u32(isOpen(cell)) << 31u); }
    known = select(vec2u(answer, known.y), vec2u(known.x, answer), isOdd);
    openBits |= (answer >> 31u) << i;
  }
  var openEnd = count - atomicAdd(&work.openCount, countOneBits(openBits));
  var covered = atomicAdd(&work.coveredCount, run - countOneBits(openBits));
  for (var i = 0u; i < run; i++) {
    let open = (openBits >> i) & 1u;
    openEnd -= open;
    pixels[select(covered, openEnd, open != 0u)] = listed[first + i];
    covered += 1u - open;
  }
}
