// Reads Open Image Denoise's tensor archives: a header, the tensors' data, then a table of names and shapes.

export interface Tensor {
  shape: number[];
  /** Where its values start in the file, counted in half floats. */
  firstHalf: number;
}

const MAGIC_AND_VERSION = 0x0002_41d7;

export function readTensors(file: Uint8Array): Map<string, Tensor> {
  const view = new DataView(file.buffer, file.byteOffset, file.length);
  if (view.getUint32(0, true) !== MAGIC_AND_VERSION) throw new Error('the weights are not a version 2 tensor archive');
  let cursor = view.getUint32(4, true);
  const take = (bytes: number): number => {
    cursor += bytes;
    return cursor - bytes;
  };
  const text = (length: number): string => new TextDecoder().decode(file.subarray(take(length), cursor));
  const tensors = new Map<string, Tensor>();
  for (let left = view.getUint32(take(4), true); left > 0; left--) {
    const name = text(view.getUint16(take(2), true));
    const shape = Array.from({ length: view.getUint8(take(1)) }, () => view.getUint32(take(4), true));
    // A letter for each axis, then one for the type.
    if (!text(shape.length + 1).endsWith('h')) throw new Error(`the weights of ${name} are not half floats`);
    tensors.set(name, { shape, firstHalf: view.getUint32(take(8), true) / 2 });
  }
  return tensors;
}
