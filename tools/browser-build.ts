// The library for pages: a small module, and classic scripts for its two workers. An app's bundler copies
// those as they are, so it needs no settings for workers, WebAssembly or code splitting.
import { resolve } from 'node:path';
import type { Rolldown, UserConfig } from 'tsdown';
import { engineWorker } from './engine-worker.ts';
import { licensesOfBundled } from './licenses.ts';

const LIBS = 'node_modules/three/examples/jsm/libs';

/** Puts src/platform/browser in the place of Node's platform, and fails the build if Node's modules get in anyway. */
function browserPlatform(): Rolldown.Plugin {
  return {
    name: 'browser-platform',
    resolveId: {
      filter: { id: /^node:|\/platform\// },
      handler(source, importer) {
        const door = /\/platform\/(index|workers)\.ts$/.exec(source);
        if (door) return resolve(`src/platform/browser/${door[1]}.ts`);
        if (!source.startsWith('node:')) return null;
        // A library's Node half, such as glTF-Transform's NodeIO, is shaken out.
        if (importer?.includes('node_modules')) return { id: source, external: true, moduleSideEffects: false };
        throw new Error(`${importer} imports ${source}, and is part of the browser build`);
      },
    },
  };
}

const pluginsFor = (notices: string): Rolldown.Plugin[] => [
  browserPlatform(),
  licensesOfBundled(`THIRD-PARTY-LICENSES-${notices}.txt`),
];

export function browserConfig(config: UserConfig, notices: string): UserConfig {
  return {
    outDir: 'dist/browser',
    platform: 'browser',
    target: 'es2023',
    minify: true,
    deps: { alwaysBundle: [/./], onlyBundle: false },
    plugins: pluginsFor(notices),
    checks: { pluginTimings: false },
    dts: false,
    fixedExtension: false,
    logLevel: 'warn',
    ...config,
  };
}

export const BROWSER_BUILDS: UserConfig[] = [
  browserConfig(
    {
      entry: { index: 'src/api/browser.ts', three: 'src/three/index.ts' },
      deps: { alwaysBundle: [/^(?!three$)/], neverBundle: ['three'], onlyBundle: false },
      minify: false,
      // src/api/internal-browser.ts also holds what only the viewer needs.
      treeshake: { moduleSideEffects: (id) => id.includes('node_modules') },
      plugins: [...pluginsFor('index'), engineWorker(pluginsFor('engine'))],
      // Google's Draco decoder and Binomial's Basis Universal transcoder, both Apache-2.0, as three.js builds them.
      copy: ['draco/gltf/draco_wasm_wrapper.js', 'draco/gltf/draco_decoder.wasm', 'basis/basis_transcoder.js'].map(
        (file) => ({ from: `${LIBS}/${file}`, to: 'dist/browser/vendor' }),
      ),
    },
    'index',
  ),
  browserConfig(
    {
      entry: { threads: 'src/page/threads-worker.ts' },
      format: 'iife',
      outputOptions: { entryFileNames: 'workers/[name].js', codeSplitting: false },
    },
    'threads',
  ),
];
