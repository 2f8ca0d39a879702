// Chooses a volume's grids by the names that simulators give them.
import { makeGrid } from '../../scene/grid.ts';
import { identity } from '../../scene/matrix.ts';
import type { Grid, Grids } from '../../scene/medium.ts';
import { findNotFinite } from '../../scene/vertices.ts';
import { clamp, quoted } from '../shared/numbers.ts';
import type { Report } from '../shared/report.ts';
import type { VdbEntry } from './file.ts';

/** The better names come first. */
const DENSITIES = [/^density$/i, /density|smoke|fog|cloud/i];
const TEMPERATURES = [/^temperature$/i, /^flames?$/i, /^fire$/i];
const COLORS = [/^(Cd|colou?r|albedo)$/i];
/** A simulation's own workings, which no renderer shows. */
const UNSHOWN =
  /^(v|vel|velocity|vel[._][xyz]|heat|fuel|react|burn|pressure|divergence|shadow|collision\w*|flames?|fire)$/i;

/** A field of a volume, under the name that the volume gives it. */
export interface Field extends Pick<VdbEntry, 'name' | 'channels' | 'read'> {
  report: Report;
}

async function gridOf({ name, read, report }: Field, greatest = Infinity): Promise<Grid> {
  const { bricks, channels, objectFromIndex, background, gridClass } = await read();
  const place = `grid ${quoted(name)}`;
  // A level set is filled: from 0 at its surface to 1 at the inner edge of its band.
  const isLevelSet = gridClass === 'level set' && background[0] > 0;
  const [factor, most] = isLevelSet ? [-1 / background[0], 1] : [1, greatest];
  if (!isLevelSet && background.some((value) => value > 0))
    report.warn(place, 'its background is above 0, and counts as 0 outside its voxels');
  // The file's own bricks stay as they are where they would change, since grids may share them.
  const own = bricks.map(({ origin, side, values }) => ({
    origin,
    side,
    values: most < Infinity ? values.map((value) => clamp(factor * value, 0, most)) : values,
  }));
  if (own.some(({ values }) => findNotFinite(values) >= 0))
    report.warn(place, 'some of its values are not finite, and count as 0');
  return makeGrid(own, channels, objectFromIndex);
}

/** Undefined if there is neither a density nor a temperature. */
export async function chooseGrids(fields: Field[]): Promise<Grids | undefined> {
  const named = (patterns: RegExp[], channels?: number): Field | undefined =>
    patterns.flatMap((pattern) =>
      fields.filter(
        (field) => pattern.test(field.name) && field.channels && field.channels === (channels ?? field.channels),
      ),
    )[0];
  const [temperature, color] = [named(TEMPERATURES, 1), named(COLORS, 3)];
  const others = fields.filter((field) => field !== temperature && field !== color && !UNSHOWN.test(field.name));
  const density = named(DENSITIES) ?? others.find(({ channels }) => channels === 1);
  if (!density && !temperature) return undefined;
  for (const { name, report } of others.filter((field) => field !== density))
    report.warn(undefined, `its grid ${quoted(name)} is not shown`);
  return {
    density: density ? await gridOf(density) : makeGrid([], 1, identity()),
    albedo: color && (await gridOf(color, 1)),
    temperature: temperature && (await gridOf(temperature)),
  };
}
