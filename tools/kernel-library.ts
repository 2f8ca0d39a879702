// Links the WESL modules under src/kernels into programs for either back end.
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join, sep } from 'node:path';
import { fileURLToPath } from 'node:url';
import { type LinkedWesl, link } from 'wesl';
import type { CpuProgram, GpuProgram, Program } from '../src/kernels/program.ts';
import { compileToWasm } from './wgsl-to-wasm/compile.ts';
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
const compilerText = JSON.stringify([
  readSources(here('./wgsl-to-wasm'), ''),
  readSources(here('../src/devices/wasm'), 'frame.ts'),
]);

export function linkModule(path: string, text: string, CPU: boolean): Promise<LinkedWesl> {
  return link({ weslSrc: { ...kernelSources, [path]: text }, rootModuleName: path, conditions: { CPU } });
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

async function cachedWasm(name: string, wgsl: string): Promise<CpuProgram> {
  const file = join(
    CACHE_FOLDER,
    `${createHash('sha256')
      .update(compilerText + name + wgsl)
      .digest('hex')}.json`,
  );
  if (existsSync(file)) return JSON.parse(readFileSync(file, 'utf8'));
  const program = await compileToWasm(name, wgsl);
  mkdirSync(CACHE_FOLDER, { recursive: true });
  // Test files build side by side, and must not see half a file.
  writeFileSync(`${file}.${process.pid}`, JSON.stringify(program));
  renameSync(`${file}.${process.pid}`, file);
  return program;
}

/** A program from WESL text, which may import any module under src/kernels. Each build is made on first use. */
export function programFrom(name: string, text: string, path = `./${name}.wesl`): Program {
  let gpu: Promise<GpuProgram> | undefined;
  let cpu: Promise<CpuProgram> | undefined;
  return {
    name,
    gpu() {
      gpu ??= linkModule(path, text, false).then((linked) =>
        located(linked, () => ({ name, wgsl: linked.dest, entries: entryPoints(openModule(linked.dest)) })),
      );
      return gpu;
    },
    cpu() {
      cpu ??= linkModule(path, text, true).then((linked) => located(linked, () => cachedWasm(name, linked.dest)));
      return cpu;
    },
  };
}
