import { expect, test } from 'vitest';
import { createMaterial } from '../../src/scene/material.ts';
import { compose } from '../../src/scene/matrix.ts';
import { pointCloud } from '../../src/scene/strands.ts';
import { exposedScene } from '../../src/stage/shutter.ts';
import { bulb, DARK, expectNear, orthographic, square, sun } from '../support/render.ts';
import { emitter, integrate, lambert, placed, QUAD, SPHERE, sceneOf } from '../support/scenes.ts';

const BLACK = lambert([0, 0, 0]);
const WHITE = lambert([1, 1, 1]);

/** One mesh for all poses, as a model gives. */
function once(geometry) {
  let mesh;
  return (material) => (mesh ??= geometry(material));
}

const turned = (radians, [x, y], size) =>
  compose(
    [x * Math.cos(radians) - y * Math.sin(radians), x * Math.sin(radians) + y * Math.cos(radians), 0],
    [0, 0, Math.sin(radians / 2), Math.cos(radians / 2)],
    size,
  );

function sheet(cells, move) {
  const { POSITION, indices } = square(cells);
  const positions = Float32Array.from(POSITION, (value, at) => move(value, at % 3));
  return (material) => ({
    name: '',
    primitives: [{ positions, indices: Uint32Array.from(indices), uvs: [], material }],
  });
}

export function keyTests() {
  test('a slide takes two keys, a turn many, and what holds still none', () => {
    const quad = once(QUAD);
    const scene = exposedScene(
      (time) =>
        sceneOf([
          [quad, BLACK, placed(1, [time, 0, 0])],
          [quad, BLACK, turned(Math.PI * time, [0, 0], [1, 1, 1])],
          [quad, BLACK],
        ]),
      0,
      1,
    );
    expect(scene.instances.map(({ motion }) => motion?.worldFromObject?.length)).toEqual([2, 65, undefined]);
  });

  test('a wheel that makes whole turns between the first poses is not taken to stand still', () => {
    const quad = once(QUAD);
    const scene = exposedScene((time) => sceneOf([[quad, BLACK, turned(8 * Math.PI * time, [0, 0], [1, 1, 1])]]), 0, 1);
    expect(scene.instances[0].motion?.worldFromObject?.length).toBe(257);
  });
}

export function motionTests(shoot) {
  const blurred = (poseAt, options = {}) => {
    const scene = exposedScene(poseAt, 0, 1);
    return shoot(scene, { samples: 256, ...options, ...(scene.camera && { camera: scene.camera }) });
  };
  const cover = (picture, rectangle?) => 1 - picture.mean(0, rectangle);
  /** A strip 0.5 wide whose centre goes from -0.5 to 0.5 covers x for this share of the time. */
  const ramp = Array.from({ length: 16 }, (_, x) => Math.max(0, Math.min(0.5, 0.75 - Math.abs((x + 0.5) / 8 - 1))));
  const columns = (picture) => ramp.map((_, x) => cover(picture, [x, 0, 1, 16]));

  test('an instance, its vertices and the camera smear alike', async () => {
    const quad = once(QUAD);
    const strip = (x) => placed([0.25, 2, 1], [x, 0, 0]);
    const poses = [
      (time) => sceneOf([[quad, BLACK, strip(time - 0.5)]]),
      (time) => sceneOf([[sheet(5, (value, axis) => [0.25 * value + time - 0.5, 2 * value, 0][axis]), BLACK]]),
      (time) => sceneOf([[quad, BLACK, strip(0)]], { camera: orthographic([time - 0.5, 0, 5], [time - 0.5, 0, 0], 2) }),
    ];
    for (const poseAt of poses) expectNear(columns(await blurred(poseAt)), ramp, 0.015);
  });

  test.each([0, 0.01])('tracing phase by phase changes no bit, with a threshold of %s', async (noiseThreshold) => {
    const poseAt = (time) =>
      sceneOf([[sheet(190, (value, axis) => [0.25 * value + time - 0.5, 2 * value, 0][axis]), BLACK]]);
    const inPhases = await blurred(poseAt, { samples: 203, noiseThreshold });
    // A time limit keeps the samples in their own order.
    const inOrder = await blurred(poseAt, { samples: 203, noiseThreshold, timeLimitSeconds: 1e6 });
    expect(inPhases.rgba).toEqual(inOrder.rgba);
    expectNear(columns(inPhases), ramp, 0.03);
  });

  test.each([
    ['an exact sphere', once(SPHERE), true],
    [
      'a point',
      once((material) => ({
        name: '',
        primitives: [{ ...pointCloud({ positions: new Float32Array(3) }, 1), material }],
      })),
      true,
    ],
    ['a deforming point', undefined, false],
  ])('%s that goes half round follows its arc', async (_, geometry, isRigid) => {
    const at = (time) => turned(Math.PI * time, [0.7, 0], [0.2, 0.2, 0.2]);
    const { strands } = pointCloud({ positions: new Float32Array(3) }, 0.2);
    const cloud = (time) => (material) => ({
      name: '',
      primitives: [
        {
          positions: Float32Array.from(at(time).slice(12, 15)),
          indices: new Uint32Array(0),
          uvs: [],
          strands,
          material,
        },
      ],
    });
    const picture = await blurred((time) => sceneOf([isRigid ? [geometry, BLACK, at(time)] : [cloud(time), BLACK]]));
    expectNear(4 * cover(picture), Math.PI * 0.2 ** 2, 0.004);
    expect(cover(picture, [5, 6, 6, 10])).toBe(0);
    expectNear(cover(picture, [7, 2, 2, 1]), (2 * Math.asin(0.2 / 0.7)) / Math.PI, 0.025);
  });

  test('many movers are found in every span, beside a large world', async () => {
    const quad = once(QUAD);
    const wall = once(sheet(48, (value, axis) => (axis === 2 ? -1 : value)));
    const movers = (time) =>
      Array.from({ length: 16 }, (_, row) => [
        quad,
        BLACK,
        placed([0.25, 1 / 16, 1], [time - 0.5, (row - 7.5) / 8, 0]),
      ]);
    const picture = await blurred((time) => sceneOf([[wall, createMaterial({ unlit: true })], ...movers(time)]), {
      environment: DARK,
    });
    expectNear(columns(picture), ramp, 0.015);
  });

  test('what is there for a part of the time covers that part', async () => {
    const quad = once(QUAD);
    const picture = await blurred((time) => sceneOf([[quad, BLACK]], time > 0.7 ? {} : { instances: [] }));
    expectNear(cover(picture), 0.3, 0.01);
  });

  test('a turning or bending surface casts no shadow on itself', async () => {
    const quad = once(QUAD);
    const options = { environment: DARK, lamps: [sun([0, 0, -1])], maxBounces: 0, samples: 16 };
    const spinning = await blurred(
      (time) => sceneOf([[quad, WHITE, turned(3 * time, [0.1, 0], [30, 20, 1])]]),
      options,
    );
    expectNear(spinning.values(), 1, 1e-3);
    const bent = await blurred(
      (time) => sceneOf([[sheet(3, (value, axis) => (axis === 2 ? time * time : (3 + time) * value)), WHITE]]),
      options,
    );
    expectNear(bent.values(), 1, 1e-3);
  });

  test('lamps and emitters light from where they are', async () => {
    const [quad, ball] = [once(QUAD), once(SPHERE)];
    const options = {
      environment: DARK,
      camera: orthographic([0, -3, 0.5], [0, 0, 0], 0.001),
      maxBounces: 0,
      samples: 16,
    };
    // It rises from below the floor's horizon.
    const place = (time) => [1, 0, 3 * time - 1];
    const expected = integrate(1 / 3, 1, (time) => place(time)[2] / Math.hypot(...place(time)) ** 3) / Math.PI;
    const floor = [quad, WHITE, placed(0.1)];
    const byLamp = await blurred((time) => sceneOf([floor], { lamps: [bulb(place(time), 1)] }), options);
    const glowing = emitter(1 / (Math.PI * 0.01 ** 2));
    const byBall = await blurred((time) => sceneOf([floor, [ball, glowing, placed(0.01, place(time))]]), options);
    expectNear([byLamp.mean(), byBall.mean()], expected, 0.02 * expected);
    const bySun = await blurred(
      (time) => sceneOf([floor], { lamps: [sun([Math.sin(time), 0, -Math.cos(time)])] }),
      options,
    );
    expectNear(bySun.mean(), Math.sin(1), 0.005);
  });
}
