// What stays the same while a range of samples is traced into a tile.

struct Frame {
  // The shadow floor: its centre, and the radii between which its shadow fades out.
  groundCenter: vec4f,
  // Its reflectance, the slope of its facets, and the radii between which its reflection fades out.
  groundMirror: vec4f,
  // The height and the radius of the dome that the environment is projected on.
  groundDome: vec2f,
  groundFade: vec2f,
  // The standard deviation of the pixel filter, in pixels; 0 for the box, and negative for the centre alone.
  filterDeviation: f32,
  // The most that a path may bring by an indirect route.
  clampRadiance: f32,
  // Film units for a radiance of 1: a power of two.
  filmScale: f32,
  typicalRadiance: f32,
  // What the exposure brings to 1; 0 for a picture of radiance, which is not tone-mapped.
  whiteRadiance: f32,
  noiseThreshold: f32,
  seed: u32,
  maxBounces: u32,
  tileOrigin: vec2u,
  tileSize: vec2u,
  poolSize: u32,
  firstSample: u32,
  sampleCount: u32,
  // How many of a pixel's samples start together.
  samplesInFlight: u32,
  // The parts of the exposure that are traced one after the other: a power of two, up to MOST_PHASES.
  phases: u32,
  // The sample count at which noise was last measured.
  measuredSamples: u32,
  // The share of its variance that the denoiser leaves in a pixel without detail; 0 to judge the noise as it is.
  unmendedShare: f32,
}

@group(0) @binding(0) var<uniform> frame: Frame;

// The number of an invocation in a launch that `groupsFor` or `sealQueue` has folded into two dimensions.
fn flatIndex(id: vec3u, groups: vec3u, workgroupSize: u32) -> u32 {
  return id.y * groups.x * workgroupSize + id.x;
}
