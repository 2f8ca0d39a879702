import { expect, test } from 'vitest';
import { PLAIN_LAYERS } from '../../src/scene/material.ts';
import { chiSquareOnSphere } from '../support/chi-square.ts';
import { eachDevice } from '../support/kernels.ts';
import { directionAt, distance, dot, evenInputs, flatTexture, probeOf, randomInputs } from './materials-probe.ts';

const volume = { attenuationColor: [1, 1, 1], attenuationDistance: Infinity };
const glass = { metallic: 0, transmission: 1, volume };
const everything = {
  metallic: 0.3,
  transmission: 0.4,
  diffuseTransmission: 0.4,
  clearcoat: 0.8,
  clearcoatRoughness: 0.35,
  sheenColor: [0.6, 0.6, 0.6],
  sheenRoughness: 0.5,
  anisotropy: 0.5,
};

const layers = (values) => ({ openPbr: { ...PLAIN_LAYERS, ...values } });

/** White, so that each should return all the light. */
const WHITE = {
  matte: { metallic: 0, specular: 0 },
  metal: {},
  plastic: { metallic: 0 },
  'dense plastic': { metallic: 0, ior: 2.2 },
  'faint plastic': { metallic: 0, ior: 1.15, specular: 0.5 },
  'half metal': { metallic: 0.5 },
  'specular-glossiness': { specularGlossiness: { specular: [0.5, 0.5, 0.5], glossiness: 0.5 } },
  'brushed metal': { anisotropy: 0.65, anisotropyRotationRadians: 0.7 },
  'fully brushed plastic': { metallic: 0, anisotropy: 1 },
  'smooth clearcoat': { metallic: 0, clearcoat: 1 },
  'rough clearcoat': { clearcoat: 1, clearcoatRoughness: 0.4 },
  'fine sheen': { metallic: 0, sheenColor: [1, 1, 1], sheenRoughness: 0.3 },
  'coarse sheen': { metallic: 0, sheenColor: [1, 1, 1], sheenRoughness: 0.9 },
  'thin glass': { metallic: 0, transmission: 1 },
  'solid glass': glass,
  water: { ...glass, ior: 1.33 },
  'diamond with weak reflections': { ...glass, ior: 2.4, specular: 0.3 },
  'dispersive glass': { ...glass, dispersion: 2 },
  'milky glass': { ...glass, transmission: 0.5 },
  paper: { metallic: 0, diffuseTransmission: 0.5 },
  'every thin lobe': everything,
  'every solid lobe': { ...everything, volume },
  'rough diffuse': { metallic: 0, specular: 0, ...layers({ diffuseRoughness: 1 }) },
  'rough diffuse under gloss': { metallic: 0, ...layers({ diffuseRoughness: 0.5 }) },
  'a dense coat that darkens': {
    metallic: 0,
    clearcoat: 1,
    clearcoatRoughness: 0.4,
    ...layers({ clearcoatIor: 2, clearcoatDarkening: 1 }),
  },
  'a brushed coat over brushed metal': {
    anisotropy: 0.6,
    clearcoat: 1,
    clearcoatRoughness: 0.4,
    ...layers({ clearcoatAnisotropy: 0.7 }),
  },
};

const tilted = {
  ...everything,
  baseColor: [0.8, 0.4, 0.1],
  roughness: 0.5,
  iridescence: 0.7,
  textures: { normal: flatTexture(190, 100, 230, 255), clearcoatNormal: flatTexture(90, 160, 240, 255) },
};
const FIT_CASES = [
  ...Object.entries(WHITE).map(([name, values], index) => ({
    name,
    material: { ...values, roughness: [0.3, 0.6, 1][index % 3] },
    theta: [50, 80, 15, 65][index % 4],
  })),
  {
    name: 'metal with a tinted edge',
    material: { roughness: 0.4, ...layers({ metalEdgeColor: [1, 0.5, 0.2] }) },
    theta: 75,
  },
  { name: 'polished metal', material: { roughness: 0.2 }, theta: 40 },
  { name: 'the roughest metal', material: { roughness: 1 }, theta: 0 },
  { name: 'glass from inside', material: { ...glass, roughness: 0.4 }, theta: 160 },
  { name: 'glass past the critical angle', material: { ...glass, roughness: 0.6 }, theta: 120 },
  { name: 'mapped normals', material: tilted, theta: 75 },
  { name: 'mapped normals on a solid', material: { ...tilted, volume }, theta: 125 },
];

eachDevice('BSDF sampling', (device) => {
  test.each(FIT_CASES)('$name is sampled by its density, at $theta degrees', async ({ material, theta }) => {
    const probe = probeOf(device(), [material]);
    const point = { wo: directionAt(theta, 200) };
    const [drawn] = await probe.sample([point], randomInputs(50_000, theta));
    const fit = await chiSquareOnSphere({
      samples: drawn.roughDirections(),
      pdfSolidAngle: async (directions) => (await probe.evaluate([point], directions))[0].evalPdfs(),
    });
    // The cases share one 1% chance of a false alarm.
    expect(fit.pValue, fit.worstCell).toBeGreaterThan(0.01 / FIT_CASES.length);
  });

  test.each(Object.entries(WHITE))('white %s vanishes in a furnace', async (_name, values) => {
    const materials = [0, 0.25, 0.5, 1].map((roughness) => ({ ...values, roughness }));
    const cases = materials.flatMap(({ roughness }, material) =>
      [0, 50, 82, 115, 160].map((theta) => ({ roughness, theta, material, wo: directionAt(theta, 20) })),
    );
    const results = await probeOf(device(), materials).sample(cases, evenInputs(4096));
    // These two are interpolated across more of the tables' axes.
    const tolerance = values.anisotropy || (values.volume && values.ior) ? 0.02 : 0.01;
    for (const [index, { roughness, theta }] of cases.entries()) {
      const error = distance(results[index].albedo(), [1, 1, 1]);
      expect.soft(error, `roughness ${roughness}, ${theta} degrees`).toBeLessThan(tolerance);
    }
  });

  test("OpenPBR's layers follow its formulas", async () => {
    const matte = { metallic: 0, specular: 0, baseColor: [0.5, 0.5, 0.5] };
    const probe = probeOf(device(), [
      { ...matte, clearcoat: 1, ...layers({ clearcoatDarkening: 1, clearcoatColor: [1, 0.5, 0] }) },
      { baseColor: [0.5, 0.5, 0.5], roughness: 0, ...layers({ metalEdgeColor: [1, 0.5, 0] }) },
      { ...matte, transmission: 1, ...layers({ transmissionColor: [1, 0.5, 0] }) },
      { ...matte, baseColor: [0.001, 0.001, 0.001], ...layers({ diffuseRoughness: 1 }) },
    ]);
    const grazing = directionAt((Math.acos(1 / 7) * 180) / Math.PI);
    const [coat, metal, pane] = await probe.sample(
      [{}, { material: 1, wo: grazing }, { material: 2 }],
      evenInputs(4096),
    );
    const trapped = 1 - 0.96 / 2.25;
    const under = (0.96 * 0.5 * (1 - trapped)) / (1 - 0.5 * trapped);
    expect(distance(coat.albedo(), [0.04 + under, 0.04 + under / 2, 0.04])).toBeLessThan(0.003);
    const schlick = 0.5 + 0.5 * (6 / 7) ** 5;
    expect(distance(metal.albedo(), [schlick, schlick / 2, 0])).toBeLessThan(0.003);
    expect(distance(pane.albedo(), [1, 0.5, 0])).toBeLessThan(0.01);
    // So dark a surface has only Fujii's single bounce. Straight back at 60 degrees, s / t is 1.5.
    const [back] = await probe.evaluate([{ material: 3, wo: directionAt(60) }], Float32Array.of(...directionAt(60), 0));
    expect(back.at(0).value[0] / ((0.001 * 0.5) / Math.PI)).toBeCloseTo(2.5 / (1.5 - 2 / (3 * Math.PI)), 2);
  });

  test('a film makes no energy', async () => {
    const materials = [{}, { metallic: 0 }, glass].flatMap((base) =>
      [0, 0.5].map((roughness) => ({ ...base, roughness, iridescence: 1, iridescenceIor: 1.8 })),
    );
    const points = materials.flatMap((_, material) =>
      [0, 60, 85].map((theta) => ({ material, wo: directionAt(theta) })),
    );
    for (const result of await probeOf(device(), materials).sample(points, evenInputs(4096))) {
      // The base gets what the film's strongest channel leaves.
      expect(Math.abs(Math.max(...result.albedo()) - 1)).toBeLessThan(0.01);
    }
  });

  test("a sample's weight is its value over its density, and both sides scatter alike", async () => {
    const probe = probeOf(device(), [tilted]);
    const wo = directionAt(60, 30);
    const [front, back] = await probe.sample([{ wo }, { wo: wo.map((x) => -x) }], evenInputs(8192));
    expect(distance(front.albedo(), back.albedo())).toBeLessThan(0.01);
    const live = front.all().filter(({ weight }) => weight[0] > 0);
    expect(live.length).toBeGreaterThan(6000);
    const errors = live.map(({ weight, value, pdf, evalPdf }) =>
      distance([...weight, 1], [...value.map((channel) => channel / pdf), evalPdf / pdf]),
    );
    expect(Math.max(...errors)).toBeLessThan(1e-3);
  });

  test('extreme materials, views and random numbers stay finite', async () => {
    const extremes = [
      ...Object.values(WHITE),
      { ...glass, ior: 1 },
      { ...glass, ior: 0 },
      { ...glass, ior: 1.002, dispersion: 20 },
      { ...glass, baseColor: [0, 0, 0], specular: 0 },
      { ...glass, volume: { attenuationColor: [0, 0, 1], attenuationDistance: 1e-30 } },
      { metallic: 0, ior: 1 },
      { metallic: 0, ior: 0 },
      { metallic: 0, specular: 0, baseColor: [0, 0, 0] },
      { unlit: true },
      { sheenColor: [1, 1, 1], sheenRoughness: 0 },
      { iridescence: 1, iridescenceIor: 1, iridescenceThicknessNm: [0, 1e5] },
      { ...tilted, textures: { normal: flatTexture(128, 128, 128, 255), anisotropy: flatTexture(128, 128, 255, 255) } },
      { ...tilted, volume, normalScale: 0, textures: { normal: flatTexture(0, 0, 0, 0) } },
    ];
    const materials = extremes.flatMap((values) => [0, 0.032, 1].map((roughness) => ({ ...values, roughness })));
    const views = [
      { wo: [0, 0, 1] },
      { wo: [0, 0, -1], tangent: [0, 0, 0, 0] },
      { wo: [1, 0, 0] },
      { wo: directionAt(30), color: [-1, 3, 1, 1] },
      { wo: directionAt(90.001), tangent: [0, 0, 1, 1] },
      { wo: directionAt(80), normal: directionAt(85, 180) },
    ];
    const ends = [0, 0.5, 1 - 2 ** -24];
    const inputs = ends.flatMap((x) => ends.flatMap((y) => ends.flatMap((z) => [x, y, z, 0])));
    const points = materials.flatMap((_, material) => views.map((view) => ({ ...view, material })));
    const probe = probeOf(device(), materials);
    const drawn = await probe.sample(points, Float32Array.from(inputs));
    const evaluated = await probe.evaluate(points, Float32Array.of(-1, 0, 0, 0, 1, 0, 0, 0, 0, 0, 1, 0, 0, 0, -1, 0));
    for (const [index, point] of points.entries()) {
      const isSound = ({ wi, weight, pdf, value, evalPdf, transmittance, isBlack }) =>
        [...weight, pdf, ...value, evalPdf, ...transmittance].every((x) => x >= 0 && x < Infinity) &&
        (Math.max(...weight) === 0 || (!isBlack && Math.abs(dot(wi, wi) - 1) < 2e-3));
      const fault = [...drawn[index].all(), ...evaluated[index].all()].find((result) => !isSound(result));
      expect(fault, JSON.stringify([point, materials[point.material]])).toBeUndefined();
    }
  });

  test('a mirror with a steep normal map has no black patches and takes no light from behind', async () => {
    // 60 degrees toward -x.
    const textures = { normal: flatTexture(17, 128, 191, 255) };
    const points = [0, 45, 70, 89].flatMap((theta) => [0, 90, 180].map((phi) => ({ wo: directionAt(theta, phi) })));
    for (const result of await probeOf(device(), [{ roughness: 0, textures }]).sample(points, evenInputs(1))) {
      expect(distance(result.at(0).weight, [1, 1, 1])).toBeLessThan(1e-5);
      expect(result.at(0).wi[2]).toBeGreaterThan(0);
    }
    const rough = probeOf(device(), [{ metallic: 0.5, roughness: 0.5, textures }]);
    for (const result of await rough.evaluate(points, Float32Array.of(...directionAt(95, 180), 0))) {
      expect(result.at(0).value).toEqual([0, 0, 0]);
    }
  });

  test.each([
    ['plastic', { metallic: 0, roughness: 0.5, baseColor: [0.8, 0.2, 0.1] }],
    ['coated solid glass', { ...glass, roughness: 0.5, clearcoat: 1 }],
    ['a thin sheet', { metallic: 0, roughness: 0.5, transmission: 0.5, diffuseTransmission: 0.5, ior: 1.3 }],
  ])("a kernel cut down to a scene's lobes scatters %s as the full one does", async (_name, material) => {
    const points = [{ wo: directionAt(55) }];
    const [[full], [lean]] = await Promise.all(
      [false, true].map((specialize) => probeOf(device(), [material], { specialize }).sample(points, evenInputs(256))),
    );
    const summary = (result) => result.all().flatMap(({ wi, weight }) => [...wi, ...weight]);
    expect(distance(summary(full), summary(lean))).toBeLessThan(1e-3);
  });
});
