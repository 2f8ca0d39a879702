// Optimises and encodes a module with Binaryen, leaving room for constants that are known only at run time.
import { paddedLeb128 } from '../../src/devices/wasm/patch.ts';

/** Numbers that stand in for the late constants until the device overwrites them. */
const FIRST_MARKER = 0x5a7b3c00;
const I32_CONST = 0x41;

function occurrences(bytes: Buffer, pattern: Buffer): number[] {
  const offsets: number[] = [];
  for (let at = bytes.indexOf(pattern); at >= 0; at = bytes.indexOf(pattern, at + 1)) offsets.push(at);
  return offsets;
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
    module.setFeatures(Features.SIMD128 | Features.Atomics | Features.NontrappingFPToInt | Features.SignExt);
    return module;
  };
  const imports = ['frame', ...late].map((name) => `(import "env" "${name}" (global $${name} i32))`);
  const draft = parse(
    `(module (import "env" "memory" (memory 1 65536 shared))\n${[...imports, ...definitions].join('\n')})`,
  );
  if (!draft.validate()) throw new Error('the compiler made invalid WebAssembly');
  binaryen.setOptimizeLevel(2);
  binaryen.setShrinkLevel(0);
  // Unused loads may go.
  binaryen.setTrapsNeverHappen(true);
  // V8 does the real optimising; it only needs few locals and no dead code.
  const tidy = ['dce', 'remove-unused-names', 'simplify-locals-nostructure', 'vacuum', 'reorder-locals'];
  draft.runPasses([...tidy, 'optimize-instructions', 'coalesce-locals', ...tidy, 'merge-blocks']);
  let text = draft.emitText();
  draft.dispose();
  const counts = late.map((name, index) => {
    const pieces = text.replace(`(import "env" "${name}" (global $${name} i32))`, '').split(`(global.get $${name})`);
    text = pieces.join(`(i32.const ${FIRST_MARKER + index})`);
    return pieces.length - 1;
  });
  const module = parse(text);
  binaryen.setOptimizeLevel(0);
  // Function names let profilers name the kernels.
  binaryen.setDebugInfo(true);
  const wasm = Buffer.from(module.emitBinary());
  module.dispose();
  const offsets = late.map((name, index) => {
    const found = occurrences(wasm, Buffer.from([I32_CONST, ...paddedLeb128(FIRST_MARKER + index)]));
    if (found.length > counts[index]) throw new Error(`the marker of ${name} occurs in the code by chance`);
    return found.map((offset) => offset + 1);
  });
  return { wasm, offsets };
}
