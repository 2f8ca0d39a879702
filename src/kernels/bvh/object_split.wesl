// Binned SAH: Wald, "On fast Construction of SAH-based Bounding Volume Hierarchies", 2007. The split of a large node is
// chosen from a sample of its references, which finds nearly the same plane.
import package::bvh::bins::{Split, bins, boundRight, clearBins, growBin, maxBins, noSplit, sweepBins};
import package::bvh::references::{
  Box, boxOf, emptyBox, highOf, joined, lowOf, primitiveOf, sift, treeTask, weightOf, writeReference
};

const TREE_SAMPLES = 16384u;
// A sample is this many times the square root of the count.
const samplesPerRoot = 16u;

fn sizeSquared(at: u32) -> f32 {
  let box = boxOf(at);
  let size = min(dot(box.hi - box.lo, vec3f(treeTask.unit)), 1e14);
  return size * size;
}

// Gives the range to choose a split from. Half of a sample is drawn by size, since large references shape the boxes.
fn sampled(begin: u32, end: u32) -> vec2u {
  if (end - begin <= 2u * samplesPerRoot * samplesPerRoot) { return vec2u(begin, end); }
  var total = 1e-20;
  // In two stages, or the sum of millions would stop growing.
  for (var first = begin; first < end; first += 4096u) {
    var part = 0.0;
    for (var at = first; at < min(first + 4096u, end); at++) { part += sizeSquared(at); }
    total += part;
  }
  let half = 0.5 * min(f32(TREE_SAMPLES), f32(samplesPerRoot) * sqrt(f32(end - begin)));
  let evenChance = half / f32(end - begin);
  let chancePerSize = half / total;
  var due = 0.5;
  var next = treeTask.firstSample;
  for (var at = begin; at < end; at++) {
    let chance = min(evenChance + sizeSquared(at) * chancePerSize, 1.0);
    due += chance;
    if (due >= 1.0 && next < treeTask.firstSample + TREE_SAMPLES) {
      due -= 1.0;
      writeReference(next, boxOf(at), primitiveOf(at), u32(1.0 / chance + 0.5));
      next++;
    }
  }
  return vec2u(treeTask.firstSample, next);
}

// Along each axis, a reference falls in bin `(lo + hi - origin) * scale`.
struct Binning {
  origin: vec3f,
  scale: vec3f,
}

fn fitBins(range: vec2u, binCount: u32) -> Binning {
  var centres = emptyBox();
  for (var at = range.x; at < range.y; at++) {
    let box = boxOf(at);
    centres = joined(centres, Box(box.lo + box.hi, box.lo + box.hi));
  }
  return Binning(centres.lo, select(vec3f(0.0), f32(binCount) * 0.99999 / (centres.hi - centres.lo), centres.hi > centres.lo));
}

fn addToBin(bin: u32, box: Box, weight: u32) {
  bins[bin].entries += weight;
  growBin(bin, box);
}

// The best way to share whole references between two children. There is none if all centres coincide.
fn findObjectSplit(range: vec2u, binning: Binning, binCount: u32) -> Split {
  for (var axis = 0u; axis < 3u; axis++) { clearBins(axis, binCount); }
  for (var at = range.x; at < range.y; at++) {
    let box = boxOf(at);
    let places = vec3u(min(vec3i((box.lo + box.hi - binning.origin) * binning.scale), vec3i(i32(binCount) - 1)));
    let weight = weightOf(at);
    addToBin(places.x, box, weight);
    addToBin(places.y + maxBins, box, weight);
    addToBin(places.z + 2u * maxBins, box, weight);
  }
  var best = noSplit();
  for (var axis = 0u; axis < 3u; axis++) { sweepBins(axis, binCount, false, 0u, &best); }
  boundRight(&best, binCount);
  return best;
}

// Sets the split's counts to what came of it.
fn applyObjectSplit(begin: u32, end: u32, binning: Binning, split: ptr<function, Split>) {
  let axis = (*split).axis;
  let origin = binning.origin[axis];
  let scale = binning.scale[axis];
  let plane = f32((*split).bin);
  var middle = begin;
  for (var at = begin; at < end; at++) { middle = sift(at, middle, !((lowOf(at, axis) + highOf(at, axis) - origin) * scale >= plane)); }
  (*split).leftCount = middle - begin;
  (*split).rightCount = end - middle;
}
