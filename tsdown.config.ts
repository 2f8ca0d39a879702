import { defineConfig } from 'tsdown';

export default defineConfig({
  entry: {
    'workers/wasm': 'src/devices/wasm/worker.ts',
  },
  fixedExtension: false,
  logLevel: 'warn',
});
