// Runs Binomial's Basis Universal transcoder, which the build copies into dist/vendor.
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { moved } from '../calls.ts';
import { type Basis, transcodeKtx2 } from '../ktx2.ts';
import { serveRequests } from './workers.ts';

const require = createRequire(import.meta.url);
const basis: Basis = await require('#vendor/basis_transcoder.cjs')({
  wasmBinary: readFileSync(require.resolve('#vendor/basis_transcoder.wasm')),
});
basis.initializeBasis();

const methods = {
  transcode(bytes: Uint8Array): Uint8Array {
    const texels = transcodeKtx2(basis, bytes);
    if (typeof texels === 'string') throw new Error(texels);
    return moved(texels, [texels.buffer]);
  },
};
export type Ktx2Thread = typeof methods;

serveRequests(methods);
