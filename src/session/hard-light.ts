// Whether a shot scouts for caustics and trains a guide, where its job does not say.
import { meanOf } from '../pack/lights/known-maps.ts';
import type { TraceSettings } from '../render/tracer.ts';
import type { RadianceMap } from '../scene/scene.ts';
import type { LitScene } from '../stage/lit.ts';
import type { Shot } from '../stage/plan.ts';

/** A sun is texels of this many times the map's mean, so a few degrees across at most, with this share of its light. */
const SUN = { contrast: 300, share: 0.25 };

const knownSuns = new WeakMap<RadianceMap, boolean>();

/** Over the whole sphere, of the texels that are at least that bright. */
function meanAbove({ width, height, rgb }: RadianceMap, least: number): number {
  let total = 0;
  for (let y = 0; y < height; y++) {
    let sum = 0;
    for (let at = 3 * width * y, end = at + 3 * width; at < end; at += 3) {
      const level = (rgb[at] + rgb[at + 1] + rgb[at + 2]) / 3;
      if (level >= least) sum += level;
    }
    total += sum * Math.sin((Math.PI * (y + 0.5)) / height);
  }
  return (total * Math.PI) / (2 * width * height);
}

function holdsSun(map: RadianceMap): boolean {
  if (!knownSuns.has(map)) {
    const mean = meanOf(map);
    knownSuns.set(map, meanAbove(map, SUN.contrast * mean) > SUN.share * mean);
  }
  return knownSuns.get(map) === true;
}

/** Broad lights cast no caustic worth its time on the shadow floor, and their photons would blotch the shadow. */
function isSoftlyLitFloor({ ground, scene, environment: { map } }: LitScene): boolean {
  return ground !== undefined && scene.lamps.every(({ type }) => type === 'area') && !(map && holdsSun(map));
}

export function hardLightOf({ job, plan, lit }: Shot): Pick<TraceSettings, 'caustics' | 'guiding'> {
  const { guiding = !plan.isInStudio, caustics = !plan.isInStudio && !isSoftlyLitFloor(lit) } = job;
  return { guiding, caustics };
}
