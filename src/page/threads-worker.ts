// A thread that the engine's worker starts. Its name says which kind it is.
import { answerMessages } from '../platform/browser/workers.ts';

(self.name === 'pack' ? import('../pack/worker.ts') : import('../devices/wasm/worker.ts')).then(answerMessages);
