// Keeps the film of a job's picture in a file, and takes it up again from there.
import manifest from '../../package.json' with { type: 'json' };
import { type Checkpoint, decodeCheckpoint, encodeCheckpoint } from '../formats/checkpoint.ts';
import { isLinear } from '../formats/images/raster.ts';
import type { Job } from '../job/job.ts';
import type { Output } from '../job/outputs.ts';
import { LAYERED_FILM_WORDS } from '../kernels/generated/layouts.ts';
import { InputError, type Warn } from '../platform/errors.ts';
import { exists, readBytes, sha256Hex, writeAtomically } from '../platform/index.ts';
import type { Rectangle } from '../render/plan.ts';
import { sampleCountsOf, wakePixels } from '../render/sampling.ts';
import type { FilmKeeper } from '../render/tracer.ts';
import type { Plan } from '../stage/plan.ts';
import { samplingOf } from './sampling.ts';

const DEFAULT_INTERVAL_SECONDS = 30;
/** 8K fits, and the file stays below the 2 GiB that can be read at once. */
export const MAX_FILM_PIXELS = Math.floor(2e9 / (4 * LAYERED_FILM_WORDS));

/** Fields that change only how long the film is exposed, or what is made of it. */
const AFTER_THE_FILM: (keyof Job)[] = ['samples', 'timeLimit', 'denoise', 'passes', 'toneMap', 'bitDepth', 'quality'];

export interface CheckpointRequest {
  file: string;
  intervalSeconds?: number;
  job: Job;
  output: Output;
  plan: Plan;
  /** Of every file that was read. */
  inputDigests: string[];
}

type Identity = Pick<Checkpoint, 'release' | 'inputs' | 'settings' | 'outputs'>;

/** The same whatever the order of the keys. */
export function digestOf(value: object): string {
  const sorted = (_: string, inner: unknown): unknown =>
    inner?.constructor === Object
      ? Object.fromEntries(Object.entries(inner).sort(([a], [b]) => (a < b ? -1 : 1)))
      : inner;
  return sha256Hex(JSON.stringify(value, sorted));
}

function samplingFor({ job, output, plan }: CheckpointRequest): ReturnType<typeof samplingOf> {
  return samplingOf(job, isLinear(output.encoding) ? undefined : 1, plan.fileSettings);
}

/** Files count by their contents and not by their paths, so that a job may move. */
function identityOf(request: CheckpointRequest): Identity {
  const { job, output, plan, inputDigests } = request;
  const sampling = samplingFor(request);
  const pathless = {
    ...job,
    ...plan.size,
    ...{ $schema: undefined, version: undefined, scene: undefined },
    environment: job.environment && { ...job.environment, file: undefined },
    cameras: Array.isArray(job.cameras) ? job.cameras : undefined,
    ...sampling,
    // Its default follows the samples, which are free to change.
    noiseThreshold: sampling.noiseThreshold > 0 ? job.noiseThreshold : 0,
    // Only adaptive sampling lets it reach the film.
    whiteRadiance: sampling.noiseThreshold > 0 ? sampling.whiteRadiance : undefined,
  };
  const ignored = [...AFTER_THE_FILM, 'timeLimitSeconds'].map((name) => [name, undefined]);
  return {
    release: manifest.version,
    inputs: digestOf(inputDigests.toSorted()),
    settings: digestOf({ ...pathless, ...Object.fromEntries(ignored) }),
    outputs: digestOf({ pathless, output }),
  };
}

function refuseForeign(saved: Checkpoint, identity: Identity, { file, plan }: CheckpointRequest): void {
  const differences: [boolean, string][] = [
    [saved.release !== identity.release, `it was made by splitray ${saved.release}`],
    [saved.inputs !== identity.inputs, 'the files that it was made from differ'],
    [saved.width !== plan.size.width || saved.height !== plan.size.height, `it is ${saved.width}x${saved.height}`],
    [saved.settings !== identity.settings || saved.picture >= plan.shots.length, 'its settings differ'],
  ];
  const difference = differences.find(([differs]) => differs)?.[1];
  if (!difference) return;
  const problem = `the checkpoint belongs to another job: ${difference}`;
  throw new InputError({ file, problem, remedy: 'Delete it to start again, or name another file' });
}

export class Checkpointer {
  readonly #request: CheckpointRequest;
  readonly #identity: Identity;
  #found?: Checkpoint;
  #unsaved?: Checkpoint;
  #savedAt = performance.now();

  private constructor(request: CheckpointRequest) {
    this.#request = request;
    this.#identity = identityOf(request);
  }

  /** Refuses a file that is there but cannot be gone on from. */
  static async open(request: CheckpointRequest, warn: Warn): Promise<Checkpointer> {
    const { file, plan } = request;
    const { width, height } = plan.size;
    if (width * height > MAX_FILM_PIXELS) {
      const problem = `a checkpoint holds at most ${MAX_FILM_PIXELS} pixels, and the picture is ${width}x${height}`;
      throw new InputError({ file, problem, remedy: 'Give a smaller --size, or no --checkpoint' });
    }
    const checkpointer = new Checkpointer(request);
    if (!(await exists(file))) return checkpointer;
    const found = decodeCheckpoint(await readBytes(file), file);
    refuseForeign(found, checkpointer.#identity, request);
    const most = sampleCountsOf(found.film, found.pixelWords).at(-1) ?? 0;
    const { samples, noiseThreshold } = samplingFor(request);
    if (noiseThreshold < (found.noiseThreshold ?? 0)) wakePixels(found.film, found.pixelWords);
    if (most > samples) {
      warn(`${file} holds up to ${most} samples a pixel, more than were asked for. The picture has them all.`);
    }
    checkpointer.#found = found;
    return checkpointer;
  }

  /** The film was clamped for this exposure, and metering again might differ on another device. */
  get exposure(): number | undefined {
    return this.#found?.exposure;
  }

  /** Whether an earlier run has written this picture as this run would. */
  async hasWritten(picture: number, file: string): Promise<boolean> {
    const found = this.#found;
    if (!found || picture >= found.picture || found.outputs !== this.#identity.outputs) return false;
    return exists(file);
  }

  /** `earlierWritten` resolves once the pictures before this one are in their files. */
  keeperFor(picture: number, exposure: number, earlierWritten: () => Promise<void>): FilmKeeper {
    const { file, plan, intervalSeconds = DEFAULT_INTERVAL_SECONDS } = this.#request;
    const { width, height } = plan.size;
    const found = this.#found?.picture === picture ? this.#found : undefined;
    const { noiseThreshold } = samplingFor(this.#request);
    let state: Checkpoint;
    const rowsOf = ({ x, y, ...size }: Rectangle): Uint32Array[] =>
      Array.from({ length: size.height }, (_, row) => {
        const start = ((y + row) * width + x) * state.pixelWords;
        return state.film.subarray(start, start + size.width * state.pixelWords);
      });
    const isDue = (): boolean => performance.now() - this.#savedAt >= 1000 * intervalSeconds;
    return {
      isDue,
      load: (tile, pixelWords) => {
        if (found && found.pixelWords !== pixelWords) {
          throw new InputError({ file, problem: 'the checkpoint is damaged: its film is of another kind' });
        }
        const film = state?.film ?? found?.film ?? new Uint32Array(width * height * pixelWords);
        state = { ...this.#identity, picture, exposure, noiseThreshold, width, height, pixelWords, film };
        const words = new Uint32Array(tile.width * tile.height * pixelWords);
        for (const [index, row] of rowsOf(tile).entries()) words.set(row, index * row.length);
        return words;
      },
      keep: async (tile, words) => {
        for (const [index, row] of rowsOf(tile).entries()) {
          row.set(words.subarray(index * row.length, (index + 1) * row.length));
        }
        this.#unsaved = state;
        if (!isDue()) return;
        await earlierWritten();
        await this.save();
      },
    };
  }

  async save(): Promise<void> {
    if (!this.#unsaved) return;
    await writeAtomically(this.#request.file, encodeCheckpoint(this.#unsaved), { durable: true });
    this.#unsaved = undefined;
    this.#savedAt = performance.now();
  }
}
