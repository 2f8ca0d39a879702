import { expect, test } from 'vitest';
import { box, Gltf } from '../support/gltf.ts';
import { plainPlanOf } from '../support/posed.ts';

type Thing = { shape: ReturnType<typeof box>; material?: object; node?: object };

function build(things: Thing[], parent = {}) {
  const gltf = new Gltf();
  const children = things.map(({ shape, material = {}, node }) =>
    gltf.add('nodes', { mesh: gltf.mesh(shape, { material: gltf.add('materials', material) }), ...node }),
  );
  gltf.node({ children, ...parent });
  return gltf;
}

async function flagged(gltf: Gltf, options = {}) {
  return (await gltf.read()).pose(options).instances.map(({ mesh }) => mesh.primitives[0].outline);
}

const model = { shape: box([1, 2, 1]) };
const hull = { shape: box([1.02, 2.02, 1.02], 'inward') };

test.each([
  ['as it is', {}],
  ['when tiny', { scale: [1e-4, 1e-4, 1e-4] }],
  [
    'when mirrored, turned and far away',
    { scale: [-50, 50, 50], rotation: [0.2, 0.4, 0.4, 0.8], translation: [4e6, 0, 0] },
  ],
])('an inverted hull is found %s', async (_, parent) => {
  expect(await flagged(build([model, hull], parent))).toEqual([false, true]);
});

const room = { shape: box([4, 2.5, 5], 'inward') };

test.each<[string, Thing[]]>([
  ['an empty room', [room]],
  [
    'a room with a fitted carpet and a wall of cupboards',
    [
      room,
      { shape: box([4, 0.02, 5]), node: { translation: [0, -1.23, 0] } },
      { shape: box([0.6, 2.5, 5]), node: { translation: [1.68, 0, 0] } },
    ],
  ],
  ['a room lined with panels', [room, { shape: box([3.98, 2.48, 4.98], 'inward') }]],
  ['a room inside its outer walls', [room, { shape: box([4.02, 2.52, 5.02]) }]],
  ['a long tunnel with a train in it', [{ shape: box([4, 4, 200], 'inward') }, { shape: box([3, 3, 190]) }]],
  ['a sky box', [model, { shape: box([100, 100, 100], 'inward') }]],
  ['a tight casing that faces outward', [model, { shape: box([1.02, 2.02, 1.02]) }]],
  ['a double-sided casing', [model, { ...hull, material: { doubleSided: true } }]],
  [
    'the inner wall of a full bottle',
    [model, { ...hull, material: { extensions: { KHR_materials_transmission: { transmissionFactor: 1 } } } }],
  ],
])('%s is no outline', async (_, things) => {
  expect(await flagged(build(things))).toEqual(things.map(() => false));
});

test('the first frame decides for all, and the search can be turned off', async () => {
  const gltf = build([model, hull]);
  gltf.animate(0, 'translation', [0, 1], [0, 0, 0, 9, 0, 0]);
  expect(await flagged(gltf, { time: 1 })).toEqual([false, true]);
  expect(await flagged(gltf, { outlines: false })).toEqual([false, false]);
});

const lidless = { shape: { ...room.shape, indices: room.shape.indices.toSpliced(12, 6) } };

test.each<[string, boolean, Thing[], object?]>([
  ['a room', true, [room, model]],
  ['a mirrored room', true, [{ ...room, node: { scale: [-1, 1, 1] } }]],
  ['a room with the camera inside', false, [room], { camera: { position: [1, 0, 0] } }],
  ['a room whose back faces are shown', false, [room], { backfaces: 'show' }],
  ['a room without a ceiling', false, [lidless]],
  ['a double-sided room', false, [{ ...room, material: { doubleSided: true } }]],
  ['a room whose walls have two faces', false, [room, { shape: box([4, 2.5, 5]) }]],
  ['an outlined model', false, [model, hull]],
])('whether %s is said to be dark: %s', async (_, isDark, things, job = {}) => {
  const warnings = [];
  const fields = { scene: '', environment: { color: 'white' }, ...job };
  plainPlanOf(fields, await build(things).read(), (message) => warnings.push(message));
  expect(warnings).toEqual(isDark ? [expect.stringMatching(/model\.glb: .* keep light out.* --backfaces show/)] : []);
});
