// Optimises and encodes a module with Binaryen, leaving room for what is known only at run time.
import { paddedLeb128 } from '../../src/devices/wasm/patch.ts';
import { hasRelaxedSimd, RELAXABLE, simd } from '../../src/devices/wasm/relaxed.ts';
import { shareLocals } from './share-locals.ts';

/** Numbers that stand in for the late constants until the device overwrites them. */
const FIRST_MARKER = 0x5a7b3c00;
const I32_CONST = 0x41;

/** Instructions that no kernel needs, and that take the same operands as the strict form of each relaxable one. */
export const STAND_INS = {
  product: { name: 'f64x2.div', opcode: 0xf3 },
  negation: { name: 'f64x2.sqrt', opcode: 0xef },
  sum: { name: 'f64x2.sub', opcode: 0xf1 },
  difference: { name: 'f64x2.min', opcode: 0xf4 },
  pick: { name: 'f64x2.max', opcode: 0xf5 },
  blend: { name: 'i64x2.relaxed_laneselect', opcode: 0x10c },
};

const GLOBAL_SET = 0x24;

/** A statement that does nothing, for the device to overwrite. It is found by the late constant that it names. */
export const placeFor = (late: string): string => `(global.set $place (global.get $${late}))`;

/** Binaryen merges the places of two branches that hold nothing else, and what is left is no place. */
export const placesAmong = (wasm: Buffer, offsets: number[]): number[] =>
  offsets.filter((at) => wasm[at + 5] === GLOBAL_SET);

/** Throws if there are more than were written. */
function occurrences(bytes: Buffer, pattern: number[], written: number, name: string): number[] {
  const offsets: number[] = [];
  const needle = Buffer.from(pattern);
  for (let at = bytes.indexOf(needle); at >= 0; at = bytes.indexOf(needle, at + 1)) offsets.push(at);
  if (offsets.length > written) throw new Error(`the bytes of ${name} occur in the code by chance`);
  return offsets;
}

function relax(wasm: Buffer, text: string): void {
  for (const [key, { name, opcode }] of Object.entries(STAND_INS)) {
    const { relaxed } = RELAXABLE[key as keyof typeof STAND_INS];
    const offsets = occurrences(wasm, simd(opcode), text.split(`(${name}\n`).length - 1, name);
    for (const offset of offsets) wasm.set(relaxed, offset);
    occurrences(wasm, relaxed, offsets.length, key);
  }
}

/**
 * `late` names globals that stay unknown to Binaryen and then become `i32.const` operands, whose offsets are returned.
 * V8 folds such operands and drops the branches that they rule out, which it does not do for globals.
 */
export async function assemble(definitions: string[], late: string[]): Promise<{ wasm: Buffer; offsets: number[][] }> {
  const { default: binaryen } = await import('binaryen');
  const { Features } = binaryen;
  const parse = (text: string): InstanceType<typeof binaryen.Module> => {
    const module = binaryen.parseText(text);
    module.setFeatures(
      Features.SIMD128 | Features.Atomics | Features.NontrappingFPToInt | Features.SignExt | Features.RelaxedSIMD,
    );
    return module;
  };
  const imports = ['frame', ...late].map((name) => `(import "env" "${name}" (global $${name} i32))`);
  const head = [
    '(import "env" "memory" (memory 1 65536 shared))',
    ...imports,
    '(global $place (mut i32) (i32.const 0))',
  ];
  const draft = parse(`(module ${[...head, ...definitions].join('\n')})`);
  if (!draft.validate()) throw new Error('the compiler made invalid WebAssembly');
  binaryen.setOptimizeLevel(2);
  binaryen.setShrinkLevel(0);
  // Unused loads may go.
  binaryen.setTrapsNeverHappen(true);
  // V8 does the real optimising; it only needs few locals and no dead code.
  const tidy = ['dce', 'remove-unused-names', 'simplify-locals-nostructure', 'vacuum'];
  draft.runPasses([...tidy, 'optimize-instructions', 'merge-blocks']);
  const counts = late.map(() => 0);
  const text = draft
    .emitText()
    .split(/(?=\(func )/)
    .map(shareLocals)
    .join('')
    // A sum that is unused goes, but its product stays if both factors set a local.
    .replace(/\(drop\s+\(f64x2\.div/g, '(drop (f32x4.mul')
    .replace(/\(import "env" "([^"]+)" \(global .*/g, (line, name) => (late.includes(name) ? '' : line))
    .replace(/\(global\.get \$([^)]+)\)/g, (code, name) => {
      const index = late.indexOf(name);
      if (index < 0) return code;
      counts[index]++;
      return `(i32.const ${FIRST_MARKER + index})`;
    });
  draft.dispose();
  const module = parse(text);
  binaryen.setOptimizeLevel(0);
  // Function names let profilers name the kernels.
  binaryen.setDebugInfo(true);
  module.runPasses(['reorder-locals']);
  const wasm = Buffer.from(module.emitBinary());
  module.dispose();
  relax(wasm, text);
  if (hasRelaxedSimd() && !WebAssembly.validate(wasm)) throw new Error('the compiler made invalid relaxed SIMD');
  const offsets = late.map((name, index) =>
    occurrences(wasm, [I32_CONST, ...paddedLeb128(FIRST_MARKER + index)], counts[index], name).map((at) => at + 1),
  );
  return { wasm, offsets };
}
