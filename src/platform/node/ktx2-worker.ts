// Runs Binomial's Basis Universal transcoder, which the build copies into dist/vendor.
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { type Basis, transcodeKtx2 } from '../ktx2.ts';
import { serveRequests } from './workers.ts';

const require = createRequire(import.meta.url);
const basis: Basis = await require('#vendor/basis_transcoder.cjs')({
  wasmBinary: readFileSync(require.resolve('#vendor/basis_transcoder.wasm')),
});
basis.initializeBasis();

serveRequests(
  (bytes: Uint8Array) => transcodeKtx2(basis, bytes),
  (reply) => (typeof reply === 'string' ? [] : [reply.buffer]),
);
