// Turns a layer's weights, as their archive holds them, into what the back end's convolution reads.
import package::denoise::direct::storeDirectFilter;
import package::denoise::layer::{Taps, resultTensor};
import package::denoise::winograd::storeWinogradFilter;

struct ArchivedLayer {
  // In half floats. The taps are [output][input][row][column].
  firstBias: u32,
  firstTap: u32,
  outputs: u32,
  inputs: u32,
  // The inputs after these come in threes, and each three has a group to itself.
  denseInputs: u32,
  // With their padding.
  outputGroups: u32,
  inputLanes: u32,
}

@group(0) @binding(35) var<uniform> archived: ArchivedLayer;
@group(0) @binding(36) var<storage, read> archive: array<u32>;

// Of four outputs, whose values lie `stride` apart.
fn weightsAt(first: u32, stride: u32, group: u32) -> vec4f {
  var weights = vec4f(0.0);
  for (var lane = 0u; lane < 4u && 4u * group + lane < archived.outputs; lane++) {
    let at = first + (4u * group + lane) * stride;
    weights[lane] = unpack2x16float(archive[at >> 1u] >> (16u * (at & 1u))).x;
  }
  return weights;
}

// An invocation takes one input lane of one output group.
@compute @workgroup_size(64)
fn arrangeFilters(@builtin(global_invocation_id) id: vec3u) {
  let group = id.x / archived.inputLanes;
  let lane = id.x % archived.inputLanes;
  if (group >= archived.outputGroups) { return; }
  if (lane == 0u) { resultTensor[group] = weightsAt(archived.firstBias, 1u, group); }
  let padded = lane - min(lane, archived.denseInputs);
  let input = lane - padded / 4u;
  if (padded % 4u == 3u || input >= archived.inputs) { return; }
  var taps: Taps;
  for (var tap = 0u; tap < 9u; tap++) { taps[tap] = weightsAt(archived.firstTap + 9u * input + tap, 9u * archived.inputs, group); }
  @if(CPU) { storeWinogradFilter(&taps, group, archived.outputGroups, lane, archived.inputLanes); }
  @else { storeDirectFilter(&taps, group, archived.outputGroups, lane, archived.inputLanes); }
}
