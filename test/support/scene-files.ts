// Reads scenes from files that are held in memory, and writes one mesh in every format.
import { expect } from 'vitest';
import { readAsset } from '../../src/formats/registry.ts';
import { filesInSet } from '../../src/formats/shared/memory.ts';
import { transformPoint, vectorAt } from '../../src/scene/matrix.ts';
import { modelOf } from './posed.ts';

/** For `toEqual`. */
export const close = (values, digits = 4) => values.map((value) => expect.closeTo(value, digits));

/** The first file is the scene. With `pieceBytes`, files arrive in pieces of that size. */
export async function readFiles(files: Record<string, string | Uint8Array>, { pieceBytes = 0, ...options } = {}) {
  const [name] = Object.keys(files);
  const { read, readUri } = filesInSet(
    name,
    Object.keys(files).map((path) => [path, async () => Buffer.from(files[path])]),
  );
  async function* stream(path) {
    const bytes = await read(path);
    for (let at = 0; at < bytes.length; at += pieceBytes) yield bytes.subarray(at, at + pieceBytes);
  }
  const warnings: string[] = [];
  const reading = { warn: (message) => warnings.push(message), ...options };
  const source = {
    name,
    read,
    readUri,
    stream: pieceBytes ? stream : undefined,
  };
  const model = await modelOf(await readAsset(source, reading), reading.warn);
  const scene = model.pose();
  const primitives = scene.instances.flatMap(({ mesh }) => mesh.primitives);
  return { model, scene, warnings, primitives, materials: primitives.map(({ material }) => scene.materials[material]) };
}

/** Every triangle's corners in world space. */
export function cornersOf({ instances }) {
  return instances.flatMap(({ mesh, worldFromObject }) =>
    mesh.primitives.flatMap(({ positions, indices }) =>
      [...indices].map((index) =>
        transformPoint(worldFromObject, vectorAt(positions, index)).map((value) => value + 0),
      ),
    ),
  );
}

/** What `Scene` promises the renderer. Throws a plain error otherwise. */
export function checkSound(scene) {
  const checkFinite = (value, path) => {
    if (typeof value === 'number' && !Number.isFinite(Math.fround(value))) throw new Error(`${path} is ${value}`);
    if (typeof value !== 'object' || (ArrayBuffer.isView(value) && value.every(Number.isFinite))) return;
    for (const [key, item] of Object.entries(value))
      if (key !== 'attenuationDistance') checkFinite(item, `${path}.${key}`);
  };
  const inRange = ({ positions, indices, normals, uvs, colors, material }) =>
    indices.length % 3 === 0 &&
    indices.every((index) => 3 * index < positions.length) &&
    (!normals || normals.length === positions.length) &&
    (!uvs[0] || uvs[0].length * 3 === positions.length * 2) &&
    (!colors || colors.length * 3 === positions.length * 4) &&
    material < scene.materials.length;
  checkFinite(scene, 'scene');
  if (!scene.instances.every(({ mesh }) => mesh.primitives.every(inRange))) throw new Error('an array does not fit');
}

type Polygons = { points: number[][]; faces: number[][] };

export function objText({ points, faces }: Polygons) {
  const lines = [
    ...points.map((point) => `v ${point.join(' ')}`),
    ...faces.map((f) => `f ${f.map((i) => i + 1).join(' ')}`),
  ];
  return `${lines.join('\n')}\n`;
}

/** `rows` hold values of the types in `header`'s order: pairs of a Buffer method's type, such as `Float`, and a value. */
export function plyFile(format: string, header: string[], rows: [string, number][][]) {
  const head = ['ply', `format ${format} 1.0`, ...header, 'end_header', ''].join('\n');
  if (format === 'ascii')
    return Buffer.from(`${head}${rows.map((row) => row.map(([, value]) => value).join(' ')).join('\n')}\n`);
  const order = format === 'binary_big_endian' ? 'BE' : 'LE';
  const body = rows.flat().map(([type, value]) => {
    const bytes = Buffer.alloc(8);
    return bytes.subarray(0, bytes[`write${type}${type === 'UInt8' ? '' : order}`](value));
  });
  return Buffer.concat([Buffer.from(head), ...body]);
}

export const PLY_FORMATS = ['ascii', 'binary_little_endian', 'binary_big_endian'];

export function plyOf({ points, faces }: Polygons, format = 'ascii', type = 'Float') {
  const header = [
    `element vertex ${points.length}`,
    ...[...'xyz'].map((axis) => `property ${type.toLowerCase()} ${axis}`),
    `element face ${faces.length}`,
    'property list uchar int vertex_indices',
  ];
  const lists = faces.map((face) => [['UInt8', face.length], ...face.map((index) => ['Int32', index])]);
  return plyFile(format, header, [...points.map((point) => point.map((value) => [type, value])), ...lists] as never);
}

export function stlText({ points, faces }: Polygons, name = 'part') {
  const facet = (face) =>
    `facet normal 0 0 0\n outer loop\n${face.map((i) => `  vertex ${points[i].join(' ')}\n`).join('')} endloop\nendfacet\n`;
  return `solid ${name}\n${faces.map(facet).join('')}endsolid ${name}\n`;
}

export function stlBytes({ points, faces }: Polygons, title = '', attribute = 0) {
  const bytes = Buffer.alloc(84 + 50 * faces.length);
  bytes.write(title, 'latin1');
  bytes.writeUInt32LE(faces.length, 80);
  for (const [facet, face] of faces.entries()) {
    for (const [at, value] of face.flatMap((i) => points[i]).entries())
      bytes.writeFloatLE(value, 96 + 50 * facet + 4 * at);
    bytes.writeUInt16LE(attribute, 132 + 50 * facet);
  }
  return bytes;
}

/** A lopsided tetrahedron. */
export const WEDGE: Polygons = {
  points: [
    [0, 0, 0],
    [1, 0, 0.25],
    [0, 1.5, 0],
    [-0.25, 0, 2],
  ],
  faces: [
    [0, 2, 1],
    [0, 1, 3],
    [0, 3, 2],
    [1, 2, 3],
  ],
};
