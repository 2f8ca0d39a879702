// Reads scenes and environment maps from wherever the caller has them.
import type { Document } from '@gltf-transform/core';
import type { ReadOptions } from '../../formats/reader.ts';
import { adjustAsset, readAsset } from '../../formats/registry.ts';
import { InputError, type Warn } from '../../platform/errors.ts';
import type { Asset } from '../../scene/asset.ts';
import type { RadianceMap } from '../../scene/scene.ts';
import type { FileSet, FileSource, SceneSource } from '../renderer-types.ts';
import type { GroundData } from '../scene-data.ts';
import { assetFromData, mapFromData } from './data-model.ts';
import { isContent, isLocation, isOnDisk, openFiles } from './file-sources.ts';

/** What a host with a file system adds. */
export interface Disk {
  readAsset(path: string | URL, options: ReadOptions): Promise<Asset>;
  readMap(path: string | URL, warn: Warn): Promise<RadianceMap>;
}

function refuseKind(place: string, expected: string): never {
  throw new InputError({ place, problem: `expected a path, a URL, bytes, ${expected}` });
}

export async function readScene(
  source: SceneSource,
  options: ReadOptions,
  signal: AbortSignal,
  disk?: Disk,
): Promise<{ asset: Asset; ground?: GroundData }> {
  if (disk && isOnDisk(source)) return { asset: await disk.readAsset(source, options) };
  const isFile = isLocation(source) || isContent(source);
  if (!isFile && (typeof source !== 'object' || !source)) refuseKind('scene', 'files, a Document or arrays');
  if (!isFile && !('files' in source) && !('getRoot' in source)) {
    const { asset, ground } = assetFromData(source);
    return { asset: adjustAsset(asset, options), ground };
  }
  if (!isFile && 'getRoot' in source) {
    const { assetFromDocument } = await import('../../formats/gltf/asset.ts');
    return { asset: adjustAsset(await assetFromDocument(source as Document, 'the document', options), options) };
  }
  return { asset: await readAsset(await openFiles(source as FileSource | FileSet, options, signal), options) };
}

export async function readEnvironment(
  source: FileSource | RadianceMap,
  warn: Warn,
  signal: AbortSignal,
  disk?: Disk,
): Promise<RadianceMap> {
  if (disk && isOnDisk(source)) return disk.readMap(source, warn);
  if (!isLocation(source) && !isContent(source)) {
    return typeof source === 'object' && source ? mapFromData(source) : refuseKind('environment', 'or floats');
  }
  const { name, read } = await openFiles(source, { warn }, signal);
  const bytes = await read();
  const { decodeRadianceMap } = await import('../../formats/environment.ts');
  // An OpenEXR file starts with "v/".
  return decodeRadianceMap(bytes, bytes[0] === 0x76 && bytes[1] === 0x2f ? '.exr' : '.hdr', name, warn);
}
