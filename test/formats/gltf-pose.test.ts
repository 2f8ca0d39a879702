import { describe, expect, test, vi } from 'vitest';
import { sceneBounds } from '../../src/scene/bounds.ts';
import { column, determinant, identity, invert } from '../../src/scene/matrix.ts';
import { box, firstPrimitive, Gltf, QUAD, rounded, TRIANGLE, worldCorners } from '../support/gltf.ts';

const QUARTER_TURN_Z = [0, 0, Math.SQRT1_2, Math.SQRT1_2];
const QUARTER_TURN_Y = [0, Math.SQRT1_2, 0, Math.SQRT1_2];

describe('nodes', () => {
  test('transforms compose in double precision', async () => {
    const gltf = new Gltf();
    const child = gltf.add('nodes', { mesh: gltf.mesh(), translation: [0.01, 0, 0], scale: [2, 3, 1] });
    gltf.node({ children: [child], translation: [4e6, 0, 0], rotation: QUARTER_TURN_Z });
    expect(worldCorners(await gltf.pose())).toEqual([4e6, 0.01, 0, 4e6, 2.01, 0, 4e6 - 3, 0.01, 0]);
  });

  test('a matrix keeps its shear', async () => {
    const gltf = new Gltf();
    gltf.node({ mesh: gltf.mesh(), matrix: identity().with(4, 0.5) });
    expect(worldCorners(await gltf.pose())).toEqual([0, 0, 0, 1, 0, 0, 0.5, 1, 0]);
  });

  test('a mesh scaled to nothing is left out, and one scaled flat can still be inverted', async () => {
    const gltf = new Gltf();
    const mesh = gltf.mesh();
    gltf.node({ mesh, scale: [0, 0, 0] });
    gltf.node({ mesh, scale: [1, 1, 0] });
    const scene = await gltf.pose();
    expect(worldCorners(scene)).toEqual(TRIANGLE);
    expect(invert(scene.instances[0].worldFromObject).every(Number.isFinite)).toBe(true);
  });

  test('a hierarchy 20,000 deep needs no stack', async () => {
    const gltf = new Gltf();
    let child = gltf.add('nodes', { mesh: gltf.mesh() });
    while (child < 20_000) child = gltf.add('nodes', { children: [child], translation: [1, 0, 0] });
    gltf.node({ children: [child] });
    const model = await gltf.read({ limits: { nodeDepth: 30_000 } });
    expect(worldCorners(model.pose())[0]).toBe(20_000);
  });

  test('a child that the scene also lists stays under its parent', async () => {
    const gltf = new Gltf();
    gltf.node({ children: [gltf.node({ mesh: gltf.mesh() })], translation: [0, 0, 5] });
    expect(worldCorners(await gltf.pose())).toEqual([0, 0, 5, 1, 0, 5, 0, 1, 5]);
  });

  test('an invisible node hides its children', async () => {
    const gltf = new Gltf();
    const mesh = gltf.mesh();
    gltf.node({ children: [gltf.add('nodes', { mesh })], extensions: { KHR_node_visibility: { visible: false } } });
    gltf.node({ mesh, name: 'shown' });
    expect((await gltf.pose()).instances.map(({ name }) => name)).toEqual(['shown']);
  });

  test('GPU instances share one mesh, inside their node', async () => {
    const gltf = new Gltf();
    const attributes = {
      TRANSLATION: gltf.accessor('VEC3', [0, 0, 1, 0, 0, 2]),
      ROTATION: gltf.accessor('VEC4', new Int16Array([0, 0, 0, 32767, 0, 0, 23170, 23170]), { normalized: true }),
    };
    gltf.node({ mesh: gltf.mesh(), scale: [2, 2, 2], extensions: { EXT_mesh_gpu_instancing: { attributes } } });
    const scene = await gltf.pose();
    expect(worldCorners(scene)).toEqual([0, 0, 2, 2, 0, 2, 0, 2, 2, 0, 0, 4, 0, 2, 4, -2, 0, 4]);
    expect(scene.instances[0].mesh).toBe(scene.instances[1].mesh);
  });

  test('bounds hold every instance, and an empty scene has none', async () => {
    const gltf = new Gltf();
    const warn = vi.fn();
    expect(sceneBounds((await gltf.read({ warn })).pose())).toBeUndefined();
    expect(warn.mock.calls).toEqual([[expect.stringContaining('no triangles')]]);
    gltf.node({ mesh: gltf.mesh(box([2, 4, 6])), rotation: QUARTER_TURN_Z });
    gltf.node({ mesh: gltf.mesh({ POSITION: [...TRIANGLE, 99, 99, 99], indices: [0, 1, 2] }), scale: [-5, 1, 1] });
    const bounds = sceneBounds(await gltf.pose());
    expect([rounded(bounds?.min), rounded(bounds?.max)]).toEqual([
      [-5, -1, -3],
      [2, 1, 3],
    ]);
  });
});

describe('scenes, cameras and lamps', () => {
  test('a scene is chosen by default, name or position', async () => {
    const gltf = new Gltf();
    const mesh = gltf.mesh();
    gltf.node({ mesh, name: 'a' });
    gltf.json.scene = gltf.add('scenes', { name: 'Night', nodes: [gltf.add('nodes', { mesh, name: 'b' })] });
    const model = await gltf.read();
    const shown = [undefined, 0, '0', 'Night'].map((gltfScene) =>
      model.pose({ gltfScene }).instances.map(({ name }) => name),
    );
    expect(shown).toEqual([['b'], ['a'], ['a'], ['b']]);
    expect(() => model.pose({ gltfScene: 2 })).toThrow('there is no scene "2". Choose one of "0", "Night".');
    expect(() => model.pose({ variant: 'red' })).toThrow('The file has no variants');
  });

  test("the first camera is the default, and none takes its node's scale", async () => {
    const gltf = new Gltf().wear({});
    const wide = gltf.add('cameras', { type: 'perspective', perspective: { yfov: 1, znear: 1, aspectRatio: 2 } });
    const plan = gltf.add('cameras', {
      name: 'Lens',
      type: 'orthographic',
      orthographic: { xmag: 6, ymag: 2, znear: 0, zfar: 9 },
    });
    gltf.node({ camera: wide, translation: [1, 2, 3], rotation: QUARTER_TURN_Y, scale: [5, 6, 7] });
    gltf.node({ camera: plan, name: 'Plan' });
    const model = await gltf.read();
    const { camera } = model.pose();
    expect(camera).toMatchObject({ projection: { type: 'perspective', fovYRadians: 1 }, aspectRatio: 2 });
    expect(rounded(camera?.worldFromCamera)).toEqual([0, 0, -1, 0, 0, 1, 0, 0, 1, 0, 0, 0, 1, 2, 3, 1]);
    expect(model.cameras).toEqual(['0', 'Plan']);
    for (const gltfCamera of ['Plan', 'Lens', 1]) {
      expect(model.pose({ gltfCamera }).camera).toMatchObject({
        projection: { type: 'orthographic', height: 4 },
        aspectRatio: 3,
      });
    }
  });

  test('lamps keep their units whatever the scale', async () => {
    const gltf = new Gltf().wear({});
    const lights = [
      { type: 'point', intensity: 5, range: 3, color: [1, 0.5, 0] },
      { type: 'spot', spot: { innerConeAngle: 0.25 } },
      { type: 'directional', intensity: 100 },
    ];
    gltf.json.extensions = { KHR_lights_punctual: { lights } };
    for (const light of lights.keys()) {
      gltf.node({
        translation: [1, 2, 3],
        rotation: QUARTER_TURN_Y,
        scale: [4, 4, 4],
        extensions: { KHR_lights_punctual: { light } },
      });
    }
    const directionWorld = [-1, 0, 0].map((value) => expect.closeTo(value));
    expect((await gltf.pose()).lamps).toMatchObject([
      { type: 'point', positionWorld: [1, 2, 3], intensityCandela: 5, range: 3, color: [1, 0.5, 0] },
      {
        type: 'spot',
        directionWorld,
        intensityCandela: 1,
        range: undefined,
        innerConeRadians: 0.25,
        outerConeRadians: Math.PI / 4,
      },
      { type: 'directional', directionWorld, illuminanceLux: 100 },
    ]);
  });
});

describe('animation', () => {
  const alongX = (...xs: number[]) => xs.flatMap((x) => [x, 0, 0]);

  test.each([
    ['STEP', alongX(2, 6), [2, 2, 2, 6, 6]],
    ['LINEAR', alongX(2, 6), [2, 2, 3, 6, 6]],
    // The keys and slopes of x = t^3, which a cubic reproduces exactly.
    ['CUBICSPLINE', alongX(99, 1, 3, 27, 27, 99), [1, 1, 3.375, 27, 27]],
  ])('%s interpolates between keys and holds outside them', async (interpolation, values, expected) => {
    const gltf = new Gltf();
    gltf.animate(gltf.node({ mesh: gltf.mesh() }), 'translation', [1, 3], values, interpolation);
    const model = await gltf.read();
    expect([0, 1, 1.5, 3, 9].map((time) => worldCorners(model.pose({ time }))[0])).toEqual(expected);
  });

  test('a step lands on a key whose time is not exact in single precision', async () => {
    const gltf = new Gltf();
    gltf.animate(gltf.node({ mesh: gltf.mesh() }), 'translation', [0, 0.1], alongX(0, 1), 'STEP');
    expect(worldCorners((await gltf.read()).pose({ time: 0.1 }))[0]).toBe(1);
  });

  test('rotation takes the short way at an even speed', async () => {
    const gltf = new Gltf();
    gltf.animate(gltf.node({ mesh: gltf.mesh() }), 'rotation', [0, 3], [0, 0, 0, 1, ...QUARTER_TURN_Z.map((x) => -x)]);
    const { worldFromObject } = (await gltf.read()).pose({ time: 1 }).instances[0];
    expect(rounded(column(worldFromObject, 0))).toEqual(rounded([Math.sqrt(3) / 2, 0.5, 0]));
  });

  test('all animations play unless one is named, and the first wins a conflict', async () => {
    const gltf = new Gltf();
    const node = gltf.node({ mesh: gltf.mesh() });
    gltf.animate(node, 'translation', [0, 1], alongX(0, 10), 'LINEAR', 'Walk');
    gltf.animate(node, 'scale', [0, 2], [1, 1, 1, 3, 3, 3], 'LINEAR', 'Grow');
    gltf.animate(node, 'translation', [0, 1], alongX(0, 50), 'LINEAR', 'Run');
    const model = await gltf.read();
    const tips = [undefined, 'Grow', 'Run'].map((animation) => worldCorners(model.pose({ time: 1, animation }))[3]);
    expect(tips).toEqual([12, 2, 51]);
    expect([model.durationSeconds(), model.durationSeconds('Walk')]).toEqual([2, 1]);
    expect(() => model.pose({ animation: 'Fly' })).toThrow('Choose one of "Walk", "Grow", "Run"');
  });
});

describe('morphs and skins', () => {
  test('weights come from the animation, else the node, else the mesh; what has not moved is the same object', async () => {
    const gltf = new Gltf();
    const mesh = gltf.mesh(
      { POSITION: TRIANGLE },
      { targets: [{ POSITION: gltf.accessor('VEC3', [0, 0, 8, 0, 0, 0, 0, 0, 0]) }] },
    );
    gltf.json.meshes[mesh].weights = [0.25];
    gltf.node({ mesh });
    gltf.node({ mesh, weights: [0.5] });
    gltf.animate(gltf.node({ mesh, weights: [0.5] }), 'weights', [0, 1], [0, 1]);
    gltf.animate(gltf.node({ mesh, weights: [0] }), 'scale', [0, 1], [1, 1, 1, 2, 2, 2]);
    const model = await gltf.read();
    const [before, after] = [0.5, 1].map((time) => model.pose({ time }).instances.map(({ mesh }) => mesh));
    expect(after.map(({ primitives }) => primitives[0].positions[2])).toEqual([2, 4, 8, 0]);
    expect(after.map((mesh, index) => mesh === before[index])).toEqual([true, true, false, true]);
  });

  function skinned(joints: object[], weights: number[], more: (gltf: Gltf) => object = () => ({})) {
    const gltf = new Gltf();
    const attributes = {
      POSITION: TRIANGLE,
      NORMAL: [0, 0, 1, 0, 0, 1, 0, 0, 1],
      JOINTS_0: new Uint8Array(Array(3).fill([0, 1, 0, 0]).flat()),
      WEIGHTS_0: Array(3).fill(weights).flat(),
    };
    const skin = gltf.add('skins', { joints: joints.map((joint) => gltf.node(joint)) });
    // glTF has a skinned mesh ignore its own node's transform.
    gltf.node({ mesh: gltf.mesh(attributes, more(gltf)), skin, weights: [1], translation: [100, 0, 0] });
    return gltf;
  }

  test('a morph applies before the skin', async () => {
    const targets = (gltf: Gltf) => ({ targets: [{ POSITION: gltf.accessor('VEC3', [1, 0, 0, 1, 0, 0, 1, 0, 0]) }] });
    const scene = await skinned([{ rotation: QUARTER_TURN_Y }], [1, 0, 0, 0], targets).pose();
    expect(worldCorners(scene)).toEqual([0, 0, -1, 0, 0, -2, 0, 1, -1]);
    expect(rounded(firstPrimitive(scene).normals).slice(0, 3)).toEqual([1, 0, 0]);
  });

  test('joints blend by their share of the weight, after their inverse bind matrices', async () => {
    const gltf = skinned([{}, { translation: [0, 0, 10] }], [0.6, 0.2, 0, 0]);
    gltf.json.skins[0].inverseBindMatrices = gltf.accessor('MAT4', [...identity(), ...identity().with(14, -2)]);
    expect(worldCorners(await gltf.pose())).toEqual([0, 0, 2, 1, 0, 2, 0, 1, 2]);
  });

  test('a skeleton that is far away and mirrored keeps its precision and its front', async () => {
    const scene = await skinned([{ translation: [4e6 + 0.01, 0, 0], scale: [-1, 1, 1] }], [1, 0, 0, 0]).pose();
    expect(worldCorners(scene)).toEqual(rounded([4e6 + 0.01, 0, 0, 4e6 - 0.99, 0, 0, 4e6 + 0.01, 1, 0]));
    expect(determinant(scene.instances[0].worldFromObject)).toBe(-1);
    expect(rounded(firstPrimitive(scene).normals).slice(0, 3)).toEqual([0, 0, 1]);
  });

  test('normals follow a surface that uneven weights tilt, though no joint turns', async () => {
    const gltf = new Gltf();
    const JOINTS_0 = new Uint8Array([0, 1, 1, 0].flatMap((joint) => [joint, 0, 0, 0]));
    const mesh = gltf.mesh({ ...QUAD, JOINTS_0, WEIGHTS_0: Array(4).fill([1, 0, 0, 0]).flat() });
    gltf.node({ mesh, skin: gltf.add('skins', { joints: [gltf.node({}), gltf.node({ translation: [0, 0, 0.75] })] }) });
    expect(rounded(firstPrimitive(await gltf.pose()).normals)).toEqual(Array(4).fill([-0.6, 0, 0.8]).flat());
  });

  test('a joint that the skin lacks is refused', async () => {
    await expect(skinned([{}], [0.5, 0.5, 0, 0]).pose()).rejects.toThrow(
      'joint 1 of vertex 0 is out of range for 1 joints',
    );
  });
});
