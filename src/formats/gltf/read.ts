import type { Reader } from '../reader.ts';
import { assetFromDocument } from './asset.ts';
import { readDocument } from './document.ts';

export const readGltf: Reader = async (files, options) => {
  const document = await readDocument(await files.read(), files.name, files.readUri, options);
  return assetFromDocument(document, files.name, options);
};
