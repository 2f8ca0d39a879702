// Graphs in whole pictures. Software Vulkan takes seconds over each set of features, so one scene has them all.
import { expect, test } from 'vitest';
import { Dresser } from '../../src/scene/dress.ts';
import * as g from '../../src/scene/graph/build.ts';
import { bumpedNormal } from '../../src/scene/graph/bump.ts';
import { withInputs } from '../../src/scene/graph/inputs.ts';
import { createMaterial } from '../../src/scene/material.ts';
import {
  DARK,
  eachTracer,
  expectNear,
  Model,
  matte,
  orthographic,
  sized,
  sphere,
  square,
  sun,
} from '../support/render.ts';
import { node, read, surface } from './support.ts';

const plain = (inputs, more = {}) =>
  withInputs(createMaterial({ metallic: 0, specular: 0, doubleSided: true, ...more }), inputs);
const x = (space) => g.swizzle(g.geometry('position', space), 0);

/** Each part is a geometry, a material and a transform. */
async function sceneOf(...parts) {
  const model = new Model();
  for (const [geometry, , transform = {}] of parts) model.put(geometry, matte(), transform);
  const materials = parts.map(([, material]) => material);
  const dresser = new Dresser();
  await dresser.prepare(materials);
  return dresser.dress({ ...(await model.pose()), materials });
}

eachTracer('graphs', (shoot, _, kind) => {
  test('colour in object space, a cut-out and a sampled glow', async () => {
    // The lamp's right half glows, and the right half of the sheet before the floor is cut away.
    const scene = await sceneOf(
      [
        square(),
        plain({ baseColor: g.combine(g.less(x('object'), 0.5), g.less(x('world'), 100.5), 1) }),
        sized(0.5, [100, 0, 0]),
      ],
      [
        square(),
        plain({ baseColor: 0, alpha: g.less(x('world'), 100) }, { alphaMode: 'blend' }),
        sized(2, [100, 0, 1]),
      ],
      [
        square(),
        plain({ baseColor: 0, emissive: g.multiply(g.less(0, x('object')), 500 * Math.PI) }),
        sized(1, [100, 0, 100]),
      ],
    );
    const camera = orthographic([100, 0, 5], [100, 0, 0], 1);
    const picture = await shoot(scene, { camera, environment: DARK, samples: 256, width: 4, height: 4 });
    // 2 square units at a distance of 100 give 0.1, of which half the samples carry twice as much.
    const columns = (channel) => [0, 1, 2, 3].map((column) => picture.mean(channel, [column, 0, 1, 4]));
    expectNear(columns(0), [0, 0, 0.1, 0], 0.005);
    expectNear(columns(1), [0, 0, 0.1, 0.1], 0.005);
  });

  test.runIf(kind === 'cpu')('a bump tilts the normal by its slope, in a scaled instance', async () => {
    const scene = await sceneOf([square(), plain({ normal: bumpedNormal(g.multiply(x('object'), -1.5)) }), sized(2)]);
    const picture = await shoot(scene, {
      environment: DARK,
      lamps: [sun([-0.6, 0, -0.8])],
      width: 4,
      height: 4,
      samples: 1,
    });
    expectNear(picture.values(), 1, 0.002);
  });

  test.runIf(kind === 'cpu')("the distance to a triangle's edge is in the world", async () => {
    const scene = await sceneOf([
      square(),
      plain({ baseColor: g.geometry('edgeDistance') }, { unlit: true }),
      sized(2),
    ]);
    const picture = await shoot(scene, {
      camera: orthographic([1.7, 0.2, 5], [1.7, 0.2, 0], 1e-3),
      width: 1,
      height: 1,
    });
    expectNear(picture.values(), 0.3, 0.002);
  });

  test.runIf(kind === 'cpu')('mixed closures add up in their shares', async () => {
    const bsdf = (category, name, inputs) => node(category, name, 'BSDF', inputs);
    const { material } = await read(
      bsdf('oren_nayar_diffuse_bsdf', 'red', { color: 'color3 1, 0, 0' }) +
        bsdf('generalized_schlick_bsdf', 'green', { color0: 'color3 0, 1, 0', roughness: 'vector2 0, 0' }) +
        bsdf('burley_diffuse_bsdf', 'blue', { color: 'color3 0, 0, 1', weight: 'float 0.5' }) +
        bsdf('mix', 'two', { bg: 'BSDF @red', fg: 'BSDF @green', mix: 'float 0.25' }) +
        bsdf('multiply', 'dim', { in1: 'BSDF @two', in2: 'float 0.4' }) +
        bsdf('add', 'all', { in1: 'BSDF @dim', in2: 'BSDF @blue' }) +
        surface('surface', { bsdf: 'BSDF @all' }),
    );
    const picture = await shoot(await sceneOf([square(), material]), { samples: 64 });
    expectNear(
      [0, 1, 2].map((channel) => picture.mean(channel)),
      [0.3, 0.1, 0.5],
      0.012,
    );
  });

  test.runIf(kind === 'cpu')('a share of subsurface scattering loses no light on its way out', async () => {
    const white = 'color3 1, 1, 1';
    const { material } = await read(
      surface('open_pbr_surface', { base_color: white, subsurface_color: white, subsurface_weight: 'float 0.4' }),
    );
    const picture = await shoot(await sceneOf([sphere(64), material]), {
      camera: orthographic([0, 0, 5], [0, 0, 0], 1),
    });
    expect(Math.abs(picture.mean() - 1)).toBeLessThan(0.02);
  });
});
