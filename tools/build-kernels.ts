// Writes src/kernels/generated: both builds of every module that has an entry point, and the constants that
// TypeScript shares with WGSL. Arguments limit it to the programs named.
import { mkdirSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { KERNEL_FOLDER, kernelSources, linkModule, programFrom } from './kernel-library.ts';
import { openModule, scalarConstant } from './wgsl-to-wasm/reflect.ts';

const folder = join(KERNEL_FOLDER, 'generated');
mkdirSync(join(folder, 'programs'), { recursive: true });

function write(path: string, lines: string[]): void {
  writeFileSync(join(folder, path), ['// Made by tools/build-kernels.ts.', ...lines, ''].join('\n'));
}

async function writeLayouts(): Promise<void> {
  const constants = new Map<string, number | undefined>();
  for (const [path, text] of Object.entries(kernelSources)) {
    const names = [...text.matchAll(/^const ([A-Z][A-Z\d_]*)\b/gm)].map((match) => match[1]);
    if (names.length === 0) continue;
    const scope = openModule((await linkModule(path, text, true)).dest);
    for (const name of names) {
      const value = scalarConstant(scope, name);
      // A name that means two things is not exported.
      constants.set(name, constants.has(name) && constants.get(name) !== value ? undefined : value);
    }
  }
  write(
    'layouts.ts',
    [...constants].flatMap(([name, value]) => (value === undefined ? [] : `export const ${name} = ${value};`)),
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
