import { defineConfig } from 'tsdown';

// The library's types take several times as long as its code, so a bare `tsdown` leaves them out.
export default defineConfig({
  entry: { index: 'src/api/index.ts', browser: 'src/api/browser.ts', three: 'src/three/index.ts' },
  dts: { emitDtsOnly: true },
  clean: false,
  fixedExtension: false,
  logLevel: 'error',
});
