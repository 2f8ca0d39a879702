import { afterAll, expect, test } from 'vitest';
import { WasmDevice } from '../../src/devices/wasm/wasm-device.ts';
import { runKernel, testProgram } from '../support/kernels.ts';

const device = new WasmDevice(1);
afterAll(() => device.dispose());

test.each([
  ['a matrix', 'let m = mat2x2f();', 'mat2x2f is not supported'],
  ['a barrier', 'workgroupBarrier();', 'workgroupBarrier is not supported'],
  ['workgroup memory', 'common_ = 1u;', 'workgroup memory is not supported'],
  ['mixed types', 'let x = 1u + 1.0f;', 'does not convert'],
  ['a wrong size', 'let x: vec2f = vec3f();', 'vec2<f32> is needed here'],
  ['an array copy', 'var a: array<u32, 2>; let b = a;', 'arrays cannot be copied'],
])('%s is refused with its line', async (_, statement, message) => {
  const source = `var<workgroup> common_: u32;\n@compute @workgroup_size(1) fn main() {\n${statement}\n}`;
  await expect(testProgram(source).cpu()).rejects.toThrow(new RegExp(`test.wesl:3: .*${message}`));
});

const FUNCTIONS = [
  ['sin(x)', Math.sin, -20, 20],
  ['cos(x)', Math.cos, -20, 20],
  ['exp2(x)', (x) => 2 ** x, -100, 100],
  ['log2(x)', Math.log2, 1e-6, 50],
  ['acos(x)', Math.acos, -1, 1],
  ['atan2(x, -0.7)', (x) => Math.atan2(x, -0.7), -9, 9],
  ['pow(x, 0.4)', (x) => x ** 0.4, 0, 3],
];

const ACCURACY = `
@group(0) @binding(20) var<storage, read_write> values: array<f32>;
@compute @workgroup_size(64) fn main(@builtin(global_invocation_id) id: vec3u) {
  let x = values[id.x];
  switch (id.x / 1024u) { ${FUNCTIONS.map(([text], k) => `case ${k}u: { values[id.x] = ${text}; }`).join(' ')} default: {} }
}`;

test('transcendental functions are within a few units in the last place', async () => {
  const ranges = FUNCTIONS.flatMap(([, , low, high]) =>
    Array.from({ length: 1024 }, (_, k) => low + ((high - low) * k) / 1023),
  );
  const values = Float32Array.from(ranges);
  const out = await runKernel(device, ACCURACY, {
    invocations: values.length,
    buffers: { values },
    readBack: ['values'],
  });
  for (const [index, result] of new Float32Array(out.values).entries()) {
    const [text, exact] = FUNCTIONS[index >> 10];
    const expected = exact(values[index]);
    const scale = text.startsWith('exp') ? expected : Math.max(1, Math.abs(expected));
    expect(Math.abs(result - expected) / scale, `${text} at ${values[index]}`).toBeLessThan(5e-7);
  }
});
