// Builds a page's engine as one classic script, and whatever it reaches by `import()` as chunks that it loads on demand.
// An app's bundler copies a file only if the page's module names it, so that module is given the list of chunks.
import { Rolldown } from 'tsdown';

const LIST = 'virtual:engine-chunks';
const FOLDER = 'workers/chunks';
const ENGINE = 'engine.js';
/** Spelled in pieces, since the loader of build settings rewrites these words even in a string. */
const META = ['import', 'meta'].join('.');
/** A smaller chunk stays in the engine's script: Vite would make it a data URL, which a page's policy may forbid. */
const FEWEST_CHUNK_BYTES = 4096;

/** Each chunk is a CommonJS module, run once, so that all share one copy of every class. src/page sets `loadChunk`. */
const LINKER = `self.chunks = {};
((modules) => {
  const require = (path) => {
    const name = path.replace('./', '');
    if (!modules[name]) {
      if (!chunks[name]) loadChunk(name);
      const module = (modules[name] = { exports: {} });
      try { chunks[name](require, module.exports, module); } catch (error) { delete modules[name]; throw error; }
    }
    return modules[name].exports;
  };
  self.runChunk = require;
})({});
`;

const scriptOf = ({ fileName, code }: Rolldown.OutputChunk): string =>
  `chunks[${JSON.stringify(fileName)}] = function (require, exports, module) {'use strict';${code}\n};\n`;

const RARE_PROGRAMS = 'bake cross_shadow dim_shadow flight scatter photons photon_source gather'.split(' ');

async function buildEngine(plugins: Rolldown.Plugin[]): Promise<Rolldown.RolldownOutput['output']> {
  const bundle = await Rolldown.rolldown({
    input: 'src/page/engine-worker.ts',
    platform: 'browser',
    transform: { target: 'es2023', define: { [META]: '{}' } },
    checks: { pluginTimings: false },
    plugins,
  });
  // A picture needs all of one back end's common kernels, and none of the other's. The rest load one by one.
  // The trees' splitter serves both, and stays in the engine.
  const kernels = ['cpu', 'gpu'].map((kind) => ({
    name: `${kind}-kernels`,
    test: new RegExp(`(?<!splitter|${RARE_PROGRAMS.join('|')})\\.${kind}\\.ts$`),
  }));
  const { output } = await bundle.generate({
    format: 'cjs',
    dynamicImportInCjs: false,
    minify: true,
    entryFileNames: ENGINE,
    chunkFileNames({ name, facadeModuleId }) {
      const format = /[\\/]formats[\\/](\w+)[\\/]/.exec(facadeModuleId ?? '')?.[1];
      return `${format ? `${format}-` : ''}${name.replace(/\W+/g, '-')}-[hash].js`;
    },
    codeSplitting: { groups: kernels },
  });
  await bundle.close();
  return output;
}

/** For the build of the page's module. `plugins` are for the engine's own. */
export function engineWorker(plugins: Rolldown.Plugin[]): Rolldown.Plugin {
  let chunkNames: string[] = [];
  return {
    name: 'engine-worker',
    async buildStart() {
      const output = await buildEngine(plugins);
      const all = output.filter((file) => file.type === 'chunk');
      const atStart = new Set([ENGINE]);
      for (const name of atStart) {
        for (const needed of all.find(({ fileName }) => fileName === name)?.imports ?? []) atStart.add(needed);
      }
      const apart = all.filter(({ fileName, code }) => !atStart.has(fileName) && code.length >= FEWEST_CHUNK_BYTES);
      const engine = all.filter((chunk) => !apart.includes(chunk)).map(scriptOf);
      const emit = (fileName: string, source: string | Uint8Array): string =>
        this.emitFile({ type: 'asset', fileName, source });
      emit(`workers/${ENGINE}`, `${LINKER}${engine.join('')}runChunk('${ENGINE}');\n`);
      for (const chunk of apart) emit(`${FOLDER}/${chunk.fileName}`, scriptOf(chunk));
      for (const file of output) if (file.type === 'asset') emit(file.fileName, file.source);
      chunkNames = apart.map(({ fileName }) => fileName);
    },
    resolveId: { filter: { id: new RegExp(`^${LIST}$`) }, handler: () => `\0${LIST}` },
    load: {
      filter: { id: new RegExp(`^\0${LIST}$`) },
      handler() {
        const entries = chunkNames.map(
          (name) => `'${name}': new URL('../../dist/browser/${FOLDER}/${name}', ${META}.url)`,
        );
        return `export const chunkUrls = () => ({ ${entries.join(', ')} });`;
      },
    },
  };
}
