/** The one measure of how bright a colour is, as in the kernels. */
export function brightness(rgb: ArrayLike<number>): number {
  return (rgb[0] + rgb[1] + rgb[2]) / 3;
}
