// The compiler and Dawn run the same functions on the same inputs: integers must agree exactly, floats closely.
import fc from 'fast-check';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { openDevice } from '../../src/devices/open.ts';
import { WasmDevice } from '../../src/devices/wasm/wasm-device.ts';
import { hasWebGpu, runKernel } from '../support/kernels.ts';

const LIBRARY = `
struct Inner { weight: f32, ids: vec2u }
struct Outer { direction: vec3f, count: u32, inner: Inner }
const PRIMES = array<u32, 5>(2, 3, 5, 7, 11);
const AXES = array(vec3(1.0, 2.0, 3.0), vec3(4.0, 5.0, 6.0));
const SHIFTED = (1 << 20) / 3 + 0x10;
override FLAG: bool = false;
override SCALE: f32 = 1.0;
override COUNT: u32 = 1u;
override UNSET: u32 = 77u;
var<private> tally: u32 = 5u;
fn bump(p: ptr<function, u32>) -> u32 { *p += 3u; return *p; }
fn count() -> bool { tally++; return true; }
fn lazily(a: bool) -> u32 { tally = 0u; let x = a && count(); let y = a || count(); return tally * 4u + u32(x) * 2u + u32(y); }
fn ordered(a: u32) -> u32 { var x = a; return x * 2u + bump(&x) * 5u + x; }
fn collatz(start: u32) -> u32 {
  var n = start; var steps = 0u;
  loop {
    if (n <= 1u) { break; }
    let odd = (n & 1u) == 1u;
    if (odd) { n = 3u * n + 1u; continue; }
    n /= 2u;
    continuing { steps += select(1u, 100u, odd); break if steps > 3000u; }
  }
  return steps;
}
fn search(bits: u32) -> u32 {
  for (var i = 0u; i < 8u; i++) {
    var j = 0u;
    while (j < 4u) { if (((bits >> (4u * i + j)) & 7u) == 5u) { return 10u * i + j; } j++; }
  }
  return 999u;
}
fn choose(k: u32) -> u32 {
  var r = 0u;
  switch (k) { case 0u, 3u: { r = 7u; } default: { r = 1u; } case 2u: { if (k > 1u) { break; } r = 9u; } }
  return r;
}
fn sorted(v: vec4u) -> vec4u {
  var list: array<u32, 4>;
  for (var i = 0; i < 4; i++) { list[i] += v[i]; }
  for (var i = 1; i < 4; i++) {
    for (var j = i; j > 0 && list[j - 1] > list[j]; j--) { let t = list[j]; list[j] = list[j - 1]; list[j - 1] = t; }
  }
  return vec4u(list[0], list[1], list[2], list[3]);
}
fn nudge(o: ptr<function, Outer>, by: f32) { (*o).inner.weight += by; (*o).direction.z = by; (*o).inner.ids.y++; }
fn structs(a: vec4f, u: vec4u) -> vec4f {
  var o = Outer(a.xyz, u.x & 15u, Inner(a.w, u.yz & vec2u(255u)));
  let before = o;
  nudge(&o, a.x);
  var list: array<Outer, 2>;
  list[u.w & 1u] = o;
  return vec4f(list[u.w & 1u].direction - before.direction, list[1].inner.weight + f32(o.inner.ids.y + list[0].count));
}
fn lanes(v: vec3u, k: u32) -> vec4u { var w = v; w[k % 3u] = k; w.x ^= 1u; return vec4u(w, w[(k >> 2u) % 3u]); }
fn early(p: ptr<function, vec4u>, k: u32) -> u32 {
  if (FLAG && (k & 1u) == 1u) { (*p).x = 9u; return 1u; } else if (!FLAG || (k & 2u) == 2u) { (*p).y++; } else { return 2u; }
  if (!FLAG && k > 5u) { return 3u; }
  for (var i = k & 3u; i < 7u; i += 2u) {
    if (((k >> i) & 4u) == 0u) { continue; }
    for (var j = 0u; j < 3u; j++) { (*p).z += j; if (((k >> (j + 8u)) & 3u) == i) { break; } }
    if ((k & 4096u) != 0u) { return 10u + i; }
    (*p).w ^= i;
  }
  (*p).x += u32((k & 16u) != 0u && count());
  return 4u;
}
fn diverging(u: vec4u) -> vec4u { var v = u; let r = early(&v, u.y); if (u.x < u.z) { v.w += choose(u.w & 3u) + sorted(v).y; } return v + r + tally; }
// Long and much used, so that it is called rather than inlined.
fn long(v: vec4u, k: u32) -> Inner { var w = v; ${'w = (w.yzwx ^ (w >> vec4u(3u))) * 747796405u + vec4u(k);'.repeat(60)} return Inner(f32(w.x >> 8u), w.yz); }
`;

// u and v are vec4u, i and j vec4i; a and b are vec4f in [-4, 4].
const INTEGER_CASES = [
  'u + v * u - (u ^ v)',
  '(u & v) | ~u',
  'vec4u(u.x + v.y, u.y * v.z, u.z - v.w, u.w ^ v.x)',
  'vec4u(u.x / v.x, u.y % v.y, u.z / 7u, u.w % (v.w & 3u))',
  'u / (v & vec4u(255u)) + u % 10u',
  'vec4u(vec4i(i.x / j.x, i.y / (j.y & 3), i.z / -3, (i.w & 0xffff) % 7))',
  '(u << (v & vec4u(31u))) + (u >> vec4u(v.x & 31u)) + (u >> vec4u(5u))',
  'vec4u((i >> vec4u(7u)) + vec4i(i.x >> (v.x & 31u), -i.y, abs(i.z), ~i.w) - abs(j))',
  'min(u, v) + max(u, v) * 3u + clamp(u, vec4u(100u), vec4u(100000u))',
  'vec4u(min(i, j) + vec4i(max(i.x, j.x), min(i.y, j.y), clamp(i.z, -5, 5), i32(min(u.x, v.x))))',
  'vec4u(u < v) + 2u * vec4u(i >= j) + 4u * vec4u(a < b) + 8u * vec4u(u == v)',
  'vec4u(u32(all(u.xy < v.xy)), u32(any(a.xyz > b.xyz)), u32(!(a.x <= b.x)), u32((u < v).z != (a.y > 0.0)))',
  'select(u, v, a < b) + select(u, v, a.x < b.y) + select(u, v, u.x < v.x) + select(1u, u.x, i.x < 0)',
  'countOneBits(u) + 64u * countLeadingZeros(u) + 4096u * countTrailingZeros(v)',
  'firstLeadingBit(u) + 64u * firstTrailingBit(v) + 4096u * vec4u(firstLeadingBit(i))',
  'reverseBits(u) ^ vec4u(reverseBits(v.x), reverseBits(v.yzw))',
  'vec4u(extractBits(u.x, 5u, 9u), u32(extractBits(i.y, 8u, 8u)), extractBits(u.zw, v.x & 15u, 16u))',
  'vec4u(u.zx, v.ww) + vec4u(1u, u.yy, 2u) + vec4(u.wzy, 3) + u.xyz.zzxy',
  'vec4u(abs(a) * 1000.0) + vec4u(vec4i(b * 1000.0)) + vec4u(u32(abs(a.x)), u32(i32(b.y)), 0u, dot(u, v))',
  'bitcast<vec4u>(a) ^ vec4u(bitcast<u32>(b.z), bitcast<vec2u>(-b.xy), bitcast<u32>(1.0f))',
  'vec4u(pack4x8unorm(unpack4x8unorm(u.x)), pack2x16unorm(unpack2x16unorm(u.y)), pack2x16snorm(unpack2x16snorm(u.z | 0x10001u)), pack2x16float(unpack2x16float((u.w & 0xbbffbbffu) | 0x08000800u)))',
  'vec4u(PRIMES[u.x % 5u], PRIMES[3], SHIFTED, u32(AXES[u.y & 1u].y))',
  'vec4u(select(1u, 2u, FLAG), u32(SCALE * 4.0), COUNT, UNSET)',
  'vec4u(tally, lazily(u.x < v.x), ordered(u.y), inputCount())',
  'vec4u(collatz(u.x & 1023u), search(u.y), choose(u.z % 5u), choose(2u))',
  'vec4u(u32(u.x <= v.x * 3u + v.y), u32(a.x > 0.0 && u.y * 5u + 1u < v.z), u32(i.x < 0 || u.z == v.w * 0u + u.z), 0u)',
  'sorted(u)',
  'diverging(u)',
  'lanes(u.xyz, v.x)',
  'vec4u(long(u, 1u).ids, long(v, u.x).ids.y, u32(long(u, 2u).weight))',
];

const FLOAT_CASES = [
  'a * b + a / (abs(b) + 1.0) - 2.0 * a.x',
  'vec4f(a.x * b.y, a.yz - b.x, -a.w) + a % 1.5',
  'vec4f(dot(a, b), dot(a.xyz, b.yzw), dot(a.xy, b.zw), length(a.xyz))',
  'vec4f(cross(a.xyz, b.xyz), distance(a.xy, b.xy))',
  'vec4f(reflect(a.xyz, normalize(b.xyz)), normalize(a.zw).x)',
  'floor(a) + 2.0 * ceil(b) + 4.0 * trunc(a) + 8.0 * round(b) + fract(a)',
  'min(a, b) + max(a.x, b.y) + clamp(a, vec4f(-1.0), vec4f(2.0)) + saturate(b) + sign(a) + step(a, b)',
  'mix(a, b, 0.3) + mix(a, b, saturate(b)) + smoothstep(vec4f(-1.0), vec4f(2.0), a) + fma(a, b, a)',
  'sqrt(abs(a)) + inverseSqrt(abs(b) + 0.1)',
  'exp(a) + exp2(3.0 * b)',
  'log(abs(a) + 1e-3) + log2(abs(b) * 1e6 + 1.0)',
  'pow(abs(a) + 0.01, b)',
  'sin(a) + 2.0 * cos(b) + tan(a * 0.3)',
  'vec4f(sin(a.x), cos(a.yz), exp(a.w))',
  'unpack4x8unorm(u.x) + vec4f(unpack2x16snorm(u.y), unpack2x16unorm(u.z))',
  'vec4f(unpack2x16float(u.x & 0xbfffbfffu), vec2f(u.yz) * 1e-9) + vec4f(i) * 1e-9 + f32(u.w) * 1e-9 + f32(i.x) * 1e-9',
  'select(a, b, a > b) + select(a.x, b.x, a.y > 0.0 && b.y < 1.0) + f32(a.z < 0.0) + a[u.x & 3u]',
  'structs(a, u)',
];

// WGSL asks only for about 2⁻¹¹ from these.
const COARSE_CASES = ['atan2(a, b) + atan(a)', 'asin(a * 0.25) + 2.0 * acos(b * 0.25)'];

const CASES = [...INTEGER_CASES, ...FLOAT_CASES, ...COARSE_CASES];
const COUNT = 256;

const sourceWith = (mark) => `${LIBRARY}
fn inputCount() -> u32 { return arrayLength(&inputs); }
struct Input { u: vec4u, v: vec4u, a: vec4f, b: vec4f }
@group(0) @binding(20) var<storage, read> inputs: array<Input>;
@group(0) @binding(21) var<storage, read_write> results: array<vec4u>;
@compute @workgroup_size(64) fn main(@builtin(global_invocation_id) id: vec3u) {
  ${mark}
  let input = inputs[id.x];
  let u = input.u; let v = input.v; let a = input.a; let b = input.b; let i = vec4i(u); let j = vec4i(v);
  ${CASES.map((text, index) => `results[${index * COUNT}u + id.x] = bitcast<vec4u>(${text});`).join('\n')}
}`;

const BUILDS = [
  ['one at a time', '', false],
  ['four at a time', 'const isWide = true;', false],
  ['one at a time, without relaxed SIMD', '', true],
  ['four at a time, without relaxed SIMD', 'const isWide = true;', true],
];

describe.skipIf(!hasWebGpu).each(BUILDS)('the compiler agrees with Dawn, %s', (_, mark, isStrict) => {
  const devices = [];
  const results = {};
  beforeAll(async () => {
    const word = fc.oneof(fc.integer({ min: 0, max: 2 ** 32 - 1 }), fc.constantFrom(0, 1, 2 ** 31, 2 ** 32 - 1));
    const words = fc.sample(word, { seed: 1, numRuns: 16 * COUNT });
    const reals = fc.sample(fc.noBias(fc.integer({ min: -4e6, max: 4e6 })), { seed: 2, numRuns: 16 * COUNT });
    const inputs = Uint32Array.from(words);
    const floats = new Float32Array(inputs.buffer);
    for (let index = 0; index < inputs.length; index++) if (index % 16 >= 8) floats[index] = reals[index] / 1e6;
    for (const kind of ['cpu', 'gpu']) {
      devices.push(kind === 'cpu' ? new WasmDevice(1, isStrict) : await openDevice({ device: kind }));
      const buffers = { inputs, results: 16 * COUNT * CASES.length };
      const constants = { FLAG: true, SCALE: 2.5, COUNT: 4_000_000_000 };
      const source = sourceWith(kind === 'cpu' ? mark : '');
      results[kind] = (await runKernel(devices.at(-1), source, { invocations: COUNT, buffers, constants })).results;
    }
  });
  afterAll(() => {
    for (const device of devices) device.dispose();
  });
  const view = (Type, kind, text) => new Type(results[kind], 16 * COUNT * CASES.indexOf(text), 4 * COUNT);

  test.each(INTEGER_CASES)('%s', (text) => {
    expect(view(Uint32Array, 'cpu', text)).toEqual(view(Uint32Array, 'gpu', text));
  });

  test.each([...FLOAT_CASES, ...COARSE_CASES])('%s', (text) => {
    const theirs = view(Float32Array, 'gpu', text);
    const errors = view(Float32Array, 'cpu', text).map((x, k) => Math.abs(x - theirs[k]) / (1 + Math.abs(theirs[k])));
    expect(Math.max(...errors)).toBeLessThan(COARSE_CASES.includes(text) ? 1e-3 : 1e-5);
  });
});
