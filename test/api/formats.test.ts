// Whole pictures of pbrt, OBJ, PLY and STL files, against closed forms and against each other.
import { join } from 'node:path';
import { afterAll, describe, expect, test } from 'vitest';
import { createRenderer, readJob } from '../../src/api/index.ts';
import { openDevice } from '../../src/devices/open.ts';
import { runJob } from '../../src/session/run.ts';
import { Session } from '../../src/session/session.ts';
import { folderWith, Gltf, image } from '../support/gltf.ts';
import { readPfm } from '../support/models.ts';
import { expectNear } from '../support/render.ts';
import { close, objText, PLY_FORMATS, plyOf, stlBytes, stlText, WEDGE } from '../support/scene-files.ts';

const CPU = { device: 'cpu', threads: 1 };
const device = openDevice(CPU);
const session = new Session(device);
afterAll(async () => {
  session.dispose();
  (await device).dispose();
});

/** The first file is the scene or the job. */
async function picture(files, fields = {}) {
  const folder = folderWith(files);
  const [first, output] = [Object.keys(files)[0], 'out.pfm'].map((name) => join(folder, name));
  await runJob(session, /json$/i.test(first) ? await readJob(first) : { scene: first, ...fields }, { output, ...CPU });
  return readPfm(output);
}

const meanOf = ({ rgb }) =>
  [0, 1, 2].map(
    (channel) => rgb.reduce((sum, value, at) => sum + (at % 3 === channel ? value : 0), 0) / (rgb.length / 3),
  );
/** Each pixel of a picture of flat primary colours as a letter, row by row. */
const sketch = ({ width, height, at }) =>
  Array.from({ length: height }, (_, y) =>
    Array.from(
      { length: width },
      (_, x) => '.rgybmcw'[at(x, y).reduce((bits, value, channel) => bits | (Number(value > 0.5) << channel), 0)],
    ).join(''),
  ).join(' ');

/** Looks down on the square from -1 to 1, with +X to the right and +Y up. */
const ABOVE = 'Scale -1 1 1 LookAt 0 0 5 0 0 0 0 1 0 Camera "orthographic"';
const PINPOINT = `${ABOVE} "float screenwindow" [-0.001 0.001 -0.001 0.001]`;
const quad = (x0, y0, x1, y1, z = 0) =>
  `Shape "bilinearmesh" "point3 P" [${[x0, y0, z, x1, y0, z, x0, y1, z, x1, y1, z].join(' ')}]`;
const FLOOR = quad(-1, -1, 1, 1);
const WHITE = `Material "diffuse" "rgb reflectance" [1 1 1] ${quad(-99, -99, 99, 99)}`;
const SKY = 'LightSource "infinite"';
const glowing = (rgb, shape) =>
  `AttributeBegin Material "diffuse" "rgb reflectance" [0 0 0] AreaLightSource "diffuse" "rgb L" [${rgb}] ${shape} AttributeEnd`;
const pbrt = (head, body, fields = {}, more = {}) =>
  picture(
    {
      'a.pbrt': `Film "rgb" "integer xresolution" 4 "integer yresolution" 4 PixelFilter "box" ${head} WorldBegin ${body}`,
      ...more,
    },
    fields,
  );

describe("pbrt's camera", () => {
  const corner = glowing('1 0 0', quad(0, 0, 0.5, 1));
  const plain = 'LookAt 0 0 1 0 0 0 0 1 0 Camera "perspective"';

  test("is left-handed, and so is a job's in its place", async () => {
    expect(sketch(await pbrt(plain, corner))).toBe('.r.. .r.. .... ....');
    expect(sketch(await pbrt(plain, corner, { camera: { position: [0, 0, 1], target: [0, 0, 0], fov: 90 } }))).toBe(
      '.r.. .r.. .... ....',
    );
    expect(sketch(await pbrt(`Scale -1 1 1 ${plain}`, corner))).toBe('..r. ..r. .... ....');
  });

  test('has its field of view on the shorter side, at any size', async () => {
    expect(sketch(await pbrt(plain, glowing('0 1 0', FLOOR), { width: 4, height: 2 }))).toBe('.gg. .gg.');
    expect(sketch(await pbrt(plain, glowing('0 1 0', FLOOR), { width: 2, height: 4 }))).toBe('.. gg gg ..');
  });

  test('shows its screen window', async () => {
    expect(sketch(await pbrt(`${ABOVE} "float screenwindow" [0 1 0 4]`, corner))).toBe('.... .... .... rr..');
  });

  test('blurs with its lens, unless the job closes it', async () => {
    const head = `${plain} "float lensradius" 0.5 "float focaldistance" 100`;
    expect((await pbrt(head, corner, { samples: 64 })).at(2, 1)[0]).toBeGreaterThan(0.1);
    expect((await pbrt(head, corner, { camera: { apertureRadius: 0 } })).at(2, 1)[0]).toBe(0);
  });
});

describe("pbrt's lights and materials", () => {
  // A smooth step, a quarter of the way from the cone's rim to where it is full.
  const cosine = 0.25 * Math.cos(Math.PI / 9) + 0.75 * Math.cos(Math.PI / 3);
  const aside = `"point3 from" [0 0 1] "point3 to" [${Math.sqrt(1 - cosine ** 2)} 0 ${1 - cosine}]`;
  const slab = (z) => `${quad(-9, -9, 9, 9, z)} ReverseOrientation ${quad(-9, -9, 9, 9, z - 1)} ReverseOrientation`;
  const under = glowing('1 1 1', quad(-9, -9, 9, 9, -3));
  const named = (name, value) => `MakeNamedMaterial "${name}" "string type" "diffuse" "float reflectance" ${value}`;
  test.each([
    ['no light', WHITE, 0],
    ['a point', `LightSource "point" "point3 from" [0 0 2] "rgb I" [4 4 4] ${WHITE}`, 1 / Math.PI],
    [
      "a spot's rim",
      `LightSource "spot" ${aside} "float coneangle" 60 "float conedeltaangle" 40 ${WHITE}`,
      0.15625 / Math.PI,
    ],
    ['a distant light', `LightSource "distant" "point3 from" [0 3 4] "point3 to" [0 0 0] ${WHITE}`, 0.8 / Math.PI],
    ['two skies', `${SKY} "float scale" 0.5 ${SKY} "float illuminance" ${Math.PI / 4} ${WHITE}`, 0.75],
    ['a glowing sphere', `${glowing('9 9 9', 'Translate 0 2 2 Shape "sphere"')} ${WHITE}`, (9 / 8) * Math.SQRT1_2],
    ['the back of an area light', glowing('1 1 1', `ReverseOrientation ${FLOOR}`), 0],
    ['a mirror', `${SKY} Material "conductor" "float eta" 2 "float k" 3 ${FLOOR}`, 10 / 18],
    ['thin glass', `${under} Material "thindielectric" ${FLOOR}`, 0.96 / 1.04],
    [
      'diffuse transmission',
      `LightSource "distant" Material "diffusetransmission" "float transmittance" 0.6 ${FLOOR}`,
      0.6 / Math.PI,
    ],
    [
      'a mix',
      `${SKY} ${named('a', 0.2)} ${named('b', 1)} Material "mix" "string materials" ["a" "b"] "float amount" 0.25 ${FLOOR}`,
      0.4,
    ],
    ['a cut-out', `${under} Material "diffuse" "float reflectance" 0 ${FLOOR} "float alpha" 0.25`, 0.75],
    [
      'a medium',
      `${under} MakeNamedMedium "m" "string type" "homogeneous" "float sigma_s" 0 MediumInterface "m" "" Material "interface" ${slab(0)}`,
      1 / Math.E,
    ],
    // Each surface reflects a ninth, where the inner one would otherwise be unseen.
    [
      'glass in glass, by relative indices',
      `${under} Material "dielectric" "float eta" 2 ${quad(-9, -9, 9, 9, 1)} ${FLOOR}`,
      0.8,
    ],
  ])('%s', async (_, body, expected) => {
    expectNear(meanOf(await pbrt(PINPOINT, body, { samples: 1024 })), expected, 0.01 * expected);
  });

  test('a coat darkens its base as a layer of glass over it does', async () => {
    const [base, wide] = ['"rgb reflectance" [0.9 0.5 0.2]', (z) => quad(-9, -9, 9, 9, z)];
    const fields = { samples: 1024, maxBounces: 64 };
    const layers = await pbrt(
      PINPOINT,
      `${SKY} Material "diffuse" ${base} ${wide(0)} Material "dielectric" ${wide(0.01)}`,
      fields,
    );
    const coated = await pbrt(PINPOINT, `${SKY} Material "coateddiffuse" ${base} "float thickness" 0 ${FLOOR}`, fields);
    expectNear(meanOf(coated), meanOf(layers), 0.01);
  });

  test('a depth of 1 is direct light, and a job overrides it', async () => {
    // Inside a sphere that glows and reflects half, each bounce adds half of the last.
    const room = 'ReverseOrientation AreaLightSource "diffuse" Shape "sphere" "float radius" 9';
    const head = `Integrator "volpath" "integer maxdepth" 1 ${ABOVE}`;
    expectNear(meanOf(await pbrt(head, room, { samples: 256 })), 1.5, 0.01);
    expectNear(meanOf(await pbrt(head, room, { samples: 256, maxBounces: 1 })), 1.75, 0.01);
  });

  test("a job's environment takes the place of the file's, or scales it", async () => {
    const sky = `${SKY} "rgb L" [1 2 3]`;
    expect(meanOf(await pbrt(ABOVE, sky, { environment: { intensity: 2 } }))).toEqual(close([2, 4, 6]));
    expect(meanOf(await pbrt(ABOVE, sky, { environment: { color: [0, 1, 0] } }))).toEqual(close([0, 1, 0]));
  });

  test("a sky's image is an octahedral square, under the light's transform", async () => {
    // +Z is in the middle and -Z in the corners; +X is to the right, and +Y at the bottom.
    const texels = [...'bgb.wrbyb'].flatMap((letter) =>
      [1, 2, 4].map((bit) => ('.rgybmcw'.indexOf(letter) & bit ? 255 : 0)),
    );
    const more = { 'sky.png': await image(3, 3, texels).png().toBuffer() };
    const seen = async (direction, before = '') => {
      const head = `LookAt 0 0 0 ${direction} 1 2 3 Camera "perspective" "float fov" 1`;
      return sketch(
        await pbrt(head, `${before} ${SKY} "string filename" "sky.png"`, { width: 1, height: 1, up: 'z' }, more),
      );
    };
    const letters = [];
    for (const direction of ['0 0 1', '0 0 -1', '1 0 0', '0 1 0', '0 -1 0']) letters.push(await seen(direction));
    expect([...letters, await seen('0 1 0', 'Rotate 90 0 0 1')].join('')).toBe('wbrygr');
  });

  test('images stand upright, and checks start with the first texture', async () => {
    const more = { 'a.png': await image(2, 2, [255, 0, 0, 0, 255, 0, 0, 0, 255, 255, 255, 255]).png().toBuffer() };
    const shown = async (textures) =>
      sketch(await pbrt(ABOVE, `${SKY} ${textures} Material "diffuse" "texture reflectance" "t" ${FLOOR}`, {}, more));
    const map = '"spectrum" "imagemap" "string filename" "a.png" "string filter" "point"';
    const checks = '"checkerboard" "float uscale" 4 "float vscale" 2';
    expect(await shown(`Texture "t" ${map}`)).toBe('rrgg rrgg bbww bbww');
    expect(await shown(`Texture "t" "spectrum" ${checks} "rgb tex1" [1 0 0] "rgb tex2" [0 0 1]`)).toBe(
      'brbr brbr rbrb rbrb',
    );
    expect(
      await shown(
        `Texture "i" ${map} Texture "c" "float" ${checks} Texture "t" "spectrum" "mix" "texture tex2" "i" "texture amount" "c"`,
      ),
    ).toBe('.r.g .r.g b.w. b.w.');
  });

  test("a normal map's green leans toward +v", async () => {
    const more = { 'n.png': await image(1, 1, [128, 218, 218]).png().toBuffer() };
    const body = `LightSource "distant" "point3 from" [0 1 1] "point3 to" [0 0 0] Material "diffuse" "float reflectance" 1 "string normalmap" "n.png" ${FLOOR}`;
    expectNear(meanOf(await pbrt(PINPOINT, body, {}, more)), 1 / Math.PI, 0.01);
  });
});

describe('one picture', () => {
  const SMALL = { width: 16, height: 16, samples: 4, environment: { color: 'white' } };

  test('comes of a mesh as glTF, OBJ, PLY and STL', async () => {
    const plastic = {
      pbrMetallicRoughness: { baseColorFactor: [0.3, 0.33, 0.38, 1], metallicFactor: 0, roughnessFactor: 0.45 },
      doubleSided: true,
    };
    const { rgb } = await picture(
      { 'a.glb': new Gltf().wear(plastic, { POSITION: WEDGE.points.flat(), indices: WEDGE.faces.flat() }).glb() },
      SMALL,
    );
    expect(Math.min(...rgb)).toBeLessThan(0.4);
    const files = [
      { 'a.obj': objText(WEDGE) },
      { 'a.stl': stlText(WEDGE) },
      { 'a.stl': stlBytes(WEDGE) },
      ...PLY_FORMATS.map((format) => ({ 'a.ply': plyOf(WEDGE, format) })),
    ];
    for (const file of files) expect((await picture(file, { ...SMALL, smooth: 0 })).rgb).toEqual(rgb);
    expect([...(await picture(files[0], SMALL)).rgb]).toEqual(close([...rgb], 2));
  });

  test('comes of files as people save them', async () => {
    const saved = (text) =>
      `\ufeff${text
        .replaceAll(' ', '\t')
        .replaceAll('\n', ' \r\n')
        .replaceAll('part.', 'pièce.')
        .replace(/\.(obj|mtl|pbrt|json)/g, (end) => end.toUpperCase())}`;
    const sets = [
      {
        'part.json': JSON.stringify({ ...SMALL, scene: 'part.obj' }, undefined, 1),
        'part.obj': `mtllib part.mtl\nusemtl red\n${objText(WEDGE)}`,
        'part.mtl': 'newmtl red\nKd 1 0 0\n',
      },
      {
        'part.json': JSON.stringify({ ...SMALL, scene: 'a.pbrt' }),
        'a.pbrt': `${ABOVE}\nWorldBegin # é\nInclude "part.pbrt"\n`,
        'part.pbrt': 'Material "diffuse"\n "rgb reflectance" [ 1 0 0 ]\nShape "sphere"\n',
      },
    ];
    for (const files of sets) {
      const clean = await picture(files);
      expect(meanOf(clean)[0] - meanOf(clean)[1]).toBeGreaterThan(0.1);
      const messy = Object.fromEntries(
        Object.entries(files).map(([name, text]) => [saved(name).slice(1), saved(text)]),
      );
      expect((await picture(messy)).rgb).toEqual(clean.rgb);
    }
  });
});

test('a renderer reads them from memory, with `up`', async () => {
  const renderer = await createRenderer(CPU);
  try {
    const files = {
      'w 1%.ply': plyOf(WEDGE),
      'a.pbrt': Buffer.from('WorldBegin Shape "plymesh" "string filename" "w 1%.ply"'),
    };
    expect((await renderer.load({ files }, { up: 'z' })).bounds).toEqual({
      min: close([-0.25, 0, -1.5]),
      max: close([1, 2, 0]),
    });
  } finally {
    await renderer.dispose();
  }
});
