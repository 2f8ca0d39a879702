// glTF-Transform reads interleaved vertices a value at a time, which takes longer than all the rest of a large file.
import { Accessor, type JSONDocument } from '@gltf-transform/core';

const FLOAT = 5126;

function gather(source: Int32Array, stride: number, size: number, count: number): Int32Array<ArrayBuffer> {
  const words = new Int32Array(size * count);
  for (let from = 0, to = 0; to < words.length; from += stride) {
    for (let at = 0; at < size; at++) words[to++] = source[from + at];
  }
  return words;
}

/** Gives each accessor of interleaved floats a buffer of its own. Their ranges have been checked. */
export function separateFloats({ json, resources }: JSONDocument): void {
  const { accessors = [], bufferViews = [], buffers = [] } = json;
  for (const [index, accessor] of accessors.entries()) {
    const view = bufferViews[accessor.bufferView ?? -1];
    if (!view?.byteStride || view.extensions || accessor.componentType !== FLOAT || accessor.count === 0) continue;
    const [size, stride] = [Accessor.getElementSize(accessor.type), view.byteStride / 4];
    const bytes = resources[buffers[view.buffer].uri ?? ''];
    const start = bytes.byteOffset + (view.byteOffset ?? 0) + (accessor.byteOffset ?? 0);
    if (stride === size || !Number.isInteger(stride) || start % 4 !== 0) continue;
    const source = new Int32Array(bytes.buffer, start, (accessor.count - 1) * stride + size);
    const { buffer, byteLength } = gather(source, stride, size, accessor.count);
    const uri = `/accessors/${index}`;
    resources[uri] = new Uint8Array(buffer);
    accessor.bufferView = bufferViews.push({ buffer: buffers.push({ uri, byteLength }) - 1, byteLength }) - 1;
    accessor.byteOffset = 0;
  }
}
