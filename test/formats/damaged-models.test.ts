// Damages sound FBX, COLLADA, 3MF, STEP and zip files. Each must be refused with an InputError or give sound scenes.
// FUZZ_RUNS and FUZZ_SEED make it a longer search.
import fc from 'fast-check';
import { test } from 'vitest';
import { externalParts } from '../../src/formats/cad/assembly.ts';
import { InputError } from '../../src/platform/errors.ts';
import { DAE, FBX, MODEL_3MF, OLD_FBX, PNG, package3mf, stepAssembly, zipOf } from '../support/authored-files.ts';
import { fbxBinary, fbxText } from '../support/fbx.ts';
import { checkSound, readFiles } from '../support/scene-files.ts';

const WORDS = [
  '',
  '0',
  '-1',
  '1',
  '2',
  '0.5',
  '1e-320',
  '1e29',
  '-3e38',
  '1e999',
  '4294967296',
  'nan',
  'constructor',
  '__proto__',
];
const edit = fc.record({ kind: fc.nat(11), at: fc.nat(), other: fc.nat(), word: fc.constantFrom(...WORDS) });

/** Most edits keep the syntax, so that they reach what lies behind the parser. */
function damage(text: string, { kind, at, other, word }, isBinary: boolean) {
  const index = at % (text.length + 1);
  if (kind === 0) return text.slice(0, index);
  if (kind === 1 || isBinary) return text.slice(0, index) + String.fromCharCode(other % 256) + text.slice(index + 1);
  const pattern = kind < 8 ? /(-?\b\d[\d.]*)/ : kind < 10 ? /(?<=["#])([\w|-]+)(?=")/ : /(<[^<>]*\/>|^[PC]: .*\n)/m;
  const pieces = text.split(pattern);
  const [place, from] = [at, other].map((choice) => (choice % pieces.length) | 1);
  return place < pieces.length ? pieces.with(place, kind < 8 ? word : (pieces[from] ?? '')).join('') : text;
}

const asFile =
  (name, pack = (bytes) => bytes) =>
  async (bytes) => {
    const { model, scene } = await readFiles({ [name]: pack(bytes), 'skin.png': PNG });
    for (const posed of [scene, model.pose({ time: 0.7 })]) checkSound(posed);
  };

async function asAssembly(bytes) {
  const parts = new Set(externalParts(bytes.toString()));
  for (const part of parts) for (const below of part.parts()) parts.add(below);
}

test.each([
  ['binary FBX', fbxBinary(FBX), asFile('a.fbx')],
  ['text FBX', fbxText(FBX), asFile('a.fbx')],
  ['binary FBX 6', fbxBinary(OLD_FBX, 6100), asFile('a.fbx')],
  ['text FBX 6', fbxText(OLD_FBX), asFile('a.fbx')],
  ['COLLADA', DAE, asFile('a.dae')],
  ['3MF', MODEL_3MF, asFile('a.3mf', package3mf)],
  ['a STEP assembly', stepAssembly('b.stp'), asAssembly],
  ['zip', zipOf({ 'a/m.obj': 'v 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 2 3\n', 'b.txt': '' }), asFile('a.zip')],
])('%s', { timeout: 3_600_000 }, async (_, content, read) => {
  const sound = Buffer.from(content).toString('latin1');
  await read(Buffer.from(content));
  await fc.assert(
    fc.asyncProperty(fc.array(edit, { minLength: 1, maxLength: 3 }), (edits) => {
      const damaged = edits.reduce((text, one) => damage(text, one, typeof content !== 'string'), sound);
      return read(Buffer.from(damaged, 'latin1')).catch((error) => {
        if (!(error instanceof InputError) || !error.fault.file) throw error;
      });
    }),
    { seed: Number(process.env.FUZZ_SEED ?? 1), numRuns: Number(process.env.FUZZ_RUNS ?? 100), unbiased: true },
  );
});
