// Which kernels a picture takes, and with which constants.
import type { Device } from '../devices/device.ts';
import { type PoolLayout, poolLayout } from '../kernels/paths/layout.ts';
import type { Constants } from '../kernels/program.ts';
import { compileClear } from './clear.ts';
import { FEATURE_KINDS } from './features.ts';
import { compileGuideLimit, compileResolve } from './film.ts';
import { featureRound, pathRound } from './round.ts';
import type { RaySource, TraceSettings } from './settings.ts';
import { cameraSource } from './sources/camera.ts';
import { compileSift, compileWavefront, type WavefrontKernels } from './wavefront.ts';

/** The settings that decide kernels. */
export type KernelSettings = Partial<Pick<TraceSettings, 'source' | 'transparent' | 'windows'>>;

export class PictureKernels {
  readonly source: RaySource;
  readonly layout: PoolLayout;
  readonly constants: Constants;
  readonly #device: Device;

  constructor(device: Device, ofScene: Constants, settings: KernelSettings) {
    const { source = cameraSource, transparent = false, windows = true } = settings;
    const features = {
      ...ofScene,
      ...(!windows && { HAS_WINDOWS: false }),
      ...source.constants,
      IS_TRANSPARENT: transparent,
    };
    this.#device = device;
    this.source = source;
    this.layout = poolLayout(features);
    this.constants = { ...features, ...this.layout };
  }

  async forPaths(): Promise<WavefrontKernels> {
    const { source, constants } = this;
    const calls = pathRound(source.program, constants);
    const [kernels, excludePixels, siftPixels] = await Promise.all([
      compileWavefront(this.#device, source.round?.(calls) ?? calls, constants),
      source.excludesPixels ? this.#device.compile(source.program, 'excludePixels', constants) : undefined,
      source === cameraSource ? compileSift(this.#device, constants) : undefined,
      compileResolve(this.#device, constants),
      compileClear(this.#device),
    ]);
    return { ...kernels, excludePixels, siftPixels };
  }

  /** Settles once the programs of `forPaths` have loaded, after which they compile without this thread. */
  async loaded(): Promise<void> {
    const calls = pathRound(this.source.program, this.constants).filter(({ when = true }) => when);
    await Promise.allSettled(calls.map(({ program }) => program[this.#device.info.kind]()));
  }

  forFeatures(kind: keyof typeof FEATURE_KINDS): Promise<WavefrontKernels> {
    if (kind === 'guides') compileGuideLimit(this.#device, this.constants).catch(() => {});
    return compileWavefront(this.#device, featureRound(this.source.program, kind === 'guides'), {
      ...this.constants,
      // Features are those of the surfaces behind any media.
      HAS_MEDIA: false,
      HAS_INTERFACES: false,
      ...(kind === 'veil' && { MEETS_ALL_VEILS: true }),
      FEATURE_KIND: FEATURE_KINDS[kind],
    });
  }
}
