// Gives points and lines their size. The job's radii are lengths in the world, whatever their nodes are scaled by.
import { sceneBounds } from '../scene/bounds.ts';
import {
  column,
  dot,
  fromColumns,
  length,
  normalize,
  scale,
  subtract,
  transformDirection,
  vectorAt,
} from '../scene/matrix.ts';
import { sameItems } from '../scene/same.ts';
import type { Instance, Matrix4, Mesh, Scene, Strands } from '../scene/scene.ts';
import { elementCount, hasStrands, type Stranded } from '../scene/strands.ts';

export interface Radii {
  pointRadius?: number;
  lineRadius?: number;
}

/** The largest defaults, as shares of the model's diagonal. */
const MOST_POINT_RADIUS = 0.01;
const MOST_LINE_RADIUS = 0.002;
/** Balls of this share of the way to their fourth neighbour close a grid, and nine tenths of a random surface. */
const BALL_SHARE = 0.75;
const NEIGHBOUR = 4;
const PROBES = 31;
/** Side by side, all the lines may cover this share of the diagonal's square. */
const LINE_COVER = 0.3;
const MEASURED_LINES = 1000;

const longestAxis = (m: Matrix4): number => Math.max(...[0, 1, 2].map((axis) => length(column(m, axis))));

/** The distance to the `NEIGHBOUR`th nearest of the other places that points are at, or infinity. */
function neighbourDistance({ positions, strands: { indices } }: Stranded, vertex: number): number {
  const [x, y, z] = vectorAt(positions, vertex);
  const nearest = new Float64Array(NEIGHBOUR).fill(Infinity);
  let reach = Infinity;
  for (let index = 0; index < indices.length; index++) {
    const at = 3 * indices[index];
    const [dx, dy, dz] = [positions[at] - x, positions[at + 1] - y, positions[at + 2] - z];
    const squared = dx * dx + dy * dy + dz * dz;
    if (squared >= reach || squared === 0) continue;
    nearest[NEIGHBOUR - 1] = squared;
    reach = nearest.sort()[NEIGHBOUR - 1];
  }
  return Math.sqrt(reach);
}

const knownSpacings = new WeakMap<Strands, number>();

function pointSpacing(cloud: Stranded): number {
  const { indices } = cloud.strands;
  const distanceAt = (_: unknown, at: number): number =>
    neighbourDistance(cloud, indices[Math.floor(((at * 0.618034) % 1) * indices.length)]);
  const spacing =
    knownSpacings.get(cloud.strands) ?? Float64Array.from({ length: PROBES }, distanceAt).sort()[PROBES >> 1];
  knownSpacings.set(cloud.strands, spacing);
  return spacing;
}

function totalLength({ positions, strands }: Stranded, worldFromObject: Matrix4): number {
  const { type, indices } = strands;
  const stride = Math.ceil(elementCount(strands) / MEASURED_LINES);
  let sum = 0;
  for (let at = 0; at < elementCount(strands); at += stride) {
    const [from, to] = type === 'lines' ? [indices[2 * at], indices[2 * at + 1]] : [indices[at], indices[at] + 3];
    sum += length(transformDirection(worldFromObject, subtract(vectorAt(positions, to), vectorAt(positions, from))));
  }
  return stride * sum;
}

/** What suits the size and density of those that have no radius. */
function defaultRadii(scene: Scene, given: Radii): Required<Radii> {
  const box = sceneBounds(scene);
  const diagonal = (box && length(subtract(box.max, box.min))) || 1;
  let largest: { cloud: Stranded; size: number } | undefined;
  let lineLength = 0;
  for (const { mesh, worldFromObject } of scene.instances) {
    for (const primitive of mesh.primitives.filter(hasStrands)) {
      const { type, indices, radius } = primitive.strands;
      if (radius !== undefined) continue;
      if (type !== 'points') lineLength += totalLength(primitive, worldFromObject);
      else if (indices.length > (largest?.cloud.strands.indices.length ?? 0)) {
        largest = { cloud: primitive, size: longestAxis(worldFromObject) };
      }
    }
  }
  const denseRadius = (): number => (largest ? BALL_SHARE * largest.size * pointSpacing(largest.cloud) : Infinity);
  return {
    pointRadius: given.pointRadius ?? Math.min(MOST_POINT_RADIUS * diagonal, denseRadius()),
    lineRadius: given.lineRadius ?? diagonal * Math.min(MOST_LINE_RADIUS, (LINE_COVER * diagonal) / (2 * lineLength)),
  };
}

/** The matrix without its turn, rounded so that a node which only turns keeps one. */
function stretchOf(m: Matrix4): number[] {
  const [x, y, z] = [column(m, 0), column(m, 1), column(m, 2)];
  const first = normalize(x);
  const second = normalize(subtract(y, scale(first, dot(y, first))));
  const rest = subtract(subtract(z, scale(first, dot(z, first))), scale(second, dot(z, second)));
  const size = longestAxis(m);
  const shape = [length(x), dot(y, first), dot(y, second), dot(z, first), dot(z, second), length(rest)];
  return [Number(size.toPrecision(6)), ...shape.map((value) => Math.round((1e5 * value) / size) / 1e5)];
}

function roundFromObject([, xx, yx, yy, zx, zy, zz]: number[]): Matrix4 | undefined {
  if (sameItems([xx, yx, yy, zx, zy, zz], [1, 0, 1, 0, 0, 1]) || xx * yy * zz === 0) return undefined;
  return fromColumns([xx, 0, 0], [yx, yy, 0], [zx, zy, zz], [0, 0, 0]);
}

/** A node whose scale is animated gives another size in every pose, and only this many are remembered. */
const MOST_SIZES = 4096;

const sizedStrands = new WeakMap<Strands, Map<string, Strands>>();
const sizedMeshes = new WeakMap<Mesh, Map<string, Mesh>>();

/** The same size gives the same object, whose tree is then kept. */
function remembered<Item extends object>(
  all: WeakMap<Item, Map<string, Item>>,
  of: Item,
  key: string,
  make: () => Item,
): Item {
  const known = all.get(of) ?? new Map<string, Item>();
  const made = known.get(key) ?? make();
  if (known.size >= MOST_SIZES) known.clear();
  all.set(of, known.set(key, made));
  return made;
}

const fieldOf = ({ type }: Strands): keyof Radii => (type === 'points' ? 'pointRadius' : 'lineRadius');

/**
 * Makes a function that sizes the strands of whole scenes. The defaults come from `reference`, so that they are the
 * same in every pose. The job's radii take the place of a file's own for points and lines; curves keep theirs.
 */
export function strandSizer(given: Radii, reference: Scene): (scene: Scene) => Scene {
  let known: Required<Radii> | undefined;
  const needsSize = (strands?: Strands): strands is Strands =>
    strands !== undefined &&
    (strands.radius === undefined || (strands.type !== 'curves' && given[fieldOf(strands)] !== undefined));

  const sized = (instance: Instance): Instance => {
    const { mesh, worldFromObject } = instance;
    if (!mesh.primitives.some(({ strands }) => needsSize(strands))) return instance;
    known ??= defaultRadii(reference, given);
    const radii = known;
    const stretch = stretchOf(worldFromObject);
    const resize = (strands: Strands): Strands => {
      const radius = radii[fieldOf(strands)] / stretch[0];
      return remembered(sizedStrands, strands, `${radius} ${stretch}`, () => ({
        ...strands,
        radius,
        roundFromObject: roundFromObject(stretch),
      }));
    };
    const remake = (): Mesh => ({
      ...mesh,
      primitives: mesh.primitives.map((primitive) =>
        needsSize(primitive.strands) ? { ...primitive, strands: resize(primitive.strands) } : primitive,
      ),
    });
    const key = [stretch, radii.pointRadius, radii.lineRadius, given.pointRadius, given.lineRadius].join();
    return { ...instance, mesh: remembered(sizedMeshes, mesh, key, remake) };
  };

  return (scene) => {
    const instances = scene.instances.map(sized);
    return sameItems(instances, scene.instances) ? scene : { ...scene, instances };
  };
}
