// One of the threads of helpers.ts.
import { serveRequests } from '../platform/workers.ts';
import type { RadianceMap } from '../scene/scene.ts';
import { runJob } from './bvh/job.ts';
import { type PreparedMap, prepareMap } from './lights/environment-tables.ts';
import { meanBrightness } from './lights/environment-texels.ts';

/** By the caller's ticket: the maps whose mean has been given, which is wanted long before the rest. */
const begun = new Map<number, { map: RadianceMap; mean: number }>();

const methods = {
  runJob,
  beginMap(ticket: number, map: RadianceMap): number {
    const mean = meanBrightness(map);
    begun.set(ticket, { map, mean });
    return mean;
  },
  finishMap(ticket: number, turns: number): PreparedMap {
    const found = begun.get(ticket);
    if (!found) throw new Error('the map has not been begun');
    begun.delete(ticket);
    return prepareMap(found.map, turns, found.mean);
  },
};
export type HelperThread = typeof methods;

serveRequests(methods);
