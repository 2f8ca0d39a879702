import { defineConfig } from 'tsdown';
import { BROWSER_BUILDS } from './tools/browser-build.ts';
import { jobSchemaFile } from './tools/job-schema.ts';
import { licensesOfBundled } from './tools/licenses.ts';
import { asciiOnly, generatedAsData, withBytecode } from './tools/quick-start.ts';

// Basis Universal's transcoder (Binomial LLC, Apache-2.0), as three.js builds it. Its script is CommonJS.
const basis = 'node_modules/three/examples/jsm/libs/basis/basis_transcoder';

const common = defineConfig({
  // Bundled, with what is unused left out, these load several times quicker than from their own many files.
  // The readers take a few files of three, which is only an optional peer.
  deps: {
    alwaysBundle: [/^(zod|commander|leven|three|suncalc|earcut|@gltf-transform|meshoptimizer)(\/|$)/],
    onlyBundle: false,
  },
  // A module that only an unused export of src/api leads to is not loaded at start-up.
  treeshake: { moduleSideEffects: (id) => !/src.(api|session|stage|formats).(?!.*worker)/.test(id) },
  dts: false,
  fixedExtension: false,
  logLevel: 'warn',
});

// Node takes a millisecond or two over each file, and all that every render needs would come in sixty. The device opens
// with the first of these alone, while the second loads.
const groups = [
  { name: 'base', test: /src.(session.(render|options)|formats.registry)\.ts$/, priority: 3 },
  { name: 'core', test: /src.session.(run|session|disk)\.ts$/, priority: 2 },
  { name: 'gltf', test: /src.formats.gltf.read\.ts$/, priority: 1 },
];
const outputOptions = { comments: { legal: true, annotation: true, jsdoc: false }, codeSplitting: { groups } };

const library = defineConfig({
  ...common,
  name: 'node',
  entry: { index: 'src/api/index.ts', 'workers/batch': 'src/batch/child.ts' },
  copy: [
    { from: `${basis}.js`, to: 'dist/vendor', rename: 'basis_transcoder.cjs' },
    { from: `${basis}.wasm`, to: 'dist/vendor' },
  ],
  plugins: [jobSchemaFile(), generatedAsData(), asciiOnly()],
  outputOptions,
});

const launcher = defineConfig({ ...common, name: 'node', entry: { cli: 'src/cli/launch.ts' } });

/** It holds every package that the library does. */
const command = defineConfig({
  ...common,
  name: 'node',
  entry: { command: 'src/cli/main.ts' },
  format: 'cjs',
  checks: { legacyCjs: false, ineffectiveDynamicImport: false },
  plugins: [licensesOfBundled(), generatedAsData(), asciiOnly(), withBytecode(['command', 'base', 'core'])],
  // V8 takes no bytecode once the CPU device has set its flag, so the commonest readers come with the core.
  outputOptions: {
    ...outputOptions,
    codeSplitting: {
      groups: [
        groups[0],
        { name: 'core', test: /src.(session.(run|session|disk)|formats.(gltf.read|environment))\.ts$/, priority: 2 },
      ],
    },
  },
});

/** One file each, so that no thread loads the core. Those that a render waits for start sooner as CommonJS. */
const threads = Object.entries({
  gpu: 'src/devices/webgpu/worker.ts',
  ktx2: 'src/platform/node/ktx2-worker.ts',
  mp4: 'src/platform/node/mp4-worker.ts',
  pack: 'src/pack/worker.ts',
  wasm: 'src/session/cpu-worker.ts',
}).map(([name, path]) =>
  defineConfig({
    ...common,
    name: 'node',
    entry: { [`workers/${name}`]: path },
    format: ['pack', 'wasm'].includes(name) ? 'cjs' : 'esm',
    checks: { legacyCjs: false },
  }),
);

export default [library, launcher, command, ...threads, ...BROWSER_BUILDS];
