// Bins along each axis, and the best plane between two of them.
import package::bvh::references::{Box, costOf, emptyBox, farthest, joined};

const maxBins = 32u;

// Rows of four, which are stored whole. The counts are of the references that begin in it, and of those that end there.
struct Bin {
  lo: vec4f,
  hi: vec4f,
  entries: u32,
  exits: u32,
  padding: array<u32, 6>,
}

// Bin `i` of an axis is number `axis * maxBins + i`.
var<private> bins: array<Bin, 3u * maxBins>;
var<private> rightCosts: array<f32, maxBins>;
var<private> rightCounts: array<u32, maxBins>;

struct Split {
  // `farthest` if there is no plane.
  cost: f32,
  axis: u32,
  // The first bin on the right.
  bin: u32,
  // Estimates, until the split is carried out.
  leftCount: u32,
  rightCount: u32,
  left: Box,
  right: Box,
}

fn noSplit() -> Split { return Split(farthest, 0u, 0u, 0u, 0u, emptyBox(), emptyBox()); }

fn binBox(bin: u32) -> Box { return Box(bins[bin].lo.xyz, bins[bin].hi.xyz); }

fn clearBins(axis: u32, count: u32) {
  for (var bin = axis * maxBins; bin < axis * maxBins + count; bin++) {
    bins[bin].lo = vec4f(farthest);
    bins[bin].hi = vec4f(-farthest);
    bins[bin].entries = 0u;
    bins[bin].exits = 0u;
  }
}

fn growBin(bin: u32, box: Box) {
  bins[bin].lo = min(bins[bin].lo, box.lo.xyzz);
  bins[bin].hi = max(bins[bin].hi, box.hi.xyzz);
}

// Improves `best` with the planes of one axis that cut at most `room` references. Without `cuts`, none has an exit.
fn sweepBins(axis: u32, binCount: u32, cuts: bool, room: u32, best: ptr<function, Split>) {
  let first = axis * maxBins;
  var box = emptyBox();
  var total = 0u;
  for (var bin = binCount - 1u; bin < binCount; bin--) {
    box = joined(box, binBox(first + bin));
    total += select(bins[first + bin].entries, bins[first + bin].exits, cuts);
    rightCosts[bin] = costOf(box, total);
    rightCounts[bin] = total;
  }
  box = emptyBox();
  var count = 0u;
  for (var bin = 1u; bin < binCount; bin++) {
    box = joined(box, binBox(first + bin - 1u));
    count += bins[first + bin - 1u].entries;
    let cost = costOf(box, count) + rightCosts[bin];
    let rightCount = rightCounts[bin];
    if (cost < (*best).cost && count > 0u && rightCount > 0u && count + rightCount - total <= room) {
      *best = Split(cost, axis, bin, count, rightCount, box, box);
    }
  }
}

// Fills in the right child's box, from the bins that the split was chosen from.
fn boundRight(split: ptr<function, Split>, binCount: u32) {
  (*split).right = emptyBox();
  for (var bin = (*split).bin; bin < binCount; bin++) { (*split).right = joined((*split).right, binBox((*split).axis * maxBins + bin)); }
}
