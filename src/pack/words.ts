// The arenas' words, which may lie anywhere in a larger memory.

/** Gives zeroed words. */
export type Allocate = (wordCount: number) => Uint32Array;

export const ownWords: Allocate = (wordCount) => new Uint32Array(wordCount);

export const floatsOf = ({ buffer, byteOffset, length }: Uint32Array | Int32Array): Float32Array =>
  new Float32Array(buffer, byteOffset, length);
