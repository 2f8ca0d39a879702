// Posting a large array copies it in one go, which would hold the page. So it is copied in slices, and moved.
import { moved } from '../platform/calls.ts';

const SLICE_LENGTH = 2 ** 17;
/** Shorter lists, such as a matrix or a colour, must arrive as they are. */
const LONG_LIST = 64;
const TURN_MILLISECONDS = 8;

/** Stands for every typed array. */
type TypedArray = Uint8Array | Float64Array;

/** A message, since timers are slowed in a hidden tab. */
function nextTask(): Promise<void> {
  const { port1, port2 } = new MessageChannel();
  return new Promise((resolve) => {
    port1.onmessage = () => resolve(port1.close());
    port2.postMessage(undefined);
  });
}

/** A copy of the arguments in which what was one object still is. */
export async function parcelOf<Arguments extends unknown[]>(args: Arguments): Promise<Arguments> {
  const copies = new Map<object, unknown>();
  const transfer: ArrayBuffer[] = [];
  let turnEnd = performance.now() + TURN_MILLISECONDS;

  async function giveWay(): Promise<void> {
    if (performance.now() < turnEnd) return;
    await nextTask();
    turnEnd = performance.now() + TURN_MILLISECONDS;
  }

  async function fill(copy: TypedArray, from: TypedArray | number[]): Promise<TypedArray> {
    for (let at = 0; at < from.length; at += SLICE_LENGTH) {
      copy.set(Array.isArray(from) ? from.slice(at, at + SLICE_LENGTH) : from.subarray(at, at + SLICE_LENGTH), at);
      await giveWay();
    }
    transfer.push(copy.buffer as ArrayBuffer);
    return copy;
  }

  async function copyObject(value: object): Promise<unknown> {
    if (value instanceof ArrayBuffer)
      return (await fill(new Uint8Array(value.byteLength), new Uint8Array(value))).buffer;
    if (ArrayBuffer.isView(value) && 'subarray' in value) {
      const array = value as TypedArray;
      return fill(Reflect.construct(array.constructor, [array.length]), array);
    }
    if (Array.isArray(value) && value.length > LONG_LIST && typeof value[0] === 'number') {
      return fill(new Float64Array(value.length), value);
    }
    const plain = value instanceof ImageData ? { width: value.width, height: value.height, data: value.data } : value;
    if (!Array.isArray(plain) && plain.constructor !== Object) return value;
    const copy = Array.isArray(plain) ? [] : {};
    // A value that holds itself ends here.
    copies.set(value, copy);
    for (const [key, item] of Object.entries(plain)) {
      Reflect.set(copy, key, typeof item === 'object' && item ? await copyOnce(item) : item);
    }
    await giveWay();
    return copy;
  }

  async function copyOnce(value: object): Promise<unknown> {
    if (!copies.has(value)) copies.set(value, await copyObject(value));
    return copies.get(value);
  }

  return moved((await copyOnce(args)) as Arguments, transfer);
}
