import { expect, test } from 'vitest';
import { Gltf } from '../support/gltf.ts';

const SKIN = { KHR_materials_diffuse_transmission: { diffuseTransmissionFactor: 1 } };
const VOLUME = { thicknessFactor: 1, attenuationDistance: 0.5, attenuationColor: [-1, -2, -3].map(Math.exp) };
const COLOR = { multiscatterColor: [1, 0.5, 0] };

function solid(scatter, volume = VOLUME, surface = SKIN) {
  const gltf = new Gltf();
  gltf.json.extensionsUsed = gltf.json.extensionsRequired = ['KHR_materials_volume_scatter'];
  gltf.add('materials', {});
  return gltf.wear({ extensions: { ...surface, KHR_materials_volume: volume, KHR_materials_volume_scatter: scatter } });
}

const mediumOf = async (gltf, options?) => (await gltf.read(options)).pose().materials[1].subsurface;
const near = (values) => values.map((value) => expect.closeTo(value, 3));

test.each(['multiscatterColor', 'multiscatterColorFactor'])('%s splits the attenuation', async (name) => {
  // A multiple-scattering albedo of 0.5 takes a single-scattering one of 0.9117.
  expect(await mediumOf(solid({ [name]: [1, 0.5, 0], scatterAnisotropy: 0.3 }))).toEqual({
    scattering: near([2, 4 * 0.9117, 0]),
    absorption: near([0, 4 * 0.0883, 6]),
    anisotropy: 0.3,
  });
});

test.each([
  ['a colour', solid({})],
  ['thickness', solid(COLOR, { ...VOLUME, thicknessFactor: 0 })],
  ['attenuation', solid(COLOR, { thicknessFactor: 1 })],
  ['transmission', solid(COLOR, VOLUME, {})],
])('without %s nothing scatters', async (_, gltf) => {
  expect(await mediumOf(gltf)).toBeUndefined();
});

test('black attenuation stays finite', async () => {
  const { scattering, absorption } = await mediumOf(solid(COLOR, { ...VOLUME, attenuationColor: [0, 0, 0] }));
  expect([...scattering, ...absorption].every(Number.isFinite)).toBe(true);
});

test('a texture is named in a warning, and never read', async () => {
  const gltf = solid({ ...COLOR, multiscatterColorTexture: { index: 0 } });
  gltf.texture('absent.png');
  const warnings = [];
  expect(await mediumOf(gltf, { warn: (message) => warnings.push(message) })).toBeDefined();
  expect(warnings).toEqual([expect.stringContaining('/materials/1: multiscatterColorTexture')]);
});

test('a colour that is not one is refused with its place', async () => {
  await expect(solid({ multiscatterColor: 'red' }).read()).rejects.toThrow(/volume_scatter\/multiscatterColor/);
});
