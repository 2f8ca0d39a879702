// One of the threads of helpers.ts.
import { serveRequests } from '../platform/workers.ts';
import { runJob } from './bvh/job.ts';
import { prepareMap } from './lights/environment-tables.ts';
import { meanBrightness } from './lights/environment-texels.ts';

const methods = { runJob, meanBrightness, prepareMap };
export type HelperThread = typeof methods;

serveRequests(methods);
