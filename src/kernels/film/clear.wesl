// Zeroes any range of bytes.
import package::frame::flatIndex;

struct ByteRange {
  firstWord: u32,
  wordCount: u32,
  // The bits to keep in the first and the last word.
  keepFirst: u32,
  keepLast: u32,
}

@group(0) @binding(20) var<uniform> range: ByteRange;
@group(0) @binding(21) var<storage, read_write> words: array<u32>;

@compute @workgroup_size(256)
fn clearBytes(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
  let index = flatIndex(id, groups, 256u);
  if (index >= range.wordCount) { return; }
  let keep = select(0u, range.keepFirst, index == 0u) | select(0u, range.keepLast, index == range.wordCount - 1u);
  var word = 0u;
  if (keep != 0u) { word = words[range.firstWord + index] & keep; }
  words[range.firstWord + index] = word;
}
