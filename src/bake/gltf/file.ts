// A glTF as its JSON and the bytes of its buffer views. What is not touched stays, whether we know it or not.
import type { GLTF } from '@gltf-transform/core';

export type Values = Int8Array | Uint8Array | Int16Array | Uint16Array | Uint32Array | Float32Array;

/** One element for each vertex. */
export interface Attribute {
  values: Values;
  size: number;
  normalized?: boolean;
}

/** Where a buffer view's bytes are. */
export interface ByteRange {
  buffer: number;
  byteOffset?: number;
  byteLength: number;
}

const COMPONENT_TYPES: Record<string, GLTF.AccessorComponentType> = {
  Int8Array: 5120,
  Uint8Array: 5121,
  Int16Array: 5122,
  Uint16Array: 5123,
  Uint32Array: 5125,
  Float32Array: 5126,
};
const TYPES: GLTF.AccessorType[] = ['SCALAR', 'VEC2', 'VEC3', 'VEC4'];
const VERTEX_TARGET = 34962;
const INDEX_TARGET = 34963;
const MESHOPT = ['EXT_meshopt_compression', 'KHR_meshopt_compression'];

const meshoptOf = (view: GLTF.IBufferView): string | undefined => MESHOPT.find((name) => view.extensions?.[name]);

/** A compressed view names its bytes in its extension. */
export const rangeOf = (view: GLTF.IBufferView): ByteRange =>
  (view.extensions?.[meshoptOf(view) ?? ''] as ByteRange | undefined) ?? view;

const bytesOf = ({ buffer, byteOffset, byteLength }: ArrayBufferView): Uint8Array =>
  new Uint8Array(buffer, byteOffset, byteLength);

const padded = (length: number): number => Math.ceil(length / 4) * 4;

function boundsOf({ values, size }: Attribute): { min: number[]; max: number[] } {
  const [min, max] = [Infinity, -Infinity].map((far) => new Array<number>(size).fill(far));
  for (let at = 0; at < values.length; at++) {
    min[at % size] = Math.min(min[at % size], values[at]);
    max[at % size] = Math.max(max[at % size], values[at]);
  }
  return { min, max };
}

export class GltfFile {
  readonly json: GLTF.IGLTF;
  readonly #bytes: Map<GLTF.IBufferView, Uint8Array>;

  /** `bytes` has those of each of the JSON's buffer views. */
  constructor(json: GLTF.IGLTF = { asset: { version: '2.0', generator: 'splitray' } }, bytes: Uint8Array[] = []) {
    this.json = json;
    this.#bytes = new Map(json.bufferViews?.map((view, at) => [view, bytes[at]]));
  }

  /** Appends to a list at the top of the file, and gives the index. */
  add(
    list: 'accessors' | 'bufferViews' | 'images' | 'meshes' | 'nodes' | 'samplers' | 'textures',
    item: object,
  ): number {
    this.json[list] ??= [];
    return (this.json[list] as object[]).push(item) - 1;
  }

  use(extension: string, list: 'extensionsUsed' | 'extensionsRequired' = 'extensionsUsed'): void {
    this.json[list] = [...new Set(this.json[list]).add(extension)];
  }

  addView(bytes: Uint8Array, more: Partial<GLTF.IBufferView> = {}): number {
    const view = { buffer: 0, byteLength: bytes.length, ...more };
    this.#bytes.set(view, bytes);
    return this.add('bufferViews', view);
  }

  addAttribute(attribute: Attribute, isBounded = false): number {
    const { values, size, normalized } = attribute;
    const count = values.length / size;
    const elementBytes = size * values.BYTES_PER_ELEMENT;
    const byteStride = padded(elementBytes);
    const tight = bytesOf(values);
    const bytes = byteStride === elementBytes ? tight : new Uint8Array(count * byteStride);
    for (let at = 0; bytes !== tight && at < tight.length; at++) {
      bytes[Math.floor(at / elementBytes) * byteStride + (at % elementBytes)] = tight[at];
    }
    return this.add('accessors', {
      bufferView: this.addView(bytes, { byteStride, target: VERTEX_TARGET }),
      componentType: COMPONENT_TYPES[values[Symbol.toStringTag]],
      normalized: normalized || undefined,
      count,
      type: TYPES[size - 1],
      ...(isBounded && boundsOf(attribute)),
    });
  }

  addIndices(indices: Uint32Array, vertexCount: number): number {
    const values = vertexCount < 2 ** 16 ? Uint16Array.from(indices) : indices;
    const bufferView = this.addView(bytesOf(values), { target: INDEX_TARGET });
    const componentType = COMPONENT_TYPES[values[Symbol.toStringTag]];
    return this.add('accessors', { bufferView, componentType, count: indices.length, type: 'SCALAR' });
  }

  addImage(name: string, bytes: Uint8Array, mimeType: string): number {
    return this.add('images', { name, mimeType, bufferView: this.addView(bytes) });
  }

  /** As a .glb, in pieces. */
  encode(): Uint8Array[] {
    const { json } = this;
    const pieces: Uint8Array[] = [];
    let [byteLength, unpackedLength] = [0, 0];
    let meshopt: string | undefined;
    for (const view of json.bufferViews ?? []) {
      const bytes = this.#bytes.get(view) as Uint8Array;
      Object.assign(rangeOf(view), { buffer: 0, byteOffset: byteLength });
      pieces.push(bytes, new Uint8Array(padded(bytes.length) - bytes.length));
      byteLength += padded(bytes.length);
      if (rangeOf(view) === view) continue;
      meshopt = meshoptOf(view);
      Object.assign(view, { buffer: 1, byteOffset: unpackedLength });
      unpackedLength += padded(view.byteLength);
    }
    json.buffers = [{ byteLength }];
    if (meshopt) {
      json.buffers.push({ byteLength: unpackedLength, extensions: { [meshopt]: { fallback: true } } });
      this.use(meshopt, 'extensionsRequired');
    }
    // glTF allows no empty list.
    const lists = Object.entries(json).filter(([, value]) => !Array.isArray(value) || value.length > 0);
    const text = new TextEncoder().encode(JSON.stringify(Object.fromEntries(lists)));
    const spaces = new Uint8Array(padded(text.length) - text.length).fill(0x20);
    const header = Uint32Array.of(
      0x46546c67,
      2,
      28 + padded(text.length) + byteLength,
      padded(text.length),
      0x4e4f534a,
    );
    return [bytesOf(header), text, spaces, bytesOf(Uint32Array.of(byteLength, 0x004e4942)), ...pieces];
  }
}
