// Pearson's test of whether directions were drawn from a given density on the sphere.

export interface SphereSampler {
  /** Four floats a sample: a unit vector and anything. A zero vector is a sample that was rejected. */
  samples: Float32Array;
  /** The density at each of the directions, which also come as four floats each. Called a few times. */
  pdfSolidAngle(directions: Float32Array): Promise<ArrayLike<number>>;
}

export interface Fit {
  pValue: number;
  /** The density's integral over the sphere. What it lacks of 1 is the share of samples expected to be rejected. */
  pdfIntegral: number;
  worstCell: string;
}

/** Cells are rectangles in the angle from +z and the azimuth. */
const BANDS = 24;
const SECTORS = 48;
const PATCHES_PER_CELL_SIDE = 2;
const MAX_REFINEMENTS = 7;
/** A patch is split while its integral is in doubt by more than this many samples. */
const TOLERANCE_SAMPLES = 0.1;
const LEAST_EXPECTED = 5;

interface Patch {
  cell: number;
  theta: number;
  phi: number;
}

function cellOf(theta: number, phi: number): number {
  const band = Math.min(Math.floor((theta / Math.PI) * BANDS), BANDS - 1);
  return band * SECTORS + Math.min(Math.floor((phi / (2 * Math.PI)) * SECTORS), SECTORS - 1);
}

/** The last cell counts rejections. */
function countSamples(samples: Float32Array): Float64Array {
  const counts = new Float64Array(BANDS * SECTORS + 1);
  for (let i = 0; i < samples.length; i += 4) {
    const [x, y, z] = [samples[i], samples[i + 1], samples[i + 2]];
    const length = Math.sqrt(x * x + y * y + z * z);
    if (length === 0) counts[BANDS * SECTORS]++;
    else if (!(Math.abs(length - 1) < 2e-3)) throw new Error(`sample ${i / 4} is not a unit vector: ${x}, ${y}, ${z}`);
    else counts[cellOf(Math.acos(z / length), Math.atan2(-y, -x) + Math.PI)]++;
  }
  return counts;
}

/** A patch's centre, then its corners. */
const PROBES = [0.5, 0.5, 0, 0, 0, 1, 1, 0, 1, 1];

function probeDirections(patches: Patch[], size: number): Float32Array {
  const directions = new Float32Array(patches.length * 20);
  let at = 0;
  for (const patch of patches) {
    for (let probe = 0; probe < 10; probe += 2, at += 4) {
      const theta = patch.theta + size * PROBES[probe];
      const phi = patch.phi + size * PROBES[probe + 1];
      directions[at] = Math.sin(theta) * Math.cos(phi);
      directions[at + 1] = Math.sin(theta) * Math.sin(phi);
      directions[at + 2] = Math.cos(theta);
    }
  }
  return directions;
}

/** Each cell's probability, refined wherever the density has a peak or an edge. */
async function integrateCells(sampler: SphereSampler): Promise<Float64Array> {
  const cells = new Float64Array(BANDS * SECTORS);
  const tolerance = TOLERANCE_SAMPLES / (sampler.samples.length / 4);
  let size = Math.PI / (BANDS * PATCHES_PER_CELL_SIDE);
  let patches: Patch[] = [];
  for (let theta = size / 2; theta < Math.PI; theta += size) {
    for (let phi = size / 2; phi < 2 * Math.PI; phi += size) {
      patches.push({ cell: cellOf(theta, phi), theta: theta - size / 2, phi: phi - size / 2 });
    }
  }
  for (let depth = 0; patches.length > 0; depth++, size /= 2) {
    const pdf = await sampler.pdfSolidAngle(probeDirections(patches, size));
    const finer: Patch[] = [];
    for (const [index, { cell, theta, phi }] of patches.entries()) {
      const at = index * 5;
      const centre = pdf[at] * Math.sin(theta + size / 2) * size * size;
      const upper = (pdf[at + 1] + pdf[at + 2]) * Math.sin(theta);
      const corners = ((upper + (pdf[at + 3] + pdf[at + 4]) * Math.sin(theta + size)) * size * size) / 4;
      if (!(centre + corners < Infinity && Math.min(centre, corners) > -1e-12)) {
        throw new Error(`the density is negative or not finite near theta ${theta}, phi ${phi}`);
      }
      if (depth < MAX_REFINEMENTS && Math.abs(centre - corners) > tolerance) {
        for (const down of [0, size / 2]) {
          for (const round of [0, size / 2]) finer.push({ cell, theta: theta + down, phi: phi + round });
        }
      } else {
        cells[cell] += (2 * centre + corners) / 3;
      }
    }
    patches = finer;
  }
  return cells;
}

/** The chance of a statistic this large, from the series for the incomplete gamma function. */
export function chiSquareTail(statistic: number, degreesOfFreedom: number): number {
  const a = degreesOfFreedom / 2;
  const x = statistic / 2;
  if (x > 10 * a + 100) return 0;
  let logGamma = degreesOfFreedom % 2 === 0 ? 0 : Math.log(Math.PI) / 2;
  for (let factor = a; factor > 0; factor--) logGamma += Math.log(factor);
  let logTerm = a * Math.log(x) - x - logGamma;
  let below = 0;
  for (let n = 1; a + n < x || logTerm > -40; n++) {
    below += Math.exp(logTerm);
    logTerm += Math.log(x / (a + n));
  }
  return Math.max(1 - below, 0);
}

function describeCell(cell: number): string {
  if (cell === BANDS * SECTORS) return 'rejections';
  const theta = ((Math.floor(cell / SECTORS) + 0.5) * 180) / BANDS;
  return `theta ${theta}, phi ${(((cell % SECTORS) + 0.5) * 360) / SECTORS} degrees`;
}

/**
 * Cells that expect fewer than 5 samples are pooled; rejected samples count in a cell of their own.
 * The density is first probed every 2 to 4 degrees, so an island of it narrower than that can be missed.
 */
export async function chiSquareOnSphere(sampler: SphereSampler): Promise<Fit> {
  const sampleCount = sampler.samples.length / 4;
  const observed = countSamples(sampler.samples);
  const cells = await integrateCells(sampler);
  const pdfIntegral = cells.reduce((sum, probability) => sum + probability, 0);
  const expected = [...cells, Math.max(1 - pdfIntegral, 0)].map((probability) => probability * sampleCount);

  const pool = { name: 'the pooled cells', observed: 0, expected: 0 };
  const bins = [pool];
  for (const [cell, count] of expected.entries()) {
    if (count >= LEAST_EXPECTED) {
      bins.push({ name: describeCell(cell), observed: observed[cell], expected: count });
    } else {
      pool.observed += observed[cell];
      pool.expected += count;
    }
  }
  // The floor keeps one stray sample in a nearly empty pool from deciding the test.
  const terms = bins.map((bin) => (bin.observed - bin.expected) ** 2 / Math.max(bin.expected, LEAST_EXPECTED));
  const worst = bins[terms.indexOf(Math.max(...terms))];
  const statistic = terms.reduce((sum, term) => sum + term, 0);
  return {
    pValue: chiSquareTail(statistic, Math.max(bins.length - 1, 1)),
    pdfIntegral,
    worstCell: `${worst.name}: ${worst.observed} samples, ${worst.expected.toFixed(1)} expected`,
  };
}
