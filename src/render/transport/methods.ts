// Photons and the guide: decides whether a picture gets them, and has them ready for each range of samples.
import type { Device } from '../../devices/device.ts';
import { PhotonSource } from '../../kernels/generated/layouts.ts';
import type { Constants } from '../../kernels/program.ts';
import { encodeStruct } from '../../kernels/struct.ts';
import type { PackedScene } from '../../pack/scene-store.ts';
import { column, subtract } from '../../scene/matrix.ts';
import { clearBytes } from '../clear.ts';
import type { PictureKernels } from '../picture-kernels.ts';
import { compileRound, type Leg, pathRound, photonRound } from '../round.ts';
import type { TraceSettings } from '../settings.ts';
import { type Casters, packCasters } from './casters.ts';
import {
  areFaint,
  causticCoverage,
  causticShares,
  cellBytesFor,
  encodeSet,
  type Footprint,
  firstFaintSample,
  PILOT_SET,
  type SetPlan,
  setAt,
} from './photon-sets.ts';
import { PathLog, PILOT_PATH_BYTES, PILOT_PATHS, type PilotSize, pilotSize } from './pilot.ts';
import { type Pool, type SideRound, SideTrace } from './side-trace.ts';
import { trainGuide } from './training.ts';

/** Not the job's, so that a picture gets the same methods whatever its seed. */
const PILOT_SEED = 0x70696c6f;
/** The shadow floor takes photons from broad lights too, which would speckle it in cells of a pixel. */
const FLOOR_BLUR = 4;

export class Methods {
  readonly #device: Device;
  readonly #scene: PackedScene;
  readonly #settings: TraceSettings;
  readonly #kernels: PictureKernels;
  readonly #side: SideTrace;
  readonly #signal?: AbortSignal;
  /** The first sample of a picture is plain, so that it comes soon. So are those of one that is smaller than a pilot. */
  #firstGathered: number;
  readonly #firstGuided: number;
  #casters?: Casters;
  /** The share of the picture that has caustics; 0 where photons do not pay. */
  #coverage?: number;
  #hasGathered = false;
  #isGuided?: boolean;
  #heldSet?: { start: number; seed: number };

  constructor(
    device: Device,
    scene: PackedScene,
    settings: TraceSettings,
    kernels: PictureKernels,
    pool: Pool,
    signal?: AbortSignal,
  ) {
    this.#device = device;
    this.#scene = scene;
    this.#settings = settings;
    this.#kernels = kernels;
    this.#side = new SideTrace(device, scene, pool);
    this.#signal = signal;
    const { width, height, maxBounces, caustics = true, guiding = true } = settings;
    // A source with buffers or kernels of its own cannot be traced at a pilot's size.
    const canScout = maxBounces > 0 && !kernels.source.buffers && !kernels.source.round;
    const hasCasters = scene.casters.size > 0 && !scene.constants.HAS_MEDIA;
    this.#firstGathered = canScout && caustics && hasCasters ? 1 : Infinity;
    this.#firstGuided = canScout && guiding ? Math.ceil((2 * PILOT_PATHS) / (width * height)) : Infinity;
  }

  /** Those that have turned themselves on so far. */
  get inUse(): string[] {
    const used = { windows: this.#kernels.constants.HAS_WINDOWS, caustics: this.#hasGathered, guiding: this.#isGuided };
    return Object.entries(used).flatMap(([name, isUsed]) => (isUsed ? name : []));
  }

  /** Starts on the kernels of the pilots that are sure to come, so that they compile side by side. */
  compileAhead(): void {
    const { samples } = this.#settings;
    const scouts = samples > this.#firstGathered;
    const rounds = [
      ...(scouts || samples > this.#firstGuided ? [this.#pilotRound({})] : []),
      ...(scouts ? [this.#photonRound(), this.#pilotRound({ GATHERS_PHOTONS: true })] : []),
    ];
    for (const { calls, constants } of rounds) compileRound(this.#device, calls, constants).catch(() => {});
  }

  /** Undefined if the signal came before it was ready. */
  async legAt(sample: number): Promise<Leg | undefined> {
    const { width, height, seed } = this.#settings;
    if (sample >= this.#firstGathered) this.#coverage ??= await this.#scoutCaustics();
    if (sample >= this.#firstGuided) this.#isGuided ??= await this.#train();
    if (this.#signal?.aborted) return undefined;
    const coverage = sample >= this.#firstGathered ? this.#coverage : 0;
    const set = coverage ? setAt(sample, width * height, coverage, this.#device.info) : undefined;
    if (set) this.#hasGathered = true;
    const isGuided = sample >= this.#firstGuided && this.#isGuided === true;
    const end = Math.min(
      set?.end ?? Infinity,
      ...[this.#firstGathered, this.#firstGuided].filter((first) => first > sample),
    );
    if (!set && !isGuided) return { end };
    const constants = { ...this.#kernels.constants, HAS_CAUSTICS: !!set, GATHERS_PHOTONS: !!set, HAS_GUIDE: isGuided };
    const [round] = await Promise.all([
      compileRound(this.#device, pathRound(this.#kernels.source.program, constants), constants),
      set && this.#tracePhotons(set, this.#settings, seed),
    ]);
    return { end, round, buffers: this.#side.buffers };
  }

  dispose(): void {
    this.#side.dispose();
  }

  #pilotRound(methods: Constants): SideRound {
    const constants = { ...this.#kernels.constants, ...methods, LOGS_PATHS: true };
    return { calls: pathRound(this.#kernels.source.program, constants), constants };
  }

  #photonRound(): SideRound {
    const constants = { ...this.#kernels.constants, HAS_CAUSTICS: true, HAS_PROJECTED_GROUND: false };
    return { calls: photonRound(constants), constants };
  }

  async #scoutCaustics(): Promise<number> {
    const { eyeWorld, slope } = this.#footprint(this.#settings);
    this.#casters = packCasters(this.#scene, slope > 0 ? eyeWorld : undefined);
    const { words, count } = this.#casters;
    if (count === 0) return 0;
    this.#device.write(this.#side.buffer('casters', words.byteLength), 0, words);
    const plain = await this.#tracePilot(0, {});
    const sharesWith = async (seed: number): Promise<Float64Array> => {
      await this.#tracePhotons(PILOT_SET, pilotSize(this.#settings), seed);
      return causticShares(plain, await this.#tracePilot(0, { GATHERS_PHOTONS: true }));
    };
    const shares = await sharesWith(PILOT_SEED);
    const coverage = causticCoverage(shares);
    const later = firstFaintSample(this.#device.info);
    if (coverage > 0 && later > this.#firstGathered && (await areFaint(shares, () => sharesWith(PILOT_SEED + 1))))
      this.#firstGathered = later;
    return coverage;
  }

  async #train(): Promise<boolean> {
    // Caustics that photons bring are not for the guide to look for, but the light that they shed is.
    const gathers = Boolean(this.#coverage);
    if (gathers) await this.#tracePhotons(PILOT_SET, pilotSize(this.#settings), PILOT_SEED);
    const upload = (guide?: Float32Array): void => guide && this.#device.write(this.#side.buffers.guide, 0, guide);
    const trained = await trainGuide(async (number, guide) => {
      if (this.#signal?.aborted) return undefined;
      upload(guide);
      return this.#tracePilot(number, {
        ...(gathers && { HAS_CAUSTICS: true, GATHERS_PHOTONS: true }),
        ...(guide && { HAS_GUIDE: true }),
      });
    });
    upload(trained);
    return trained !== undefined;
  }

  async #tracePilot(number: number, methods: Constants): Promise<PathLog> {
    const { source } = this.#kernels;
    const size = pilotSize(this.#settings);
    const settings: TraceSettings = {
      ...this.#settings,
      ...size,
      samples: 1,
      seed: PILOT_SEED + number,
      clamp: 0,
      filter: 'box',
    };
    const log = this.#side.buffer('pathLog', PILOT_PATHS * PILOT_PATH_BYTES);
    await this.#side.run(this.#pilotRound(methods), settings, source.encode(settings, this.#scene));
    return new PathLog(size, await this.#device.read(log));
  }

  async #tracePhotons(set: SetPlan, size: PilotSize, seed: number): Promise<void> {
    const casters = this.#casters;
    if (!casters || (this.#heldSet?.start === set.start && this.#heldSet.seed === seed)) return;
    const { typicalRadiance, constants: has, hasPlainSky } = this.#scene;
    const cellPixels = set.cellPixels * (has.HAS_GROUND && set !== PILOT_SET ? FLOOR_BLUR : 1);
    const uniform = encodeSet({ ...set, cellPixels }, this.#footprint(size), casters, typicalRadiance, seed);
    const bytes = cellBytesFor(set.photons);
    this.#device.write(this.#side.buffer('photonSet', uniform.byteLength, { usage: 'uniform' }), 0, uniform);
    await clearBytes(this.#device, this.#side.buffer('photonCells', bytes), 0, bytes);
    const skyChance = has.HAS_GROUND && hasPlainSky ? 0.5 : 0;
    const settings: TraceSettings = {
      ...this.#settings,
      ...{ width: 1, height: 1, samples: set.photons, seed: (seed + Math.imul(set.start + 1, 0x9e3779b1)) >>> 0 },
      // Photons count their surfaces from 1.
      maxBounces: this.#settings.maxBounces + 1,
    };
    await this.#side.run(
      this.#photonRound(),
      settings,
      encodeStruct(PhotonSource, { casterCount: casters.count, skyChance }),
    );
    this.#heldSet = { start: set.start, seed };
  }

  #footprint({ height }: PilotSize): Footprint {
    const { worldFromCamera, projection } = this.#settings.camera;
    const eyeWorld = subtract(column(worldFromCamera, 3), this.#scene.arrangement.originWorld);
    if (projection.type === 'orthographic') return { eyeWorld, size: projection.height / height, slope: 0 };
    return { eyeWorld, size: 0, slope: ('fovYRadians' in projection ? projection.fovYRadians : Math.PI) / height };
  }
}
