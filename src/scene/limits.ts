import { type Fault, InputError } from '../platform/errors.ts';

/** The most that an input may ask for. Readers check what a file declares against these before they allocate. */
export interface Limits {
  /** Width times height of a picture. */
  picturePixels: number;
  /** In a file's meshes, each mesh counted once. A mesh may have three vertices for each. */
  triangles: number;
  /** Placed copies of meshes. */
  instances: number;
  /** Width times height of one texture or environment map. */
  texturePixels: number;
  /** How deep nodes, or files that include each other, may nest. */
  nodeDepth: number;
  /** What a file's geometry and animation take once they are unpacked; and, on their own, its textures. */
  decompressedBytes: number;
}

export const DEFAULT_LIMITS: Limits = {
  picturePixels: 2 ** 28,
  triangles: 250_000_000,
  instances: 10_000_000,
  texturePixels: 2 ** 29,
  nodeDepth: 10_000,
  decompressedBytes: 2 ** 35,
};

export const LIMIT_NAMES: Record<keyof Limits, { name: string; flag: string; unit: string }> = {
  picturePixels: { name: 'picture size', flag: '--limit-picture-pixels', unit: 'pixels' },
  triangles: { name: 'triangles', flag: '--limit-triangles', unit: 'triangles' },
  instances: { name: 'instances', flag: '--limit-instances', unit: 'instances' },
  texturePixels: { name: 'texture size', flag: '--limit-texture-pixels', unit: 'pixels' },
  nodeDepth: { name: 'node depth', flag: '--limit-node-depth', unit: 'levels' },
  decompressedBytes: { name: 'decompressed size', flag: '--limit-decompressed-bytes', unit: 'bytes' },
};

/** Input that is past a limit. `--allow-missing` does not excuse it. */
export class LimitError extends InputError {}

type Where = Pick<Fault, 'file' | 'place'>;

const grouped = (count: number): string => count.toLocaleString('en-US');

function refuse(limit: keyof Limits, amount: string, most: number, where: Where): never {
  const { name, flag, unit } = LIMIT_NAMES[limit];
  const problem = `${amount} is past the limit on ${name}, which is ${grouped(most)} ${unit}`;
  throw new LimitError({ ...where, problem, remedy: `If that is meant, raise the limit with ${flag}` });
}

/** Throws if `count` is past the limit, as given in `limits` or by default. */
export function checkLimit(
  limit: keyof Limits,
  count: number,
  limits: Partial<Limits> | undefined,
  where: Where,
): void {
  const most = limits?.[limit] ?? DEFAULT_LIMITS[limit];
  if (count > most) refuse(limit, `a count of ${grouped(count)}`, most, where);
}

/** Vertices come under the triangle limit. */
export function checkVertexLimit(count: number, limits: Partial<Limits> | undefined, where: Where): void {
  const most = limits?.triangles ?? DEFAULT_LIMITS.triangles;
  if (count > 3 * most) refuse('triangles', `a mesh of ${grouped(count)} vertices`, most, where);
}

export function checkPixelLimit(
  limit: 'picturePixels' | 'texturePixels',
  { width, height }: { width: number; height: number },
  limits: Partial<Limits> | undefined,
  where: Where,
): void {
  const most = limits?.[limit] ?? DEFAULT_LIMITS[limit];
  if (width * height > most) refuse(limit, `a size of ${width}x${height}`, most, where);
}
