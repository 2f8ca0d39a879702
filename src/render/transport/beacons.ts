// Fits the guide to the rays that brought light: four beacons to each region, and more regions where there are more rays.
import { GUIDE_BYTES, GUIDE_DEPTH, GUIDE_NODE_ROWS } from '../../kernels/generated/layouts.ts';
import { add, dot, length, scale, subtract } from '../../scene/matrix.ts';
import type { Vec3 } from '../../scene/scene.ts';
import { type Beacon, BeaconStep, type LitRay, roundBeacon, Sighting } from './beacon.ts';

const BEACONS = 4;
/** A fit looks at no more rays than these, chosen by weight. */
const FITTED_RAYS = 400;
const JUDGING_RAYS = 128;
const CANDIDATES = 8;
/** In widths of the region. */
const FAR_BEACON = 30;
/** Of a beacon over the BSDF, in the mean. Where all light comes from one, it would otherwise grow without end. */
const MOST_PULL = 30;
const CANDIDATE_SHARE = 0.15;
/** A region is cut only into parts that have this many rays, counted by `effectiveCount`. */
const LEAST_REGION_RAYS = 80;
const CUT_PLACES = 16;

const sightings = Array.from({ length: BEACONS }, () => new Sighting());

const totalWeight = (rays: readonly LitRay[]): number => rays.reduce((sum, { weight }) => sum + weight, 0);

/** How many rays of equal weight would tell as much. */
export const effectiveCount = (rays: readonly LitRay[]): number =>
  totalWeight(rays) ** 2 / rays.reduce((sum, { weight }) => sum + weight * weight, 1e-300);

/** At most `count` of them, with the same weight to be expected in any place. */
export function thinned(rays: readonly LitRay[], count: number): LitRay[] {
  if (rays.length <= count) return [...rays];
  const step = totalWeight(rays) / count;
  const kept: LitRay[] = [];
  let owed = step / 2;
  for (const ray of rays) {
    owed += Math.min(ray.weight, step);
    if (owed < step) continue;
    owed -= step;
    kept.push(ray.weight < step ? { ...ray, weight: step } : ray);
  }
  return kept;
}

/** What the BSDF is taken to be. */
const cosinePdf = ({ normal, direction }: LitRay): number => Math.max(dot(normal, direction), 0.02) / Math.PI;

/** Fills `sightings`. Gives the sum of pull times density, where the BSDF's pull is 1. */
function look(beacons: readonly Beacon[], ray: LitRay): number {
  let sum = cosinePdf(ray);
  for (let at = 0; at < beacons.length; at++) sum += sightings[at].look(beacons[at], ray).pull * sightings[at].pdf;
  return sum;
}

function pullSeen(count: number): number {
  let sum = 1;
  for (let at = 0; at < count; at++) sum += sightings[at].pull;
  return sum;
}

function improved(start: Beacon[], rays: readonly LitRay[], steps: number): Beacon[] {
  let beacons = start;
  for (let turn = 0; turn < steps; turn++) {
    const fits = beacons.map(() => new BeaconStep());
    const aimed = new Float64Array(BEACONS);
    let [bsdfFound, bsdfAimed] = [0, 0];
    for (const ray of rays) {
      const perFind = ray.weight / look(beacons, ray);
      const perAim = ray.weight / pullSeen(beacons.length);
      bsdfFound += perFind * cosinePdf(ray);
      bsdfAimed += perAim;
      for (let at = 0; at < beacons.length; at++) {
        const found = perFind * sightings[at].pull * sightings[at].pdf;
        if (found > 1e-3 * ray.weight) fits[at].add(sightings[at], found);
        aimed[at] += perAim * sightings[at].pull;
      }
    }
    // Each is to be aimed at as often as light is found there.
    const gain = (at: number): number => {
      const pull = aimed[at] / bsdfAimed;
      return Math.min(Math.max(fits[at].weight / bsdfFound / pull, 0.2), 5, MOST_PULL / pull);
    };
    beacons = beacons.map((beacon, at) => fits[at].refit(beacon, beacon.strength * gain(at)));
  }
  return beacons;
}

/** Where two rays pass closest, as those through one opening do. */
function meetingOf(a: LitRay, b: LitRay): number {
  const between = subtract(b.origin, a.origin);
  const cosine = dot(a.direction, b.direction);
  return (dot(between, a.direction) - cosine * dot(between, b.direction)) / (1 - cosine * cosine);
}

/** Adds the best of a few beacons on the rays that those so far explain worst. */
function withAnother(beacons: Beacon[], rays: readonly LitRay[]): Beacon[] {
  const judges = thinned(rays, JUDGING_RAYS);
  const pdfs = judges.map((ray) => look(beacons, ray) / pullSeen(beacons.length));
  const unexplained = rays.map((ray) => ({ ...ray, weight: (ray.weight * cosinePdf(ray)) / look(beacons, ray) }));
  const leads = thinned(unexplained, CANDIDATES);
  // Rays that leave the scene side by side meet nowhere, and a beacon far out serves them.
  const far = FAR_BEACON * Math.max(...judges.map(({ origin }) => length(subtract(origin, judges[0].origin))));
  let best: { beacon: Beacon; score: number } | undefined;
  for (const [at, ray] of leads.entries()) {
    const meetings = [1, 2].map((ahead) => meetingOf(ray, leads[(at + ahead) % leads.length]));
    for (const reach of [
      ray.reach < Infinity ? ray.reach : far,
      ...meetings.filter((meeting) => meeting < ray.reach),
    ]) {
      if (!(reach > 0 && reach < Infinity)) continue;
      const beacon = roundBeacon(add(ray.origin, scale(ray.direction, reach)), 0.12 * reach, 0.5 * reach * reach);
      const score = judges.reduce((sum, judge, index) => {
        const ratio = sightings[0].look(beacon, judge).pdf / pdfs[index];
        return sum + judge.weight * Math.log(1 + CANDIDATE_SHARE * (ratio - 1));
      }, 0);
      if (!best || score > best.score) best = { beacon, score };
    }
  }
  return best ? improved([...beacons, best.beacon], rays, 2) : beacons;
}

/** For each beacon, the weight of the rays that it explains. */
function addShares(shares: Float64Array, beacons: readonly Beacon[], ray: LitRay): void {
  const perFind = ray.weight / look(beacons, ray);
  for (let at = 0; at < beacons.length; at++) shares[at] += perFind * sightings[at].pull * sightings[at].pdf;
  shares[BEACONS] += perFind * cosinePdf(ray);
}

/** Keeps the inherited beacons that are of most use here, and finds at least one anew. */
function fitRegion(inherited: Beacon[], rays: readonly LitRay[]): Beacon[] {
  const shares = new Float64Array(BEACONS + 1);
  for (const ray of rays) addShares(shares, inherited, ray);
  const least = Math.max(Math.min(...shares.subarray(0, BEACONS)), 0.03 * totalWeight(rays));
  let beacons = improved(
    inherited.filter((_, at) => shares[at] > least),
    rays,
    1,
  );
  for (let count = beacons.length; count < BEACONS; count++) beacons = withAnother(beacons, rays);
  return improved(beacons, rays, 4);
}

/** The cut after which the two sides differ most in the beacons that light them. */
function bestCut(
  beacons: readonly Beacon[],
  rays: readonly LitRay[],
  leastShare: number,
): { axis: number; place: number } | undefined {
  const purity = (shares: Float64Array): number =>
    shares.reduce((sum, share) => sum + share * share, 0) / shares.reduce((sum, share) => sum + share);
  const total = totalWeight(rays);
  const all = new Float64Array(BEACONS + 1);
  for (const ray of rays) addShares(all, beacons, ray);
  let best: { axis: number; place: number; score: number } | undefined;
  for (let axis = 0; axis < 3; axis++) {
    const sorted = rays.toSorted((a, b) => a.origin[axis] - b.origin[axis]);
    const size = length(subtract(sorted[0].origin, sorted[sorted.length - 1].origin));
    const below = new Float64Array(BEACONS + 1);
    let [weight, next] = [0, leastShare * total];
    for (let at = 0; at + 1 < sorted.length && weight <= (1 - leastShare) * total; at++) {
      const [here, beyond] = [sorted[at].origin[axis], sorted[at + 1].origin[axis]];
      addShares(below, beacons, sorted[at]);
      weight += sorted[at].weight;
      // A cut within a wall would part its points at random.
      if (weight < next || beyond - here < 1e-5 * size) continue;
      next = weight + total / CUT_PLACES;
      const score = purity(below) + purity(all.map((share, index) => share - below[index]));
      if (!best || score > best.score) best = { axis, place: (here + beyond) / 2, score };
    }
  }
  return best;
}

/** For the `guide` binding. With a `depth` of 0 it has one region. */
export function fitGuide(all: readonly LitRay[], depth = GUIDE_DEPTH): Float32Array {
  const floats = new Float32Array(GUIDE_BYTES / 4);
  const fitNode = (node: number, levels: number, inherited: Beacon[], rays: readonly LitRay[]): void => {
    const first = 4 * GUIDE_NODE_ROWS * node;
    const fitted = thinned(rays, FITTED_RAYS);
    const beacons = fitRegion(inherited, fitted);
    const leastShare = Math.max(LEAST_REGION_RAYS / effectiveCount(rays), 0.15);
    const cut = levels > 0 && leastShare < 0.4 ? bestCut(beacons, fitted, leastShare) : undefined;
    if (cut) {
      floats[first + cut.axis] = 1;
      floats[first + 3] = cut.place;
      const isBeyond = ({ origin }: LitRay): boolean => origin[cut.axis] > cut.place;
      fitNode(
        2 * node + 1,
        levels - 1,
        beacons,
        rays.filter((ray) => !isBeyond(ray)),
      );
      fitNode(2 * node + 2, levels - 1, beacons, rays.filter(isBeyond));
      return;
    }
    for (let lane = 0; lane < BEACONS; lane++) {
      const { centre, ownFromWorld, strength } = beacons[lane] ?? roundBeacon([0, 0, 0] as Vec3, 1, 0);
      for (const [row, value] of [...centre, ...ownFromWorld, strength].entries())
        floats[first + 4 * (row + 1) + lane] = value;
    }
  };
  fitNode(0, depth, [], all);
  return floats;
}
