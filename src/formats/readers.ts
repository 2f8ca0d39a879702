// The formats besides glTF. Each reader is loaded when it is first needed, and none needs a file system.
import type { Model, ReadOptions } from './model.ts';

/** A scene's file and those that it names, by paths from its folder. Without a path, each gives the scene's own. */
export interface SceneFiles {
  /** For messages. */
  name: string;
  read(path?: string): Promise<Uint8Array>;
  /** In pieces, where the host can give them. */
  stream?(path?: string): AsyncIterable<Uint8Array>;
}

export const SCENE_EXTENSIONS = ['.glb', '.gltf', '.obj', '.ply', '.stl', '.pbrt'];

/** The names that `readOtherFormat` takes. */
export const OTHER_FORMATS = /\.(obj|ply|stl|pbrt)(\.gz)?$/i;

export async function readOtherFormat(files: SceneFiles, options: ReadOptions): Promise<Model> {
  const format = OTHER_FORMATS.exec(files.name)?.[1].toLowerCase();
  if (format === 'pbrt') return (await import('./pbrt/read.ts')).readPbrt(files, options);
  return (await import('./meshes/read.ts')).readMesh(files, format as 'obj' | 'ply' | 'stl', options);
}

/** Applies `up`, and says so where `smooth` has no effect. */
export async function adjustModel(model: Model, name: string, { up, smooth, warn }: ReadOptions): Promise<Model> {
  if (smooth !== undefined && !/\.(obj|ply|stl)(\.gz)?$/i.test(name)) {
    warn(`${name}: smooth is ignored, since it is only for OBJ, PLY and STL.`);
  }
  return up === 'z' ? (await import('./shared/upright.ts')).upright(model) : model;
}
