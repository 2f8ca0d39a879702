// Writes src/kernels/generated: both builds of every module that has an entry point, and the constants that
// TypeScript shares with WGSL. Arguments limit it to the programs named.
import { mkdirSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { KERNEL_FOLDER, kernelSources, linkModule, programFrom } from './kernel-library.ts';
import { openModule, scalarConstant, structLayout } from './wgsl-to-wasm/reflect.ts';

const folder = join(KERNEL_FOLDER, 'generated');
mkdirSync(join(folder, 'programs'), { recursive: true });

function write(path: string, lines: string[]): void {
  writeFileSync(join(folder, path), ['// Made by tools/build-kernels.ts.', ...lines, ''].join('\n'));
}

/** Upper-case constants, and the structs that are bound as buffers. */
async function writeLayouts(): Promise<void> {
  const exported = new Map<string, string | undefined>();
  for (const [path, text] of Object.entries(kernelSources)) {
    const namesAfter = (pattern: RegExp): string[] => [...text.matchAll(pattern)].map((match) => match[1]);
    const constants = namesAfter(/^const ([A-Z][A-Z\d_]*)\b/gm);
    const structs = namesAfter(/@binding.*: ([A-Z]\w*);/g);
    if (constants.length + structs.length === 0) continue;
    const scope = openModule((await linkModule(path, text, true)).dest);
    for (const name of [...constants, ...structs]) {
      const value = JSON.stringify(structs.includes(name) ? structLayout(scope, name) : scalarConstant(scope, name));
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

const only = process.argv.slice(2);
await writeLayouts();
for (const [path, text] of Object.entries(kernelSources)) {
  const name = basename(path, '.wesl');
  if (text.includes('@compute') && (only.length === 0 || only.includes(name))) await writeProgram(name, path);
}
