// Reads a task's files, noting each one, and keeps what the next task is likely to want again.
import { mkdir, rmdir } from 'node:fs/promises';
import { dirname } from 'node:path';
import { type RadianceMap, SplitrayError } from '../api/index.ts';
import {
  DISK,
  fileOf,
  noteInput,
  outputOf,
  type Prepared,
  prepareJob,
  readWatchers,
  systemReason,
  targetsOf,
  type Warn,
} from '../api/internal.ts';
import { checkWithin, isInside } from './roots.ts';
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

/** Gives the first folder on the way that it had to make. */
function makeFolder(folder: string): Promise<string | undefined> {
  return mkdir(folder, { recursive: true }).catch((cause) => {
    throw new SplitrayError({ file: folder, problem: `the folder cannot be made: ${systemReason(cause)}` }, { cause });
  });
}

async function removeEmpty(folder: string, made: string | undefined): Promise<void> {
  for (let at = folder; made && isInside(made, at); at = dirname(at)) await rmdir(at).catch(() => {});
}

export class Loader {
  readonly #setup: Setup;
  #model?: { key: string; loaded: Loaded };
  #map?: Read<RadianceMap>;

  constructor(setup: Setup) {
    this.#setup = setup;
  }

  async load({ item, modelKey: key, readOnly }: Task): Promise<Loaded> {
    if (this.#model && this.#model.key === key) return this.#model.loaded;
    this.#model = undefined;
    const loaded = await this.#prepare(item, readOnly);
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
    noteInput(file);
    if (known?.inputs[0].file === file && (await isUnchanged(known.inputs[0]))) return known;
    this.#map = await this.#watch((warn) => DISK.map(file, { warn, limits: this.#setup.options.limits }));
    return this.#map;
  }

  async #prepare({ job, output: pattern, transforms }: Item, readOnly = false): Promise<Loaded> {
    const { roots, options } = this.#setup;
    for (const path of [pattern, transforms ?? pattern]) await checkWithin(roots, path);
    let map: Read<RadianceMap> | undefined;
    const model = await this.#watch(async (warn) => {
      const output = outputOf(job, pattern, warn);
      const made = await makeFolder(output.folder);
      return prepareJob(job, output, { ...options, output: pattern, transforms }, warn, {
        ...DISK,
        map: async (file) => {
          map = await this.#readMap(file);
          return map.value;
        },
      }).finally(() => readOnly && removeEmpty(output.folder, made));
    });
    const { files, transformsFile } = model.value;
    const outputs = [...targetsOf(files).map(fileOf), ...(transformsFile ? [transformsFile] : [])];
    const inputs = [...model.inputs, ...(map?.inputs ?? [])];
    for (const file of outputs) await checkWithin(roots, file);
    return { value: model.value, inputs, outputs, warnings: [...model.warnings, ...(map?.warnings ?? [])] };
  }
}
