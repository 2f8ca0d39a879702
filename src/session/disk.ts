import { filesOnDisk } from '../formats/disk.ts';
import { refuseUnknownFormat } from '../formats/registry.ts';
import { readTransforms } from '../job/transforms.ts';
import { readBytes } from '../platform/index.ts';
import type { FileAccess } from '../stage/shelf.ts';

/** A job's files by their paths. */
export const DISK: FileAccess = {
  async open(path, kind, options) {
    if (kind === 'model') refuseUnknownFormat(path);
    return filesOnDisk(path, options);
  },
  async map(path, { warn, limits, onFile }) {
    const { readRadianceMap } = await import('../formats/environment.ts');
    const map = await readRadianceMap(path, warn, limits);
    onFile?.(await readBytes(path));
    return map;
  },
  async cameras(path, { warn, onFile }) {
    const transforms = await readTransforms(path, warn);
    onFile?.(await readBytes(path));
    return transforms;
  },
};
