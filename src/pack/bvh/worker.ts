import { serveRequests } from '../../platform/index.ts';
import { runJob } from './job.ts';
import { tipsOf } from './pieces.ts';

serveRequests(runJob, (outcomes) =>
  outcomes
    .flatMap((outcome) => ('crown' in outcome ? tipsOf(outcome.crown) : []))
    .flatMap((tip) => ('subtree' in tip ? [tip.subtree.words.buffer] : [])),
);
