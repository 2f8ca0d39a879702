import { expect, test } from 'vitest';
import { layer, readUsd, squares } from '../formats/usd-support.ts';
import { image } from '../support/gltf.ts';
import { documentOf, node, onHost, surface } from './support.ts';

const shader = (name, id, body = '') => `def Shader "${name}" {\nuniform token info:id = "${id}"\n${body}\n}\n`;
const bound = (material) => layer(`${squares('rel material:binding = </Look>')}\n${material}`);
const PREVIEW = `token outputs:surface.connect = </Look/P.outputs:surface>\n${shader('P', 'UsdPreviewSurface', 'color3f inputs:diffuseColor = (0, 0, 1)')}`;
const network = (id) => `token outputs:mtlx:surface.connect = </Look/S.outputs:out>
  color3f inputs:right = (1, 0.5, 0)
  ${shader('S', 'ND_open_pbr_surface_surfaceshader', 'color3f inputs:base_color.connect = </Look/R.outputs:out>\nbool inputs:geometry_thin_walled = true\nfloat inputs:transmission_weight = 0.5')}
  ${shader('R', id, 'color3f inputs:valuer.connect = </Look.inputs:right>')}`;

test('a MaterialX network comes before the preview surface', async () => {
  const { materials, warnings } = await readUsd({
    'a.usda': bound(`def Material "Look" {\n${network('ND_ramplr_color3')}\n${PREVIEW}}`),
  });
  const [{ baseColor, graph, transmission, volume }] = materials;
  expect((await onHost(graph.baseColor)).slice(0, 3).map((value, at) => value * baseColor[at])).toEqual([
    0.25, 0.125, 0,
  ]);
  expect([transmission, volume, warnings]).toEqual([0.5, undefined, []]);
});

test('the preview surface stands in for a network that cannot be run', async () => {
  const { materials, warnings } = await readUsd({
    'a.usda': bound(`def Material "Look" {\n${network('ND_sparkle_color3')}\n${PREVIEW}}`),
  });
  expect([materials[0].baseColor, warnings]).toEqual([[0, 0, 1], [expect.stringContaining('"ND_sparkle_color3"')]]);
});

test('a reference reaches into a MaterialX document', async () => {
  const { materials, warnings } = await readUsd({
    'a.usda': bound('def Material "Look" (references = @looks/b.mtlx@</MaterialX/Materials/Print>) {}'),
    'looks/b.mtlx': documentOf(
      node('image', 'print', 'color3', { file: 'filename c.png' }) +
        surface('gltf_pbr', { base_color: 'color3 @print' }) +
        node('surfacematerial', 'Print', 'material', { surfaceshader: 'surfaceshader @shader' }),
    ),
    'looks/c.png': await image(1, 1, [1, 2, 3]).png().toBuffer(),
  });
  expect([materials[0].textures.baseColor.image.name, warnings]).toEqual(['looks/c.png', []]);
});

test("a preview surface's displacement is read", async () => {
  const texture =
    'asset inputs:file = @h.png@\nfloat4 inputs:scale = (2, 2, 2, 2)\ntoken inputs:sourceColorSpace = "raw"\nfloat2 inputs:st.connect = </Look/U.outputs:result>';
  const { materials, warnings } = await readUsd({
    'a.usda': bound(`def Material "Look" {\ntoken outputs:surface.connect = </Look/P.outputs:surface>
      ${shader('P', 'UsdPreviewSurface', 'float inputs:displacement.connect = </Look/T.outputs:r>')}
      ${shader('T', 'UsdUVTexture', texture)}${shader('U', 'UsdPrimvarReader_float2', 'string inputs:varname = "st"')}}`),
    'h.png': await image(1, 1, [51, 0, 0]).png().toBuffer(),
  });
  expect([(await onHost(materials[0].graph.displacement))[2], warnings]).toEqual([expect.closeTo(0.4), []]);
});
