// Writes small OpenVDB files, for the example cloud, the benchmark and the tests.
import { deflateSync } from 'node:zlib';
import Blosc from 'numcodecs/blosc';

type Index = [x: number, y: number, z: number];

export interface GridToWrite {
  name: string;
  /** Each leaf's origin, and its values at 64 x + 8 y + z, with the channels of a voxel together. 0 is inactive. */
  leaves: [Index, Float32Array][];
  /** Cubes of 8 voxels a side, by their origin. */
  tiles?: [Index, number[]][];
  channels?: 1 | 3;
  voxelSize?: number;
  translation?: Index;
  gridClass?: string;
  background?: number;
}

export interface Packing {
  compression?: 'none' | 'zip' | 'blosc';
  half?: boolean;
}

/** The leaves of the box from `low` up to `high`, both multiples of 8, that hold anything. */
export function leavesOf(
  low: Index,
  high: Index,
  valueAt: (...index: Index) => number | number[],
): GridToWrite['leaves'] {
  const leaves: GridToWrite['leaves'] = [];
  for (let x = low[0]; x < high[0]; x += 8) {
    for (let y = low[1]; y < high[1]; y += 8) {
      for (let z = low[2]; z < high[2]; z += 8) {
        const values: number[] = [];
        for (let at = 0; at < 512; at++) {
          const value = valueAt(x + (at >> 6), y + ((at >> 3) & 7), z + (at & 7));
          if (typeof value === 'number') values.push(value);
          else values.push(...value);
        }
        if (values.some(Boolean)) leaves.push([[x, y, z], Float32Array.from(values)]);
      }
    }
  }
  return leaves;
}

const bytesOf = (array: ArrayBufferView): Buffer => Buffer.from(array.buffer, array.byteOffset, array.byteLength);
const ints = (...values: number[]): Buffer => bytesOf(Int32Array.from(values));
const longs = (...values: number[]): Buffer => bytesOf(BigInt64Array.from(values.map(BigInt)));
const text = (value: string): Buffer => Buffer.concat([ints(value.length), Buffer.from(value)]);

/** It cuts off what a half cannot hold. */
function halvesOf(values: Float32Array): Uint16Array {
  const half = (bits: number): number =>
    ((bits >> 16) & 0x8000) | Math.max(((bits & 0x7fffffff) >> 13) - (112 << 10), 0);
  return new Uint16Array(new Int32Array(values.buffer).map(half));
}

function maskOf(count: number, bits: Iterable<number>): Buffer {
  const mask = Buffer.alloc(count / 8);
  for (const bit of bits) mask[bit >> 3] |= 1 << (bit & 7);
  return mask;
}

/** The values of a node's active entries. All others have the background. */
async function packed(given: number[], { compression = 'none', half }: Packing): Promise<Buffer> {
  const raw = bytesOf(half ? halvesOf(Float32Array.from(given)) : Float32Array.from(given));
  if (compression === 'none' || (half && raw.length === 0)) return Buffer.concat([Buffer.of(0), raw]);
  const small = compression === 'zip' ? deflateSync(raw) : await Blosc.fromConfig({ id: 'blosc' }).encode(raw);
  const run = small.length < raw.length ? [longs(small.length), small] : [longs(-raw.length), raw];
  return Buffer.concat([Buffer.of(0), ...run]);
}

/** In rising order of their keys. */
function grouped<Item>(items: Item[], keyOf: (item: Item) => number): [number, Item[]][] {
  const groups = new Map<number, Item[]>();
  for (const item of items) groups.get(keyOf(item))?.push(item) ?? groups.set(keyOf(item), [item]);
  return [...groups].sort(([a], [b]) => a - b);
}

async function treeOf(grid: GridToWrite, packing: Packing): Promise<Buffer> {
  const { leaves, tiles = [], channels = 1, background = 0 } = grid;
  type Entry = [Index, ArrayLike<number>];
  const [shape, buffers]: Buffer[][] = [[], []];
  const writeLeaf = async (values: number[]): Promise<void> => {
    const voxel = (at: number): number[] => values.slice(channels * at, channels * (at + 1));
    const active = [...Array(512).keys()].filter((at) => voxel(at).some(Boolean));
    shape.push(maskOf(512, active));
    buffers.push(maskOf(512, active), await packed(active.flatMap(voxel), packing));
  };
  const writeNode = async (entries: Entry[], bits: number, shift: number): Promise<void> => {
    const slotOf = ([origin]: Entry): number =>
      origin.reduce((slot, own) => (slot << bits) | ((own >> shift) & (2 ** bits - 1)), 0);
    const slots = grouped(entries, slotOf);
    const own = slots.filter(([, [[, values]]]) => shift === 3 && values.length === channels);
    const children = slots.filter((slot) => !own.includes(slot));
    shape.push(
      ...[children, own].map((some) =>
        maskOf(
          8 ** bits,
          some.map(([slot]) => slot),
        ),
      ),
    );
    shape.push(
      await packed(
        own.flatMap(([, [[, values]]]) => Array.from(values)),
        packing,
      ),
    );
    for (const [, below] of children) await (shift === 3 ? writeLeaf(Array.from(below[0][1])) : writeNode(below, 4, 3));
  };
  const branches = grouped<Entry>([...leaves, ...tiles], ([origin]) =>
    origin.reduce((key, own) => 1024 * key + (own >> 12), 0),
  );
  for (const [, entries] of branches) {
    shape.push(ints(...entries[0][0].map((own) => own & ~4095)));
    await writeNode(entries, 5, 7);
  }
  return Buffer.concat([
    ints(1),
    bytesOf(new Float32Array(channels).fill(background)),
    ints(0, branches.length),
    ...shape,
    ...buffers,
  ]);
}

export async function writeVdb(grids: GridToWrite[], packing: Packing = {}): Promise<Buffer> {
  const uuid = Buffer.from('00000000-0000-0000-0000-000000000000');
  let file = Buffer.concat([longs(0x56444220), ints(224, 10, 0), Buffer.of(1), uuid, ints(0, grids.length)]);
  for (const grid of grids) {
    const { name, channels, voxelSize: size = 1, translation = [0, 0, 0], gridClass = 'fog volume' } = grid;
    const type = `Tree_${channels === 3 ? 'vec3s' : 'float'}_5_4_3${packing.half ? '_HalfFloat' : ''}`;
    const scales = [size, size, 1 / size, size ** -2, 0.5 / size].flatMap((own) => [own, own, own]);
    const body = Buffer.concat([
      ints({ none: 2, zip: 3, blosc: 6 }[packing.compression ?? 'none'], 2),
      ...['class', 'string', gridClass, 'name', 'string', name, 'UniformScaleTranslateMap'].map(text),
      bytesOf(Float64Array.of(...translation, ...scales)),
      await treeOf(grid, packing),
    ]);
    const head = Buffer.concat([name, type, ''].map(text));
    const start = file.length + head.length + 24;
    file = Buffer.concat([file, head, longs(start, start, start + body.length), body]);
  }
  return file;
}
