// Makes a medium of grids: how thick it is, its colour, and how its temperature glows.
import { makeGrid, typicalDepth } from '../../scene/grid.ts';
import { createMaterial, type Material } from '../../scene/material.ts';
import { scale, subtract } from '../../scene/matrix.ts';
import type { Grid, Grids, Medium } from '../../scene/medium.ts';
import type { Rgb } from '../../scene/scene.ts';
import { blackbody, emittedColor } from '../pbrt/spectra.ts';
import { clamp } from '../shared/numbers.ts';

/** As a job's `volume`. */
export interface Look {
  density?: number;
  color?: Rgb;
  anisotropy?: number;
  emission?: number;
  temperature?: number;
}

const WHITE: Rgb = [1, 1, 1];
const SMOKE: Rgb = [0.9, 0.9, 0.9];
/** The optical depth at which a cloud has both a body and a soft edge. Fire must show through its smoke. */
const [CLOUD_DEPTH, FIRE_DEPTH] = [12, 3];
/** The luminance of a typical line through a flame. */
const FLAME_LUMINANCE = 1.5;
/** A grid whose hottest voxel is below the first is not in kelvin, and that voxel is given the second. */
const [LEAST_KELVIN_GRID, FLAME_KELVIN] = [500, 2200];
/** The glow fades in between these. */
const [DARK_KELVIN, RED_KELVIN] = [700, 1000];
const RAMP_STEPS = 64;

/** Each voxel's colour, from that of its share of the greatest value. */
function colored(grid: Grid, colorOf: (share: number) => Rgb): Grid {
  const ramp = Float32Array.from(
    Array.from({ length: RAMP_STEPS + 2 }, (_, step) => colorOf(step / RAMP_STEPS)).flat(),
  );
  const bricks = grid.bricks.map((brick) => {
    const { length } = brick.values;
    const values = new Float32Array(3 * length);
    for (let at = 0; at < length; at++) {
      const place = (RAMP_STEPS * brick.values[at]) / grid.greatest;
      const step = Math.floor(place);
      for (let channel = 0, from = 3 * step; channel < 3; channel++, from++)
        values[channel * length + at] = ramp[from] + (place - step) * (ramp[from + 3] - ramp[from]);
    }
    return { ...brick, values };
  });
  return makeGrid(bricks, 3, grid.objectFromIndex);
}

/** A black body's colour, and by Stefan and Boltzmann's law its strength, with a luminance of 1 at the hottest. */
function glowOf(temperature: Grid, hottestKelvin: number): Grid {
  return colored(temperature, (share) => {
    const kelvin = share * hottestKelvin;
    const fade = clamp((kelvin - DARK_KELVIN) / (RED_KELVIN - DARK_KELVIN));
    return fade > 0 ? scale(emittedColor(blackbody(kelvin)), fade * share ** 4) : [0, 0, 0];
  });
}

function withGlow(medium: Medium, grids: Grids, { emission: given, temperature: kelvin }: Look): Medium {
  const { temperature } = grids;
  if (!temperature) return medium;
  if (given === 0) return { ...medium, grids: { ...grids, glow: undefined } };
  const { greatest } = temperature;
  const glow =
    (kelvin === undefined && grids.glow) ||
    glowOf(temperature, kelvin ?? (greatest < LEAST_KELVIN_GRID ? FLAME_KELVIN : greatest));
  // The depth is that of red, of which a flame has about twice its luminance.
  const emission = given ?? medium.emission?.[0] ?? (2 * FLAME_LUMINANCE) / (typicalDepth(glow) || 1);
  return { ...medium, grids: { ...grids, glow }, emission: [emission, emission, emission] };
}

/** For a medium of grey extinction, above 0. What the look leaves out stays. */
export function withLook(medium: Medium, look: Look): Medium {
  const before = medium.absorption[0] + medium.scattering[0];
  const { density = before, color = scale(medium.scattering, 1 / before), anisotropy = medium.anisotropy } = look;
  const scattering = color.map((share) => density * clamp(share)) as Rgb;
  const changed = { ...medium, absorption: subtract([density, density, density], scattering), scattering, anisotropy };
  return medium.grids ? withGlow(changed, medium.grids, look) : changed;
}

/** What the look leaves out is chosen so that the volume shows well, whatever the units of its grids. */
export function volumeMaterial(name: string, grids: Grids, look: Look = {}): Material {
  const {
    density = (grids.temperature ? FIRE_DEPTH : CLOUD_DEPTH) / (typicalDepth(grids.density) || 1),
    color = grids.albedo ? WHITE : SMOKE,
  } = look;
  const inside = withLook({ absorption: WHITE, scattering: WHITE, anisotropy: 0, grids }, { ...look, density, color });
  return createMaterial({ name, doubleSided: true, media: { inside } });
}
