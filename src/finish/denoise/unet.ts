// The shape of Open Image Denoise's U-Net, and how much of each layer a tile of the picture depends on.
import { grown, intersection, type Rect, rectOf, type Size, scaled, union } from './rect.ts';

export interface Step {
  /** Of its weights. */
  name: string;
  /** It convolves at the picture's resolution halved this many times. */
  level: number;
  /** The buffer that takes its result, which is the next step's source. */
  slot: string;
  pool?: true;
  /** The slot that is concatenated to the source, once the source is upsampled. */
  skip?: string;
}

/** Holds radiance, albedo and normal, each padded to four channels. */
export const INPUT_SLOT = 'input';

export const STEPS: readonly Step[] = [
  { name: 'enc_conv0', level: 0, slot: 'ping' },
  { name: 'enc_conv1', level: 0, slot: 'half', pool: true },
  { name: 'enc_conv2', level: 1, slot: 'quarter', pool: true },
  { name: 'enc_conv3', level: 2, slot: 'eighth', pool: true },
  { name: 'enc_conv4', level: 3, slot: 'pong', pool: true },
  { name: 'enc_conv5a', level: 4, slot: 'ping' },
  { name: 'enc_conv5b', level: 4, slot: 'pong' },
  { name: 'dec_conv4a', level: 3, slot: 'ping', skip: 'eighth' },
  { name: 'dec_conv4b', level: 3, slot: 'pong' },
  { name: 'dec_conv3a', level: 2, slot: 'ping', skip: 'quarter' },
  { name: 'dec_conv3b', level: 2, slot: 'pong' },
  { name: 'dec_conv2a', level: 1, slot: 'ping', skip: 'half' },
  { name: 'dec_conv2b', level: 1, slot: 'pong' },
  { name: 'dec_conv1a', level: 0, slot: 'ping', skip: INPUT_SLOT },
  { name: 'dec_conv1b', level: 0, slot: 'pong' },
  { name: 'dec_conv0', level: 0, slot: 'ping' },
];

/** The longest side of a tile. It is fixed, so that the result depends on the picture alone. */
export const TILE_SIDE = 512;

const COARSEST_PIXEL = 16;

/**
 * What the network is given of a picture. Beyond that it sees black, which would darken the picture's edge; so the
 * picture goes on in its mirror image, for one or two pixels of the coarsest level.
 */
export function mirrored(picture: Size): Rect {
  return grown(wholeCoarsePixels(rectOf(picture)), COARSEST_PIXEL);
}

const wholeCoarsePixels = (rect: Rect): Rect => scaled(scaled(rect, 1 / COARSEST_PIXEL), COARSEST_PIXEL);

export interface TilePlan {
  input: Rect;
  /** For each step, the part of its result that is needed. The last is the tile. */
  results: Rect[];
}

/**
 * Works back from the tile. Only the cheap first layers need the network's whole field of view around it, and every
 * value is the one that an untiled picture would give, so there are no seams.
 */
export function planTile(tile: Rect, given: Rect): TilePlan {
  const padded = wholeCoarsePixels(given);
  const skipped = new Map<string, Rect>();
  const withSkip = (slot: string, rect: Rect): Rect => union(rect, skipped.get(slot) ?? rect);
  const results: Rect[] = [];
  let needed = tile;
  for (const { level, slot, pool, skip } of STEPS.toReversed()) {
    const result = withSkip(slot, needed);
    results.unshift(result);
    const read = intersection(grown(scaled(result, pool ? 2 : 1), 1), scaled(padded, 2 ** -level));
    if (skip) skipped.set(skip, read);
    needed = scaled(read, skip ? 0.5 : 1);
  }
  return { input: intersection(withSkip(INPUT_SLOT, needed), given), results };
}

/** For each step, how far a pixel that it convolves may lie from one of the result that depends on it. */
export function reachOfSteps(): number[] {
  let reach = 0;
  return STEPS.toReversed()
    .map(({ level, pool }) => {
      const own = reach + (pool ? 2 ** level : 0);
      reach = own + 2 ** level;
      return own;
    })
    .reverse();
}
