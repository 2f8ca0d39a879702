// tools/usd/compare.ts holds the same code against OpenUSD itself, on random stacks.
import { expect, test } from 'vitest';
import { checkSound } from '../support/scene-files.ts';
import { fixture, layer, moved, originsOf, readUsd, squares } from './usd-support.ts';

const png = { 'kit.png': fixture('kit.png') };

test('text, and the crate and package that OpenUSD wrote from it, give the same scenes', async () => {
  const posesOf = async (files, variant) => {
    const { model, asset, warnings } = await readUsd(files, { variant });
    const poses = [0, 0.7, 2].map((time) => ({ ...model.pose({ time }), file: '' }));
    poses.forEach(checkSound);
    const texels = await asset.materials.find(({ name }) => name === 'Print').textures.baseColor.image.decode();
    const plain = (_, value) => (ArrayBuffer.isView(value) ? [...value] : value);
    return {
      warnings,
      texels,
      counts: poses.map(({ instances }) => instances.length),
      all: JSON.stringify([poses, asset.environment], plain),
    };
  };
  for (const variant of ['', 'ball']) {
    const text = await posesOf({ 'kit.usda': fixture('kit.usda'), ...png }, variant);
    expect(text).toMatchObject({ warnings: [], counts: [8, 8, 9] });
    expect(await posesOf({ 'kit.usd': fixture('kit.usdc'), ...png }, variant)).toEqual(text);
    expect(await posesOf({ 'kit.usdz': fixture('kit.usdz') }, variant)).toEqual(text);
  }
});

test('opinions count in the order local, sublayer, inherits, variant, reference, payload, specializes', async () => {
  for (let strongest = 0; strongest < 7; strongest++) {
    const says = (rank) => (rank >= strongest ? moved(rank) : '');
    const arcs = 'specializes = </S>; payload = @b.usda@</P>; references = @b.usda@; inherits = </I>';
    const { scene } = await readUsd({
      'a.usda': layer(
        `def Cube "A" (${arcs}; variantSets = "v"; variants = { string v = "x" }) {
          ${says(0)} variantSet "v" = { "x" { ${says(3)} } }
        }
        class "I" { ${says(2)} } class "S" { ${says(6)} }`,
        'subLayers = [@sub/c.usda@]',
      ),
      'b.usda': layer(`def "R" { ${says(4)} } def "P" { ${says(5)} }`, 'defaultPrim = "R"'),
      'sub/c.usda': layer(`over "A" { ${says(1)} }`),
    });
    expect(originsOf(scene)).toEqual([[strongest, 0, 0]]);
  }
});

test.each([
  ['inherits', 1],
  ['specializes', 2],
])('the class that a referenced prim %s is looked for in the scene too', async (arc, x) => {
  const { scene } = await readUsd({
    'a.usda': layer(`def "A" (references = @b.usda@</B>) {} class "K" { ${moved(1)} }`),
    'b.usda': layer(`def Cube "B" (${arc} = </K>) { ${moved(2)} } class "K" { ${moved(3)} }`),
  });
  expect(originsOf(scene)).toEqual([[x, 0, 0]]);
});

test('so is the class that a variant specializes', async () => {
  const { scene } = await readUsd({
    'a.usda': layer(`def "A" (references = @b.usda@</B>) {} class "K" { ${moved(1)} }`),
    'b.usda': layer(`def Cube "B" (variantSets = "v"; variants = { string v = "x" }) {
      variantSet "v" = { "x" (specializes = </K>) {} }
    } class "K" { ${moved(3)} }`),
  });
  expect(originsOf(scene)).toEqual([[1, 0, 0]]);
});

test('a reference below the top brings its ancestors’ arcs, and lists are edited from the weakest up', async () => {
  const { scene } = await readUsd({
    'a.usda': layer(
      'def "A" (delete references = </X>; append references = @b.usda@</Top/Part>) {}',
      'subLayers = [@c.usda@]',
    ),
    'c.usda': layer(`over "A" (references = </X>) {} over "X" { ${moved(9)} }`),
    'b.usda': layer(`def "Top" (references = </Other>) {} def "Other" { def Cube "Part" { ${moved(4)} } }`),
  });
  expect(originsOf(scene)).toEqual([[4, 0, 0]]);
});

test('time passes through offsets, scales and each layer’s own rate', async () => {
  const samples = 'double3 xformOp:translate.timeSamples = { 0: (0, 0, 0), 100: (100, 0, 0) }';
  const { model } = await readUsd({
    'a.usda': layer('def "A" (references = @b.usda@</B> (offset = 10; scale = 2)) {}', 'timeCodesPerSecond = 10'),
    'b.usda': layer(`def Cube "B" { ${moved(7)} ${samples} }`, 'timeCodesPerSecond = 50'),
  });
  expect([0, 2, 9].map((time) => originsOf(model.pose({ time }))[0][0])).toEqual([0, 25, 100]);
  expect(model.durationSeconds()).toBe(5);
});

test('instances share a mesh, and ignore what is said of their descendants', async () => {
  const instance = (name, x) =>
    `def Xform "${name}" (instanceable = true; references = </P>) { ${moved(x)} over "M" { ${moved(50)} } }`;
  const { scene } = await readUsd(
    `class "P" { ${squares()} } ${instance('A', 1)} ${instance('B', 2)} def Cube "Off" (active = false) {}`,
  );
  expect(originsOf(scene)).toEqual([
    [1, 0, 0],
    [2, 0, 0],
  ]);
  expect(scene.instances[0].mesh).toBe(scene.instances[1].mesh);
});

test('variants go by name, set and prim, and what they leave alone stays the same arrays', async () => {
  const set = (name, a, b) => `variantSet "${name}" = { "on" { ${a} } "${name}2" { ${b} } }`;
  const text = `over "P" (variantSets = ["x", "y"]; variants = { string x = "on" }) {
    ${set('x', moved(1), moved(2))} ${set('y', 'token visibility = "invisible"', '')} ${squares()}
  }
  def Xform "A" (references = </P>) {} def Xform "B" (references = </P>) {}`;
  const xs = async (variant) => originsOf((await readUsd(text, { variant })).scene).map(([x]) => x);
  expect(await xs('x2')).toEqual([2, 2]);
  expect(await xs('B:x=x2')).toEqual([1, 2]);
  expect(await xs('x=x2+/A:y=on')).toEqual([2]);
  const { first, asset } = await readUsd(text, { variant: 'x2' });
  expect(first.variants).toEqual(['x=on', 'x2', 'y=on', 'y2']);
  const geometryOf = ({ nodes }) => nodes.find(({ mesh }) => mesh).mesh.primitives[0].geometry;
  expect(geometryOf(asset)).toBe(geometryOf(first));
  expect(asset.materials[0]).toBe(first.materials[0]);
  await expect(xs('z')).rejects.toThrow('there is no variant "z". Choose one of "x=on", "x2"');
});

test('a package can be referred to, whole or by a file in it', async () => {
  const files = {
    'a.usda': layer(
      'def "A" (references = @kit.usdz@</World>) {} def "B" (references = @kit.usdz[kit.usdc]@</Prop>) {}',
    ),
  };
  const { scene, asset } = await readUsd({ ...files, 'kit.usdz': fixture('kit.usdz') });
  expect(scene.instances.at(-1).name).toBe('Shape');
  expect(asset.materials.some(({ textures }) => textures.baseColor)).toBe(true);
});

test('a missing layer is refused unless that is allowed, and what is skipped is named', async () => {
  const text =
    'def Cube "A" (references = @gone.usda@; clips = { }) {} def NurbsPatch "N" {} def "B" (references = </No>) {}';
  await expect(readUsd(text)).rejects.toThrow(/a\.usda: \/A: gone\.usda: .*--allow-missing/);
  const { warnings } = await readUsd(text, { allowMissing: true });
  expect(warnings).toEqual(
    ['value clips', 'gone.usda', 'has no prim /No', 'NurbsPatch'].map((text) => expect.stringContaining(text)),
  );
});
