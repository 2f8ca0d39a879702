/** An image whose size is known and whose texels are decoded on demand, so that decoding overlaps other work. */
export interface TextureImage {
  name: string;
  width: number;
  height: number;
  bitDepth: 8 | 16;
  /** Straight rgba at `bitDepth`, top row first, as stored: no colour conversion. Each call decodes afresh. */
  decode(): Promise<Uint8Array | Uint16Array>;
}

export type Wrap = 'repeat' | 'clamp' | 'mirror';

/** One use of an image. The slot decides its channels and colour space, as in glTF. */
export interface Texture {
  image: TextureImage;
  uvSet: number;
  /** Rows of a 2x3 matrix: u' = m[0] u + m[1] v + m[2], v' = m[3] u + m[4] v + m[5]. */
  uvTransform?: [number, number, number, number, number, number];
  wrapU: Wrap;
  wrapV: Wrap;
  filter: 'linear' | 'nearest';
  /** In place of the slot's. Alpha is always linear. */
  encoding?: 'srgb' | 'linear';
  /** This channel stands for all four. */
  channel?: number;
}
