import { expect, test } from 'vitest';
import { createMaterial } from '../../src/scene/material.ts';
import { firstPrimitive, Gltf, image, QUAD, rounded } from '../support/gltf.ts';

const png = await image(1, 1, [1, 2, 3]).png().toBuffer();

async function convert(describe: (texture: (name: string) => object) => object) {
  const gltf = new Gltf();
  const texture = (name: string) => {
    const index = gltf.texture(png);
    gltf.json.images[index].name = name;
    return { index };
  };
  return (await gltf.wear(describe(texture)).pose()).materials[0];
}

test("an empty material has glTF's defaults", async () => {
  expect(await convert(() => ({}))).toEqual(createMaterial());
});

test('every factor and every texture reaches its place', async () => {
  const { textures, ...factors } = await convert((texture) => ({
    name: 'everything',
    pbrMetallicRoughness: {
      baseColorFactor: [0.1, 0.2, 0.3, 0.4],
      metallicFactor: 0.11,
      roughnessFactor: 0.12,
      baseColorTexture: texture('baseColor'),
      metallicRoughnessTexture: texture('metallicRoughness'),
    },
    alphaMode: 'MASK',
    alphaCutoff: 0.13,
    doubleSided: true,
    normalTexture: { ...texture('normal'), scale: 2 },
    emissiveFactor: [1, 0.5, 0],
    emissiveTexture: texture('emissive'),
    extensions: {
      KHR_materials_emissive_strength: { emissiveStrength: 8 },
      KHR_materials_ior: { ior: 1.7 },
      KHR_materials_specular: {
        specularFactor: 0.14,
        specularColorFactor: [2, 1, 0],
        specularTexture: texture('specular'),
        specularColorTexture: texture('specularColor'),
      },
      KHR_materials_transmission: { transmissionFactor: 0.15, transmissionTexture: texture('transmission') },
      KHR_materials_volume: { thicknessFactor: 1, attenuationColor: [0.4, 0.5, 0.6], attenuationDistance: 3 },
      KHR_materials_dispersion: { dispersion: 4 },
      KHR_materials_clearcoat: {
        clearcoatFactor: 0.16,
        clearcoatRoughnessFactor: 0.17,
        clearcoatTexture: texture('clearcoat'),
        clearcoatRoughnessTexture: texture('clearcoatRoughness'),
        clearcoatNormalTexture: { ...texture('clearcoatNormal'), scale: 5 },
      },
      KHR_materials_sheen: {
        sheenColorFactor: [0.7, 0.8, 0.9],
        sheenRoughnessFactor: 0.18,
        sheenColorTexture: texture('sheenColor'),
        sheenRoughnessTexture: texture('sheenRoughness'),
      },
      KHR_materials_iridescence: {
        iridescenceFactor: 0.19,
        iridescenceIor: 1.8,
        iridescenceThicknessMinimum: 50,
        iridescenceThicknessMaximum: 900,
        iridescenceTexture: texture('iridescence'),
        iridescenceThicknessTexture: texture('iridescenceThickness'),
      },
      KHR_materials_anisotropy: {
        anisotropyStrength: 0.21,
        anisotropyRotation: 1.5,
        anisotropyTexture: texture('anisotropy'),
      },
      KHR_materials_diffuse_transmission: {
        diffuseTransmissionFactor: 0.22,
        diffuseTransmissionColorFactor: [0.3, 0.2, 0.1],
        diffuseTransmissionTexture: texture('diffuseTransmission'),
        diffuseTransmissionColorTexture: texture('diffuseTransmissionColor'),
      },
    },
  }));
  expect(factors).toEqual({
    name: 'everything',
    baseColor: [0.1, 0.2, 0.3],
    alpha: 0.4,
    alphaMode: 'mask',
    alphaCutoff: 0.13,
    doubleSided: true,
    unlit: false,
    metallic: 0.11,
    roughness: 0.12,
    normalScale: 2,
    emissive: [8, 4, 0],
    ior: 1.7,
    specular: 0.14,
    specularColor: [2, 1, 0],
    transmission: 0.15,
    volume: { attenuationColor: [0.4, 0.5, 0.6], attenuationDistance: 3 },
    dispersion: 4,
    clearcoat: 0.16,
    clearcoatRoughness: 0.17,
    clearcoatNormalScale: 5,
    sheenColor: [0.7, 0.8, 0.9],
    sheenRoughness: 0.18,
    iridescence: 0.19,
    iridescenceIor: 1.8,
    iridescenceThicknessNm: [50, 900],
    anisotropy: 0.21,
    anisotropyRotationRadians: 1.5,
    diffuseTransmission: 0.22,
    diffuseTransmissionColor: [0.3, 0.2, 0.1],
  });
  expect(Object.keys(textures)).toHaveLength(17);
  for (const [slot, { image }] of Object.entries(textures)) expect(image.name).toContain(`(${slot})`);
});

test('specular-glossiness replaces its metallic-roughness fallback', async () => {
  const material = await convert((texture) => ({
    pbrMetallicRoughness: { baseColorTexture: texture('fallback'), metallicRoughnessTexture: texture('fallback') },
    extensions: {
      KHR_materials_pbrSpecularGlossiness: {
        diffuseFactor: [0.1, 0.2, 0.3, 0.4],
        specularFactor: [0.5, 0.6, 0.7],
        glossinessFactor: 0.8,
        specularGlossinessTexture: texture('old'),
      },
    },
  }));
  expect(material).toMatchObject({ baseColor: [0.1, 0.2, 0.3], alpha: 0.4 });
  expect(material.specularGlossiness).toEqual({ specular: [0.5, 0.6, 0.7], glossiness: 0.8 });
  expect(Object.keys(material.textures)).toEqual(['specularGlossiness']);
});

test('an unlit material does not glow with its fallback', async () => {
  const material = await convert(() => ({ emissiveFactor: [1, 1, 1], extensions: { KHR_materials_unlit: {} } }));
  expect(material).toMatchObject({ unlit: true, emissive: [0, 0, 0] });
});

test('a volume of no thickness is thin-walled, and one with no distance is clear', async () => {
  const volumeOf = async (KHR_materials_volume: object) =>
    (await convert(() => ({ extensions: { KHR_materials_volume } }))).volume;
  expect(await volumeOf({ attenuationDistance: 1 })).toBeUndefined();
  expect(await volumeOf({ thicknessFactor: 1 })).toEqual({
    attenuationColor: [1, 1, 1],
    attenuationDistance: Infinity,
  });
});

test('factors out of range are clamped', async () => {
  const material = await convert(() => ({
    pbrMetallicRoughness: { baseColorFactor: [2, -1, 0.5, 3], roughnessFactor: 7 },
  }));
  expect(material).toMatchObject({ baseColor: [1, 0, 0.5], alpha: 1, roughness: 1 });
});

test('slots that share an image keep their own UV set, transform and sampler', async () => {
  const gltf = new Gltf();
  const plain = gltf.texture(png);
  const sampler = gltf.add('samplers', { wrapS: 33071, wrapT: 33648, magFilter: 9728 });
  const KHR_texture_transform = { offset: [5, 7], rotation: Math.PI / 2, scale: [2, 3], texCoord: 1 };
  const baseColorTexture = {
    index: gltf.add('textures', { source: 0, sampler }),
    extensions: { KHR_texture_transform },
  };
  gltf.wear({ pbrMetallicRoughness: { baseColorTexture }, normalTexture: { index: plain } });
  const { baseColor, normal } = (await gltf.pose()).materials[0].textures;
  expect(baseColor).toMatchObject({ uvSet: 1, wrapU: 'clamp', wrapV: 'mirror', filter: 'nearest' });
  // A quarter turn takes +u to -v, which is up in the image.
  expect(rounded(baseColor?.uvTransform)).toEqual([0, 3, 5, -2, 0, 7]);
  expect(normal).toEqual({ image: baseColor?.image, uvSet: 0, wrapU: 'repeat', wrapV: 'repeat', filter: 'linear' });
  expect(normal?.image).toBe(baseColor?.image);
});

test('a variant changes only the meshes that it names', async () => {
  const gltf = new Gltf();
  const [wood, red] = ['wood', 'red'].map((name) => gltf.add('materials', { name }));
  gltf.json.extensions = { KHR_materials_variants: { variants: [{ name: 'Red' }, { name: 'Plain' }] } };
  const extensions = { KHR_materials_variants: { mappings: [{ material: red, variants: [0] }] } };
  gltf.node({ mesh: gltf.mesh(QUAD, { material: wood, extensions }) });
  gltf.node({ mesh: gltf.mesh(QUAD, { material: wood }) });
  const model = await gltf.read();
  const [base, painted, plain] = [undefined, 'Red', 'Plain'].map((variant) => model.pose({ variant }));
  expect(model.variants).toEqual(['Red', 'Plain']);
  expect([base, painted, plain].map((scene) => scene.materials[firstPrimitive(scene).material].name)).toEqual([
    'wood',
    'red',
    'wood',
  ]);
  expect(base.materials.map(({ name }) => name)).not.toContain('red');
  expect(painted.instances[1].mesh).toBe(base.instances[1].mesh);
  expect(painted.materials[wood]).toBe(base.materials[wood]);
  expect(firstPrimitive(painted).positions).toBe(firstPrimitive(base).positions);
});
