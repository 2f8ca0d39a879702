// What shortens the start of the build for Node.
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { setFlagsFromString } from 'node:v8';
import type { Rolldown } from 'tsdown';
import { bytecodeFileOf, compileChunk } from '../src/cli/chunk.ts';

const PROGRAM = /generated.programs.\w+\.ts$/;
const TABLES = /generated.bsdf-tables\.ts$/;
/** Spelled in pieces, since the loader of build settings rewrites these words even in a string. */
const META = ['import', 'meta'].join('.');

/** The JSON, or the bare text, that a generated file's one export holds. */
function exportIn(path: string): string {
  const text = readFileSync(path, 'utf8');
  return text.slice(text.indexOf(' = ') + 3, text.lastIndexOf(';')).replace(/^'|'$/g, '');
}

/** Kernels and tables become files of data, which load several times quicker than modules of the same size. */
export function generatedAsData(): Rolldown.Plugin {
  return {
    name: 'generated-as-data',
    load: {
      filter: { id: [PROGRAM, TABLES] },
      handler(id) {
        const emit = (name: string, source: string | Uint8Array): string => {
          this.emitFile({ type: 'asset', fileName: `data/${name}`, source });
          return `new URL('data/${name}', ${META}.url)`;
        };
        const lines = ["import { readFileSync } from 'node:fs';"];
        if (TABLES.test(id)) {
          const tables = Buffer.from(exportIn(id), 'base64');
          lines.push(`export const BSDF_TABLES = readFileSync(${emit('bsdf-tables.bin', tables)});`);
          return lines.join('\n');
        }
        const name = basename(id, '.ts');
        const loaders = [];
        for (const kind of ['gpu', 'cpu']) {
          const { wasm, ...build } = JSON.parse(exportIn(id.replace(/ts$/, `${kind}.ts`)));
          const fields = [
            `...JSON.parse(readFileSync(${emit(`${name}.${kind}.json`, JSON.stringify(build))}, 'utf8'))`,
          ];
          if (wasm) fields.push(`wasm: readFileSync(${emit(`${name}.wasm`, Buffer.from(wasm, 'base64'))})`);
          loaders.push(`${kind}: async () => (builds.${kind} ??= { ${fields.join(', ')} })`);
        }
        return [...lines, 'const builds = {};', `export default { name: '${name}', ${loaders.join(', ')} };`].join(
          '\n',
        );
      },
    },
  };
}

/** One character beyond Latin-1 has V8 hold and scan a whole file at two bytes a character. */
export function asciiOnly(): Rolldown.Plugin {
  const escaped = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return {
    name: 'ascii-only',
    generateBundle(_, bundle) {
      for (const output of Object.values(bundle))
        if (output.type === 'chunk') output.code = output.code.replace(/[\u0080-\uffff]/g, escaped);
    },
  };
}

/** Fits the command's chunks to src/cli/launch.ts, and compiles those that are named, with all their functions. */
export function withBytecode(names: string[]): Rolldown.Plugin {
  return {
    name: 'with-bytecode',
    renderChunk: (code) => code.replace(/\bimport\((?=")/g, 'importPackage('),
    writeBundle({ dir = '' }, bundle) {
      for (const { type, name = '', fileName } of Object.values(bundle)) {
        if (type !== 'chunk' || !names.includes(name)) continue;
        const file = join(dir, fileName);
        rmSync(bytecodeFileOf(file), { force: true });
        setFlagsFromString('--no-lazy');
        const script = compileChunk(file);
        // Bytecode is taken only under the flags that it was saved with.
        setFlagsFromString('--lazy');
        writeFileSync(bytecodeFileOf(file), script.createCachedData());
      }
    },
  };
}
