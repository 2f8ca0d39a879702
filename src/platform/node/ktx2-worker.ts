// Runs Binomial's Basis Universal transcoder, which the build copies into dist/vendor.
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import type { Ktx2Reply } from './ktx2.ts';
import { serveRequests } from './workers.ts';

interface Ktx2File {
  isValid(): boolean;
  startTranscoding(): number;
  getImageTranscodedSizeInBytes(level: number, layer: number, face: number, format: number): number;
  transcodeImage(
    out: Uint8Array,
    level: number,
    layer: number,
    face: number,
    format: number,
    ...rest: number[]
  ): number;
  close(): void;
  delete(): void;
}

interface Basis {
  initializeBasis(): void;
  KTX2File: new (bytes: Uint8Array) => Ktx2File;
}

const RGBA32 = 13;

const require = createRequire(import.meta.url);
const basis: Basis = await require('#vendor/basis_transcoder.cjs')({
  wasmBinary: readFileSync(require.resolve('#vendor/basis_transcoder.wasm')),
});
basis.initializeBasis();

function transcode(bytes: Uint8Array): Ktx2Reply {
  const file = new basis.KTX2File(bytes);
  try {
    if (!file.isValid() || !file.startTranscoding()) return 'the KTX2 file is damaged';
    const texels = new Uint8Array(file.getImageTranscodedSizeInBytes(0, 0, 0, RGBA32));
    return file.transcodeImage(texels, 0, 0, 0, RGBA32, 0, -1, -1) ? texels : 'the KTX2 image data is damaged';
  } finally {
    file.close();
    file.delete();
  }
}

serveRequests(transcode, (reply) => (typeof reply === 'string' ? [] : [reply.buffer]));
