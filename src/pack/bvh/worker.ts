import { serveRequests } from '../../platform/index.ts';
import { runJob } from './job.ts';

serveRequests(runJob);
