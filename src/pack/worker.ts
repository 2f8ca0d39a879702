// One of the threads of helpers.ts.
import { serveRequests } from '../platform/workers.ts';
import type { RadianceMap } from '../scene/scene.ts';
import { runJob } from './bvh/job.ts';
import { type PreparedMap, prepareMap } from './lights/environment-tables.ts';
import { meanBrightness } from './lights/environment-texels.ts';

/** The maps whose mean has been given, which is wanted long before the rest. */
const begun: { map: RadianceMap; mean: number }[] = [];

const methods = {
  runJob,
  beginMap(map: RadianceMap): number {
    const mean = meanBrightness(map);
    begun.push({ map, mean });
    return mean;
  },
  finishMap(turns: number): PreparedMap {
    const [{ map, mean }] = begun.splice(0, 1);
    return prepareMap(map, turns, mean);
  },
};
export type HelperThread = typeof methods;

serveRequests(methods);
