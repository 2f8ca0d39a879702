// What has been worked out for each environment map: ahead of need in a helper, or else here when it is asked for.
import type { RadianceMap } from '../../scene/scene.ts';
import { inHelpers } from '../helpers.ts';
import { type PreparedMap, prepareMap } from './environment-tables.ts';
import { type Levels, measureMap } from './environment-texels.ts';

/** Fewer texels are not worth a thread, and more not worth a copy if the thread cannot share them. */
const HELPED_TEXELS = { least: 2 ** 16, mostCopied: 2 ** 22 };

const knownLevels = new WeakMap<RadianceMap, Levels>();
const preparedMaps = new WeakMap<RadianceMap, PreparedMap>();
const underWay = new WeakMap<RadianceMap, Ahead>();
let ticketCount = 0;

/** Each settles when that is known, or will have to be worked out here after all. */
interface Ahead {
  mean?: Promise<unknown>;
  prepared?: Promise<unknown>;
}

export const turnsOf = (rotationRadians: number): number => (rotationRadians / (2 * Math.PI)) % 1;

function levelsOf(map: RadianceMap): Levels {
  const levels = knownLevels.get(map) ?? measureMap(map);
  knownLevels.set(map, levels);
  return levels;
}

/** The map's brightness, averaged over the sphere. */
export const meanOf = (map: RadianceMap): number => levelsOf(map).mean;

export function preparedOf(map: RadianceMap, turns: number): PreparedMap {
  const prepared = preparedMaps.get(map) ?? prepareMap(map, turns, levelsOf(map));
  preparedMaps.set(map, prepared);
  return prepared;
}

/** Starts on a map in a helper, unless that has been done. The rotation may be a guess. */
export function prepareAhead(map: RadianceMap, threads: number, rotationRadians = 0): Ahead {
  const { width, height, rgb } = map;
  const fits = rgb.buffer instanceof SharedArrayBuffer || width * height <= HELPED_TEXELS.mostCopied;
  if (threads === 1 || width * height < HELPED_TEXELS.least || !fits || preparedMaps.has(map)) return {};
  if (!underWay.has(map)) {
    const [ticket, turns] = [ticketCount++, turnsOf(rotationRadians)];
    const mean = inHelpers(1, (call) => call('beginMap', ticket, map)).then(([found]) => knownLevels.set(map, found));
    const prepared = inHelpers(1, (call) => call('finishMap', ticket, turns)).then(([found]) =>
      preparedMaps.set(map, found),
    );
    underWay.set(map, { mean: mean.catch(() => {}), prepared: prepared.catch(() => {}) });
  }
  return underWay.get(map) ?? {};
}
