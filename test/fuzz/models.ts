// Sound glTF files that between them use all that the reader knows.
import { NodeIO } from '@gltf-transform/core';
import { ALL_EXTENSIONS, EXTMeshoptCompression, KHRDracoMeshCompression } from '@gltf-transform/extensions';
import draco from 'draco3dgltf';
import { MeshoptEncoder } from 'meshoptimizer/encoder';
import { box, image, QUAD, TRIANGLE } from '../support/gltf.ts';
import { glass, glow, Model, matte, sphere, square } from '../support/render.ts';

const TEXELS = [255, 128, 255, 255, 128, 128, 255, 0, 90, 200, 230, 128, 0, 0, 0, 255];

export async function materials() {
  const model = new Model();
  const map = await model.paint(2, 2, TEXELS, { wrapS: 33071, wrapT: 33648, magFilter: 9728 });
  const source = model.add('images', { bufferView: model.view(await image(2, 2, TEXELS).webp().toBuffer()) });
  const webp = { index: model.add('textures', { extensions: { EXT_texture_webp: { source } } }) };
  const KHR_texture_transform = { offset: [0, 1], rotation: 1, scale: [2, 2], texCoord: 1 };
  const layers = {
    anisotropy: { anisotropyStrength: 0.5, anisotropyRotation: 1, anisotropyTexture: map },
    clearcoat: { clearcoatFactor: 1, clearcoatRoughnessFactor: 0.2, clearcoatNormalTexture: { ...map, scale: 1 } },
    diffuse_transmission: { diffuseTransmissionFactor: 0.5, diffuseTransmissionColorFactor: [1, 1, 1] },
    iridescence: { iridescenceFactor: 1, iridescenceIor: 1.3, iridescenceThicknessMaximum: 400 },
    sheen: { sheenColorFactor: [1, 0, 0], sheenRoughnessFactor: 0.3 },
    specular: { specularFactor: 1, specularColorFactor: [1, 1, 1] },
    ior: { ior: 1.5 },
  };
  const layered = {
    alphaMode: 'MASK',
    alphaCutoff: 0.2,
    doubleSided: true,
    pbrMetallicRoughness: { baseColorTexture: webp, metallicFactor: 0.5, roughnessFactor: 0.3 },
    normalTexture: { ...map, texCoord: 0, scale: 1, extensions: { KHR_texture_transform } },
    extensions: Object.fromEntries(Object.entries(layers).map(([name, values]) => [`KHR_materials_${name}`, values])),
  };
  const solid = glass(1.5, 0.1);
  solid.extensions.KHR_materials_dispersion = { dispersion: 1 };
  Object.assign(solid.extensions.KHR_materials_volume, { attenuationDistance: 1, attenuationColor: [1, 0.5, 0.5] });
  const KHR_materials_pbrSpecularGlossiness = { diffuseFactor: [1, 1, 1, 0.5], glossinessFactor: 0.5 };
  model.put({ ...square(), TEXCOORD_1: QUAD.TEXCOORD_0 }, layered, { translation: [-1, 0, 0] });
  model.put(box([1, 1, 1]), solid, { translation: [0.5, 0.5, 0] });
  model.put(QUAD, { ...glow(2), emissiveTexture: map }, { translation: [0, -1, 0] });
  model.put(QUAD, { alphaMode: 'BLEND', extensions: { KHR_materials_pbrSpecularGlossiness } });
  model.json.extensions = { KHR_materials_variants: { variants: [{ name: 'flat' }] } };
  const mappings = [{ variants: [0], material: model.add('materials', { extensions: { KHR_materials_unlit: {} } }) }];
  model.json.meshes[3].primitives[0].extensions = { KHR_materials_variants: { mappings } };
  return model;
}

export function nodes() {
  const model = new Model();
  const bound = { JOINTS_0: Uint8Array.from({ length: 16 }, (_, at) => at & 1), WEIGHTS_0: Array(16).fill(0.25) };
  const targets = [{ POSITION: model.accessor('VEC3', QUAD.NORMAL), NORMAL: model.accessor('VEC3', QUAD.POSITION) }];
  const identity = [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1];
  const tip = model.add('nodes', { name: 'tip', translation: [0, 1, 0], rotation: [0, 0, 0, 1], scale: [1, 1, 1] });
  const joints = [model.node({ children: [tip], matrix: identity }), tip];
  const skin = model.add('skins', { joints, inverseBindMatrices: model.accessor('MAT4', [...identity, ...identity]) });
  const body = model.node({ mesh: model.mesh({ ...QUAD, ...bound }, { targets }), skin, weights: [0.5] });
  model.animate(tip, 'rotation', [0, 1], [0, 0, 0, 1, 0, 0, 0.6, 0.8], 'LINEAR', 'bend');
  model.animate(body, 'weights', [0, 1], [0, 0, 1, 1, 1, 0], 'CUBICSPLINE');

  const attributes = {
    TRANSLATION: model.accessor('VEC3', TRIANGLE),
    SCALE: model.accessor('VEC3', Array(9).fill(0.4)),
  };
  const extensions = { EXT_mesh_gpu_instancing: { attributes }, KHR_node_visibility: { visible: true } };
  model.put(sphere(4), matte(), { translation: [-1, 0, 0], scale: [1, 1, 1], extensions });

  const indices = { bufferView: model.view(Uint16Array.of(2)), componentType: 5123 };
  const sparse = { count: 1, indices, values: { bufferView: model.view(Float32Array.of(2, -1, 0)) } };
  const bufferView = model.view(new Uint8Array(16).fill(200), { byteStride: 4 });
  const COLOR_0 = model.add('accessors', { bufferView, componentType: 5121, normalized: true, type: 'VEC3', count: 4 });
  model.node({
    mesh: model.mesh({ POSITION: model.accessor('VEC3', QUAD.POSITION, { sparse }), COLOR_0 }, { mode: 6 }),
  });

  const lights = [
    { type: 'spot', intensity: 9, range: 20, spot: { innerConeAngle: 0.2, outerConeAngle: 1 } },
    { type: 'point', color: [1, 1, 1], intensity: 5 },
    { type: 'directional', intensity: 1 },
  ];
  model.json.extensions = { KHR_lights_punctual: { lights } };
  const lamps = lights.map((_, light) => ({ translation: [0, 0, 4], extensions: { KHR_lights_punctual: { light } } }));
  lamps[0].camera = model.add('cameras', { type: 'perspective', perspective: { yfov: 0.6, aspectRatio: 1, znear: 1 } });
  lamps[1].camera = model.add('cameras', {
    type: 'orthographic',
    orthographic: { xmag: 1, ymag: 1, znear: 1, zfar: 9 },
  });
  for (const lamp of lamps) model.node(lamp);
  model.json.scene = 0;
  return model;
}

async function compressed(extension) {
  await MeshoptEncoder.ready;
  const dependencies = { 'draco3d.encoder': await draco.createEncoderModule(), 'meshopt.encoder': MeshoptEncoder };
  const io = new NodeIO().registerExtensions(ALL_EXTENSIONS).registerDependencies(dependencies);
  const document = await io.readBinary(new Model().put(sphere(6), matte()).glb());
  document.createExtension(extension).setRequired(true);
  const { json, resources } = await io.writeJSON(document);
  delete json.buffers[0].uri;
  const [bytes] = Object.values(resources);
  return { json, binary: Buffer.concat([bytes, Buffer.alloc(-bytes.length & 3)]) };
}

export const withDraco = () => compressed(KHRDracoMeshCompression);
export const withMeshopt = () => compressed(EXTMeshoptCompression);
