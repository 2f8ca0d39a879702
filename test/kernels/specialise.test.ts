import { expect, test } from 'vitest';
import { specialise } from '../../src/devices/webgpu/specialise.ts';

const GLOBALS = `override ON: bool = true; override OFF: bool = true;
@group(0) @binding(0) var<storage, read_write> sums: array<u32>;
@group(0) @binding(1) var texels: texture_2d<u32>;`;

function kernel(body, bindings = {}) {
  const wgsl = `${GLOBALS}
fn rare() -> bool { return deeper(); } // fn absent() {
fn deeper() -> bool { return true; }
@compute @workgroup_size(1) fn main() { ${body} }`;
  const build = { name: 'test', wgsl, entries: { main: { workgroupSize: 1, bindings, overrides: ['ON', 'OFF'] } } };
  return specialise(build, 'main', { OFF: 0 }).replace(/\s+/g, ' ');
}

test.each([
  ['if (OFF) { rare(); } a();', '{} a();'],
  ['if (OFF && rare()) { a(); } else if (x) { b(); }', 'if (x) { b(); }'],
  ['if (x) { a(); } else if (OFF || !ON) { rare(); }', 'if (x) { a(); } else {}'],
  ['if (ON && x) { a(); }', 'if (x) { a(); }'],
  ['let a = f(OFF && (rare() || g(1, 2)), ON || rare());', 'let a = f(false, true);'],
  ['let a = (OFF && rare()) || x;', 'let a = x;'],
  ['let a = g() && OFF;', 'let a = g() && false;'],
  ['let a = x == OFF && y;', 'let a = x == false && y;'],
  ['let a = u32(OFF) + s.OFF;', 'let a = u32(false) + s.OFF;'],
  ['a(); if (!OFF) { return; } rare();', 'a(); return;'],
  ['if (x) { if (ON) { return; } } a();', 'if (x) { if true { return; } } a();'],
  ['if (x) { } else if (ON) { return; } a();', 'if (x) { } else if true { return; } a();'],
])('%s becomes %s', (body, expected) => {
  const wgsl = kernel(body);
  expect(/fn main\(\) \{(.*)\}$/.exec(wgsl)[1].trim()).toBe(expected);
  expect(wgsl).not.toMatch(/fn (rare|deeper|absent)/);
});

test('what is called stays, and so do the overrides and the bindings', () => {
  const wgsl = kernel('if (ON) { rare(); }', { sums: 0, texels: 1 });
  for (const part of ['fn rare', 'fn deeper', 'override OFF', '_ = &sums; _ = texels;']) expect(wgsl).toContain(part);
});
