// Sums of 32-bit words into 64 bits, in two ways.
import package::frame::flatIndex;

struct WordRange {
  first: u32,
  count: u32,
}

const REDUCE_WORKGROUP = 256u;

@group(0) @binding(20) var<uniform> range: WordRange;
@group(0) @binding(21) var<storage, read> words: array<u32>;
// Pairs of a low and a high word.
@group(0) @binding(22) var<storage, read_write> sums: array<atomic<u32>>;

fn wordAt(index: u32) -> u32 {
  if (index >= range.count) { return 0u; }
  return words[range.first + index];
}

fn addToSum(pair: u32, word: u32) {
  if (word != 0u && atomicAdd(&sums[2u * pair], word) + word < word) { atomicAdd(&sums[2u * pair + 1u], 1u); }
}

// Every invocation adds to the one sum.
@compute @workgroup_size(REDUCE_WORKGROUP)
fn sumToOneCounter(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
  addToSum(0u, wordAt(flatIndex(id, groups, REDUCE_WORKGROUP)));
}

// The halves of 256 words add up without a carry.
@if(!CPU) var<workgroup> halves: array<atomic<u32>, 2>;

// Each workgroup adds up its own words, and the host adds the workgroups' sums.
@compute @workgroup_size(REDUCE_WORKGROUP)
fn sumPerWorkgroup(
  @builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u, @builtin(local_invocation_index) local: u32
) {
  let index = flatIndex(id, groups, REDUCE_WORKGROUP);
  var sum = vec2u(0u);
  @if(CPU) {
    if (local != 0u) { return; }
    for (var i = 0u; i < REDUCE_WORKGROUP; i++) {
      let word = wordAt(index + i);
      sum += vec2u(word & 0xffffu, word >> 16u);
    }
  }
  @else {
    if (local < 2u) { atomicStore(&halves[local], 0u); }
    workgroupBarrier();
    let word = wordAt(index);
    atomicAdd(&halves[0], word & 0xffffu);
    atomicAdd(&halves[1], word >> 16u);
    workgroupBarrier();
    sum = vec2u(atomicLoad(&halves[0]), atomicLoad(&halves[1]));
  }
  if (local != 0u) { return; }
  let low = sum.x + (sum.y << 16u);
  atomicStore(&sums[2u * (index / REDUCE_WORKGROUP)], low);
  atomicStore(&sums[2u * (index / REDUCE_WORKGROUP) + 1u], (sum.y >> 16u) + u32(low < sum.x));
}
