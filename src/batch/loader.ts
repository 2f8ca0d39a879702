// Reads a task's files, noting each one, and keeps what the next task is likely to want again.
import { mkdir, realpath } from 'node:fs/promises';
import { outputOf } from '../job/outputs.ts';
import { InputError, SplitrayError, type Warn } from '../platform/errors.ts';
import { readWatchers } from '../platform/node/read-watch.ts';
import type { RadianceMap } from '../scene/scene.ts';
import { DISK } from '../session/disk.ts';
import { type Prepared, prepareJob } from '../session/prepare.ts';
import { checkWithin } from './roots.ts';
import { isUnchanged, stampOf } from './stamps.ts';
import type { InputStamp, Item, Setup, Task } from './task.ts';

interface Read<Value> {
  value: Value;
  inputs: InputStamp[];
  warnings: string[];
}

export interface Loaded extends Read<Prepared> {
  outputs: string[];
}

export class Loader {
  readonly #setup: Setup;
  #model?: { key: string; loaded: Loaded };
  #map?: Read<RadianceMap>;

  constructor(setup: Setup) {
    this.#setup = setup;
  }

  async load({ item, modelKey: key }: Task): Promise<Loaded> {
    if (this.#model && this.#model.key === key) return this.#model.loaded;
    this.#model = undefined;
    const loaded = await this.#prepare(item);
    if (key !== undefined) this.#model = { key, loaded };
    return loaded;
  }

  async #watch<Value>(read: (warn: Warn) => Promise<Value>): Promise<Read<Value>> {
    const inputs = new Map<string, InputStamp>();
    const warnings = new Set<string>();
    const value = await readWatchers.run(
      {
        permit: (path) => checkWithin(this.#setup.roots, path),
        onRead: (path, bytes, modifiedMs) => void inputs.set(path, stampOf(path, bytes, modifiedMs)),
      },
      () => read((message) => void warnings.add(message)),
    );
    return { value, inputs: [...inputs.values()], warnings: [...warnings] };
  }

  /** A catalogue shares one map, which can take longer to read and prepare than a model does to render. */
  async #readMap(file: string): Promise<Read<RadianceMap>> {
    const known = this.#map;
    if (known?.inputs[0].file === file && (await isUnchanged(known.inputs[0]))) return known;
    this.#map = await this.#watch((warn) => DISK.map(file, { warn, limits: this.#setup.options.limits }));
    return this.#map;
  }

  async #prepare({ job, output: pattern, transforms }: Item): Promise<Loaded> {
    const { roots, options } = this.#setup;
    for (const path of [pattern, transforms ?? pattern]) await checkWithin(roots, path);
    let map: Read<RadianceMap> | undefined;
    const model = await this.#watch(async (warn) => {
      const output = outputOf(job, pattern, warn);
      await mkdir(output.folder, { recursive: true }).catch((cause) => {
        throw new SplitrayError(
          { file: output.folder, problem: `the folder cannot be made (${cause.code})` },
          { cause },
        );
      });
      return prepareJob(job, output, { ...options, output: pattern, transforms }, warn, {
        ...DISK,
        map: async (file) => {
          map = await this.#readMap(file);
          return map.value;
        },
      });
    });
    const { files, transformsFile } = model.value;
    const outputs = [
      ...files.flatMap(({ color, passes, ids }) => [color, ...Object.values(passes), ids]),
      transformsFile,
    ].filter((file) => file !== undefined);
    const inputs = [...model.inputs, ...(map?.inputs ?? [])];
    const read = new Set(await Promise.all(inputs.map(({ file }) => realpath(file))));
    for (const file of outputs) {
      await checkWithin(roots, file);
      if (!read.has(await realpath(file).catch(() => file))) continue;
      throw new InputError({ file, problem: 'the model reads it', remedy: 'Write to another folder' });
    }
    return { value: model.value, inputs, outputs, warnings: [...model.warnings, ...(map?.warnings ?? [])] };
  }
}
