import { listBeside, locateBeside, readBytes, readUri, streamBytes } from '../platform/index.ts';
import type { Asset } from '../scene/asset.ts';
import type { ReadOptions, SceneFiles } from './reader.ts';
import { readAsset, refuseUnknownFormat } from './registry.ts';
import { withSearch } from './shared/find.ts';

export function filesOnDisk(name: string, options: ReadOptions): SceneFiles {
  const locate = async (path?: string): Promise<string> =>
    path === undefined ? name : locateBeside(name, path, options);
  const shown = <Bytes extends Uint8Array>(bytes: Bytes): Bytes => {
    options.onFile?.(bytes);
    return bytes;
  };
  const strict: SceneFiles = {
    name,
    read: async (path) => shown(await readBytes(await locate(path), path)),
    readUri: async (uri) => shown(await readUri(name, uri, options)),
    async *stream(path) {
      for await (const piece of streamBytes(await locate(path), path)) yield shown(piece);
    },
  };
  return withSearch(strict, (folder) => listBeside(name, folder, options), options.warn);
}

export async function readAssetFile(path: string, options: ReadOptions): Promise<Asset> {
  refuseUnknownFormat(path);
  return readAsset(filesOnDisk(path, options), options);
}
