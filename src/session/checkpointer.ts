// Keeps the film of a job's picture in a file, and takes it up again from there.
import manifest from '../../package.json' with { type: 'json' };
import { type Checkpoint, decodeCheckpoint, encodeCheckpoint } from '../formats/checkpoint.ts';
import { isLinear, type Raster } from '../formats/images/raster.ts';
import { InputError, type Warn } from '../platform/errors.ts';
import { exists, readBytes, writeAtomically } from '../platform/index.ts';
import { sampleCountsOf, wakePixels } from '../render/sampling.ts';
import type { FilmKeeper } from '../render/settings.ts';
import type { Plan } from '../stage/plan.ts';
import { type Identified, type Identity, identityOf } from './checkpoint-identity.ts';
import { adoptFilm, emptyFilm, type Film, MAX_FILM_PIXELS, readTile, writeTile } from './film.ts';
import { measureScale } from './film-scale.ts';
import { samplingOf } from './sampling.ts';

const DEFAULT_INTERVAL_SECONDS = 30;

export interface CheckpointRequest extends Identified {
  file: string;
  intervalSeconds?: number;
  plan: Plan;
}

function samplingFor({ job, output, plan }: CheckpointRequest): ReturnType<typeof samplingOf> {
  return samplingOf(job, isLinear(output.encoding) ? undefined : 1, plan.fileSettings);
}

function refuseForeign(saved: Checkpoint, identity: Identity, { file, plan }: CheckpointRequest): void {
  const differences: [boolean, string][] = [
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
  readonly #warn: Warn;
  #found?: Checkpoint;
  #unsaved?: Checkpoint;
  #savedAt = performance.now();

  private constructor(request: CheckpointRequest, warn: Warn) {
    this.#warn = warn;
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
    const checkpointer = new Checkpointer(request, warn);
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

  /** Before the film of `picture` is taken up. The thumbnail is traced only for a file that states no scale. */
  async settleScale(picture: number, thumbnail: () => Promise<Raster | undefined>): Promise<void> {
    const found = this.#found;
    if (found?.picture !== picture || found.filmScale !== undefined) return;
    const raster = await thumbnail();
    found.filmScale = raster && measureScale(found, raster);
  }

  /** `earlierWritten` resolves once the pictures before this one are in their files. */
  keeperFor(picture: number, exposure: number, earlierWritten: () => Promise<void>): FilmKeeper {
    const { file, plan, intervalSeconds = DEFAULT_INTERVAL_SECONDS } = this.#request;
    const found = this.#found?.picture === picture ? this.#found : undefined;
    const { noiseThreshold } = samplingFor(this.#request);
    const header = { release: manifest.version, ...this.#identity, picture, exposure, noiseThreshold };
    let film: Film;
    const isDue = (): boolean => performance.now() - this.#savedAt >= 1000 * intervalSeconds;
    return {
      isDue,
      load: (tile, layout) => {
        film ??= found ? adoptFilm(found, layout, file) : emptyFilm(plan.size, layout);
        return readTile(film, tile);
      },
      keep: async (tile, words) => {
        writeTile(film, tile, words);
        this.#unsaved = { ...header, ...film };
        if (!isDue()) return;
        await earlierWritten();
        await this.#saveOrWarn();
      },
    };
  }

  /** Keeps what a job had traced when it failed. */
  saveAfterFailure(isPictureUnwritten: boolean): Promise<void> {
    // An earlier picture's file may then be another run's, so the next run must skip none.
    if (this.#unsaved && isPictureUnwritten) this.#unsaved.outputs = '';
    return this.#saveOrWarn();
  }

  save(): Promise<void> {
    return this.#save({ expendable: false });
  }

  /** The picture matters more than its checkpoint. */
  #saveOrWarn(): Promise<void> {
    return this.#save({ expendable: true }).catch(({ message }: Error) => this.#warn(message));
  }

  async #save({ expendable }: { expendable: boolean }): Promise<void> {
    if (!this.#unsaved) return;
    try {
      await writeAtomically(this.#request.file, encodeCheckpoint(this.#unsaved), { durable: true, expendable });
      this.#unsaved = undefined;
    } finally {
      this.#savedAt = performance.now();
    }
  }
}
