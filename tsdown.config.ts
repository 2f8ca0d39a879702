import { defineConfig } from 'tsdown';

export default defineConfig({
  entry: {
    'workers/bvh': 'src/pack/bvh/worker.ts',
    'workers/wasm': 'src/devices/wasm/worker.ts',
  },
  fixedExtension: false,
  logLevel: 'warn',
});
