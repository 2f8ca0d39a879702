// Tells whether a file is as it was.
import { stat } from 'node:fs/promises';
import { readBytes, sha256Hex } from '../api/internal.ts';
import type { InputStamp } from './task.ts';

export function stampOf(file: string, bytes: Uint8Array, modifiedMs: number): InputStamp {
  return { file, bytes: bytes.length, modifiedMs, sha256: sha256Hex(bytes) };
}

/** A file is read only if its time has changed, as it does in a copy. */
export async function isUnchanged({ file, bytes, modifiedMs, sha256 }: InputStamp): Promise<boolean> {
  try {
    const status = await stat(file);
    return status.size === bytes && (status.mtimeMs === modifiedMs || sha256Hex(await readBytes(file)) === sha256);
  } catch {
    return false;
  }
}

/** Differs after each atomic write. Undefined if there is no such file. */
export function versionOf(file: string): Promise<string | undefined> {
  return stat(file).then(
    ({ ino, mtimeMs }) => `${ino} ${mtimeMs}`,
    () => undefined,
  );
}
