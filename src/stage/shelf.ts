// The files that jobs name, read in. Each is read once, however often it is named.
import type { Backplate } from '../formats/backplate.ts';
import type { ReadOptions, SceneFiles } from '../formats/reader.ts';
import { readAsset } from '../formats/registry.ts';
import { blame } from '../formats/shared/files.ts';
import { type FileKind, type JobFile, jobFiles } from '../job/files.ts';
import type { Job } from '../job/job.ts';
import type { Transforms } from '../job/transforms.ts';
import { InputError } from '../platform/errors.ts';
import type { Profile } from '../scene/beam.ts';
import type { Material, TextureImage } from '../scene/material.ts';
import { Model } from '../scene/pose/model.ts';
import type { RadianceMap } from '../scene/scene.ts';

/** Where the files are: on a disk, or at URLs. */
export interface FileAccess {
  open(path: string, kind: FileKind, options: ReadOptions): Promise<SceneFiles>;
  map(path: string, options: ReadOptions): Promise<RadianceMap>;
  cameras?(path: string, options: ReadOptions): Promise<Transforms>;
  /** Hears of a model's materials as soon as it has been read. */
  onMaterials?(materials: readonly Material[]): void;
}

interface Contents {
  model: Model;
  map: RadianceMap;
  cameras: Transforms | undefined;
  image: TextureImage;
  ies: Profile;
  backplate: Backplate;
  materialx: Material;
  preset: never;
}

type Readers = {
  [Kind in FileKind]: (path: string, access: FileAccess, options: ReadOptions) => Promise<Contents[Kind]>;
};

const READERS: Readers = {
  async model(path, access, options) {
    const asset = await readAsset(await access.open(path, 'model', options), options);
    access.onMaterials?.(asset.materials);
    return new Model(asset, options.warn);
  },
  map: (path, access, options) => access.map(path, options),
  cameras: async (path, access, options) => access.cameras?.(path, options),
  async image(path, access, options) {
    const { openTextureImage } = await import('../formats/texture-image.ts');
    const { name, read } = await access.open(path, 'image', options);
    return openTextureImage(await read(), {
      file: name,
      name,
      maxSize: options.maxTextureSize,
      limits: options.limits,
    });
  },
  async materialx(path, access, options) {
    const { readMaterialX } = await import('../formats/materialx/read.ts');
    return readMaterialX(await access.open(path, 'materialx', options), options);
  },
  async ies(path, access, options) {
    const { name, read } = await access.open(path, 'ies', options);
    return (await import('../formats/ies.ts')).readIes(await read(), name, options.warn);
  },
  async backplate(path, access, options) {
    // It does not reach the film, so a checkpoint does not count it among its inputs.
    const { name, read } = await access.open(path, 'backplate', { ...options, onFile: undefined });
    return (await import('../formats/backplate.ts')).readBackplate(await read(), name, options.limits);
  },
  preset: async (path) => {
    throw new InputError({ file: path, problem: 'presets are read from a disk, before the job is planned' });
  },
};

/** Files that are read side by side. More would run out of handles. */
const READS_AT_ONCE = 8;

const keyOf = (kind: FileKind, path: string): string => `${kind} ${path}`;

export class Shelf {
  readonly options: ReadOptions;
  readonly #access: FileAccess;
  readonly #contents = new Map<string, unknown>();
  readonly #kept = new Set<string>();

  constructor(access: FileAccess, options: ReadOptions) {
    this.#access = access;
    this.options = options;
  }

  /** Keeps something that is no file, under a name that jobs may use as its path. */
  put<Kind extends FileKind>(kind: Kind, path: string, content: Contents[Kind]): void {
    this.#contents.set(keyOf(kind, path), content);
    this.#kept.add(keyOf(kind, path));
  }

  /** Reads what the job names and the shelf lacks, and lets go of what it does not name. */
  async stock(job: Job): Promise<void> {
    const wanted = new Map(
      jobFiles(job)
        .toReversed()
        .map((file) => [keyOf(file.kind, file.path), file]),
    );
    for (const key of this.#contents.keys()) if (!wanted.has(key) && !this.#kept.has(key)) this.#contents.delete(key);
    const lacking = [...wanted].filter(([key]) => !this.#contents.has(key));
    const work = async (): Promise<void> => {
      for (let next = lacking.pop(); next; next = lacking.pop()) this.#contents.set(next[0], await this.#read(next[1]));
    };
    await Promise.all(Array.from({ length: READS_AT_ONCE }, work));
  }

  get<Kind extends FileKind>(kind: Kind, path: string): Contents[Kind] {
    if (!this.#contents.has(keyOf(kind, path))) throw new Error(`${path} has not been read`);
    return this.#contents.get(keyOf(kind, path)) as Contents[Kind];
  }

  #read({ kind, path, place }: JobFile): Promise<unknown> {
    const reading = READERS[kind](path, this.#access, this.options);
    // A job has only one of each of these, so the file's name says enough.
    return ['scene', 'environment.file', 'cameras'].includes(place)
      ? reading
      : reading.catch((error) => blame(error, { place }));
  }
}
