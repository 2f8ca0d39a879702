// Writes src/kernels/generated: both builds of every module that has an entry point, and the constants that
// TypeScript shares with WGSL. Arguments limit it to the programs named.
import { fork } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { basename, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { cachedForModule, KERNEL_FOLDER, kernelSources, linkModule, programFrom } from './kernel-library.ts';
import { openModule, scalarConstant, structLayout } from './wgsl-to-wasm/reflect.ts';

/** Each holds Binaryen, and up to a gigabyte. */
const MOST_PROCESSES = 4;

const folder = join(KERNEL_FOLDER, 'generated');
mkdirSync(join(folder, 'programs'), { recursive: true });

function write(path: string, lines: string[]): void {
  const file = join(folder, path);
  const text = ['// Made by tools/build-kernels.ts.', ...lines, ''].join('\n');
  if (!existsSync(file) || readFileSync(file, 'utf8') !== text) writeFileSync(file, text);
}

/** A module's upper-case constants, and the structs that it binds as buffers, as JSON. */
async function layoutsOf(path: string, text: string): Promise<{ name: string; value?: string }[]> {
  const namesAfter = (pattern: RegExp): string[] => [...text.matchAll(pattern)].map((match) => match[1]);
  const constants = namesAfter(/^const ([A-Z][A-Z\d_]*)\b/gm);
  const structs = namesAfter(/@binding.*: ([A-Z]\w*);/g);
  if (constants.length + structs.length === 0) return [];
  return cachedForModule('layouts', path, text, async () => {
    const scope = openModule((await linkModule(path, text, true)).dest);
    return [
      ...constants.map((name) => ({ name, value: JSON.stringify(scalarConstant(scope, name)) })),
      ...structs.map((name) => ({ name, value: JSON.stringify(structLayout(scope, name)) })),
    ];
  });
}

async function writeLayouts(): Promise<void> {
  const exported = new Map<string, string | undefined>();
  for (const [path, text] of Object.entries(kernelSources)) {
    for (const { name, value } of await layoutsOf(path, text)) {
      // A name that means two things is not exported.
      exported.set(name, exported.has(name) && exported.get(name) !== value ? undefined : value);
    }
  }
  write(
    'layouts.ts',
    [...exported].flatMap(([name, value]) => (value ? `export const ${name} = ${value};` : [])),
  );
}

async function writeProgram(name: string, path: string): Promise<void> {
  const program = programFrom(name, kernelSources[path], path);
  const builds = { gpu: ['GpuProgram', await program.gpu()], cpu: ['CpuProgram', await program.cpu()] } as const;
  for (const [kind, [type, build]] of Object.entries(builds)) {
    write(`programs/${name}.${kind}.ts`, [
      `import type { ${type} } from '../../program.ts';`,
      `export const build: ${type} = ${JSON.stringify(build)};`,
    ]);
  }
  const loaders = Object.keys(builds).map(
    (kind) => `${kind}: async () => (await import('./${name}.${kind}.ts')).build`,
  );
  write(`programs/${name}.ts`, [
    "import type { Program } from '../../program.ts';",
    `const program: Program = { name: '${name}', ${loaders.join(', ')} };`,
    'export default program;',
  ]);
}

const programs = new Map(
  Object.entries(kernelSources).flatMap(([path, text]) =>
    text.includes('@compute') ? [[basename(path, '.wesl'), path]] : [],
  ),
);

/** Each process takes the next program that no other has. */
async function writeInProcesses(waiting: string[]): Promise<void> {
  const work = async (): Promise<void> => {
    const child = fork(fileURLToPath(import.meta.url));
    child.on('exit', (status) => status && process.exit(status));
    for (let name = waiting.shift(); name; name = waiting.shift()) {
      child.send(name);
      await once(child, 'message');
    }
    child.disconnect();
  };
  await Promise.all(Array.from({ length: Math.min(availableParallelism(), MOST_PROCESSES, waiting.length) }, work));
}

if (process.send) {
  process.on('message', (name: string) =>
    writeProgram(name, programs.get(name) ?? name).then(() => process.send?.('done')),
  );
} else {
  const only = process.argv.slice(2);
  const isWide = (name: string): number => Number(kernelSources[programs.get(name) ?? name].includes('isWide'));
  // The wide ones take longest.
  const names = (only.length > 0 ? only : [...programs.keys()]).sort((a, b) => isWide(b) - isWide(a));
  await Promise.all([writeInProcesses(names), writeLayouts()]);
}
