import { expect, test } from 'vitest';
import { dot, length, normalize, subtract } from '../../src/scene/matrix.ts';
import { chiSquareOnSphere } from '../support/chi-square.ts';
import { eachDevice } from '../support/kernels.ts';
import {
  eachDirection,
  findLights,
  irradiance,
  lightScene,
  nearlyGreatest,
  sampledDirections,
  sampleLights,
  seededRandom,
} from '../support/lights.ts';

const white = { name: '', color: [1, 1, 1] };
const point = (positionWorld, more = {}) => ({ ...white, type: 'point', positionWorld, intensityCandela: 1, ...more });
const spot = (positionWorld, directionWorld) =>
  point(positionWorld, { type: 'spot', directionWorld, innerConeRadians: 0.2, outerConeRadians: 0.6 });
const sun = (directionWorld, more = {}) => ({
  ...white,
  type: 'directional',
  directionWorld,
  illuminanceLux: 1,
  ...more,
});
/** It shines down. */
const panel = (positionWorld, half) => ({
  ...white,
  type: 'area',
  positionWorld,
  halfWidthWorld: [half, 0, 0],
  halfHeightWorld: [0, 0, half],
  luminanceNits: 1,
});

function punctualIrradiance(lamp, { position, normal }) {
  const offset = subtract(lamp.positionWorld, position);
  const wi = normalize(offset);
  let cone = 1;
  if (lamp.type === 'spot') {
    const outer = Math.cos(lamp.outerConeRadians);
    const fade = (1 - outer) * (1 - lamp.innerConeRadians / lamp.outerConeRadians);
    const within = Math.min(1, Math.max(0, (-dot(wi, lamp.directionWorld) - outer) / fade));
    cone = within * within * (3 - 2 * within);
  }
  return (lamp.intensityCandela * cone * Math.max(0, dot(wi, normal))) / length(offset) ** 2;
}

/** Below the centre of a square of radiance 1 whose half side is `ratio` times its height. */
function squareIrradiance(ratio) {
  const sine = ratio / Math.hypot(1, ratio);
  return 4 * sine * Math.atan(sine);
}

eachDevice('lamps', (device) => {
  const measure = async (lamps, receiver = {}, count = 4096) =>
    irradiance(await sampleLights(device(), lightScene({ lamps }), receiver, count), receiver.normal);

  test.each([
    ['1 cd at 1 m', [point([0, 1, 0])], 1],
    ['1 cd at 2 m', [point([0, 2, 0])], 1 / 4],
    ['1 cd at half its range', [point([0, 1, 0], { range: 2 })], 15 / 16],
    ['1 cd out of range', [point([0, 3, 0], { range: 2 })], 0],
    ['a lamp at the receiver itself', [point([0, 0, 0])], 0],
    ['a lamp of 0 cd', [point([0, 1, 0], { intensityCandela: 0 })], 0],
    ['a spot, at its inner angle', [spot([0, 1, 0], [Math.sin(0.2), -Math.cos(0.2), 0])], 1],
    ['a spot, at its outer angle', [spot([0, 1, 0], [Math.sin(0.6), -Math.cos(0.6), 0])], 0],
    ['1 lux', [sun([0, -1, 0])], 1],
    ['1 lux from a wide disc', [sun([0, -1, 0], { angularRadiusRadians: 0.5 })], 1],
    ['1 lux from a tiny disc', [sun([0, -0.6, 0.8], { angularRadiusRadians: 2e-4 })], 0.6],
    ['a square', [panel([0, 2, 0], 1)], squareIrradiance(0.5)],
    ['the back of a square', [panel([0, -2, 0], 1)], 0],
    ['no lamps', [], 0],
    [
      'one of each, and two suns',
      [
        point([0, 2, 0]),
        spot([0, 1, 0], [0, -1, 0]),
        panel([0, 2, 0], 1),
        sun([0, -1, 0]),
        sun([0.8, -0.6, 0], { angularRadiusRadians: 0.1 }),
      ],
      0.25 + 1 + squareIrradiance(0.5) + 1.6,
    ],
  ])('%s gives its irradiance', async (_, lamps, expected) => {
    expect((await measure(lamps)).mean).toBeCloseTo(expected, 2.3);
  });

  test('a receiver that transmits is lit from behind', async () => {
    const scene = lightScene({ lamps: [point([0, -1, 0]), sun([0, 1, 0])] });
    expect(irradiance(await sampleLights(device(), scene, { transmits: true }, 4096), [0, -1, 0]).mean).toBeCloseTo(
      2,
      2,
    );
  });

  test('no point or spot lamp that reaches a receiver is ruled out', async () => {
    const random = seededRandom(11);
    const anywhere = () => [8 * random() - 4, 8 * random() - 4, 8 * random() - 4];
    for (const makeLamp of [() => spot(anywhere(), normalize(anywhere())), () => point(anywhere())]) {
      const lamps = Array.from({ length: 60 }, makeLamp);
      const scene = lightScene({ lamps });
      for (let trial = 0; trial < 8; trial++) {
        const receiver = { position: anywhere(), normal: normalize(anywhere()) };
        const expected = lamps.reduce((sum, lamp) => sum + punctualIrradiance(lamp, receiver), 0);
        const { mean } = irradiance(await sampleLights(device(), scene, receiver, 16_384), receiver.normal);
        expect(Math.abs(mean - expected)).toBeLessThanOrEqual(0.005 * expected);
      }
    }
  });

  test('ten thousand lamps cost little more noise than ten', async () => {
    const noise = async (count) => {
      const random = seededRandom(3);
      const across = () => 3 * Math.sqrt(count) * (random() - 0.5);
      const lamps = Array.from({ length: count }, () =>
        point([across(), 2 + random(), across()], { intensityCandela: 1 + random() }),
      );
      const scene = lightScene({ lamps });
      let sum = 0;
      for (let trial = 0; trial < 16; trial++) {
        sum += irradiance(
          await sampleLights(device(), scene, { position: [across(), 0, across()] }, 1024),
        ).relativeVariance;
      }
      return sum / 16;
    };
    // Picking by power alone would give about 1 and 1,000.
    expect(await noise(10)).toBeLessThan(0.5);
    expect(await noise(10_000)).toBeLessThan(2);
  });

  test('squares and discs pass chi-square against the density that MIS uses', async () => {
    const discs = [
      sun([0.8, -0.6, 0], { angularRadiusRadians: 0.3 }),
      sun([0, -0.6, 0.8], { angularRadiusRadians: 0.2 }),
    ];
    const squares = [-4, -2, 0, 2, 4].map((x) => panel([x, 2, 1.5], 0.5));
    const scene = lightScene({ lamps: [...discs, ...squares] });
    const samples = await sampleLights(device(), scene, {}, 16_384, 'independent');
    const pdfs = async (rays) => (await findLights(device(), scene, {}, rays)).map((found) => found.misPdf);
    const fit = await chiSquareOnSphere({
      samples: sampledDirections(samples),
      pdfSolidAngle: (directions) => pdfs(eachDirection(directions).map((wi) => ({ wi }))),
    });
    expect(fit.pValue, fit.worstCell).toBeGreaterThan(0.002);
    const found = await pdfs(samples.map(({ wi }) => ({ wi })));
    expect(nearlyGreatest(samples.map((sample, k) => Math.abs(sample.misPdf / found[k] - 1)))).toBeLessThan(0.001);
  });

  test('a surface hides the square behind it, and the camera sees no disc', async () => {
    const scene = lightScene({ lamps: [panel([0, 2, 0], 1), sun([-1, 0, 0], { angularRadiusRadians: 0.1 })] });
    const rays = [{ wi: [0, 1, 0], distance: 1.9 }, { wi: [0, 1, 0], distance: 2 }, { wi: [1, 0, 0] }];
    const [hidden, flush, disc] = await findLights(device(), scene, {}, rays);
    expect([hidden.radiance, flush.radiance, disc.seen[0]]).toEqual([0, 1, 0]);
    expect(disc.radiance).toBeCloseTo(1 / (Math.PI * Math.sin(0.1) ** 2), 3);
  });
});
