// What a shader graph costs beside the plain material that is most like it.
import { readFileSync } from 'node:fs';
import sharp from 'sharp';
import type { Device } from '../src/devices/device.ts';
import { previewOf } from '../src/formats/materialx/preview.ts';
import { readMaterialX } from '../src/formats/materialx/read.ts';
import { filesInSet } from '../src/formats/shared/memory.ts';
import { openTextureImage } from '../src/formats/texture-image.ts';
import { coreCount } from '../src/platform/index.ts';
import { Tracer, type TraceSettings } from '../src/render/tracer.ts';
import { Dresser } from '../src/scene/dress.ts';
import { createMaterial, type Material, type Texture } from '../src/scene/material.ts';
import { lookAt } from '../src/scene/matrix.ts';
import { Model } from '../src/scene/pose/model.ts';

const SIDE_TEXELS = 2048;
const ROUNDS = 5;

const TEXTURED = `<materialx version="1.39">
  <image name="color" type="color3"><input name="file" type="filename" value="a.png" colorspace="srgb_texture"/></image>
  <image name="packed" type="vector3"><input name="file" type="filename" value="b.png"/></image>
  <separate3 name="parts" type="multioutput"><input name="in" type="vector3" nodename="packed"/></separate3>
  <standard_surface name="shader" type="surfaceshader">
    <input name="base_color" type="color3" nodename="color"/>
    <input name="specular_roughness" type="float" nodename="parts" output="outy"/>
    <input name="metalness" type="float" nodename="parts" output="outz"/>
  </standard_surface>
</materialx>`;

/** The preview object fills the picture, so that nearly every path is shaded. */
async function prepare(device: Device, material: Material): Promise<() => Promise<number>> {
  const dresser = new Dresser();
  await dresser.prepare([material]);
  const scene = dresser.dress(new Model(previewOf('', material), console.warn).pose());
  const tracer = new Tracer(device);
  await tracer.setScene(scene, { environment: { tint: [1, 1, 1], rotationRadians: 0 }, backfaces: 'show' });
  const side = device.info.kind === 'gpu' && !device.info.software ? 1024 : 96;
  const settings: TraceSettings = {
    camera: {
      worldFromCamera: lookAt([2, 2.5, 5], [0, 0.8, 0]),
      projection: { type: 'perspective', fovYRadians: 0.38 },
    },
    ...{ width: side, height: side, samples: side > 96 ? 64 : 8 * coreCount(), seed: 0, maxBounces: 8 },
    ...{ filter: 'box', clamp: 0, noiseThreshold: 0, transparent: false },
  };
  // On the CPU it is processor time, which other work on the machine hardly changes.
  const now = (): number => (device.info.kind === 'cpu' ? process.cpuUsage().user / 1e3 : performance.now());
  return async () => {
    const start = now();
    await tracer.trace(settings, { onTile: async () => {} });
    return now() - start;
  };
}

async function compare(device: Device, title: string, ...materials: [Material, Material]): Promise<void> {
  const runs = [await prepare(device, materials[0]), await prepare(device, materials[1])];
  const best = [Infinity, Infinity];
  for (let round = 0; round < ROUNDS; round++) for (const at of [0, 1]) best[at] = Math.min(best[at], await runs[at]());
  console.log(`${title}: ${(best[0] / best[1]).toFixed(2)} times the cost`);
}

/** More documents, by path, are measured as the marble is. */
export async function graphCosts(device: Device, documents: string[] = []): Promise<void> {
  const noise = { type: 'gaussian', mean: 128, sigma: 40 } as const;
  const create = { width: SIDE_TEXELS, height: SIDE_TEXELS, channels: 3, background: 'black', noise } as const;
  const png = new Uint8Array(await sharp({ create }).png({ compressionLevel: 0 }).toBuffer());
  const read = (text: string): Promise<Material> => {
    const entries = Object.entries({ 'a.mtlx': new TextEncoder().encode(text), 'a.png': png, 'b.png': png });
    return readMaterialX(
      filesInSet(
        'a.mtlx',
        entries.map(([path, bytes]) => [path, async () => bytes]),
      ),
      { warn: console.warn },
    );
  };
  const texture = async (): Promise<Texture> => {
    const image = await openTextureImage(png, { file: '', name: '' });
    return { image, uvSet: 0, wrapU: 'repeat', wrapV: 'repeat', filter: 'linear' };
  };
  const gltf = createMaterial({ textures: { baseColor: await texture(), metallicRoughness: await texture() } });
  await compare(device, 'textures through a graph, against glTF', await read(TEXTURED), gltf);
  const plain = createMaterial({ baseColor: [0.5, 0.5, 0.5], metallic: 0, roughness: 0.1 });
  for (const path of ['examples/materials/marble.mtlx', ...documents]) {
    const material = await read(readFileSync(path, 'utf8'));
    await compare(device, `${path}, against plastic`, material, plain);
    await compare(device, `${path}, against its own layers in one colour`, material, { ...material, graph: undefined });
  }
}
