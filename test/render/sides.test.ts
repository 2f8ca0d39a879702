import { expect, test } from 'vitest';
import { DARK, eachTracer, expectNear, orthographic } from '../support/render.ts';
import { readFiles } from '../support/scene-files.ts';
import { rgbOf } from '../support/scenes.ts';

const square = (z) => `v -99 -99 ${z}\nv 99 -99 ${z}\nv 99 99 ${z}\nv -99 99 ${z}\n`;
const from = (z, toZ) => ({ camera: orthographic([0.1, 0.2, z], [0.1, 0.2, toZ], 0.01), width: 4, height: 4 });
const DOUBLED = `mtllib a.mtl\n${square(0)}usemtl front\nf 1 2 3 4\nusemtl back\nf 4 3 2 1\n`;
const paints = (front, back) =>
  `newmtl front\nillum 1\n${front}\nnewmtl back\nillum 1\n${back}\nnewmtl white\nillum 1\nKd 1`;

eachTracer('sides', (shoot) => {
  const expectColor = async (scene, options, expected) => {
    for (const [channel, value] of rgbOf(await shoot(scene, { samples: 256, ...options })).entries())
      expect(Math.abs(value - expected[channel])).toBeLessThan(0.04);
  };

  test('each side of a doubled face shows its own material', async () => {
    const { scene } = await readFiles({ 'a.obj': DOUBLED, 'a.mtl': paints('Kd 1 0 0', 'Kd 0 0 1') });
    await expectColor(scene, from(1, 0), [1, 0, 0]);
    await expectColor(scene, { ...from(-1, 0), backfaces: 'show' }, [0, 0, 1]);
  });

  test('a half-clear pair counts once', async () => {
    const { scene } = await readFiles({ 'a.obj': DOUBLED, 'a.mtl': paints('Kd 0\nd 0.5', 'Kd 0\nd 0.5') });
    await expectColor(scene, from(1, 0), [0.5, 0.5, 0.5]);
  });

  test('a wall is lit only by the side that faces it', async () => {
    const { scene } = await readFiles({
      'a.obj': `${DOUBLED}${square(9)}usemtl white\nf 5 6 7 8`,
      'a.mtl': paints('Kd 0\nKe 1 0 0', 'Kd 0\nKe 0 0 1'),
    });
    await expectColor(scene, { ...from(8, 9), environment: DARK }, [1, 0, 0]);
  });

  test.each(['Shape "disk" "float radius" 0.1', 'Shape "bilinearmesh" "point3 P" [0 0 0 .1 0 0 0 .1 0 .1 .1 0]'])(
    'a pbrt area light with an alpha of 0 shines unseen: %s',
    async (shape) => {
      const sceneWith = async (alpha) => {
        const light = `AreaLightSource "diffuse" "rgb L" [99 99 99] "bool twosided" true ${shape} "float alpha" ${alpha}`;
        return (
          await readFiles({ 'a.pbrt': `WorldBegin Shape "disk" "float radius" 9 Translate 0.07 0.17 1 ${light}` })
        ).scene;
      };
      const options = { environment: DARK, maxBounces: 0, samples: 16 };
      const lit = await shoot(await sceneWith(1), { ...options, ...from(0.5, 0) });
      expect(lit.mean(0)).toBeGreaterThan(0.1);
      expectNear((await shoot(await sceneWith(0), { ...options, ...from(2, 0) })).mean(0), lit.mean(0), 0.02);
    },
  );
});
