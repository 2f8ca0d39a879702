// The viewer as a static site. It takes the library's workers from dist/browser, so it is built after them.

import { readFileSync } from 'node:fs';
import { globSync } from 'tinyglobby';
import { defineConfig } from 'vite';

export default defineConfig({
  root: 'src/viewer',
  base: './',
  logLevel: 'warn',
  // Its content security policy forbids data URLs.
  build: { outDir: '../../dist/viewer', emptyOutDir: true, assetsInlineLimit: 0, target: 'es2023' },
  plugins: [
    {
      // The page asks the registry only which names are models'. The readers run in the library's worker.
      name: 'registry-without-readers',
      enforce: 'pre',
      resolveId: (source, importer, { kind }) =>
        kind === 'dynamic-import' && importer?.endsWith('/formats/registry.ts') ? { id: source, external: true } : null,
    },
    {
      name: 'notices',
      generateBundle() {
        const notices = globSync('dist/browser/THIRD-PARTY-LICENSES*').map((file) => readFileSync(file, 'utf8'));
        this.emitFile({ type: 'asset', fileName: 'THIRD-PARTY-LICENSES.txt', source: notices.join('\n---\n\n') });
      },
    },
  ],
});
