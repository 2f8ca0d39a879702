import { expect, test } from 'vitest';
import { eachDevice } from '../support/kernels.ts';
import { directionAt, distance, evenInputs, probeOf } from './materials-probe.ts';

const solid = (ior, attenuationColor = [1, 1, 1], values = {}) => ({
  metallic: 0,
  roughness: 0,
  transmission: 1,
  ior,
  volume: { attenuationColor, attenuationDistance: 2 },
  ...values,
});
const OUTSIDE = [0, 0, 0, 0];
const sine = ([x, y]) => Math.hypot(x, y);

/** Takes a ray through parallel faces, each `+material` to enter or `-material` to leave, counted from 1. */
async function pass(probe, faces, { theta = 40, u = 0.9 } = {}) {
  let [wo, interior] = [directionAt(theta), OUTSIDE];
  const steps = [];
  for (const face of faces) {
    const point = { wo, interior, material: Math.abs(face) - 1, geometricNormal: [0, 0, Math.sign(face)] };
    const step = (await probe.sample([point], Float32Array.of(0.5, 0.5, u, 0)))[0].at(0);
    expect(step.isTransmission).toBe(true);
    [wo, interior] = [step.wi.map((x) => -x), step.interior];
    // By Snell's law, the IOR of the medium that the ray is now in.
    steps.push({ ...step, ior: sine(directionAt(theta)) / sine(wo) });
  }
  return steps;
}

async function expectIors(probe, faces, iors) {
  const steps = await pass(probe, faces);
  expect(steps.map(({ ior }) => ior)).toEqual(iors.map((ior) => expect.closeTo(ior, 4)));
  expect(steps.at(-1).interior).toEqual(OUTSIDE);
  return steps;
}

eachDevice('solids', (device) => {
  test('a slab refracts, absorbs by distance and tints a ray once', async () => {
    const probe = probeOf(device(), [solid(1.5, [0.25, 1, 0], { baseColor: [1, 0.25, 0.25], specular: 0 })]);
    const [inside, outside] = await expectIors(probe, [1, -1], [1.5, 1]);
    expect(distance(inside.weight, [1, 0.5, 0.5])).toBeLessThan(1e-5);
    expect(distance(inside.transmittance, [0.5, 1, 0])).toBeLessThan(1e-5);
    expect(outside.transmittance).toEqual([1, 1, 1]);
  });

  test('past the critical angle everything is reflected, even with no specular', async () => {
    const probe = probeOf(device(), [solid(1.5), solid(1.5, [1, 1, 1], { specular: 0 })]);
    const points = [0, 1].map((material) => ({ material, wo: directionAt(137) }));
    for (const drawn of await probe.sample(points, evenInputs(64))) {
      expect(
        distance(
          drawn.albedo((z) => z < 0),
          [1, 1, 1],
        ),
      ).toBeLessThan(1e-5);
    }
  });

  test('nested solids refract by the ratio of their IORs, and the innermost absorbs', async () => {
    const probe = probeOf(device(), [solid(1.5, [0.25, 1, 1]), solid(1.33, [1, 0.25, 1]), solid(1)]);
    const steps = await expectIors(probe, [1, 2, 3, -3, -2, -1], [1.5, 1.33, 1, 1.33, 1.5, 1]);
    expect(distance(steps[3].transmittance, [1, 0.5, 1])).toBeLessThan(1e-5);
    expect(distance(steps[4].transmittance, [0.5, 1, 1])).toBeLessThan(1e-5);
  });

  test('a liquid may overlap the wall of its glass', async () => {
    await expectIors(
      probeOf(device(), [solid(1.5), solid(1.33)]),
      [1, 2, -1, 1, -2, -1],
      [1.5, 1.33, 1.33, 1.5, 1.5, 1],
    );
  });

  test('a solid inside another of the same IOR is invisible, even if it is rough', async () => {
    const probe = probeOf(device(), [solid(1.5), solid(1.5, [1, 1, 1], { roughness: 0.5 })]);
    const steps = await expectIors(probe, [1, 2, -2, -1], [1.5, 1.5, 1.5, 1]);
    const [drawn] = await probe.sample(
      [{ material: 1, wo: directionAt(70), interior: steps[0].interior }],
      evenInputs(64),
    );
    expect(drawn.all().every(({ wi, weight }) => wi[2] < 0 && distance(weight, [1, 1, 1]) < 1e-5)).toBe(true);
  });

  test('a few kinds of solid nest eight deep', async () => {
    const iors = [1.1, 1.2, 1.3, 1.4, 1.5, 1.6, 1.7, 1.8];
    const materials = iors.map((ior) => solid(ior));
    const faces = iors.map((_, index) => index + 1);
    const inAndOut = [...faces, ...faces.toReversed().map((face) => -face)];
    const probe = probeOf(device(), materials, { specialize: true });
    await expectIors(probe, inAndOut, [...iors, ...iors.toReversed().slice(1), 1]);
  });

  test('a path that starts inside a solid refracts on its way out', async () => {
    const [step] = await pass(probeOf(device(), [solid(1.5)]), [-1], { theta: 20 });
    expect(step.ior).toBeCloseTo(1 / 1.5, 4);
    expect(step.interior).toEqual(OUTSIDE);
  });

  test('diffuse transmission enters a volume', async () => {
    const wax = solid(1.5, [0.25, 1, 1], { transmission: 0, diffuseTransmission: 1 });
    const [drawn] = await probeOf(device(), [wax]).sample([{}], Float32Array.of(0.5, 0.5, 0.9, 0));
    expect(distance(drawn.at(0).transmittance, [0.5, 1, 1])).toBeLessThan(1e-5);
  });

  test("dispersion spreads each channel to its wavelength's IOR, and a path keeps its wavelength", async () => {
    const [ior, abbeNumber] = [1.6, 10];
    const probe = probeOf(device(), [solid(ior, [1, 1, 1], { dispersion: 20 / abbeNumber })]);
    const wo = directionAt(40);
    const refracted = (await probe.sample([{ wo }], evenInputs(2048)))[0].all().filter((s) => s.isTransmission);
    for (const [channel, wavelengthNm] of [615, 540, 463].entries()) {
      const total = (of) => refracted.reduce((sum, drawn) => sum + drawn.weight[channel] * of(drawn), 0);
      const expected = ior + ((ior - 1) / abbeNumber) * (523655 / wavelengthNm ** 2 - 1.5168);
      expect(total(({ wi }) => sine(wo) / sine(wi)) / total(() => 1)).toBeCloseTo(expected, 2);
    }
    const [entered, left] = await pass(probe, [1, -1], { u: 0.2 });
    expect(entered.ior).toBeGreaterThan(1.63);
    expect(left.ior).toBeCloseTo(1, 4);
    expect(distance(left.weight, [1, 1, 1])).toBeLessThan(1e-5);
  });
});
