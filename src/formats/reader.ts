// What every reader is given. None needs a file system.
import type { Warn } from '../platform/errors.ts';
import type { Asset } from '../scene/asset.ts';
import type { Limits } from '../scene/limits.ts';

export interface ReadOptions {
  warn: Warn;
  /** Render without a texture that is missing or broken. */
  allowMissing?: boolean;
  /** Fetch the scene's `http:` and `https:` URIs. */
  allowNetwork?: boolean;
  /** Read files outside the scene's folder. */
  allowOutside?: boolean;
  /** Shrink textures whose longer side has more texels than this. */
  maxTextureSize?: number;
  /** The file's axis that points up. */
  up?: 'y' | 'z';
  /** In the formats that take it, faces that meet at less than this many degrees are shaded as one surface. */
  smooth?: number;
  /** Those that are left out have their defaults. */
  limits?: Partial<Limits>;
  /** Is shown every file that is read from disk, before a byte is changed. Checkpoints depend on that. */
  onFile?(bytes: Uint8Array): void;
}

/** A scene's file and those that it names, by paths from its folder. Without a path, each gives the scene's own. */
export interface SceneFiles {
  /** For messages. */
  name: string;
  read(path?: string): Promise<Uint8Array<ArrayBuffer>>;
  /** As `read`, for a percent-encoded URI, which may be on the network. */
  readUri(uri: string): Promise<Uint8Array<ArrayBuffer>>;
  /** In pieces, where the host can give them. */
  stream?(path?: string): AsyncIterable<Uint8Array>;
}

export type Reader = (files: SceneFiles, options: ReadOptions) => Promise<Asset>;
