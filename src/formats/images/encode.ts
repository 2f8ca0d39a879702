import type { Warn } from '../../platform/errors.ts';
import { encodeDisplayImage } from '../../platform/index.ts';
import { channelsOf, type ExrChannel, encodeExr } from './exr.ts';
import { encodePfm } from './pfm.ts';
import type { Encoding, Raster } from './raster.ts';

export type FormatName = 'png' | 'jpeg' | 'webp' | 'exr' | 'pfm' | 'mp4' | 'gif';

export interface ImageFormat {
  name: FormatName;
  extensions: string[];
  /** What it can hold, by bit depth. */
  encodings: Partial<Record<number, Encoding>>;
  defaultBitDepth: number;
  alpha: boolean;
  maxSidePixels?: number;
  /** Whether a file holds several pictures as the frames of a clip: whenever they share its name, or even one. */
  clip?: 'shared' | 'always';
}

const CLIP = { encodings: { 8: 'srgb8' }, defaultBitDepth: 8, clip: 'always' } as const;

export const IMAGE_FORMATS: ImageFormat[] = [
  { name: 'png', extensions: ['.png'], encodings: { 8: 'srgb8', 16: 'srgb16' }, defaultBitDepth: 8, alpha: true },
  {
    name: 'jpeg',
    extensions: ['.jpg', '.jpeg'],
    encodings: { 8: 'srgb8' },
    defaultBitDepth: 8,
    alpha: false,
    maxSidePixels: 65_500,
  },
  {
    name: 'webp',
    extensions: ['.webp'],
    encodings: { 8: 'srgb8' },
    defaultBitDepth: 8,
    alpha: true,
    maxSidePixels: 16_383,
    clip: 'shared',
  },
  { name: 'exr', extensions: ['.exr'], encodings: { 16: 'half', 32: 'float' }, defaultBitDepth: 16, alpha: true },
  { name: 'pfm', extensions: ['.pfm'], encodings: { 32: 'float' }, defaultBitDepth: 32, alpha: false },
  { ...CLIP, name: 'mp4', extensions: ['.mp4'], alpha: false, maxSidePixels: 4096 },
  { ...CLIP, name: 'gif', extensions: ['.gif'], alpha: true, maxSidePixels: 65_535 },
];

export interface FileOptions {
  format: FormatName;
  alpha: boolean;
  /** 1 to 100, for the lossy formats. */
  quality: number;
}

const LARGEST_HALF_BITS = 0x7bff;

/** The bytes of the picture's file, in pieces. Only an EXR holds `layers`. */
export async function encodeImage(
  raster: Raster,
  options: FileOptions,
  warn: Warn,
  layers: ExrChannel[] = [],
): Promise<Iterable<Uint8Array>> {
  const { format, alpha, quality } = options;
  if (format === 'mp4' || format === 'gif') throw new Error(`${format} is for clips`);
  if (format === 'pfm') return encodePfm(raster);
  if (format !== 'exr') return [await encodeDisplayImage(raster, format, alpha, quality)];
  if (raster.encoding === 'half' && raster.samples.includes(LARGEST_HALF_BITS)) {
    warn('Radiance above 65504 does not fit a half float and was cut off. --bit-depth 32 keeps it.');
  }
  const colors = channelsOf(raster, alpha ? ['R', 'G', 'B', 'A'] : ['R', 'G', 'B']);
  return encodeExr(raster.width, raster.height, [...colors, ...layers]);
}
