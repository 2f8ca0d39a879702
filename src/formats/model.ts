import { InputError, type Warn } from '../platform/errors.ts';
import { locateBeside, readBytes, streamBytes } from '../platform/index.ts';
import type { Limits } from '../scene/limits.ts';
import type { Environment, Scene } from '../scene/scene.ts';
import { adjustModel, OTHER_FORMATS, readOtherFormat, SCENE_EXTENSIONS, type SceneFiles } from './readers.ts';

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
  /** Faces of an OBJ, PLY or STL file that meet at less than this many degrees are shaded as one surface. */
  smooth?: number;
  /** Those that are left out have their defaults. */
  limits?: Partial<Limits>;
  /** A reader shows it every file that it reads, before changing a byte. Checkpoints depend on that. */
  onFile?(bytes: Uint8Array): void;
}

/** Each choice is a name from the model's list of that kind, or a position in it. */
export interface PoseOptions {
  /** Seconds into the animations. Default 0. */
  time?: number;
  /** Default: all of them play. */
  animation?: string;
  variant?: string;
  gltfScene?: string | number;
  gltfCamera?: string | number;
  /** `false` saves the search for outline shells, which only matter while back faces are culled. */
  outlines?: boolean;
}

/** What a file asks of its picture. A job's fields come first. */
export interface FileSettings {
  width?: number;
  height?: number;
  samples?: number;
  maxBounces?: number;
  filter?: 'box';
  /** Of the Gaussian filter, in pixels. */
  filterDeviation?: number;
  /** In stops. */
  exposure?: number;
}

/** A file that has been read, and can be posed many times. Whatever has no name is listed by its position. */
export interface Model {
  variants: string[];
  animations: string[];
  cameras: string[];
  scenes: string[];
  settings?: FileSettings;
  /** A file that has one, even a black one, is lit already. */
  environment?: Environment;
  /** Its space is left-handed: every camera sees the mirror image of what it would in glTF's. */
  isMirrored?: boolean;
  /** Of one animation, or of the longest. */
  durationSeconds(animation?: string): number;
  /** Meshes, materials and images that do not change are the same objects from call to call. */
  pose(options?: PoseOptions): Scene;
}

function filesOnDisk(name: string, options: ReadOptions): SceneFiles {
  const locate = async (path?: string): Promise<string> =>
    path === undefined ? name : locateBeside(name, path, options);
  return {
    name,
    async read(path) {
      const bytes = await readBytes(await locate(path), path);
      options.onFile?.(bytes);
      return bytes;
    },
    async *stream(path) {
      for await (const piece of streamBytes(await locate(path), path)) {
        options.onFile?.(piece);
        yield piece;
      }
    },
  };
}

async function readAsItIs(path: string, options: ReadOptions): Promise<Model> {
  if (/\.(glb|gltf)$/i.test(path)) return (await import('./gltf/read.ts')).readGltf(path, options);
  if (OTHER_FORMATS.test(path)) return readOtherFormat(filesOnDisk(path, options), options);
  const remedy = `Name a file that ends in ${SCENE_EXTENSIONS.join(', ')}`;
  throw new InputError({ file: path, problem: 'this is not a kind of scene that splitray reads', remedy });
}

export async function readModel(path: string, options: ReadOptions): Promise<Model> {
  return adjustModel(await readAsItIs(path, options), path, options);
}
