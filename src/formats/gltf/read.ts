import { readBytes, readUri } from '../../platform/index.ts';
import type { Model, ReadOptions } from '../model.ts';
import { readDocument } from './document.ts';
import { modelFromDocument } from './model.ts';

export async function readGltf(path: string, options: ReadOptions): Promise<Model> {
  const document = await readDocument(await readBytes(path), path, (uri) => readUri(path, uri, options), options);
  return modelFromDocument(document, path, options);
}
