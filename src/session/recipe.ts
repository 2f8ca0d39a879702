// How a job's pictures are taken in a studio, whether they go to files or stay in memory.

import { featureKindsOf } from '../finish/passes.ts';
import { isLinear } from '../formats/images/raster.ts';
import type { Job } from '../job/job.ts';
import type { Output } from '../job/outputs.ts';
import type { TraceSettings } from '../render/tracer.ts';
import type { Plan, Shot } from '../stage/plan.ts';
import { samplingOf } from './sampling.ts';
import type { Finish, Studio } from './studio.ts';
import type { RenderOptions } from './types.ts';

/** One of a plan's shots, with the model posed for it. */
export interface PosedShot extends ReturnType<Shot['prepare']> {
  plan: Plan;
}

type Target = Pick<Output, 'format' | 'encoding' | 'passes'>;
type Options = Pick<RenderOptions, 'threads' | 'memoryBytes' | 'profile'>;

export class Recipe {
  readonly #studio: Studio;
  readonly #job: Job;
  readonly #target: Target;
  readonly #options: Options;
  readonly #denoise: boolean;

  constructor(studio: Studio, job: Job, target: Target, options: Options) {
    this.#studio = studio;
    this.#job = job;
    this.#target = target;
    this.#options = options;
    this.#denoise = job.denoise ?? !isLinear(target.encoding);
  }

  warmUp(): void {
    this.#studio.warmUp({ convert: this.#target.encoding !== 'float', denoise: this.#denoise });
  }

  /** With `animated`, each mesh keeps a tree of its own. The signal leaves the studio with no scene. */
  async setStage({ plan, stage }: PosedShot, animated: boolean, signal: AbortSignal): Promise<void> {
    const options = { backfaces: this.#job.backfaces ?? 'cull', threads: this.#options.threads, animated, signal };
    const features = [...(this.#denoise ? (['guides'] as const) : []), ...featureKindsOf(this.#target.passes)];
    await this.#studio.setStage(stage, options, { transparent: plan.transparent, features }).catch((error) => {
      if (!signal.aborted || error !== signal.reason) throw error;
    });
  }

  /** In stops. */
  meter(shot: PosedShot, signal: AbortSignal): Promise<number> {
    return this.#studio.meter(this.#settings(shot, undefined), signal);
  }

  /** What `Studio.take` needs for the shot at this exposure. */
  expose(shot: PosedShot, stops: number): { settings: TraceSettings; finish: Finish } {
    const { format, encoding, passes } = this.#target;
    const scale = 2 ** stops;
    const conversion = {
      scale,
      toneMap: this.#job.toneMap ?? 'neutral',
      dither: format === 'png',
      backdrop: shot.plan.backdrop,
      fadeMargins: shot.fadeMargins,
    };
    return {
      settings: { ...this.#settings(shot, isLinear(encoding) ? undefined : 1 / scale), profile: this.#options.profile },
      finish: { conversion, encoding, denoise: this.#denoise, passes },
    };
  }

  #settings({ plan, camera }: PosedShot, whiteRadiance: number | undefined): TraceSettings {
    const { size, transparent } = plan;
    const { memoryBytes } = this.#options;
    return { ...size, camera, transparent, memoryBytes, ...samplingOf(this.#job, whiteRadiance, plan.fileSettings) };
  }
}
