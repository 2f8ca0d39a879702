const MIDDLE_GREY = 0.18;

/** The brightest twentieth of the subject is left to the tone map's shoulder; the rest stays below this. */
const BRIGHTEST = 2;

/** Pixels this much darker than the bright ones are the void around the subject, or its deepest shadows. */
const DARKEST_SHARE = 1 / 256;

/**
 * The stops that bring a picture's subject to middle grey (its geometric mean: Reinhard et al., 2002), short of
 * burning out its bright parts. `rgba` is premultiplied, and pixels that are mostly clear do not count.
 */
export function meterStops(rgba: ArrayLike<number>): number {
  const luminances: number[] = [];
  for (let at = 0; at < rgba.length; at += 4) {
    const luminance = 0.2126 * rgba[at] + 0.7152 * rgba[at + 1] + 0.0722 * rgba[at + 2];
    if (rgba[at + 3] > 0.5 && luminance > 0) luminances.push(luminance / rgba[at + 3]);
  }
  if (luminances.length === 0) return 0;
  const bright = Float64Array.from(luminances).sort()[Math.floor(0.95 * luminances.length)];
  const subject = luminances.filter((luminance) => luminance >= bright * DARKEST_SHARE);
  const meanStops = subject.reduce((sum, luminance) => sum + Math.log2(luminance), 0) / subject.length;
  return Math.min(Math.log2(MIDDLE_GREY) - meanStops, Math.log2(BRIGHTEST / bright), 64);
}
