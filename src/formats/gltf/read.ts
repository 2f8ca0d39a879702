import { readBytes, readUri } from '../../platform/index.ts';
import type { Model, ReadOptions } from '../model.ts';
import { readDocument } from './document.ts';
import { modelFromDocument } from './model.ts';

export async function readGltf(path: string, options: ReadOptions): Promise<Model> {
  const shown = (bytes: Uint8Array<ArrayBuffer>): Uint8Array<ArrayBuffer> => {
    options.onFile?.(bytes);
    return bytes;
  };
  const bytes = shown(await readBytes(path));
  const document = await readDocument(bytes, path, (uri) => readUri(path, uri, options).then(shown), options);
  return modelFromDocument(document, path, options);
}
