// One of the threads of helpers.ts.
import { serveRequests } from '../platform/workers.ts';
import type { RadianceMap } from '../scene/scene.ts';
import { runJob } from './bvh/job.ts';
import { type PreparedMap, prepareMap } from './lights/environment-tables.ts';
import { type Levels, measureMap } from './lights/environment-texels.ts';

/** By the caller's ticket: the maps whose levels have been given, which are wanted long before the rest. */
const begun = new Map<number, { map: RadianceMap; levels: Levels }>();

const methods = {
  runJob,
  beginMap(ticket: number, map: RadianceMap): Levels {
    const levels = measureMap(map);
    begun.set(ticket, { map, levels });
    return levels;
  },
  finishMap(ticket: number, turns: number): PreparedMap {
    const found = begun.get(ticket);
    if (!found) throw new Error('the map has not been begun');
    begun.delete(ticket);
    return prepareMap(found.map, turns, found.levels);
  },
};
export type HelperThread = typeof methods;

serveRequests(methods);
