// Links the WESL modules under src/kernels into programs for either back end.
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { dirname, join, sep } from 'node:path';
import { fileURLToPath } from 'node:url';
import { type LinkedWesl, link } from 'wesl';
import type { CpuProgram, GpuProgram, Program } from '../src/kernels/program.ts';
import { DECLARED } from './kernel-declarations.ts';
import { entryPoints, openModule } from './wgsl-to-wasm/reflect.ts';
import { Refusal } from './wgsl-to-wasm/types.ts';

const here = (path: string): string => fileURLToPath(new URL(path, import.meta.url));
export const KERNEL_FOLDER = here('../src/kernels');
const CACHE_FOLDER = here('../.cache/wasm');

/** The text of the files with that ending, by path from `folder`. */
function readSources(folder: string, ending: string): Record<string, string> {
  const paths = readdirSync(folder, { recursive: true, encoding: 'utf8' }).filter((path) => path.endsWith(ending));
  const read = (path: string): [string, string] => [
    `./${path.replaceAll(sep, '/')}`,
    readFileSync(join(folder, path), 'utf8'),
  ];
  return Object.fromEntries(paths.sort().map(read));
}

export const kernelSources = readSources(KERNEL_FOLDER, '.wesl');
for (const [path, lines] of Object.entries(DECLARED)) kernelSources[path] += `\n${lines.join('\n')}\n`;
const compilerText = JSON.stringify([
  readSources(here('./wgsl-to-wasm'), '.ts'),
  readSources(here('./wgsl-to-wasm'), '.wgsl'),
  readSources(here('../src/devices/wasm'), 'frame.ts'),
  readSources(here('../src/devices/wasm'), 'relaxed.ts'),
]);
const builderText = ['./kernel-library.ts', './build-kernels.ts'].map((path) => readFileSync(here(path), 'utf8'));

/** A module and all that it imports, directly or not, for either back end. */
function withImports(path: string, text: string): Record<string, string> {
  const found = new Map([[path, text]]);
  for (const source of found.values()) {
    for (const [, names] of source.matchAll(/\bpackage((?:::\w+)+)/g)) {
      // The last name is a module's or an item's.
      const whole = `.${names.replaceAll('::', '/')}`;
      for (const file of [`${whole}.wesl`, `${dirname(whole)}.wesl`]) {
        if (file in kernelSources && !found.has(file)) found.set(file, kernelSources[file]);
      }
    }
  }
  return Object.fromEntries(found);
}

export function linkModule(path: string, text: string, CPU: boolean): Promise<LinkedWesl> {
  return link({ weslSrc: withImports(path, text), rootModuleName: path, conditions: { CPU } });
}

/** Names the file and line of a refusal. */
async function located<T>(linked: LinkedWesl, action: () => T | Promise<T>): Promise<T> {
  try {
    return await action();
  } catch (error) {
    if (!(error instanceof Refusal) || error.position === undefined) throw error;
    const { src, position } = linked.sourceMap.destToSrc(error.position);
    throw new Error(`${src.path}:${src.text.slice(0, position).split('\n').length}: ${error.message}`, {
      cause: error,
    });
  }
}

async function cached<T>(key: string, make: () => Promise<T>): Promise<T> {
  const file = join(CACHE_FOLDER, `${createHash('sha256').update(compilerText).update(key).digest('hex')}.json`);
  if (existsSync(file)) return JSON.parse(readFileSync(file, 'utf8'));
  const made = await make();
  mkdirSync(CACHE_FOLDER, { recursive: true });
  // Test files build side by side, and must not see half a file.
  writeFileSync(`${file}.${process.pid}`, JSON.stringify(made));
  renameSync(`${file}.${process.pid}`, file);
  return made;
}

/** Keeps what `make` gives on disk, until the module, one that it imports, or the tools change. */
export function cachedForModule<T>(what: string, path: string, text: string, make: () => Promise<T>): Promise<T> {
  return cached(JSON.stringify([what, builderText, withImports(path, text)]), make);
}

/** An edit to a module often leaves the linked text as it was. Binaryen takes a second even to load. */
function cachedWasm(name: string, wgsl: string): Promise<CpuProgram> {
  return cached(name + wgsl, async () => (await import('./wgsl-to-wasm/compile.ts')).compileToWasm(name, wgsl));
}

/** A program from WESL text, which may import any module under src/kernels. Each build is made on first use. */
export function programFrom(name: string, text: string, path = `./${name}.wesl`): Program {
  let gpu: Promise<GpuProgram> | undefined;
  let cpu: Promise<CpuProgram> | undefined;
  return {
    name,
    gpu() {
      gpu ??= cachedForModule(`${name}.gpu`, path, text, async () => {
        const linked = await linkModule(path, text, false);
        return located(linked, () => ({ name, wgsl: linked.dest, entries: entryPoints(openModule(linked.dest)) }));
      });
      return gpu;
    },
    cpu() {
      cpu ??= cachedForModule(`${name}.cpu`, path, text, async () => {
        const linked = await linkModule(path, text, true);
        return located(linked, () => cachedWasm(name, linked.dest));
      });
      return cpu;
    },
  };
}
