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

test('four invocations share a private array only inside a serial function', async () => {
  const source = (mark) => `
    @group(0) @binding(20) var<storage, read_write> values: array<u32>;
    var<private> held: array<u32, 1>;
    fn put(value: u32) { held[0] = value; }
    fn take() -> u32 { return held[0]; }
    fn relay(value: u32) -> u32 { ${mark} put(value); return take(); }
    @compute @workgroup_size(4) fn main(@builtin(global_invocation_id) id: vec3u) {
      const isWide = true;
      if (id.x != 2u) { values[id.x] = relay(id.x + 5u); }
    }`;
  await expect(testProgram(source('')).cpu()).rejects.toThrow(/put uses a private array.*isSerial/);
  const { values } = await runKernel(device, source('const isSerial = true;'), {
    invocations: 4,
    buffers: { values: 16 },
  });
  expect([...new Uint32Array(values)]).toEqual([5, 6, 0, 8]);
});

test('branches that the constants rule out are cut off, and the others run', async () => {
  const source = (mark) => `
    @group(0) @binding(20) var<storage, read_write> values: array<u32>;
    override A: bool = true;
    override B: bool = false;
    fn either() -> bool { return A || B; }
    fn digits(odd: bool) -> u32 {
      var sum = 0u;
      if (A && !B && odd) { sum += 1u; } else { sum += 2u; }
      if (!either() || odd) { sum += 10u; }
      for (var i = 0u; B && i < 3u; i++) { sum += 100u; }
      if (!A) { return sum; }
      return sum + 1000u;
    }
    @compute @workgroup_size(4) fn main(@builtin(global_invocation_id) id: vec3u) { ${mark} values[id.x] = digits(id.x % 2u == 1u); }`;
  for (const mark of ['', 'const isWide = true;']) {
    const results = [];
    for (const constants of [{}, { A: false }, { B: true }, { A: false, B: true }]) {
      const { values } = await runKernel(device, source(mark), { invocations: 4, buffers: { values: 16 }, constants });
      results.push(...new Uint32Array(values, 0, 2));
    }
    expect(results).toEqual([1002, 1011, 12, 12, 1302, 1312, 302, 312]);
  }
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
