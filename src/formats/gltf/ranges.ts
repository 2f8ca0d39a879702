import { Accessor, type GLTF } from '@gltf-transform/core';
import { invalid } from './faults.ts';

interface ByteRange {
  buffer: number;
  byteOffset?: number;
  byteLength: number;
}

interface MeshoptRange extends ByteRange {
  count: number;
  byteStride: number;
}

type Elements = Pick<GLTF.IAccessor, 'bufferView' | 'byteOffset' | 'componentType' | 'count' | 'type'>;

const COMPONENT_BYTES: Record<number, number> = { 5120: 1, 5121: 1, 5122: 2, 5123: 2, 5125: 4, 5126: 4 };

/** Where a buffer view's bytes are stored: for a meshopt view, that is its compressed form. */
export function storedRange(view: GLTF.IBufferView): ByteRange {
  return (view.extensions?.EXT_meshopt_compression as ByteRange | undefined) ?? view;
}

function isCount(value: number): boolean {
  return Number.isInteger(value) && value >= 0;
}

function checkElements(json: GLTF.IGLTF, elements: Elements, file: string, place: string): void {
  const { bufferView, byteOffset = 0, componentType, count, type } = elements;
  if (!Object.hasOwn(COMPONENT_BYTES, componentType))
    throw invalid(file, place, `${componentType} is not a component type`);
  if (!Object.values(Accessor.Type).includes(type)) throw invalid(file, place, `${type} is not an accessor type`);
  if (!isCount(count) || !isCount(byteOffset)) throw invalid(file, place, 'its count and offset must be whole numbers');
  const view = json.bufferViews?.[bufferView ?? -1];
  if (!view || count === 0) return;
  const elementBytes = Accessor.getElementSize(type) * COMPONENT_BYTES[componentType];
  const stride = view.byteStride ?? elementBytes;
  if (!(stride >= elementBytes)) throw invalid(file, place, `its elements do not fit in a stride of ${stride} bytes`);
  const end = byteOffset + (count - 1) * stride + elementBytes;
  if (end > view.byteLength) {
    throw invalid(
      file,
      place,
      `its ${count} elements need ${end} bytes, but buffer view ${bufferView} has ${view.byteLength}`,
    );
  }
}

/** Checks that buffer views lie within the buffers as read, and accessors within their views. */
export function validateRanges(json: GLTF.IGLTF, buffers: { name: string; bytes: Uint8Array }[], file: string): void {
  json.bufferViews?.forEach((view, index) => {
    const place = `/bufferViews/${index}`;
    const { buffer, byteOffset = 0, byteLength } = storedRange(view);
    if (![buffer, byteOffset, byteLength].every(isCount)) throw invalid(file, place, 'it needs a buffer and a length');
    const { name, bytes } = buffers[buffer];
    const end = byteOffset + byteLength;
    if (end > bytes.length)
      throw invalid(file, place, `${name} is cut short: it has ${bytes.length} bytes and needs ${end}`);
    const packed = view.extensions?.EXT_meshopt_compression as MeshoptRange | undefined;
    // What the decoder makes is all that accessors can read.
    if (packed) view.byteLength = packed.count * packed.byteStride;
    // Some exporters write 0 for tightly packed data.
    view.byteStride ||= undefined;
  });
  json.accessors?.forEach((accessor, index) => {
    const place = `/accessors/${index}`;
    checkElements(json, accessor, file, place);
    if (!accessor.sparse) return;
    const { count, indices, values } = accessor.sparse;
    // Left unsaid, glTF-Transform would take these offsets from the accessor.
    indices.byteOffset ??= 0;
    values.byteOffset ??= 0;
    checkElements(json, { ...indices, count, type: 'SCALAR' }, file, `${place}/sparse/indices`);
    checkElements(json, { ...accessor, ...values, count }, file, `${place}/sparse/values`);
  });
}
