// Holds our composition of random layer stacks against OpenUSD's.
//   npx tsx tools/usd/compare.ts [--python PYTHON] [--seed 0] [--count 300] [--keep FOLDER]
// PYTHON must have OpenUSD's `pxr`. A FOLDER that is there already is compared as it is.
import { execFileSync } from 'node:child_process';
import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { filesOnDisk } from '../../src/formats/disk.ts';
import { LayerStacks } from '../../src/formats/usd/compose/layer-stacks.ts';
import type { Prim } from '../../src/formats/usd/compose/prim.ts';
import { composeStage, primAt } from '../../src/formats/usd/compose/stage.ts';

interface Expected {
  hasCycle: boolean;
  timeCodes: number[];
  prims: ({ path: string } & Record<string, unknown>)[];
}

function describe(prim: Prim, timeCodes: number[]): Record<string, unknown> {
  return {
    children: [...prim.children.keys()],
    opinions: [...new Set(prim.opinions.flatMap(({ spec }) => spec.properties.get('id')?.value?.() ?? []))],
    specifier: prim.parent ? prim.specifier : 'def',
    type: prim.typeName,
    values: timeCodes.map((timeCode) => prim.at(timeCode).number('v') ?? null),
    targets: prim.targets('r'),
  };
}

const spelled = (data: unknown): string =>
  JSON.stringify(data, (_, value) => (typeof value === 'number' ? Number(value.toFixed(6)) : value));

/** The first one, if any. */
async function difference(file: string, { hasCycle, timeCodes, prims }: Expected): Promise<string | undefined> {
  const warn = (): void => {};
  const stacks = new LayerStacks(filesOnDisk(file, { warn }), { warn });
  const root = await composeStage(await stacks.root(), { stacks, warn, choose: () => undefined }).catch(String);
  if (typeof root === 'string') return hasCycle && root.includes('cycle') ? undefined : root;
  for (const expected of prims) {
    const prim = primAt(root, expected.path || '/');
    if (!prim) return `${expected.path} is missing`;
    for (const [key, value] of Object.entries(describe(prim, timeCodes))) {
      const [ours, theirs] = [spelled(value), spelled(expected[key] ?? value)];
      if (ours !== theirs) return `${expected.path} ${key}: ${ours}, and OpenUSD has ${theirs}`;
    }
  }
  return undefined;
}

const text = { type: 'string' } as const;
const { values } = parseArgs({ options: { python: text, seed: text, count: text, keep: text } });
const { python = 'python3', seed = '0', count = '300', keep } = values;
const folder = keep ?? mkdtempSync(join(tmpdir(), 'splitray-usd-'));
if (!keep || !existsSync(keep)) {
  const script = fileURLToPath(new URL('random_stacks.py', import.meta.url));
  // OpenUSD reports every reference to a missing prim, and the stacks have many on purpose.
  execFileSync(python, [script, folder, seed, count], { stdio: 'pipe', maxBuffer: 2 ** 30 });
}
const seeds = readdirSync(folder);
let [agreeing, prims] = [0, 0];
for (const name of seeds) {
  const expected: Expected = JSON.parse(readFileSync(join(folder, name, 'expected.json'), 'utf8'));
  const fault =
    (await difference(join(folder, name, '0.usda'), expected)) ??
    (await difference(join(folder, name, '0.usdc'), expected));
  if (fault) console.log(`seed ${name}: ${fault}`);
  else agreeing++;
  prims += expected.prims.length;
}
if (!keep) rmSync(folder, { recursive: true });
console.log(`${agreeing} of ${seeds.length} stacks, with ${prims} prims, compose as in OpenUSD`);
process.exitCode = agreeing === seeds.length ? 0 : 1;
