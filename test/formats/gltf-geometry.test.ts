import { join } from 'node:path';
import { NodeIO } from '@gltf-transform/core';
import { ALL_EXTENSIONS, EXTMeshoptCompression, KHRDracoMeshCompression } from '@gltf-transform/extensions';
import draco from 'draco3dgltf';
import { MeshoptEncoder } from 'meshoptimizer/encoder';
import { generateTangents } from 'mikktspace';
import { describe, expect, test, vi } from 'vitest';
import { assetFromDocument } from '../../src/formats/gltf/asset.ts';
import { openContainer } from '../../src/formats/gltf/container.ts';
import { normalize } from '../../src/scene/matrix.ts';
import {
  box,
  firstPrimitive,
  folderWith,
  Gltf,
  image,
  QUAD,
  read,
  rounded,
  TRIANGLE,
  worldCorners,
} from '../support/gltf.ts';
import { modelOf } from '../support/posed.ts';

function sceneOf(build: (gltf: Gltf) => number) {
  const gltf = new Gltf();
  gltf.node({ mesh: build(gltf) });
  return gltf;
}

describe('vertex data', () => {
  const forms: Record<string, (gltf: Gltf) => number> = {
    'floats without indices': (gltf) => gltf.mesh(),
    'byte indices': (gltf) =>
      gltf.mesh({ POSITION: [0, 1, 0, 0, 0, 0, 1, 0, 0], indices: gltf.accessor('SCALAR', new Uint8Array([1, 2, 0])) }),
    'a stray index after the last triangle': (gltf) => gltf.mesh({ POSITION: TRIANGLE, indices: [0, 1, 2, 1] }),
    'interleaved floats': (gltf) => {
      const bufferView = gltf.view(new Float32Array([9, 0, 0, 0, 9, 1, 0, 0, 9, 0, 1, 0]), { byteStride: 16 });
      return gltf.mesh({
        POSITION: gltf.add('accessors', { bufferView, byteOffset: 4, componentType: 5126, type: 'VEC3', count: 3 }),
      });
    },
    'plain integers': (gltf) => gltf.mesh({ POSITION: new Int16Array(TRIANGLE) }),
    'normalized integers': (gltf) =>
      gltf.mesh({
        POSITION: gltf.accessor('VEC3', new Uint16Array(TRIANGLE.map((x) => 65535 * x)), { normalized: true }),
      }),
    'sparse values over an offset accessor': (gltf) => {
      const indices = { bufferView: gltf.view(new Uint8Array([2])), componentType: 5121 };
      const sparse = { count: 1, indices, values: { bufferView: gltf.view(new Float32Array([0, 1, 0])) } };
      return gltf.mesh({
        POSITION: gltf.accessor('VEC3', [9, 0, 0, 0, 1, 0, 0, 7, 7, 7], { byteOffset: 4, count: 3, sparse }),
      });
    },
    'sparse values over zeros': (gltf) => {
      const indices = { bufferView: gltf.view(new Uint16Array([1, 2])), componentType: 5123 };
      const sparse = { count: 2, indices, values: { bufferView: gltf.view(new Float32Array(TRIANGLE.slice(3))) } };
      return gltf.mesh({ POSITION: gltf.add('accessors', { componentType: 5126, type: 'VEC3', count: 3, sparse }) });
    },
  };
  test.each(Object.keys(forms))('%s give the same triangle', async (form) => {
    expect(worldCorners(await sceneOf(forms[form]).pose())).toEqual(TRIANGLE);
  });

  test('the lowest signed integer is -1', async () => {
    const normals = new Int8Array([-128, 0, 0, 0, -127, 0, 0, 0, 127]);
    const gltf = sceneOf((gltf) =>
      gltf.mesh({ POSITION: TRIANGLE, NORMAL: gltf.accessor('VEC3', normals, { normalized: true }) }),
    );
    expect(rounded(firstPrimitive(await gltf.pose()).normals)).toEqual([-1, 0, 0, 0, -1, 0, 0, 0, 1]);
  });

  test('RGB colours get alpha 1 beside RGBA colours', async () => {
    const gltf = sceneOf((gltf) =>
      gltf.mesh({ POSITION: TRIANGLE, COLOR_0: gltf.accessor('VEC3', Array(9).fill(0.5)) }),
    );
    const COLOR_0 = gltf.accessor('VEC4', new Uint8Array(12).fill(51), { normalized: true });
    gltf.node({ mesh: gltf.mesh({ POSITION: TRIANGLE, COLOR_0 }) });
    const colors = (await gltf.pose()).instances.map(({ mesh }) => rounded(mesh.primitives[0].colors).slice(8));
    expect(colors).toEqual([
      [0.5, 0.5, 0.5, 1],
      [0.2, 0.2, 0.2, 0.2],
    ]);
  });

  test('positions alone give a flat triangle with the default material', async () => {
    const scene = await sceneOf((gltf) => gltf.mesh()).pose();
    const { normals, tangents, uvs, material } = firstPrimitive(scene);
    expect([normals, tangents, uvs]).toEqual([undefined, undefined, []]);
    expect(scene.materials[material]).toMatchObject({ baseColor: [1, 1, 1], metallic: 1, roughness: 1 });
  });

  test.each([
    ['strip', 5, [0, 1, 2, 1, 3, 2]],
    ['fan', 6, [0, 1, 2, 0, 2, 3]],
  ])('a %s keeps its winding', async (_, mode, indices) => {
    const scene = await sceneOf((gltf) => gltf.mesh({ POSITION: QUAD.POSITION }, { mode })).pose();
    expect([...firstPrimitive(scene).indices]).toEqual(indices);
  });

  test('a NaN normal is zeroed with a warning', async () => {
    const warn = vi.fn();
    const model = await sceneOf((gltf) =>
      gltf.mesh({ POSITION: TRIANGLE, NORMAL: [0, 0, 1, NaN, NaN, NaN, 0, 0, 1] }),
    ).read({ warn });
    expect(rounded(firstPrimitive(model.pose()).normals)).toEqual([0, 0, 1, 0, 0, 0, 0, 0, 1]);
    expect(warn.mock.calls).toEqual([[expect.stringContaining('normals that are not finite')]]);
  });

  test("posing leaves the caller's document as it was", async () => {
    const gltf = sceneOf((gltf) =>
      gltf.mesh({ POSITION: TRIANGLE }, { targets: [{ POSITION: gltf.accessor('VEC3', TRIANGLE) }] }),
    );
    gltf.json.meshes[0].weights = [1];
    const document = await new NodeIO().readBinary(gltf.glb());
    const model = await modelOf(await assetFromDocument(document, 'document', { warn: vi.fn() }));
    expect(worldCorners(model.pose())).toEqual(TRIANGLE.map((x) => 2 * x));
    expect(
      document
        .getRoot()
        .listAccessors()
        .map((accessor) => rounded(accessor.getArray())),
    ).toEqual([TRIANGLE, TRIANGLE]);
  });
});

describe('compression', () => {
  async function compressed(extension: typeof EXTMeshoptCompression | typeof KHRDracoMeshCompression) {
    await MeshoptEncoder.ready;
    const dependencies = { 'draco3d.encoder': await draco.createEncoderModule(), 'meshopt.encoder': MeshoptEncoder };
    const io = new NodeIO().registerExtensions(ALL_EXTENSIONS).registerDependencies(dependencies);
    const document = await io.readBinary(sceneOf((gltf) => gltf.mesh(box([2, 2, 2]))).glb());
    document.createExtension(extension).setRequired(true);
    return Buffer.from(await io.writeBinary(document));
  }

  // Encoders reorder triangles and their corners, so triangles are compared by their centres.
  function centres(corners: number[]) {
    const sum = (at: number) => Math.round(corners[at] + corners[at + 3] + corners[at + 6]);
    return Array.from({ length: corners.length / 9 }, (_, at) =>
      [0, 1, 2].map((axis) => sum(9 * at + axis)).join(),
    ).sort();
  }

  test.each([
    ['KHR_draco_mesh_compression', KHRDracoMeshCompression],
    ['EXT_meshopt_compression', EXTMeshoptCompression],
    ['KHR_meshopt_compression', EXTMeshoptCompression],
  ])('%s gives the same box', async (name, extension) => {
    const glb = Buffer.from(
      (await compressed(extension)).toString('latin1').replaceAll(extension.EXTENSION_NAME, name),
      'latin1',
    );
    expect(glb.includes(name)).toBe(true);
    const model = await read(join(folderWith({ 'box.glb': glb }), 'box.glb'));
    const plain = await sceneOf((gltf) => gltf.mesh(box([2, 2, 2]))).pose();
    expect(centres(worldCorners(model.pose()))).toEqual(centres(worldCorners(plain)));
  });

  test.each([
    ['has no indices', (primitive) => delete primitive.indices],
    ['calls itself a strip', (primitive) => Object.assign(primitive, { mode: 5 })],
    [
      'leaves an attribute out',
      ({ extensions }) => Object.assign(extensions.KHR_draco_mesh_compression.attributes, { NORMAL: 0 }),
    ],
  ])('a Draco primitive that %s gives the triangles of its stream', async (_, change) => {
    const { json, binary } = openContainer(await compressed(KHRDracoMeshCompression), 'box.glb');
    change(json.meshes[0].primitives[0]);
    const changed = await Object.assign(new Gltf(), { json, binary }).pose();
    const plain = await sceneOf((gltf) => gltf.mesh(box([2, 2, 2]))).pose();
    expect(centres(worldCorners(changed))).toEqual(centres(worldCorners(plain)));
  });
});

describe('tangents', async () => {
  const png = await image(1, 1, [128, 128, 255]).png().toBuffer();
  async function normalMapped(geometry: Record<string, number[]>, texCoord = 0) {
    const gltf = new Gltf();
    return firstPrimitive(await gltf.wear({ normalTexture: { index: gltf.texture(png), texCoord } }, geometry).pose());
  }
  const everyVertex = (tangent: number[], count = 4) => Array(count).fill(tangent).flat();

  test('on an upright image the tangent points right and the bitangent up', async () => {
    expect(rounded((await normalMapped(QUAD)).tangents)).toEqual(everyVertex([1, 0, 0, 1]));
  });

  test("they follow the normal map's UV set", async () => {
    const { tangents } = await normalMapped({ ...QUAD, TEXCOORD_1: [1, 1, 0, 1, 0, 0, 1, 0] }, 1);
    expect(rounded(tangents)).toEqual(everyVertex([-1, 0, 0, -1]));
  });

  test("the file's own are kept, unless it has no normals", async () => {
    const TANGENT = everyVertex([0, 1, 0, -1]);
    expect(rounded((await normalMapped({ ...QUAD, TANGENT })).tangents)).toEqual(TANGENT);
    const { NORMAL, ...flat } = QUAD;
    expect(rounded((await normalMapped({ ...flat, TANGENT })).tangents)).toEqual(everyVertex([1, 0, 0, 1], 6));
  });

  test('they are finite when all UVs are equal', async () => {
    const { tangents } = await normalMapped({ ...QUAD, TEXCOORD_0: Array(8).fill(0.5) });
    expect(rounded(tangents).filter(Number.isFinite)).toHaveLength(16);
  });

  test('only materials that need them get them', async () => {
    expect(firstPrimitive(await new Gltf().wear({}).pose()).tangents).toBeUndefined();
    const brushed = new Gltf().wear({ extensions: { KHR_materials_anisotropy: { anisotropyStrength: 1 } } });
    expect(rounded(firstPrimitive(await brushed.pose()).tangents)).toEqual(everyVertex([1, 0, 0, 1]));
  });

  test('they match reference MikkTSpace on a curved sheet, and split only its mirror seam', async () => {
    const side = 9;
    const grid = Array.from({ length: side * side }, (_, at) => [(at % side) - 4, Math.floor(at / side)]);
    const sheet = {
      POSITION: grid.flatMap(([x, y]) => [x, y, Math.sin(x) + Math.cos(y)]),
      NORMAL: grid.flatMap(([x, y]) => normalize([-Math.cos(x), Math.sin(y), 1])),
      TEXCOORD_0: grid.flatMap(([x, y]) => [Math.abs(x) + 0.02 * y * y, -y]),
      indices: grid.flatMap(([x, y], at) =>
        x < 4 && y < 8 ? [at, at + 1, at + side, at + 1, at + side + 1, at + side] : [],
      ),
    };
    const byCorner = (values: ArrayLike<number> = [], size: number, indices: Iterable<number> = sheet.indices) =>
      new Float32Array([...indices].flatMap((vertex) => Array.from(values).slice(size * vertex, size * vertex + size)));
    // Blender, which bakes most normal maps, runs it with v pointing up.
    const upward = byCorner(sheet.TEXCOORD_0, 2).map((value, at) => (at % 2 ? 1 - value : value));
    const expected = generateTangents(byCorner(sheet.POSITION, 3), byCorner(sheet.NORMAL, 3), upward);
    const { tangents, positions, indices } = await normalMapped(sheet);
    expect([...byCorner(tangents, 4, indices)]).toEqual([...expected].map((value) => expect.closeTo(value, 3)));
    expect(byCorner(positions, 3, indices)).toEqual(byCorner(sheet.POSITION, 3));
    expect(positions.length / 3).toBe(side * side + side);
  });
});
