import { defineConfig } from 'tsdown';

// Basis Universal's transcoder (Binomial LLC, Apache-2.0), as three.js builds it. Its script is CommonJS.
const basis = 'node_modules/three/examples/jsm/libs/basis/basis_transcoder';

export default defineConfig({
  entry: {
    'workers/bvh': 'src/pack/bvh/worker.ts',
    'workers/ktx2': 'src/platform/node/ktx2-worker.ts',
    'workers/wasm': 'src/devices/wasm/worker.ts',
  },
  copy: [
    { from: `${basis}.js`, to: 'dist/vendor', rename: 'basis_transcoder.cjs' },
    { from: `${basis}.wasm`, to: 'dist/vendor' },
  ],
  fixedExtension: false,
  logLevel: 'warn',
});
