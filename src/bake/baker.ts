// Turns the plan of a job with a `bake` field into one of maps, and takes them in place of its pictures.
import type { Conversion } from '../finish/convert.ts';
import type { Encoding, Raster } from '../formats/images/raster.ts';
import { isModelFile, type JobBake } from '../job/bake.ts';
import type { Job } from '../job/job.ts';
import type { Output } from '../job/outputs.ts';
import { InputError } from '../platform/errors.ts';
import type { TraceResult, TraceSettings } from '../render/settings.ts';
import { sceneBounds } from '../scene/bounds.ts';
import { length, subtract } from '../scene/matrix.ts';
import type { Size } from '../scene/projection.ts';
import { latest } from '../scene/same.ts';
import { loadTangentGenerator } from '../scene/tangents.ts';
import type { LitScene } from '../stage/lit.ts';
import type { Plan, PlannedShot, Shot } from '../stage/plan.ts';
import type { Planner } from '../stage/planner.ts';
import type { FileAccess } from '../stage/shelf.ts';
import { isIrradiance, mapRaster, measureOf } from './maps.ts';
import { type MapHooks, Oven, type Tools } from './oven.ts';
import { isLight } from './source.ts';
import { type Surface, surfaceOf } from './surface.ts';

const DEFAULT_SIDE_TEXELS = 1024;
/** Of the diagonal of what is baked. Without a limit, all of a closed room would be occluded. */
const OCCLUSION_REACH = 0.1;
const DETAIL_REACH = 0.02;

/** What a job was planned with, and for. */
export interface BakeContext {
  planner: Planner;
  access: FileAccess;
  output: Output;
}

export interface BakedPicture extends TraceResult {
  raster?: Raster;
  /** The bytes of the model that has the map in it. */
  model?(): Promise<Iterable<Uint8Array>>;
}

export interface MapFinish {
  conversion: Conversion;
  encoding: Encoding;
  denoise: boolean;
}

export interface Baker {
  plan: Plan;
  /** `tools` hold the shot's scene. */
  take(
    tools: Tools,
    shot: Shot,
    settings: TraceSettings,
    finish: MapFinish,
    hooks: MapHooks & { isAbandoned?(): boolean },
  ): Promise<BakedPicture>;
}

function refuseMisfits({ passes, labels, random }: Job, bake: JobBake, isModel: boolean): void {
  const { map = 'color', from, distance, uvSet, unwrap, atlases, margin, vertexColors } = bake;
  const laysOut = unwrap || atlases || margin;
  const misfits: [unknown, problem: string, remedy: string][] = [
    [passes?.length, 'a map has no passes', 'Leave out "passes", and bake "baseColor", "roughness" or "normal"'],
    [labels || random, 'a map has no labels, and nothing in it is drawn at random', 'Leave out "labels" and "random"'],
    [from && map !== 'normal', '"from" is only for normals', 'Give the map "normal"'],
    [distance && map !== 'occlusion' && !from, '"distance" is only for occlusion, and for "from"', 'Leave it out'],
    [laysOut && (uvSet !== undefined || unwrap === false), 'it asks both to unwrap and to keep a UV set', 'Give one'],
    [vertexColors && !isModel, 'a picture has no vertices to colour', 'Write a .glb'],
    [
      vertexColors && ['normal', 'roughness', 'metallic'].includes(map),
      `"${map}" is no colour`,
      'Bake it to a texture',
    ],
  ];
  const [, problem, remedy] = misfits.find(([isMisfit]) => isMisfit) ?? [];
  if (problem) throw new InputError({ place: 'bake', problem, remedy });
}

function distanceOf({ distance, from }: JobBake, { sheet }: Surface): number {
  const { min, max } = sceneBounds({ instances: sheet.pieces.map(({ instance }) => instance) }) ?? {};
  return distance ?? (from ? DETAIL_REACH : OCCLUSION_REACH) * (min && max ? length(subtract(max, min)) : 1);
}

/** Everything about the first map that can be refused is refused here. */
export async function planBake(job: Job, plan: Plan, { planner, access, output }: BakeContext): Promise<Baker> {
  const { options } = planner.shelf;
  const { warn } = options;
  const stages = await planner.stagehand.stagesOf(job);
  const isModel = isModelFile(output.pattern);
  const { bake = {} } = job;
  const { map = 'color' } = bake;
  const measure = measureOf(map, bake.from !== undefined);
  refuseMisfits(job, bake, isModel);
  const maker = isModel ? await (await import('./model.ts')).openModel(job, stages, access, options) : undefined;
  const addTangents = map === 'normal' || maker?.needsTangents ? await loadTangentGenerator() : undefined;

  const width = job.width ?? job.height ?? DEFAULT_SIDE_TEXELS;
  let atlasSize: Size | undefined;
  const laidOut = new WeakMap<LitScene, { surface: Surface; unwrapSeconds: number }>();
  const layOutShot = latest((planned: PlannedShot): Shot => {
    const shot = planned.prepare();
    const start = performance.now();
    const stage = stages.find(({ variant }) => variant === planned.variant) ?? stages[0];
    const size = atlasSize ?? { width, height: job.height ?? width };
    const mayGrow = !atlasSize && job.width === undefined && job.height === undefined;
    const wanted = { bake, size, mayGrow, isModel, addTangents };
    const surface = surfaceOf(
      { ...wanted, stage, timeSeconds: planned.timeSeconds, lit: shot.lit, camera: shot.camera },
      warn,
    );
    atlasSize = surface.layout.size;
    laidOut.set(surface.lit, { surface, unwrapSeconds: (performance.now() - start) / 1000 });
    return { ...shot, lit: surface.lit, fadeMargins: undefined };
  });
  const laidOutFor = ({ lit }: Shot): NonNullable<ReturnType<typeof laidOut.get>> => {
    const known = laidOut.get(lit);
    if (!known) throw new Error('the shot is not one of this bake');
    return known;
  };
  const planOfMaps: Plan = {
    ...plan,
    size: laidOutFor(layOutShot(plan.shots[0])).surface.size,
    shots: plan.shots.map((planned) => ({ ...planned, prepare: () => ({ ...layOutShot(planned), plan: planOfMaps }) })),
    transparent: false,
    backdrop: undefined,
    exposure: isLight(measure) ? plan.exposure : 0,
  };

  return {
    plan: planOfMaps,
    async take(tools, shot, settings, { encoding, denoise, ...finish }, { isAbandoned, ...hooks }) {
      const { surface, unwrapSeconds } = laidOutFor(shot);
      const oven = new Oven(tools, surface, settings, { distance: distanceOf(bake, surface), margin: bake.margin });
      try {
        const [pixels, traced] = await oven.trace(measure, map === 'direct' ? { maxBounces: 0 } : {}, hooks);
        if (isAbandoned?.() || traced.samples === 0) return traced;
        const start = performance.now();
        await oven.finish(pixels, measure, denoise, hooks.signal);
        const finishSeconds = (performance.now() - start) / 1000;
        const conversion = { ...finish.conversion, toneMap: job.toneMap ?? (isIrradiance(map) ? 'none' : 'neutral') };
        const raster = await mapRaster(oven, map, pixels, conversion, encoding);
        const model = await maker?.gather({ oven, surface, shot, pixels, raster, conversion });
        const { charts, layout, owners } = surface;
        const filled = owners.reduce((sum, owner) => sum + Number(owner >= 0), 0) / owners.length;
        const stats = {
          unwrapSeconds,
          finishSeconds,
          charts: charts.count,
          filled,
          texelsPerUnit: layout.texelsPerUnit,
        };
        return { ...traced, complete: !hooks.signal?.aborted, stats: { ...traced.stats, ...stats }, raster, model };
      } finally {
        oven.dispose();
      }
    },
  };
}
