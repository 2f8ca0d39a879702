// Lamps with a size or a profile, panoramas and floors, against closed forms.
import { expect, test } from 'vitest';
import { readIes } from '../../src/formats/ies.ts';
import { degrees } from '../../src/scene/angles.ts';
import { aimBeam } from '../../src/scene/beam.ts';
import { lookAt } from '../../src/scene/matrix.ts';
import { PANORAMA } from '../../src/scene/projection.ts';
import { projectorOf } from '../../src/scene/projector.ts';
import { iesText } from '../support/ies.ts';
import {
  bulb,
  DARK,
  eachTracer,
  expectNear,
  glow,
  LEVEL,
  Model,
  matte,
  metal,
  orthographic,
  sized,
  square,
} from '../support/render.ts';

const floor = (material) => new Model().put(square(), material, { ...sized(50), rotation: LEVEL });
const fromAbove = (height) => orthographic([0, 9, 0], [0, 0, 0], height);

/** Red and green are a texel's own u and v. */
const RAMP = (() => {
  const [width, height] = [128, 64];
  const texel = (at) => [((at % width) + 0.5) / width, (Math.floor(at / width) + 0.5) / height, 1];
  const rgb = Float32Array.from(Array.from({ length: width * height }, (_, at) => texel(at)).flat());
  return { tint: [1, 1, 1], map: { width, height, rgb }, rotationRadians: 0 };
})();
const rampAt = ([x, y, z]) => [0.5 + Math.atan2(z, x) / (2 * Math.PI), Math.atan2(Math.hypot(x, z), y) / Math.PI];

eachTracer('a shot', (shoot, device) => {
  const lit = { environment: DARK, maxBounces: 0 };
  const ball = { ...bulb([0, 2, 0], 8), radius: 1 };
  const candelaAt = (down, around) => 10 - down / 10 + Math.min(around, 3 * (360 - around)) / 30;
  const text = iesText([0, 20, 90], [0, 90, 270, 360], candelaAt);
  const profile = readIes(new TextEncoder().encode(text), 'lamp.ies', expect.unreachable);
  const measured = { ...bulb([0, 2, 0], profile.peakCandela), beam: aimBeam(profile, [0, -1, 0]) };
  // Black, so that the scenes of lamps share their kernels.
  const off = [ball, measured].map((lamp) => ({ ...lamp, color: [0, 0, 0] }));

  test('a ball lights a floor as a point does, and a mirror shows its disc', async () => {
    const options = { ...lit, lamps: [ball, ...off], samples: 256 };
    const matteFloor = await shoot(floor(matte()), { ...options, camera: fromAbove(0.01) });
    expectNear(matteFloor.mean(), 8 / 4 / Math.PI, 0.005);
    const mirror = await shoot(floor(metal(0)), { ...options, camera: fromAbove(4) });
    expectNear([mirror.at(8, 8)[0], mirror.mean()], [8 / Math.PI, 8 / 16], 0.01);
  });

  test('a profile gives its candela in each direction', async () => {
    const picture = await shoot(floor(matte()), {
      ...lit,
      lamps: [measured, ...off],
      camera: fromAbove(8),
      filter: 'center',
    });
    const expected = picture.values().map((_, at) => {
      const [x, z] = [at % 16, at >> 4].map((pixel) => (pixel - 7.5) / 2);
      const candela = candelaAt(degrees(Math.atan2(Math.hypot(x, z), 2)), (degrees(Math.atan2(-z, x)) + 360) % 360);
      return (candela * 2) / Math.hypot(x, 2, z) ** 3 / Math.PI;
    });
    expectNear(picture.values(), expected, 2e-3);
  });

  const speck = () => new Model().put(square(), matte(), sized(1e-3, [0, 500, 0]));
  const ground = { centerWorld: [0, 0, 0], fadeStartRadius: 100, fadeEndRadius: 200 };
  const dome = { height: 3, radius: 30 };
  const onDome = { environment: RAMP, filter: 'center', samples: 1, ground: { ...ground, dome } };

  test('a panorama has the view direction at its centre, and right on its right', async () => {
    // From where the map was taken, the dome changes nothing.
    const camera = { ...PANORAMA, worldFromCamera: lookAt([0, 3, 0], [1, 3, 0]) };
    const picture = await shoot(speck(), { ...onDome, camera });
    expectNear(
      picture.values(0),
      picture.values().map((_, at) => ((at % 16) + 0.5) / 16),
      0.003,
    );
    expectNear(
      picture.values(1),
      picture.values().map((_, at) => ((at >> 4) + 0.5) / 16),
      0.003,
    );
    const projector = projectorOf(camera, picture);
    expectNear(projector.point([0, 4, 1]), [12, 4], 1e-9);
    expectNear(projector.directionAt([12, 4]), [0, Math.SQRT1_2, Math.SQRT1_2], 1e-9);
  });

  test('projected ground shows what the map saw of each point', async () => {
    const picture = await shoot(speck(), { ...onDome, camera: fromAbove(16) });
    expectNear(
      [...picture.at(12, 3).slice(0, 2), ...picture.at(2, 13).slice(0, 2)],
      [...rampAt([4.5, -3, -4.5]), ...rampAt([-5.5, -3, 5.5])],
      0.004,
    );
  });

  test('a floor mirrors its share of the model, into alpha too', async ({ skip }) => {
    skip(device().info.software, 'its kernels take software Vulkan too long to compile');
    const mirror = { ...ground, strength: 0.25, roughness: 0 };
    const picture = await shoot(new Model().put(square(), glow(1), sized(2, [0, 3, 0])), {
      ...{
        ...lit,
        transparent: true,
        samples: 64,
        ground: { ...ground, fadeStartRadius: 0, fadeEndRadius: 1e-3, mirror },
      },
      camera: orthographic([0, 7, 10], [0, -3, 0], 0.2),
    });
    expectNear([picture.mean(0), picture.mean(3)], [0.25, 0.25], 0.005);
  });
});
