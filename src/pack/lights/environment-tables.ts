// The slow part of packing an environment map: its texels, its regions, and their probabilities for each bin of normals.
import {
  HORIZON_MARGIN,
  NORMAL_BINS_ACROSS,
  REGION_COUNT,
  REGION_TABLE_ROWS,
} from '../../kernels/generated/layouts.ts';
import { dot, normalize } from '../../scene/matrix.ts';
import type { RadianceMap, Vec3 } from '../../scene/scene.ts';
import { cutIntoRegions, type Region, type Regions } from './environment-regions.ts';
import { encodeMap, type Levels } from './environment-texels.ts';

/** The sampler's numbers are multiples of 1 over this, so probabilities that are too come out exactly. */
const PROBABILITY_STEPS = 2 ** 24;

export interface PreparedMap extends Regions {
  texels: Uint32Array;
  unit: number;
  /** For the rotation used last. A batch lights one model after another with the same map. */
  turned: { turns: number; tables: Float32Array };
}

/** The normal at a place on the grid of bins. */
function binNormal(column: number, row: number): Vec3 {
  const x = Math.max(-1, Math.min(1, (2 * column) / (NORMAL_BINS_ACROSS - 1) - 1));
  const z = Math.max(-1, Math.min(1, (2 * row) / (NORMAL_BINS_ACROSS - 1) - 1));
  const y = 1 - Math.abs(x) - Math.abs(z);
  const fold = Math.min(y, 0);
  return normalize([x + (x >= 0 ? fold : -fold), y, z + (z >= 0 ? fold : -fold)]);
}

function binRadiusRadians(column: number, row: number): number {
  const normal = binNormal(column, row);
  let cosine = 1;
  for (const across of [-0.52, 0, 0.52]) {
    for (const down of [-0.52, 0, 0.52]) cosine = Math.min(cosine, dot(normal, binNormal(column + across, row + down)));
  }
  return Math.acos(cosine);
}

/** The direction of each region's centre, and its radius. */
function regionCones(regions: Region[], turns: number): Float64Array {
  return Float64Array.from(
    regions.flatMap(({ rectangle: [u, v, width, height], radiusRadians }) => {
      const azimuth = 2 * Math.PI * (u + width / 2 - 0.5 - turns);
      const polar = Math.PI * (v + height / 2);
      return [Math.cos(azimuth) * Math.sin(polar), Math.cos(polar), Math.sin(azimuth) * Math.sin(polar), radiusRadians];
    }),
  );
}

/** The clamped cosine, smoothed so that it is above 0 if any direction of the cone is above any horizon of the bin. */
function smoothedCosines(cones: Float64Array, [x, y, z]: Vec3, binRadius: number, cosines: Float64Array): void {
  for (let region = 0; 4 * region < cones.length; region++) {
    const cosine = x * cones[4 * region] + y * cones[4 * region + 1] + z * cones[4 * region + 2];
    const reach = binRadius + cones[4 * region + 3];
    cosines[region] = cosine > reach ? cosine : Math.max(0, cosine + reach) ** 2 / (4 * reach);
  }
}

function writeTable(table: Float32Array, weights: Float64Array, cosines: Float64Array): void {
  let irradiance = 0;
  for (let region = 0; region < weights.length; region++) irradiance += weights[region] * cosines[region];
  const end = table.length - 4;
  const cumulative = table.subarray(end - REGION_COUNT).fill(1);
  table[end + 1] = irradiance;
  // Every region in sight gets one step, even if rounding in the summed-area tables has taken its weight.
  const stepsPerIrradiance = irradiance > 0 ? (PROBABILITY_STEPS - 2 * REGION_COUNT) / irradiance : 0;
  let steps = 0;
  for (let region = 0; region < weights.length; region++) {
    cumulative[region] = steps / PROBABILITY_STEPS;
    if (cosines[region] > 0) steps += 1 + Math.floor(weights[region] * cosines[region] * stepsPerIrradiance);
  }
  // Each level holds every fourth entry of the next.
  for (let at = end - REGION_COUNT - 1; at >= 0; at--) table[at] = table[4 * at + 4];
}

export function regionTables(regions: Region[], turns: number): Float32Array {
  const bins = NORMAL_BINS_ACROSS ** 2;
  const tableWords = 4 * REGION_TABLE_ROWS;
  const tables = new Float32Array(new SharedArrayBuffer(4 * (bins + 1) * tableWords));
  const cones = regionCones(regions, turns);
  const weights = Float64Array.from(regions, (region) => region.weight);
  const cosines = new Float64Array(regions.length);
  for (let bin = 0; bin <= bins; bin++) {
    const [column, row] = [bin % NORMAL_BINS_ACROSS, Math.floor(bin / NORMAL_BINS_ACROSS)];
    if (bin === bins) cosines.fill(1);
    else smoothedCosines(cones, binNormal(column, row), binRadiusRadians(column, row) + HORIZON_MARGIN, cosines);
    writeTable(tables.subarray(bin * tableWords, (bin + 1) * tableWords), weights, cosines);
  }
  return tables;
}

export function prepareMap(map: RadianceMap, turns: number, levels: Levels): PreparedMap {
  const { texels, unit, guide } = encodeMap(map, levels);
  const cut = cutIntoRegions(guide, levels.mean / unit);
  return { texels, unit, ...cut, turned: { turns, tables: regionTables(cut.regions, turns) } };
}
