import { readFileSync } from 'node:fs';
import { readAsset } from '../../src/formats/registry.ts';
import { filesInSet } from '../../src/formats/shared/memory.ts';
import { Model } from '../../src/scene/pose/model.ts';

export const fixture = (name: string) => readFileSync(new URL(`usd-files/${name}`, import.meta.url));

/** A layer in metres. */
export const layer = (prims: string, metadata = '') => `#usda 1.0\n(\nmetersPerUnit = 1\n${metadata}\n)\n${prims}\n`;

/** The first file is the scene. A string alone is the prims of its only layer. */
export async function readUsd(given: string | Record<string, string | Uint8Array>, { variant = '', ...options } = {}) {
  const files = Object.entries(typeof given === 'string' ? { 'a.usda': layer(given) } : given);
  const warnings: string[] = [];
  const warn = (message) => warnings.push(message);
  const loads = files.map(([path, bytes]) => [path, async () => Buffer.from(bytes)]);
  const first = await readAsset(filesInSet(files[0][0], loads), { warn, ...options });
  const asset = variant ? await first.readVariant(variant) : first;
  const model = new Model(asset, warn);
  const scene = model.pose();
  const primitives = scene.instances.flatMap(({ mesh }) => mesh.primitives);
  const materials = primitives.map(({ material }) => scene.materials[material]);
  return { first, asset, model, scene, warnings, primitives, materials };
}

export const moved = (x: number | string, y = 0, z = 0) =>
  `double3 xformOp:translate = (${x}, ${y}, ${z})\nuniform token[] xformOpOrder = ["xformOp:translate"]\n`;

export const originsOf = ({ instances }) =>
  instances.map(({ worldFromObject: m }) => [m[12], m[13], m[14]].map((x) => x + 0));

/** Two unit squares side by side in z = 0. */
export const squares = (more = '', name = 'M') => `def Mesh "${name}" {
  int[] faceVertexCounts = [4, 4]
  int[] faceVertexIndices = [0, 1, 4, 3, 1, 2, 5, 4]
  point3f[] points = [(0, 0, 0), (1, 0, 0), (2, 0, 0), (0, 1, 0), (1, 1, 0), (2, 1, 0)]
  uniform token subdivisionScheme = "none"
  ${more}
}`;
