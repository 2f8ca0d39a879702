/** An image file whose header has been read. */
export interface ImageFile {
  width: number;
  height: number;
  bitDepth: 8 | 16;
  /** Straight rgba, top row first, with no colour conversion. */
  decode(): Promise<Uint8Array | Uint16Array>;
}
