import { writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { leavesOf, writeVdb } from '../../examples/write-vdb.ts';
import { readAsset } from '../../src/formats/registry.ts';
import { filesInSet } from '../../src/formats/shared/memory.ts';
import { packGrid } from '../../src/pack/grid.ts';
import { denseGrid, typicalDepth } from '../../src/scene/grid.ts';
import { identity, transformPoint } from '../../src/scene/matrix.ts';
import { exactBounds } from '../../src/scene/measure.ts';
import { Model } from '../../src/scene/pose/model.ts';
import { inspectJob } from '../../src/session/inspect.ts';
import { fuzz, renderQuickly } from '../fuzz/harness.ts';
import { mutateBytes, pick, several } from '../fuzz/mutate.ts';
import { scratchPaths } from '../support/models.ts';
import { expectNear } from '../support/render.ts';

const path = scratchPaths();
const PACKINGS = ['none', 'zip', 'blosc'].flatMap((compression) =>
  [false, true].map((half) => ({ compression, half })),
);
/** Halves hold these exactly. */
const pattern = (x, y, z) => (x < -5 || y > 4 || (x + y + z) % 3 === 0 ? 0 : 1 + (x + 8) / 16 + y / 2 + 2 * z);
const SMOKE = {
  name: 'density',
  leaves: leavesOf([-8, 0, 0], [8, 8, 8], pattern),
  tiles: [[[8, 0, 0], [0.5]]],
  voxelSize: 0.5,
  translation: [10, 20, 30],
};
const cube = (name, value, more = {}) => ({ name, leaves: leavesOf([0, 0, 0], [8, 8, 8], () => value), ...more });

async function read(files, options = {}) {
  const warnings = [];
  const entries = Object.entries(files).map(([name, bytes]) => [name, async () => new Uint8Array(Buffer.from(bytes))]);
  const warn = (message) => warnings.push(message);
  const scene = new Model(await readAsset(filesInSet(entries[0][0], entries), { warn, ...options }), warn).pose();
  const volume = scene.instances.find(({ mesh }) => mesh.primitives[0].isVolume);
  const medium = scene.materials[volume?.mesh.primitives[0].material]?.media.inside;
  return { warnings, medium, ...medium?.grids, bounds: volume && exactBounds([volume]), scene };
}
const readGrids = async (grids, packing?, options?) => read({ 'a.vdb': await writeVdb(grids, packing) }, options);

function valueAt({ bricks, channels }, index, channel = 0) {
  const brick = bricks.find(({ origin, side }) =>
    index.every((own, axis) => own >= origin[axis] && own < origin[axis] + side),
  );
  const voxel = 64 * (index[0] & 7) + 8 * (index[1] & 7) + (index[2] & 7);
  return brick?.values[brick.values.length === channels ? channel : 512 * channel + voxel] ?? 0;
}

test.each(PACKINGS)('voxels, tiles and the transform are read, with %o', async (packing) => {
  const { density, bounds, warnings } = await readGrids([SMOKE], packing);
  const indices = Array.from({ length: 1024 }, (_, at) => [(at >> 6) - 8, (at >> 3) & 7, at & 7]);
  expect(indices.map((index) => valueAt(density, index))).toEqual(indices.map((index) => pattern(...index)));
  expect(valueAt(density, [15, 7, 7])).toBe(0.5);
  expect(density.bounds).toEqual({ min: [-5, 0, 0], max: [15, 7, 7] });
  expect(bounds).toEqual({ min: [7.25, 19.75, 29.75], max: [17.75, 23.75, 33.75] });
  expect(warnings).toEqual([]);
});

test('grids are chosen by name, and those not shown are named', async () => {
  const color = cube('Cd', [0.25, 0.5, 2], { channels: 3 });
  const others = [cube('vel', [1, 1, 1], { channels: 3 }), cube('mask', 1), cube('temperature', 1500)];
  const { density, albedo, glow, warnings } = await readGrids([...others, color, cube('smoke', 3)], { half: true });
  expect([density.greatest, ...[0, 1, 2].map((channel) => valueAt(albedo, [1, 2, 3], channel))]).toEqual([
    3, 0.25, 0.5, 1,
  ]);
  const [red, green, blue] = [0, 1, 2].map((channel) => valueAt(glow, [1, 2, 3], channel));
  expectNear(0.2126 * red + 0.7152 * green + 0.0722 * blue, 1, 0.03);
  expectNear([green / red, blue], [0.14, 0], 0.03);
  expect(warnings).toEqual(['a.vdb: its grid "mask" is not shown.']);
});

test('a level set is filled', async () => {
  const leaves = leavesOf([0, 0, 0], [8, 8, 8], (x) => x - 4.5);
  const { density } = await readGrids([{ name: 'surface', leaves, gridClass: 'level set', background: 3 }]);
  expect([0, 3, 5].map((x) => valueAt(density, [x, 0, 0]))).toEqual([1, 0.5, 0]);
});

test('without a density, a cloud is as thick whatever its units', async () => {
  for (const [value, voxelSize] of [
    [100, 3],
    [0.01, 0.01],
  ]) {
    const { medium, density } = await readGrids([cube('density', value, { voxelSize })]);
    expectNear(typicalDepth(density) / (8 * value * voxelSize), 1, 1e-6);
    expectNear((medium.absorption[0] + medium.scattering[0]) * 8 * value * voxelSize, 12, 1e-4);
  }
});

test('a damaged or oversized file is refused with the cause', async () => {
  const [zip, blosc] = await Promise.all(
    ['zip', 'blosc'].map((compression) => writeVdb([cube('density', 1)], { compression })),
  );
  const changed = (bytes, at, ...values) =>
    Buffer.concat([bytes.subarray(0, at), Buffer.from(values), bytes.subarray(at + values.length)]);
  const refusals = [
    [Buffer.from('solid cube\n'), /a\.vdb: this is not an OpenVDB file/],
    [changed(zip, 8, 240), /version 240/],
    [zip.subarray(0, -9), /byte \d+: the file ends too soon/],
    [changed(zip, zip.length - 2, 0, 0), /zip data that end here are damaged/],
    [changed(blosc, blosc.lastIndexOf(Buffer.of(0, 8, 0, 0, 0, 8, 0, 0)), 9), /Blosc data that end here are damaged/],
    [await writeVdb([cube('density', 1, { voxelSize: 0 })]), /grid "density": its transform is flat/],
    [await writeVdb([cube('vel', [1, 0, 0], { channels: 3 })]), /no grid of densities, but "vel" of type "vec3s"/],
  ];
  for (const [bytes, cause] of refusals) await expect(read({ 'a.vdb': bytes })).rejects.toThrow(cause);
  await expect(read({ 'a.vdb': zip }, { limits: { decompressedBytes: 2000 } })).rejects.toThrow(
    /limit on decompressed size/,
  );
  const tiles = [0, 40_000].map((x) => [[x, 0, 0], [1]]);
  const { density } = await readGrids([{ name: 'density', leaves: [], tiles }]);
  expect(() => packGrid(density, 'a.vdb')).toThrow(/a\.vdb: a grid is more than 32768 voxels across/);
  const bricks = [{ origin: [0, 0, 0], side: 4096, values: Float32Array.of(1) }];
  const solid = { ...density, bricks, bounds: { min: [0, 0, 0], max: [4095, 4095, 4095] } };
  expect(() => packGrid(solid, 'a.vdb')).toThrow(/takes more than 2 GiB/);
});

test('a grid takes room for its voxels, and next to none for the space between them', () => {
  const { bricks, ...near } = denseGrid([16, 8, 8], 1, identity(), (x) => x + 1);
  const apart = [bricks[0], { ...bricks[1], origin: [2000, 2000, 2000] }];
  const { words } = packGrid({ ...near, bricks: apart, bounds: { min: [0, 0, 0], max: [2007, 2007, 2007] } }, '');
  expect(words.byteLength).toBeLessThan(160_000);
});

test("a job places a volume, and info gives its bounds but none of its stand-in's triangles", async () => {
  writeFileSync(path('smoke.vdb'), await writeVdb([SMOKE]));
  const objects = [{ scene: path('smoke.vdb'), scale: 2, volume: { density: 3 } }];
  const bounds = { min: [14.5, 39.5, 59.5], max: [35.5, 47.5, 67.5] };
  expect(await inspectJob({ objects }, {})).toMatchObject({ bounds, area: 0, triangles: 0, warnings: [] });
});

test("a USD volume has its fields' grids and transforms, per unit of the stage", async () => {
  const usd = `#usda 1.0
    def Volume "Puff" {
      double3 xformOp:translate = (100, 0, 0)
      uniform token[] xformOpOrder = ["xformOp:translate"]
      color3f[] primvars:displayColor = [(1, 0.5, 0)]
      rel field:density = </Puff/Soot>
      def OpenVDBAsset "Soot" {
        asset filePath = @./sim/a.vdb@
        token fieldName = "soot"
        float3 xformOp:scale = (2, 2, 2)
        uniform token[] xformOpOrder = ["xformOp:scale"]
      }
    }`;
  const vdb = await writeVdb([cube('density', 1), cube('soot', 3)]);
  const { density, medium, bounds, warnings } = await read({ 'a.usda': usd, 'sim/a.vdb': vdb });
  expect([density.greatest, medium.scattering, medium.absorption, warnings]).toEqual([
    3,
    [100, 50, 0],
    [0, 50, 100],
    [],
  ]);
  expectNear([...bounds.min, ...bounds.max], [0.99, -0.01, -0.01, 1.15, 0.15, 0.15], 1e-6);
  await expect(read({ 'a.usda': usd })).rejects.toThrow(/Puff\/Soot.*a\.vdb/);
  expect((await read({ 'a.usda': usd }, { allowMissing: true })).scene.instances).toEqual([]);
});

const pbrt = (medium) => ({
  'a.pbrt': `WorldBegin AttributeBegin Translate 5 0 0 MakeNamedMedium "m" "integer nx" 2 "point3 p1" [4 1 1] ${medium}
    AttributeEnd MediumInterface "m" "" Material "interface" Shape "sphere"`,
});

test("pbrt's uniformgrid lies where it was made, and emits as it absorbs", async () => {
  const kind = '"string type" "uniformgrid" "rgb sigma_a" [1 2 3] "float scale" 2 "float density"';
  const { density, glow, medium, bounds, isConfined, warnings } = await read(
    pbrt(`${kind} [1 3] "rgb Le" [1 1 2] "float Lescale" [5 7]`),
  );
  expect([bounds, isConfined, warnings]).toEqual([{ min: [5, 0, 0], max: [9, 1, 1] }, true, []]);
  expect(transformPoint(density.objectFromIndex, [1, 0, 0])).toEqual([3, 0.5, 0.5]);
  expect([valueAt(density, [1, 0, 0]), valueAt(glow, [1, 0, 0]), medium.emission]).toEqual([3, 21, [2, 4, 12]]);
  const hot = await read(pbrt(`${kind} [1 1] "float temperature" [50 5200]`));
  expectNear([valueAt(hot.glow, [0, 0, 0], 1), valueAt(hot.glow, [1, 0, 0], 1)], [0, 102], 4);
  await expect(read(pbrt(`${kind} [1 2 3]`))).rejects.toThrow(/"density" has 3 values, but nx \* ny \* nz is 2/);
});

test("pbrt's rgbgrid gives each channel its own extinction and albedo", async () => {
  const { density, albedo } = await read(pbrt('"string type" "rgbgrid" "rgb sigma_s" [0 0 0 1 3 7]'));
  expect([density, albedo].map((grid) => [0, 1, 2].map((channel) => valueAt(grid, [1, 0, 0], channel)))).toEqual([
    [2, 4, 8],
    [0.5, 0.75, 0.875],
  ]);
});

const FIRE = [SMOKE, cube('temperature', 2000), cube('Cd', [1, 0.5, 0.25], { channels: 3 })];
const sound = await Promise.all(PACKINGS.map((packing) => writeVdb(FIRE, packing)));

fuzz('an OpenVDB file', 60, (random) => {
  const bytes = Buffer.from(pick(random, sound));
  // Most of a small file is empty masks, so changes go near the bytes that say something.
  const telling = [...bytes.keys()].filter((at) => bytes[at] !== 0 && at < bytes.length - 8);
  const change = several(random, () => {
    const at = pick(random, telling);
    return `from ${at}: ${mutateBytes(random, bytes.subarray(at, at + 8))}`;
  });
  writeFileSync(path('changed.vdb'), random() < 0.05 ? bytes.subarray(0, pick(random, telling)) : bytes);
  const job = {
    scene: path('changed.vdb'),
    width: 8,
    height: 8,
    samples: 2,
    maxBounces: 1,
    denoise: false,
    environment: { color: 'white' },
  };
  return { change, run: () => renderQuickly(job, { output: path('cloud.pfm') }) };
});
