// Reads scenes and environment maps from wherever the caller has them.
import type { Document } from '@gltf-transform/core';
import type { ReadOptions, SceneFiles } from '../../formats/reader.ts';
import { adjustAsset, readAsset } from '../../formats/registry.ts';
import type { FileKind } from '../../job/files.ts';
import { InputError } from '../../platform/errors.ts';
import type { Asset } from '../../scene/asset.ts';
import type { RadianceMap } from '../../scene/scene.ts';
import type { FileAccess } from '../../stage/shelf.ts';
import type { FileSet, FileSource, SceneSource } from '../renderer-types.ts';
import { assetFromData, mapFromData } from './data-model.ts';
import { isContent, isLocation, isOnDisk, openFiles } from './file-sources.ts';

/** What a host with a file system adds. */
export interface Disk extends FileAccess {
  pathOf(location: string | URL): string;
}

function refuseKind(place: string, expected: string): never {
  throw new InputError({ place, problem: `expected a path, a URL, bytes, ${expected}` });
}

/** Reads through the disk, if there is one and the source names a file on it. */
export class Sources implements FileAccess {
  /** That of the call in hand. */
  signal = new AbortController().signal;
  readonly #disk?: Disk;

  constructor(disk?: Disk) {
    this.#disk = disk;
  }

  open(source: FileSource | FileSet, kind: FileKind, options: ReadOptions): Promise<SceneFiles> {
    const disk = this.#disk;
    return disk && isOnDisk(source)
      ? disk.open(disk.pathOf(source), kind, options)
      : openFiles(source, options, this.signal);
  }

  async map(source: FileSource | RadianceMap, options: ReadOptions): Promise<RadianceMap> {
    if (this.#disk && isOnDisk(source)) return this.#disk.map(this.#disk.pathOf(source), options);
    if (!isLocation(source) && !isContent(source)) {
      return typeof source === 'object' && source ? mapFromData(source) : refuseKind('environment', 'or floats');
    }
    const { name, read } = await openFiles(source, options, this.signal);
    const [bytes, { decodeRadianceMap }] = await Promise.all([read(), import('../../formats/environment.ts')]);
    // An OpenEXR file starts with "v/".
    const extension = bytes[0] === 0x76 && bytes[1] === 0x2f ? '.exr' : '.hdr';
    return decodeRadianceMap(bytes, extension, name, options.warn, options.limits);
  }

  async asset(source: SceneSource, options: ReadOptions): Promise<Asset> {
    const isFile = isLocation(source) || isContent(source);
    if (!isFile && (typeof source !== 'object' || !source)) refuseKind('scene', 'files, a Document or arrays');
    if (isFile || 'files' in source) return readAsset(await this.open(source, 'model', options), options);
    if (!('getRoot' in source)) return adjustAsset(assetFromData(source), options);
    const { assetFromDocument } = await import('../../formats/gltf/asset.ts');
    return adjustAsset(await assetFromDocument(source as Document, 'the document', options), options);
  }
}
