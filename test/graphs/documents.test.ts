import { expect, test } from 'vitest';
import { readMaterialX } from '../../src/formats/materialx/read.ts';
import { readAsset } from '../../src/formats/registry.ts';
import * as g from '../../src/scene/graph/build.ts';
import { changeInput } from '../../src/scene/graph/inputs.ts';
import { programOf } from '../../src/scene/graph/program.ts';
import { createMaterial } from '../../src/scene/material.ts';
import { withEdges, withLogo } from '../../src/stage/marks.ts';
import { flatTexture, imageOf } from '../kernels/materials-probe.ts';
import { image } from '../support/gltf.ts';
import { documentOf, filesOf, node, onHost, read, surface } from './support.ts';

const png = image(1, 1, [128, 64, 255, 255]).png().toBuffer();
const near = (...values) => values.map((value) => expect.closeTo(value, 4));
const colored = (source) => surface('gltf_pbr', { base_color: `color3 ${source}` });
const colorOf = async (...rest) => (await read(...rest)).material.baseColor;

test('constants and placed images fold into the record, and leave no graph', async () => {
  const tiled = (name, type, more = '') =>
    node('tiledimage', name, type, { file: `filename a.png|${more}`, uvtiling: 'vector2 4, 2' });
  const { material, warnings } = await read(
    tiled('color', 'color3', 'colorspace="srgb_texture"') +
      tiled('grey', 'float', 'colorspace="srgb_texture"') +
      tiled('bumps', 'vector3') +
      node('normalmap', 'normal', 'vector3', { in: 'vector3 @bumps', scale: 'float 0.5' }) +
      surface('standard_surface', {
        ...{
          base: 'float 0.5',
          base_color: 'color3 @color',
          specular_roughness: 'float @grey',
          metalness: 'float @grey',
        },
        ...{ normal: 'vector3 @normal', specular_anisotropy: 'float 0.75', coat: 'float 1', coat_IOR: 'float 1.8' },
      }),
    { 'a.png': png },
  );
  expect([material.graph, warnings]).toEqual([undefined, []]);
  expect(material).toMatchObject({
    baseColor: [0.5, 0.5, 0.5],
    normalScale: 0.5,
    anisotropy: 0.75,
    openPbr: { clearcoatIor: 1.8 },
  });
  expect(material.roughness).toBeCloseTo(Math.SQRT1_2);
  expect(Object.keys(material.textures).sort()).toEqual(['baseColor', 'metallic', 'normal', 'roughness']);
  // v runs down on both the mesh and the image. Only colours have a colour space.
  expect(material.textures.roughness).toMatchObject({ uvTransform: near(4, 0, 0, 0, 2, -1), wrapU: 'repeat' });
  expect([material.textures.roughness.encoding, material.textures.baseColor.encoding]).toEqual([undefined, undefined]);
});

test("gltf_pbr is glTF's own material", async () => {
  const { material } = await read(
    node('gltf_image', 'packed', 'vector3', { file: 'filename a.png' }) +
      node('separate3', 'parts', 'multioutput', { in: 'vector3 @packed' }) +
      surface('gltf_pbr', {
        ...{
          roughness: 'float @parts.outy',
          metallic: 'float @parts.outz',
          transmission: 'float 1',
          thickness: 'float 1',
        },
        ...{
          attenuation_color: 'color3 0.25, 0.5, 1',
          attenuation_distance: 'float 2',
          anisotropy_strength: 'float 0.5',
        },
        ...{ alpha: 'float 0.3', alpha_mode: 'integer 1', alpha_cutoff: 'float 0.2' },
      }),
    { 'a.png': png },
  );
  expect([material.graph, material.openPbr, Object.keys(material.textures)]).toEqual([
    undefined,
    undefined,
    ['metallicRoughness'],
  ]);
  expect(material).toMatchObject({ anisotropy: 0.5, alpha: 0.3, alphaMode: 'mask', alphaCutoff: 0.2 });
  const { attenuationColor, attenuationDistance } = material.volume;
  expect(attenuationColor.map((value) => value ** (2 / attenuationDistance))).toEqual(near(0.25, 0.5, 1));
});

test.each([
  [
    'open_pbr_surface',
    { emission_luminance: 'float 3', emission_color: 'color3 1, 0.5, 0' },
    { emissive: [3, 1.5, 0] },
  ],
  [
    'open_pbr_surface',
    { thin_film_weight: 'float 1', thin_film_thickness: 'float 0.4' },
    { iridescenceThicknessNm: [0, 400] },
  ],
  ['open_pbr_surface', { specular_weight: 'float 0.25' }, { ior: expect.closeTo(11 / 9), specular: 1 }],
  [
    'open_pbr_surface',
    { coat_weight: 'float 1', specular_ior: 'float 2' },
    { ior: 1.25, openPbr: { clearcoatDarkening: 1 } },
  ],
  [
    'open_pbr_surface',
    { transmission_weight: 'float 1', transmission_dispersion_scale: 'float 0.5' },
    { dispersion: 0.5, volume: {} },
  ],
  [
    'open_pbr_surface',
    { subsurface_weight: 'float 1', geometry_thin_walled: 'boolean true' },
    { diffuseTransmission: 0.5 },
  ],
  [
    'open_pbr_surface',
    { fuzz_weight: 'float 0.5', base_diffuse_roughness: 'float 1' },
    { sheenColor: [0.5, 0.5, 0.5], openPbr: { diffuseRoughness: 1 } },
  ],
  [
    'standard_surface',
    { subsurface: 'float 0.4', subsurface_color: 'color3 0, 0, 0', subsurface_scale: 'float 0.5' },
    { diffuseTransmission: 0.4, subsurface: { absorption: Array(3).fill(expect.closeTo(2, 2)) } },
  ],
  [
    'standard_surface',
    { specular_anisotropy: 'float 0.5', specular_rotation: 'float 0.25' },
    { anisotropyRotationRadians: -Math.PI / 2 },
  ],
  ['standard_surface', { opacity: 'color3 0.5, 0.5, 0.5' }, { alpha: 0.5, alphaMode: 'blend' }],
  [
    'UsdPreviewSurface',
    { useSpecularWorkflow: 'integer 1', specularColor: 'color3 0.3, 0.3, 0.3' },
    { ior: 0, specularColor: [0.3, 0.3, 0.3] },
  ],
  [
    'UsdPreviewSurface',
    { opacity: 'float 0.25' },
    { transmission: 0.75, alphaMode: 'opaque', baseColor: [0.18, 0.18, 0.18] },
  ],
  ['surface_unlit', { emission: 'float 2' }, { emissive: [2, 2, 2], baseColor: [0, 0, 0], specular: 0 }],
])('%s takes %j', async (category, inputs, expected) => {
  const { material, warnings } = await read(surface(category, inputs));
  expect(material).toMatchObject(expected);
  expect([material.graph, warnings]).toEqual([undefined, []]);
});

test('layered closures become layers, and one that cannot is named', async () => {
  const bsdf = (category, name, inputs = {}) => node(category, name, 'BSDF', inputs);
  const layer = (name, top, base) => bsdf('layer', name, { top: `BSDF @${top}`, base: `BSDF @${base}` });
  const parts =
    bsdf('oren_nayar_diffuse_bsdf', 'paint', { weight: 'float 0.5', color: 'color3 1, 0, 0' }) +
    bsdf('dielectric_bsdf', 'gloss', { roughness: 'vector2 0.25, 0.25', ior: 'float 1.4' }) +
    bsdf('dielectric_bsdf', 'coat', { weight: 'float 0.5', ior: 'float 1.7' }) +
    bsdf('sheen_bsdf', 'fuzz') +
    node('uniform_edf', 'glow', 'EDF', { color: 'color3 1, 2, 3' }) +
    surface('surface', { bsdf: 'BSDF @all', edf: 'EDF @glow' });
  const { material, warnings } = await read(
    parts + layer('a', 'gloss', 'paint') + layer('b', 'coat', 'a') + layer('all', 'fuzz', 'b'),
  );
  expect(material).toMatchObject({
    baseColor: [0.5, 0, 0],
    roughness: 0.5,
    ior: 1.4,
    clearcoat: 0.5,
    sheenColor: [1, 1, 1],
    emissive: [1, 2, 3],
  });
  expect([material.openPbr.clearcoatIor, warnings]).toEqual([1.7, []]);
  expect((await read(parts + layer('all', 'paint', 'gloss'))).warnings).toEqual([
    expect.stringMatching(/^a.mtlx: line 8: node "all": .*left out/),
  ]);
  const gold = await read(bsdf('conductor_bsdf', 'all') + surface('surface', { bsdf: 'BSDF @all' }));
  expect(gold.material).toMatchObject({
    metallic: 1,
    baseColor: [0.944, 0.776, 0.373].map((value) => expect.closeTo(value, 2)),
  });
});

test('colour spaces are inherited, and units are converted', async () => {
  expect(await colorOf(colored('0.5, 0.5, 0.5'), {}, 'version="1.38" colorspace="srgb_texture"')).toEqual(
    near(0.214, 0.214, 0.214),
  );
  expect(await colorOf(colored('0.5, 0.5, 0.5|colorspace="lin_rec709"'), {}, 'colorspace="g22_rec709"')).toEqual([
    0.5, 0.5, 0.5,
  ]);
  expect((await read(colored('1, 1, 1|colorspace="mine"'))).warnings).toEqual([
    expect.stringContaining('"mine" is unknown'),
  ]);
  const { material } = await read(surface('gltf_pbr', { roughness: 'float 25|unittype="distance" unit="centimeter"' }));
  expect(material.roughness).toBe(0.25);
});

test("includes, definitions, node graphs, tokens and 1.38's channels are followed", async () => {
  const library = documentOf(
    `<xi:include href="../a.mtlx"/><xi:include href="stdlib_defs.mtlx"/>
    <nodedef name="ND_base" node="print"><token name="side" value="none"/><input name="gain" type="float" value="0.5"/>
      <input name="at" type="vector2" defaultgeomprop="UV0"/><output name="out" type="color3"/></nodedef>
    <implementation name="IM" nodedef="ND_base" nodegraph="NG"/>
    <nodegraph name="NG" fileprefix="maps/">
      <image name="read" type="color3"><input name="file" type="filename" value="[side].png"/>
        <input name="texcoord" type="vector2" interfacename="at"/></image>
      <multiply name="dim" type="color3"><input name="in1" type="color3" nodename="read"/>
        <input name="in2" type="float" interfacename="gain"/></multiply>
      <output name="out" type="color3" nodename="dim"/></nodegraph>`,
  );
  const { material } = await read(
    `<xi:include href="lib/b.mtlx"/>
    <nodegraph name="group"><input name="level" type="float" value="0.25"/>
      <print name="use" type="color3"><token name="side" value="front"/><input name="gain" type="float" interfacename="level"/></print>
      <output name="color" type="color3" nodename="use"/></nodegraph>
    <gltf_pbr name="shader" type="surfaceshader"><input name="base_color" type="color3" nodegraph="group" output="color"/>
      <input name="roughness" type="float" nodegraph="group" channels="b"/></gltf_pbr>`,
    { 'lib/b.mtlx': library, 'lib/maps/front.png': png },
  );
  expect(material).toMatchObject({ baseColor: [0.25, 0.25, 0.25], roughness: 0.25 });
  expect(material.textures).toMatchObject({
    baseColor: { encoding: 'linear', image: { name: 'lib/maps/front.png' } },
    roughness: { channel: 2 },
  });
});

const chain = (count, link) =>
  Array.from({ length: count }, (_, at) => link(`n${at}`, at + 1 < count ? `color3 @n${at + 1}` : 'color3 @end')).join(
    '',
  );
const END = node('geomcolor', 'end', 'color3');
const doubling = (level) =>
  `<nodedef name="D${level}" node="d${level}"><input name="in" type="color3" value="0, 0, 0"/><output name="out" type="color3"/></nodedef>` +
  `<nodegraph name="G${level}" nodedef="D${level}">${['a', 'b'].map((name) => node(level ? `d${level - 1}` : 'sin', name, 'color3').trim()).join('')}` +
  `${node('add', 'sum', 'color3', { in1: 'color3 @a', in2: 'color3 @b' }).trim()}<output name="out" type="color3" nodename="sum"/></nodegraph>`;

test.each([
  ['an unknown node', node('sparkle', 'n', 'color3'), /line 3: node "n": there is no kind of node called "sparkle"/],
  [
    'a float for a colour',
    node('constant', 'n', 'float'),
    /line 2: node "shader": its input "base_color" takes color3, and is given float/,
  ],
  [
    'an input of the wrong type',
    node('mix', 'n', 'color3', { mix: 'vector2 0, 0' }),
    /line 3: .*takes color3 or float, and is given vector2/,
  ],
  ['an output of the wrong type', node('magnitude', 'n', 'color3'), /line 3: .*magnitude gives no color3/],
  ['a short value', node('constant', 'n', 'color3', { value: 'color3 1, 2' }), /line 3: .*"1, 2", which is no color3/],
  ['a value that is no number', node('constant', 'n', 'color3', { value: 'color3 1, 2, x' }), /line 3: .*no color3/],
  ['a missing node', '', /line 2: there is no node "n"/],
  ['a missing image', node('image', 'n', 'color3', { file: 'filename no.png' }), /line 3: no.png: .*--allow-missing/],
  [
    'a cycle',
    node('sin', 'n', 'color3', { in: 'color3 @m' }) + node('cos', 'm', 'color3', { in: 'color3 @n' }),
    /line 3: node "n": it depends on its own output/,
  ],
  [
    'a cycle of outputs',
    '<nodegraph name="n"><output name="out" type="color3" nodegraph="n"/></nodegraph>',
    /line 3: "out" depends on itself/,
  ],
  [
    'a node defined by itself',
    `${node('d0', 'n', 'color3')}${doubling(0).replaceAll('sin', 'd0')}`,
    /line 4: "d0" is defined by itself/,
  ],
  [
    'too many nodes',
    node('dot', 'n', 'color3', { in: 'color3 @n0' }) +
      chain(5000, (name, from) => node('sin', name, 'color3', { in: from })) +
      END,
    /line \d+: the graph has more than 4096 nodes/,
  ],
  [
    'definitions that double',
    node('d40', 'n', 'color3') + Array.from({ length: 41 }, (_, level) => doubling(level)).join(''),
    /line 4: the graph has more than 4096 nodes/,
  ],
  [
    'too many steps',
    node('dot', 'n', 'color3', { in: 'color3 @n0' }) +
      chain(300, (name, from) => node('rgbtohsv', name, 'color3', { in: from })) +
      END,
    /line 2: .*steps, and the limit is 4096/,
  ],
])('%s is an error with the file and line', async (_, body, message) => {
  const error = await read(colored('@n') + body).catch((thrown) => thrown);
  expect(error).toMatchObject({
    name: 'InputError',
    fault: { file: 'a.mtlx' },
    message: expect.stringMatching(message),
  });
});

test('a long chain needs one register', async () => {
  const { material } = await read(
    colored('@n0') + chain(3000, (name, from) => node('sin', name, 'color3', { in: from })) + END,
  );
  expect(programOf([material.graph.baseColor])).toMatchObject({ registerCount: 1, steps: { length: 3001 } });
});

test('a document is a model, whose other materials are variants', async () => {
  const look = (name, red) =>
    node('gltf_pbr', `${name}_shader`, 'surfaceshader', { base_color: `color3 ${red}, 0, 0` }) +
    node('surfacematerial', name, 'material', { surfaceshader: `surfaceshader @${name}_shader` });
  const [files, options] = [
    filesOf({ 'a.mtlx': documentOf(look('dark', 0.25) + look('light', 1)) }),
    { warn: expect.unreachable },
  ];
  const asset = await readAsset(files, options);
  expect([asset.variants, asset.materials[0].name]).toEqual([['dark', 'light'], 'dark']);
  expect((await asset.readVariant('light')).materials[0].baseColor).toEqual([1, 0, 0]);
  await expect(readMaterialX(files, options, undefined, 'pale')).rejects.toThrow('Use one of "dark", "light"');
});

test('an input can be made from what it was, and the others stay as they are', async () => {
  const packed = flatTexture(0, 51, 102, 255);
  const before = createMaterial({ roughness: 0.5, textures: { metallicRoughness: packed } });
  const after = changeInput(before, 'roughness', (roughness) => g.add(roughness, 0.25));
  expect((await onHost(after.graph.roughness))[0] * after.roughness).toBeCloseTo(0.35);
  expect(after.textures).toEqual({ metallic: { ...packed, channel: 2 } });
  expect(changeInput(before, 'roughness', (roughness) => roughness)).toEqual(before);
});

test('a logo covers the faces that are turned to it, within its box', async () => {
  // Red above, and clear below.
  const print = imageOf(2, 2, [255, 0, 0, 255, 255, 0, 0, 255, 0, 0, 0, 0, 0, 0, 0, 0]);
  const { graph, baseColor } = withLogo(createMaterial({ baseColor: [0, 0, 0.5] }), print, {
    position: [1, 1, 1],
    width: 2,
    depth: 0.5,
  });
  const at = async (position, facing = 1) => {
    const point = { positions: Float32Array.from(position), normals: Float32Array.of(0, 0, facing) };
    return [...(await onHost(graph.baseColor, point)).slice(0, 3), (await onHost(graph.metallic, point))[0]];
  };
  expect([baseColor, await at([0.2, 1.7, 1.4])]).toEqual([
    [1, 1, 1],
    [1, 0, 0, 0],
  ]);
  for (const bare of [
    await at([0.2, 0.3, 1]),
    await at([-0.1, 1.7, 1]),
    await at([0.2, 1.7, 0.4]),
    await at([0.2, 1.7, 1], -1),
  ]) {
    expect(bare).toEqual([0, 0, 0.5, 1]);
  }
  // On the host, every point is 0.5 from an edge.
  const edged = await Promise.all(
    [0.9, 1.1].map((width) => onHost(withEdges(createMaterial(), width).graph.baseColor)),
  );
  expect(edged.map(([red]) => red)).toEqual(near(1, 0.02));
});
