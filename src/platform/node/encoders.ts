// Pictures that are more, or less, than one frame of colour.
import { loadDisplayEncoder } from './output.ts';

/** A PNG of 16-bit grey. */
export async function encodeMask(values: Uint16Array, width: number, height: number): Promise<Uint8Array[]> {
  const sharp = await loadDisplayEncoder();
  const image = sharp(values, { raw: { width, height, channels: 1 }, limitInputPixels: false });
  return [await image.toColourspace('grey16').png().toBuffer()];
}

/** It loops. The frames are 8-bit rgba of one size. */
export async function encodeAnimation(
  frames: { width: number; height: number; samples: ArrayLike<number> }[],
  format: 'gif' | 'webp',
  { alpha, quality, fps }: { alpha: boolean; quality: number; fps: number },
): Promise<Uint8Array> {
  const sharp = await loadDisplayEncoder();
  const [{ width, height }] = frames;
  const strip = new Uint8Array(4 * width * height * frames.length);
  for (const [at, { samples }] of frames.entries()) strip.set(samples, at * samples.length);
  const raw = { width, height: height * frames.length, pageHeight: height, channels: 4 } as const;
  const image = sharp(strip, { raw, limitInputPixels: false });
  if (!alpha) image.removeAlpha();
  // Each frame ends on the tick nearest its time, so that the whole keeps its length.
  const tickMilliseconds = format === 'gif' ? 10 : 1;
  const endOf = (frame: number): number => tickMilliseconds * Math.round((1000 * frame) / fps / tickMilliseconds);
  const delay = frames.map((_, at) => Math.min(endOf(at + 1) - endOf(at), 65_535));
  const encoded =
    format === 'gif'
      ? image.gif({ delay, loop: 0, keepDuplicateFrames: true })
      : image.webp({ delay, loop: 0, quality, smartSubsample: true });
  return encoded.toBuffer();
}
