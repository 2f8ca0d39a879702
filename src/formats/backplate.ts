// A photograph to go behind the model.
import { InputError } from '../platform/errors.ts';
import { openPhoto } from '../platform/index.ts';
import type { Photo } from '../platform/photo.ts';
import { checkPixelLimit, type Limits } from '../scene/limits.ts';
import { latest } from '../scene/same.ts';

export interface Backplate extends Photo {
  /** Of its file. */
  bytes: Uint8Array;
}

export async function readBackplate(bytes: Uint8Array, file: string, limits?: Partial<Limits>): Promise<Backplate> {
  const fail = (cause: Error): never => {
    const problem = `the image cannot be decoded (${cause.message.trim().split('\n')[0]})`;
    throw new InputError({ file, problem, remedy: 'Give a JPEG, PNG, WebP or AVIF file' }, { cause });
  };
  const photo = await openPhoto(bytes).catch(fail);
  checkPixelLimit('texturePixels', photo, limits, { file });
  return { ...photo, bytes, cover: latest((width: number, height: number) => photo.cover(width, height).catch(fail)) };
}
