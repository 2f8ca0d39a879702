import { expect, test } from 'vitest';
import { render } from '../../src/api/index.ts';
import { readPfm, scratchPaths } from '../support/models.ts';
import { expectNear, Model, matte, sized, sphere } from '../support/render.ts';

const path = scratchPaths();

/** `size` is in the nodes' scale, or else in the vertices of a mesh that they share. */
async function shoot(size, place, more = {}) {
  const [inNodes, inVertices] = place === 'nodes' ? [size, 1] : [1, size];
  const ball = { ...sphere(8), POSITION: sphere(8).POSITION.map((x) => x * inVertices) };
  const model = new Model().put(ball, matte([0.5, 0.5, 0.5, 1]), sized(inNodes), sized(inNodes, [size, size, 0]));
  const job = { scene: model.save(), width: 12, height: 12, samples: 32, environment: { color: 'white' }, ...more };
  const { warnings } = await render(job, { output: path('size.pfm'), device: 'cpu', threads: 1 });
  return { warnings, rgb: readPfm(path('size.pfm')).rgb };
}

const expected = await shoot(1, 'nodes');

test.each([
  [1e-10, 'nodes'],
  [1e-10, 'vertices'],
  [1e10, 'nodes'],
  [1e10, 'vertices'],
])('a model scaled by %d in its %s gives the same picture', async (size, place) => {
  const { warnings, rgb } = await shoot(size, place);
  expect(warnings).toEqual([]);
  expectNear(rgb, expected.rgb, 0.03);
});

test.each([
  [1e-20, 'nodes'],
  [1e-20, 'vertices'],
  [1e20, 'nodes'],
  [1e20, 'vertices'],
])('a model scaled by %d in its %s gives a warning, whose remedy works', async (size, place) => {
  expect((await shoot(size, place)).warnings).toEqual([expect.stringMatching(/units across.*--normalize/)]);
  const { warnings, rgb } = await shoot(size, place, { normalize: true });
  expect(warnings).toEqual([]);
  expectNear(rgb, expected.rgb, 0.03);
});
