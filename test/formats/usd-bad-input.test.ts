// FUZZ_RUNS and FUZZ_SEED make the fuzzing a longer search.
import fc from 'fast-check';
import { zipSync } from 'fflate';
import { expect, test } from 'vitest';
import { InputError } from '../../src/platform/errors.ts';
import { checkSound } from '../support/scene-files.ts';
import { fixture, layer, readUsd, squares } from './usd-support.ts';

const range = (count, item) => Array.from({ length: count }, (_, at) => item(at)).join('\n');
const laughs = (flag) =>
  range(
    12,
    (level) =>
      `${level ? 'class' : 'def'} "L${level}" { ${range(10, (at) => `def "c${at}" (${flag} references = </L${level + 1}>) {}`)} }`,
  );
const instancers = (level) =>
  level === 0
    ? 'def Cube "P" {}'
    : `def PointInstancer "P" { rel prototypes = <P>\nint[] protoIndices = [${Array(50).fill(0)}]\n${instancers(level - 1)} }`;

/** With the first eight bytes of a section changed. */
function crateDeclaring(section: string, count: bigint) {
  const bytes = fixture('kit.usdc');
  bytes.writeBigInt64LE(count, Number(bytes.readBigInt64LE(bytes.lastIndexOf(section) + 16)));
  return { 'a.usdc': bytes };
}

test.each([
  ['text that is cut short', squares().slice(0, 120), /a\.usda: line \d+: the file is cut short/],
  ['a crate that is cut short', { 'a.usdc': fixture('kit.usdc').subarray(0, 3000) }, /a\.usdc: .*cut short/],
  ['a package that is cut short', { 'a.usdz': fixture('kit.usdz').subarray(0, 3000) }, /a\.usdz: .*cut short/],
  ['another kind of file', { 'a.usd': 'solid' }, /a\.usd: it is not a USD file/],
  ['a package that reaches outside', { 'a.usdz': zipSync({ '../a.usda': Buffer.from(layer('')) }) }, /outside itself/],
  [
    'a layer that reaches outside its package',
    { 'a.usdz': zipSync({ 'a.usda': Buffer.from(layer('', 'subLayers = [@../b.usda@]')) }), 'b.usda': layer('') },
    /\.\.\/b\.usda/,
  ],
  ...['TOKENS', 'STRINGS', 'FIELDS\0', 'FIELDSETS', 'SPECS'].map((section) => [
    `a huge count of ${section.replace('\0', '')}`,
    crateDeclaring(section, 2n ** 31n),
    /a\.usdc: .*damaged/,
  ]),
  [
    'a sublayer cycle',
    { 'a.usda': layer('', 'subLayers = [@b.usda@]'), 'b.usda': layer('', 'subLayers = [@a.usda@]') },
    /cycle: a\.usda -> b\.usda -> a\.usda/,
  ],
  [
    'a reference cycle',
    {
      'a.usda': layer('def "A" (references = @b.usda@</B>) {}'),
      'b.usda': layer('def "B" (payload = @a.usda@</A>) {}'),
    },
    /b\.usda: \/B: its arcs form a cycle/,
  ],
  ['a reference to an ancestor', 'def "A" { def "B" (references = </A>) {} }', /cycle/],
  [
    'a cycle through ancestors',
    'def "X" (references = </A/B>) {} def "A" (references = </C/D>) {} def "C" (references = </A/E>) {}',
    /cycle/,
  ],
  [
    'a cycle through an implied class',
    {
      'a.usda': layer('def "K" { def "x" (references = @b.usda@</B>) {} }'),
      'b.usda': layer('def "B" (inherits = </K>) {}'),
    },
    /cycle/,
  ],
  ['an instancer of itself', 'def PointInstancer "P" { rel prototypes = </P>\nint[] protoIndices = [0] }', /cycle/],
  ['references that multiply', laughs(''), /past the limit on instances/],
  ['instances that multiply', laughs('instanceable = true;'), /past the limit on instances/],
  ['instancers that multiply', instancers(6), /past the limit on instances/],
  [
    'arcs that multiply',
    range(40, (at) => `def "L${at}" (references = </L${at + 1}>; payload = </L${at + 1}>) {}`),
    /more than 1000 places/,
  ],
  ['prims nested too deeply', 'def "A" {'.repeat(20_000), /past the limit on node depth/],
  ['an index out of range', squares().replace('5, 4]', '6, 4]'), /a\.usda: \/M: index 6 is out of range for 6 points/],
  ['a huge face', squares().replace('[4, 4]', '[4, 2000000000]'), /do not add up/],
])('%s is refused with the file and the cause', async (_, files, message) => {
  const error = await readUsd(files).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(InputError);
  expect(error.message).toMatch(message);
});

test('a mesh past the triangle limit is refused, and deep nesting within the limit is read', async () => {
  await expect(readUsd(squares(), { limits: { triangles: 3 } })).rejects.toThrow('past the limit on triangles');
  const { scene } = await readUsd(`${'def "A" {'.repeat(5000)} def Cube "C" {} ${'}'.repeat(5000)}`);
  expect(scene.instances).toHaveLength(1);
});

const WORDS = [
  '0',
  '-1',
  '1e38',
  '1e300',
  'nan',
  'inf',
  '2147483647',
  'None',
  '[]',
  '""',
  '</World>',
  '</Prop>',
  '(',
  '}',
  'int[]',
  'float3',
  'string',
];

function damagedText(edits: number[][]) {
  const words = fixture('kit.usda')
    .toString()
    .match(/<[^>]*>|"[^"\n]*"|[\w.:-]+(\[\])?|\s+|./g);
  const solid = [...words.keys()].filter((at) => /^[\w<"-]/.test(words[at]));
  const kindOf = (word) => word[0].replace(/[\d-]/, '0').replace(/[a-z]/i, 'a');
  for (const [place, choice] of edits) {
    const at = solid[place % solid.length];
    // A word of the same kind mostly still parses, and so reaches the later stages.
    const like = [...WORDS.slice(0, 7), ...solid.map((other) => words[other])].filter(
      (word) => kindOf(word) === kindOf(words[at]),
    );
    words[at] =
      choice % 8 === 0
        ? WORDS[(choice >> 3) % WORDS.length]
        : like[(choice >> 3) % (choice % 2 ? like.length : Math.min(like.length, 7))];
  }
  return words.join('');
}

function damagedCrate(edits: number[][]) {
  const bytes = fixture('kit.usdc');
  for (const [place, choice] of edits) bytes[place % bytes.length] = choice % 3 ? choice >> 2 : 255;
  return bytes;
}

test.each([
  ['text', damagedText],
  ['crate', damagedCrate],
])('damaged %s is refused with an InputError or gives a sound scene', { timeout: 600_000 }, async (_, damage) => {
  const number = fc.noBias(fc.nat(2 ** 24));
  const property = fc.asyncProperty(
    fc.array(fc.tuple(number, number), { minLength: 1, maxLength: 4 }),
    async (edits) => {
      try {
        const files = { 'a.usd': damage(edits), 'kit.png': fixture('kit.png') };
        const { scene, model } = await readUsd(files, { allowMissing: true, limits: { triangles: 9600 } });
        checkSound(scene);
        checkSound(model.pose({ time: 0.7 }));
      } catch (error) {
        if (!(error instanceof InputError)) throw error;
      }
    },
  );
  await fc.assert(property, {
    numRuns: Number(process.env.FUZZ_RUNS ?? 100),
    seed: Number(process.env.FUZZ_SEED ?? 1),
    endOnFailure: true,
  });
});
