// Reads Open Image Denoise's tensor archives: a header, the tensors' data, then a table of names and shapes.

export interface Tensor {
  shape: number[];
  values: Float32Array;
}

const MAGIC_AND_VERSION = 0x0002_41d7;

function fromHalves(halves: Uint16Array): Float32Array {
  const steps = Float32Array.from({ length: 32 }, (_, exponent) => 2 ** (Math.max(exponent, 1) - 25));
  const values = new Float32Array(halves.length);
  for (let index = 0; index < halves.length; index++) {
    const half = halves[index];
    const exponent = (half >> 10) & 31;
    values[index] = (1 - 2 * (half >> 15)) * ((half & 1023) + (exponent ? 1024 : 0)) * steps[exponent];
  }
  return values;
}

export function readTensors(file: Uint8Array): Map<string, Tensor> {
  const { buffer } = new Uint8Array(file);
  const view = new DataView(buffer);
  if (view.getUint32(0, true) !== MAGIC_AND_VERSION) throw new Error('the weights are not a version 2 tensor archive');
  let cursor = view.getUint32(4, true);
  const take = (bytes: number): number => {
    cursor += bytes;
    return cursor - bytes;
  };
  const text = (length: number): string => new TextDecoder().decode(new Uint8Array(buffer, take(length), length));
  const tensors = new Map<string, Tensor>();
  for (let left = view.getUint32(take(4), true); left > 0; left--) {
    const name = text(view.getUint16(take(2), true));
    const shape = Array.from({ length: view.getUint8(take(1)) }, () => view.getUint32(take(4), true));
    // A letter for each axis, then one for the type.
    if (!text(shape.length + 1).endsWith('h')) throw new Error(`the weights of ${name} are not half floats`);
    const count = shape.reduce((product, size) => product * size);
    tensors.set(name, { shape, values: fromHalves(new Uint16Array(buffer, view.getUint32(take(8), true), count)) });
  }
  return tensors;
}
