import { expect, test, vi } from 'vitest';
import { buildTrees } from '../../src/pack/bvh/trees.ts';
import { SceneStore } from '../../src/pack/scene-store.ts';
import { createMaterial } from '../../src/scene/material.ts';
import { DARK, expectNear, FURNACE, orthographic, square, sun } from '../support/render.ts';
import { CUBE, emitter, lambert, placed, QUAD, SPHERE, sceneOf } from '../support/scenes.ts';

const { POSITION, indices } = square(4);
const ARRAYS = { positions: Float32Array.from(POSITION), indices: Uint32Array.from(indices), uvs: [] };
const TILE = (material) => ({ name: '', primitives: [{ ...ARRAYS, material }] });
const WHITE = lambert([1, 1, 1]);

const tiles = (materialOf) =>
  sceneOf(Array.from({ length: 16 }, (_, x) => [TILE, materialOf(x), placed([1 / 16, 1, 1], [(x - 7.5) / 8, 0, 0])]));

export function instanceTests(shoot, device, kind) {
  const far = { point: [0, 0, 99], normal: [0, 0, 1] };

  test('each instance of one mesh wears and glows in its own colour', async () => {
    const ramp = Array.from({ length: 16 }, (_, x) => (x + 1) / 16);
    for (const materialOf of [
      (x) => createMaterial({ unlit: true, baseColor: [ramp[x], 0, 0] }),
      (x) => emitter(ramp[x]),
    ]) {
      const picture = await shoot(
        { ...tiles(materialOf), section: far },
        { environment: DARK, samples: 1, filter: 'center' },
      );
      expectNear(picture.values(0, [0, 3, 16, 1]), ramp, 1e-4);
    }
  });

  test.runIf(kind === 'cpu')('their triangles are stored once, and other materials rebuild no tree', async () => {
    const store = new SceneStore(device());
    const pack = (scene) => store.pack(scene, { environment: FURNACE, backfaces: 'show', threads: 1 }, () => {});
    const scene = tiles((x) => lambert([x / 16, 0, 0]));
    const lone = { id: 16, name: '', mesh: QUAD(0), worldFromObject: placed(1, [0, 0, -1]) };
    expect((await pack({ ...scene, instances: [...scene.instances, lone] })).stats.triangles).toBe(32 + 2);
    vi.mocked(buildTrees).mockClear();
    const instances = [
      ...scene.instances.map((instance) => ({ ...instance, mesh: TILE(3) })),
      { ...lone, mesh: QUAD(5) },
    ];
    await pack({ ...scene, instances });
    expect(buildTrees).not.toHaveBeenCalled();
    await pack({ ...scene, instances, materials: scene.materials.with(5, emitter(1)) });
    expect(buildTrees).toHaveBeenCalled();
    store.dispose();
  });

  test('a section opens a box to the camera and to the light, and keeps what lies in its plane', async () => {
    const options = { environment: DARK, lamps: [sun([0, 0, -1])], maxBounces: 0, backfaces: 'show' };
    const box = (z) => sceneOf([[CUBE, WHITE, placed(2)]], { section: { point: [0, 0, z], normal: [0, 0, 3] } });
    for (const z of [0, 2, -2]) expectNear((await shoot(box(z), options)).values(), 1, 1e-3);
    expectNear((await shoot(box(-2.01), options)).values(), 0, 0);
  });

  test('rays that start in what is kept end at the plane', async () => {
    const scene = sceneOf([[SPHERE, lambert([0, 0, 0]), placed(3)]], {
      section: { point: [0, 0, -1], normal: [0, 0, -1] },
    });
    expectNear(
      (await shoot(scene, { camera: orthographic([0, 0, 0], [0, 0, -1], 2), backfaces: 'show' })).values(),
      1,
      1e-4,
    );
  });

  test('the part of an emitter that is cut away gives no light', async () => {
    const options = {
      environment: DARK,
      camera: orthographic([-3, 0, 0.5], [-1e-3, 0, 0], 1e-4),
      maxBounces: 0,
      samples: 64,
    };
    const lit = async (section) =>
      (
        await shoot(
          sceneOf(
            [
              [QUAD, WHITE],
              [QUAD, emitter(1), placed(1, [0, 0, 1])],
            ],
            { section },
          ),
          options,
        )
      ).mean();
    expectNear((await lit({ point: [0, 0, 0], normal: [1, 0, 0] })) / (await lit(far)), 0.5, 0.015);
    expect(await lit({ point: [0, 0, 0.9], normal: [0, 0, 1] })).toBe(0);
  });
}
