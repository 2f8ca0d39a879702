// Stich, Friedrich and Dietrich, "Spatial Splits in Bounding Volume Hierarchies", 2009. Instances are never cut: a ray
// would walk the same mesh twice.
import package::bvh::bins::{Split, bins, boundRight, clearBins, growBin, maxBins, noSplit, sweepBins};
import package::bvh::clip::{clipped, sliced};
import package::bvh::references::{
  Box, boxOf, halfArea, highOf, joined, lowOf, primitiveOf, sift, swapReferences, treeTask, weightOf, writeReference
};

// For a reference shorter than this many bins, its box is a good enough guess at the box of each part.
const smallInBins = 2.0;
// Axes shorter than this share of the longest are not tried.
const leastExtentShare = 0.5;

// Plane `i` of an axis is where its bin `i` begins, and is number `axis * maxBins + i`. Slabs are fewer than maxBins.
var<private> planes: array<f32, 3u * maxBins>;

// Each bin that a triangle reaches grows by no more than its own slab of it.
fn addToSlabs(at: u32, axis: u32, first: u32, last: u32, isLarge: bool) {
  let box = boxOf(at);
  if (isLarge) {
    let triangle = sliced(primitiveOf(at), axis);
    for (var bin = first; bin <= last; bin++) {
      growBin(bin, clipped(triangle, max(lowOf(at, axis), planes[bin]), min(highOf(at, axis), planes[bin + 1u]), box));
    }
    return;
  }
  let isAxis = vec3u(axis) == vec3u(0u, 1u, 2u);
  for (var bin = first; bin <= last; bin++) {
    growBin(bin, Box(select(box.lo, max(box.lo, vec3f(planes[bin])), isAxis), select(box.hi, min(box.hi, vec3f(planes[bin + 1u])), isAxis)));
  }
}

fn fillSlabs(range: vec2u, axis: u32, binCount: u32) {
  let base = axis * maxBins;
  let origin = planes[base];
  let scale = f32(binCount) * 0.99999 / (planes[base + binCount] - origin);
  for (var at = range.x; at < range.y; at++) {
    let ends = (vec2f(lowOf(at, axis), highOf(at, axis)) - origin) * scale;
    let isTriangle = primitiveOf(at) < treeTask.triangleCount;
    let places = base + vec2u(clamp(vec2i(select(0.5 * (ends + ends.yx), ends, isTriangle)), vec2i(0), vec2i(i32(binCount) - 1)));
    bins[places.x].entries += weightOf(at);
    bins[places.y].exits += weightOf(at);
    if (places.x == places.y) {
      growBin(places.x, boxOf(at));
    } else {
      addToSlabs(at, axis, places.x, places.y, ends.y - ends.x > smallInBins);
    }
  }
}

// The best plane at which to cut `box`, and at most `room` references across it.
fn findSpatialSplit(range: vec2u, box: Box, room: u32, binCount: u32) -> Split {
  var best = noSplit();
  let extents = box.hi - box.lo;
  for (var axis = 0u; axis < 3u; axis++) {
    if (extents[axis] < leastExtentShare * max(extents.x, max(extents.y, extents.z))) { continue; }
    for (var i = 0u; i < binCount; i++) { planes[axis * maxBins + i] = box.lo[axis] + extents[axis] * (f32(i) / f32(binCount)); }
    planes[axis * maxBins + binCount] = box.hi[axis];
    clearBins(axis, binCount);
    fillSlabs(range, axis, binCount);
    sweepBins(axis, binCount, true, room, &best);
  }
  boundRight(&best, binCount);
  return best;
}

// Sets the split's counts to what came of it. New references go after `end`.
fn applySpatialSplit(begin: u32, end: u32, limit: u32, split: ptr<function, Split>) {
  let axis = (*split).axis;
  let plane = planes[axis * maxBins + (*split).bin];
  // Between these two will lie the references across the plane.
  var left = begin;
  for (var at = begin; at < end; at++) { left = sift(at, left, highOf(at, axis) <= plane); }
  var right = left;
  for (var at = left; at < end; at++) { right = sift(at, right, lowOf(at, axis) < plane); }
  var grownEnd = end;
  while (left < right) {
    let box = boxOf(left);
    let primitive = primitiveOf(left);
    // The paper's unsplitting: it stays whole on one side if that costs less.
    let areas = vec2f(halfArea((*split).left), halfArea((*split).right));
    let grown = vec2f(halfArea(joined((*split).left, box)), halfArea(joined((*split).right, box)));
    let extra = (grown - areas) * vec2f(f32((*split).leftCount), f32((*split).rightCount)) - areas.yx;
    if (grownEnd < limit && primitive < treeTask.triangleCount && all(extra > vec2f(0.0))) {
      let triangle = sliced(primitive, axis);
      writeReference(grownEnd, clipped(triangle, plane, box.hi[axis], box), primitive, 1u);
      writeReference(left, clipped(triangle, box.lo[axis], plane, box), primitive, 1u);
      grownEnd++;
      left++;
    } else if (extra.x < extra.y) {
      (*split).left = joined((*split).left, box);
      left++;
    } else {
      (*split).right = joined((*split).right, box);
      right--;
      swapReferences(left, right);
    }
  }
  (*split).leftCount = left - begin;
  (*split).rightCount = grownEnd - left;
}
