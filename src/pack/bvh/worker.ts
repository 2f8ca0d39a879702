import { serveRequests } from '../../platform/workers.ts';
import { runJob } from './job.ts';

const methods = { runJob };
export type TreeThread = typeof methods;

serveRequests(methods);
