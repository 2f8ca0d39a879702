// Traces and finishes the maps of one surface, on a session's device.
import type { Conversion, Converter } from '../finish/convert.ts';
import { createRaster, type Encoding, type Raster } from '../formats/images/raster.ts';
import type { Scratch } from '../render/scratch.ts';
import type { TraceHooks, TraceResult, Tracer, TraceSettings } from '../render/tracer.ts';
import type { Workspace } from '../render/workspace.ts';
import { sceneBounds } from '../scene/bounds.ts';
import { add, length, subtract } from '../scene/matrix.ts';
import { mendBuried } from './buried.ts';
import { chartColors, denoiseCharts, levelsOf } from './denoise.ts';
import { fillMargins, nearestCovered } from './margins.ts';
import { matchSeams } from './seams.ts';
import { isLight, type Measure, type TexelSites, texelRays } from './source.ts';
import type { Surface } from './surface.ts';
import { packTable } from './table.ts';

const FILLED_TEXELS = 8;
/** For maps that have no noise but that of a texture within a texel. */
const PLAIN_SAMPLES = 16;
const FACING_SAMPLES = 2;
const BAND_TEXELS = 2 ** 20;

/** What a session lends. It holds the surface's scene. */
export interface Tools {
  tracer: Tracer;
  scratch: Scratch;
  converter: Converter;
  workspace: Workspace;
}

export type MapHooks = Pick<TraceHooks, 'signal' | 'onProgress' | 'keeper'>;

const isNormal = (measure: Measure): boolean => measure === 'detail' || measure === 'bumps';

function renormalize(pixels: Float32Array): void {
  for (let at = 0; at < pixels.length; at += 4) {
    const [x, y, z] = [pixels[at] - 0.5, pixels[at + 1] - 0.5, pixels[at + 2] - 0.5];
    const scale = 0.5 / (Math.sqrt(x * x + y * y + z * z) || 1);
    for (let lane = 0; lane < 3; lane++) pixels[at + lane] = 0.5 + scale * (pixels[at + lane] - 0.5);
  }
}

/** Its maps are rgba floats, top row first. */
export class Oven {
  readonly #tools: Tools;
  readonly #surface: Surface;
  readonly #settings: TraceSettings;
  readonly #sites: TexelSites;
  readonly #nearest: Int32Array;
  readonly #plain = new Map<Measure, Promise<Float32Array>>();

  constructor(tools: Tools, surface: Surface, settings: TraceSettings, reach: { distance: number; margin?: number }) {
    const { device } = tools.scratch;
    const { arrangement, typicalRadiance = 1 } = tools.tracer;
    const bounds = sceneBounds(surface.lit.scene);
    if (!arrangement || !bounds) throw new Error('there is no scene to bake');
    const { words, ...offsets } = packTable(surface, arrangement);
    const table = device.createBuffer("the map's texels", words.byteLength);
    device.write(table, 0, words);
    const skyWorld = add(bounds.max, [0, length(subtract(bounds.max, bounds.min)), 0]);
    const unit = 2 ** Math.max(-58, Math.round(Math.log2(typicalRadiance)));
    this.#tools = tools;
    this.#surface = surface;
    // The layered film has the channel that counts backs.
    this.#settings = { ...settings, transparent: true };
    this.#sites = { table, ...offsets, distance: reach.distance, skyWorld, unit };
    this.#nearest = nearestCovered(surface.owners, surface.size, Math.max(FILLED_TEXELS, reach.margin ?? 0));
  }

  /** With all the job's samples. */
  async trace(
    measure: Measure,
    changes: Partial<TraceSettings>,
    hooks: MapHooks,
  ): Promise<[Float32Array, TraceResult]> {
    const { width, height } = this.#surface.size;
    const { tracer, scratch, workspace } = this.#tools;
    const pixels = new Float32Array(4 * width * height);
    const source = texelRays(this.#sites, measure);
    const sampling = isLight(measure) ? {} : { noiseThreshold: 0 };
    const result = await tracer.trace(
      { ...this.#settings, ...sampling, ...changes, source },
      {
        ...hooks,
        workspace,
        onTile: (tile) =>
          scratch.device.lend(tile.pixels, 0, 16 * tile.width * tile.height, ({ buffer, byteOffset }) => {
            for (let row = 0; row < tile.height; row++) {
              const line = new Float32Array(buffer, byteOffset + 16 * tile.width * row, 4 * tile.width);
              pixels.set(line, 4 * ((tile.y + row) * width + tile.x));
            }
          }),
      },
    );
    if (!isLight(measure)) {
      const { unit } = this.#sites;
      for (let at = 0; at < pixels.length; at++) if (at % 4 < 3) pixels[at] /= unit;
    }
    return [pixels, result];
  }

  /** A finished map of the material or the mesh, from a few samples. */
  plain(measure: Measure): Promise<Float32Array> {
    const samples = Math.min(this.#settings.samples, measure === 'facing' ? FACING_SAMPLES : PLAIN_SAMPLES);
    const made =
      this.#plain.get(measure) ??
      this.trace(measure, { samples, timeLimitSeconds: undefined }, {}).then(async ([pixels]) => {
        await this.finish(pixels, measure, false);
        return pixels;
      });
    this.#plain.set(measure, made);
    return made;
  }

  /** Mends what is buried, denoises, fills the margins and matches the seams. The signal only ends the denoising. */
  async finish(pixels: Float32Array, measure: Measure, denoise: boolean, signal?: AbortSignal): Promise<void> {
    const surface = this.#surface;
    const isShading = isLight(measure) || measure === 'occlusion';
    if (isShading)
      mendBuried({ ...surface, pixels }, isLight(measure) ? levelsOf(chartColors(pixels, surface)) : undefined);
    if (isShading && denoise && !signal?.aborted) {
      const facing = await this.plain('facing');
      const albedo = measure === 'color' ? await this.plain('baseColor') : undefined;
      await denoiseCharts(this.#tools.scratch, pixels, { facing, albedo }, surface, this.#nearest, signal).catch(
        (error) => {
          if (error !== signal?.reason) throw error;
        },
      );
    }
    fillMargins(pixels, this.#nearest, isNormal(measure) ? [0.5, 0.5, 1] : undefined);
    if (isShading) matchSeams(pixels, surface, measure === 'color');
    if (isNormal(measure)) renormalize(pixels);
  }

  async convert(pixels: Float32Array, conversion: Conversion, encoding: Encoding): Promise<Raster> {
    const { scratch, converter } = this.#tools;
    const { width, height } = this.#surface.size;
    const raster = createRaster(width, height, encoding);
    const rows = Math.min(height, Math.ceil(BAND_TEXELS / width));
    const band = scratch.buffer('a band of the map', 16 * width * rows);
    for (let y = 0; y < height; y += rows) {
      scratch.device.write(band, 0, pixels.subarray(4 * width * y, 4 * width * (y + rows)));
      await converter.convert({ x: 0, y, width, height: Math.min(rows, height - y), pixels: band }, conversion, raster);
    }
    return raster;
  }

  dispose(): void {
    this.#sites.table.destroy();
  }
}
