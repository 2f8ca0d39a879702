/** A picture as a viewer shows it: upright, and in sRGB. */
export interface Photo {
  width: number;
  height: number;
  /** 8-bit rgba of its middle, scaled to cover this size, top row first. What is transparent in it is white. */
  cover(width: number, height: number): Promise<Uint8Array>;
}
