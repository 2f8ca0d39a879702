import { InputError, type Warn } from '../platform/errors.ts';
import { extname, readBytes } from '../platform/index.ts';
import { checkPixelLimit, LimitError, type Limits } from '../scene/limits.ts';
import type { RadianceMap } from '../scene/scene.ts';
import { decodeRgbe } from './rgbe.ts';

/** A sun too bright for half floats is stored as infinity; this is the most that it could have held. */
const LARGEST_HALF = 65504;

function sanitise(rgb: Float32Array, file: string, warn?: Warn): void {
  let notFinite = 0;
  for (let at = 0; at < rgb.length; at++) {
    const value = rgb[at];
    if (value >= 0 && value < Infinity) continue;
    // Lossy compression leaves slightly negative values in sound files, so those pass without a word.
    if (!Number.isFinite(value)) notFinite++;
    rgb[at] = value === Infinity ? LARGEST_HALF : 0;
  }
  if (notFinite)
    warn?.(`${file}: ${notFinite} values are not finite; NaN is read as 0 and infinity as ${LARGEST_HALF}.`);
}

/** Reads an equirectangular .hdr or .exr file. Every value of the result is finite and not negative. */
export async function readRadianceMap(path: string, warn?: Warn, limits?: Partial<Limits>): Promise<RadianceMap> {
  const extension = extname(path).toLowerCase();
  if (extension !== '.hdr' && extension !== '.exr') {
    const remedy = 'Name a file that ends in .hdr or .exr';
    throw new InputError({ file: path, problem: 'this is not a kind of environment map that splitray reads', remedy });
  }
  return decodeRadianceMap(await readBytes(path), extension, path, warn, limits);
}

/** The same for a file's bytes. `path` names it in messages. */
export async function decodeRadianceMap(
  bytes: Uint8Array,
  extension: '.hdr' | '.exr',
  path: string,
  warn?: Warn,
  limits?: Partial<Limits>,
): Promise<RadianceMap> {
  const decode = extension === '.hdr' ? decodeRgbe : (await import('./exr/read.ts')).decodeExr;
  try {
    const map = decode(bytes, (width, height) =>
      checkPixelLimit('texturePixels', { width, height }, limits, { file: path }),
    );
    // RGBE cannot hold a bad value.
    if (extension === '.exr') sanitise(map.rgb, path, warn);
    return map;
  } catch (cause) {
    if (cause instanceof LimitError) throw cause;
    const reason = bytes.length ? (cause as Error).message : 'it is empty';
    const problem = `this is not a readable ${extension} file (${reason})`;
    throw new InputError({ file: path, problem, remedy: 'Download or save it again' }, { cause });
  }
}
