import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { PATH_STATE } from '../../src/kernels/paths/declarations.ts';
import { pathBytes, poolLayout } from '../../src/kernels/paths/layout.ts';

test('a field or queue that no feature needs takes no memory', () => {
  const plain = pathBytes(poolLayout({}));
  expect(pathBytes(poolLayout({ HAS_GROUND: true })) - plain).toBe(16);
  expect(pathBytes(poolLayout({ HAS_MEDIA: true })) - plain).toBe(4);
  const { FIELD_INTERIOR, FIELD_GROUND, PATH_FIELDS } = poolLayout({ HAS_INTERIORS: true, HAS_GROUND: true });
  expect([FIELD_INTERIOR, FIELD_GROUND]).toEqual([PATH_FIELDS - 2, PATH_FIELDS - 1]);
});

test('no two members of a path have one name', () => {
  const members = Object.values(PATH_STATE).flatMap((field) => Object.keys(field.members));
  expect(new Set(members).size).toBe(members.length);
});

test("every kernel binds at most WebGPU's 8 storage buffers, and shadeSurface has some to spare", async () => {
  const folder = new URL('../../src/kernels/generated/programs/', import.meta.url);
  const counts = {};
  for (const file of readdirSync(folder).filter((name) => name.endsWith('.gpu.ts'))) {
    const { wgsl, entries } = (await import(new URL(file, folder).href)).build;
    const storage = [...wgsl.matchAll(/var<storage[^>]*>\s+(\w+)/g)].map(([, name]) => name);
    for (const [entry, { bindings }] of Object.entries(entries)) {
      counts[entry] = storage.filter((name) => name in bindings).length;
    }
  }
  expect(Math.max(...Object.values(counts))).toBeLessThanOrEqual(8);
  expect(counts.shadeSurface).toBeGreaterThan(0);
  expect(counts.shadeSurface).toBeLessThanOrEqual(6);
});
