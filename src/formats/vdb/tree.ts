// A grid's tree: a root, nodes of 32³ and of 16³ entries, and leaves of 8³ voxels. Any entry may be a uniform tile.
// The file has the whole shape first, and then the values of the leaves.
import { BRICK_SIDE, BRICK_VOXELS } from '../../scene/grid.ts';
import type { Brick } from '../../scene/medium.ts';
import type { Vec3 } from '../../scene/scene.ts';
import { type Bytes, isSet } from './bytes.ts';
import type { Values } from './values.ts';

const ROOT_ENTRY_SIDE = 4096;
/** By a node's side in voxels, the bits of its side in entries. */
const ENTRY_BITS: Record<number, number> = { [ROOT_ENTRY_SIDE]: 5, 128: 4 };
/** What the host keeps for a brick besides its values. */
const BRICK_BYTES = 256;

export interface VdbBrick extends Brick {
  /** A bit for each voxel of a leaf, or one answer for a tile. */
  active: Uint8Array | boolean;
}

export interface Tree {
  background: number[];
  /** All but the inactive tiles that hold the background. */
  bricks: VdbBrick[];
}

export async function readTree(bytes: Bytes, values: Values, place: string): Promise<Tree> {
  if (bytes.uint32() !== 1) throw bytes.damaged('a tree must have one buffer for each leaf');
  const background = values.one();
  const [tiles, leafOrigins]: [VdbBrick[], Vec3[]] = [[], []];
  const reserve = (count: number): void => bytes.report.add('decompressedBytes', BRICK_BYTES + 4 * count, place);

  const addTile = (origin: Vec3, side: number, value: number[], active: boolean): void => {
    if (!active && value.every((own, channel) => own === background[channel])) return;
    reserve(value.length);
    tiles.push({ origin, side, values: Float32Array.from(value), active });
  };

  const readNode = async (origin: Vec3, side: number): Promise<void> => {
    const bits = ENTRY_BITS[side];
    const [count, last, entrySide] = [1 << (3 * bits), (1 << bits) - 1, side >> bits];
    const [children, active] = [bytes.take(count / 8), bytes.take(count / 8)];
    const own = await values.ofNode(active, background);
    const originOf = (at: number): Vec3 => [
      origin[0] + entrySide * (at >> (2 * bits)),
      origin[1] + entrySide * ((at >> bits) & last),
      origin[2] + entrySide * (at & last),
    ];
    for (let at = 0; at < count; at++) {
      if (!isSet(children, at)) {
        if (!isSet(active, at) && values.channels === 1 && own[at] === background[0]) continue;
        const value = background.map((_, channel) => own[channel * count + at]);
        addTile(originOf(at), entrySide, value, isSet(active, at));
      } else if (entrySide > BRICK_SIDE) await readNode(originOf(at), entrySide);
      else {
        // Its mask comes again with its values.
        bytes.skip(BRICK_VOXELS / 8);
        reserve(values.channels * BRICK_VOXELS);
        leafOrigins.push(originOf(at));
      }
    }
  };

  const taken = new Set<string>();
  const rootEntry = (): Vec3 => {
    const origin = bytes.coordinates();
    if (origin.some((index) => index % ROOT_ENTRY_SIDE !== 0) || taken.has(origin.join()))
      throw bytes.damaged(`no branch of the tree can start at (${origin.join(', ')})`);
    taken.add(origin.join());
    return origin;
  };
  const [tileCount, childCount] = [bytes.uint32(), bytes.uint32()];
  for (let tile = 0; tile < tileCount; tile++) addTile(rootEntry(), ROOT_ENTRY_SIDE, values.one(), bytes.uint8() !== 0);
  for (let child = 0; child < childCount; child++) await readNode(rootEntry(), ROOT_ENTRY_SIDE);

  const leaves: VdbBrick[] = [];
  for (const origin of leafOrigins) {
    const active = bytes.take(BRICK_VOXELS / 8);
    leaves.push({ origin, side: BRICK_SIDE, values: await values.ofNode(active, background), active });
  }
  return { background, bricks: leaves.concat(tiles) };
}
