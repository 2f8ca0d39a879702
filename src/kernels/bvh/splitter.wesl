// The entry point of the tree builder, for one invocation.
import package::bvh::binary_tree::{PIECE_CAPACITY, addParent};
import package::bvh::bins::{Split, maxBins};
import package::bvh::object_split::{applyObjectSplit, findObjectSplit, fitBins, sampled};
import package::bvh::references::{Box, boundOf, farthest, halfArea, joined, mustHalve, sortReferences, treeTask};
import package::bvh::spatial_split::{applySpatialSplit, findSpatialSplit};
import package::bvh::sweep::{beginSweep, mostSwept, splitSwept};

// A spatial split is sought where children overlap by this many typical primitives' areas...
const leastOverlap = 100.0;
// ...and by this share of their parent's area.
const leastOverlapShare = 0.1;
// A node with few references is swept, and so no longer cut, if its area is at most this many of those overlaps.
const mostSweptOverlaps = 10.0;
const leastBins = 6u;
const referencesPerExtraBin = 16u;
const mostSlabs = 16u;

// The children run from the range's start to `middle`, and from there to `end`.
struct Parting {
  middle: u32,
  end: u32,
  // How many of the places still free the left child may use.
  leftRoom: u32,
}

fn partingOf(split: Split, begin: u32, limit: u32) -> Parting {
  let end = begin + split.leftCount + split.rightCount;
  let needs = sqrt(vec2f(f32(split.leftCount) * halfArea(split.left), f32(split.rightCount) * halfArea(split.right)));
  return Parting(begin + split.leftCount, end, min(u32(f32(limit - end) * (needs.x / (needs.x + needs.y))), limit - end));
}

fn overlapOf(split: Split) -> f32 {
  let both = Box(max(split.left.lo, split.right.lo), min(split.left.hi, split.right.hi));
  return select(halfArea(both), 0.0, any(both.hi < both.lo));
}

fn splitRange(begin: u32, end: u32, limit: u32, depth: u32) -> Parting {
  let count = end - begin;
  let binCount = min(maxBins, leastBins + count / referencesPerExtraBin);
  let range = sampled(begin, end);
  let binning = fitBins(range, binCount);
  var whole = findObjectSplit(range, binning, binCount);
  if (whole.cost == farthest || mustHalve(depth, count)) {
    if (whole.cost < farthest) { sortReferences(begin, end, whole.axis); }
    return Parting(begin + count / 2u, end, (limit - end) / 2u);
  }
  let box = joined(whole.left, whole.right);
  if (limit > end && overlapOf(whole) > max(leastOverlap, leastOverlapShare * halfArea(box))) {
    var cut = findSpatialSplit(range, box, limit - end, min(mostSlabs, binCount));
    if (cut.cost < whole.cost) {
      applySpatialSplit(begin, end, limit, &cut);
      // Unsplitting can empty a side, but then it has cut nothing.
      if (cut.leftCount > 0u && cut.rightCount > 0u) { return partingOf(cut, begin, limit); }
    }
  }
  applyObjectSplit(begin, end, binning, &whole);
  return partingOf(whole, begin, limit);
}

const binnedStep = 0u;
const sweptStep = 1u;
const parentStep = 2u;

struct Step {
  kind: u32,
  begin: u32,
  end: u32,
  // The range's limit plus all the references that cuts have added before its turn, so that it inherits unused room.
  allowance: u32,
  depth: u32,
}

// Two for each level.
var<private> steps: array<Step, 160>;

// Sweeping cuts nothing, so a few large triangles are better binned.
fn isForSweeping(begin: u32, end: u32, limit: u32) -> bool {
  if (end - begin > mostSwept) { return false; }
  return end - begin <= treeTask.maxLeafTriangles || limit == end || halfArea(boundOf(begin, end)) <= mostSweptOverlaps * leastOverlap;
}

// The whole binary tree over the range, with its root as the last node; or, of more than a piece, the first split.
// Both are one entry point, so that V8 has the code to optimise only once.
@compute @workgroup_size(1)
fn splitTask() {
  let isPiece = treeTask.limit - treeTask.begin <= PIECE_CAPACITY;
  var added = 0u;
  steps[0] = Step(binnedStep, treeTask.begin, treeTask.end, treeTask.limit, treeTask.depth);
  for (var count = 1u; count > 0u;) {
    count--;
    let own = steps[count];
    let limit = own.allowance - added;
    var first = Step(own.kind, own.begin, own.end, 0u, own.depth + 1u);
    var second = first;
    if (own.kind == parentStep) {
      addParent();
      continue;
    } else if (own.kind == sweptStep) {
      first.end = splitSwept(own.begin, own.end, own.depth);
      if (first.end == 0u) { continue; }
      second.begin = first.end;
    } else if (isPiece && isForSweeping(own.begin, own.end, limit)) {
      beginSweep(own.begin, own.end - own.begin);
      steps[count] = Step(sweptStep, 0u, own.end - own.begin, 0u, own.depth);
      count++;
      continue;
    } else {
      let parting = splitRange(own.begin, own.end, limit, own.depth);
      if (!isPiece) {
        treeTask.middle = parting.middle;
        treeTask.end = parting.end;
        treeTask.leftRoom = parting.leftRoom;
        return;
      }
      // The right child goes first, so that each child in turn has free places after it.
      added += parting.end - own.end;
      first = Step(binnedStep, parting.middle, parting.end, limit - parting.leftRoom + added, first.depth);
      second = Step(binnedStep, own.begin, parting.middle, parting.middle + (own.allowance - own.end), first.depth);
    }
    steps[count].kind = parentStep;
    steps[count + 1u] = second;
    steps[count + 2u] = first;
    count += 3u;
  }
}
