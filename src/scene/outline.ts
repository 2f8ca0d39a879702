// Finds inverted hulls: copies of a model, slightly inflated and turned inside out, whose far side draws an outline.
// A room is inside out too, but it stands well clear of what it holds.
import { type Bounds, primitiveBounds, transformBounds } from './bounds.ts';
import type { Material } from './material.ts';
import { add, cross, dot, invert, length, normalize, scale, subtract, transformPoint, vectorAt } from './matrix.ts';
import { nearestCrossing } from './probe.ts';
import type { Matrix4, Primitive, Scene, Vec3 } from './scene.ts';

interface Placed {
  primitive: Primitive;
  worldFromObject: Matrix4;
  boundsWorld: Bounds;
}

/** A triangle in object space. The length of its `areaVector` is twice its area. */
interface Facet {
  centre: Vec3;
  areaVector: Vec3;
}

const PROBES = 64;
/** A hull lies within this share of its own size from the surface that it wraps. */
const MAX_GAP = 0.03;
/** A hull encloses its model, so its area vectors cancel to less than this share of its area. */
const MAX_OPENING = 0.5;
/** What it wraps may stick out of its box by this share of its size. */
const MAX_OVERHANG = 0.5;

/** Only from behind, and while back faces are culled. */
export function stopsLightButNotCameras({
  doubleSided,
  alphaMode,
  alpha,
  transmission,
  diffuseTransmission,
}: Material): boolean {
  return !doubleSided && (alphaMode !== 'blend' || alpha === 1) && transmission === 0 && diffuseTransmission === 0;
}

/** Fills `areas`, and adds to `sums` the area vector, the first moment of area, the area and the signed volume. */
function measure(p: Float32Array, indices: Uint32Array, areas: Float64Array, sums: Float64Array): void {
  for (let triangle = 0; triangle < areas.length; triangle++) {
    const a = 3 * indices[3 * triangle];
    const b = 3 * indices[3 * triangle + 1];
    const c = 3 * indices[3 * triangle + 2];
    const ux = p[b] - p[a];
    const uy = p[b + 1] - p[a + 1];
    const uz = p[b + 2] - p[a + 2];
    const vx = p[c] - p[a];
    const vy = p[c + 1] - p[a + 1];
    const vz = p[c + 2] - p[a + 2];
    const x = uy * vz - uz * vy;
    const y = uz * vx - ux * vz;
    const z = ux * vy - uy * vx;
    const size = Math.sqrt(x * x + y * y + z * z);
    areas[triangle] = size;
    sums[0] += x;
    sums[1] += y;
    sums[2] += z;
    sums[3] += size * (p[a] + (ux + vx) / 3);
    sums[4] += size * (p[a + 1] + (uy + vy) / 3);
    sums[5] += size * (p[a + 2] + (uz + vz) / 3);
    sums[6] += size;
    sums[7] += x * p[a] + y * p[a + 1] + z * p[a + 2];
  }
}

/** Twice the area of each triangle, if together they enclose a space and face into it. */
function areasIfInsideOut({ positions, indices }: Primitive): Float64Array | undefined {
  const areas = new Float64Array(indices.length / 3);
  const sums = new Float64Array(8);
  measure(positions, indices, areas, sums);
  const [opening, moment, area, volume] = [vectorAt(sums, 0), vectorAt(sums, 1), sums[6], sums[7]];
  // About the centroid, so that the holes in a surface do not decide the sign.
  const signedVolume = volume - dot(opening, moment) / area;
  return length(opening) < MAX_OPENING * area && signedVolume < -1e-6 * area ** 1.5 ? areas : undefined;
}

/** Points spread evenly over the area. */
function spreadProbes({ positions, indices }: Primitive, areas: Float64Array): Facet[] {
  const step = areas.reduce((sum, area) => sum + area, 0) / PROBES;
  const probes: Facet[] = [];
  for (let triangle = 0, covered = step / 2; triangle < areas.length; triangle++) {
    for (covered += areas[triangle]; covered >= step; covered -= step) {
      const [a, b, c] = [0, 1, 2].map((corner) => vectorAt(positions, indices[3 * triangle + corner]));
      const [ab, ac] = [subtract(b, a), subtract(c, a)];
      // Roberts' R2 sequence, folded into the triangle, keeps a large triangle's probes apart.
      let [u, v] = [(0.5 + probes.length * 0.7548776662) % 1, (0.5 + probes.length * 0.569840291) % 1];
      if (u + v > 1) [u, v] = [1 - u, 1 - v];
      probes.push({ centre: add(a, add(scale(ab, u), scale(ac, v))), areaVector: cross(ab, ac) });
    }
  }
  return probes;
}

/** The middle one of three extents, so that a long corridor does not count as large. */
function sizeOf({ min, max }: Bounds): number {
  return subtract(max, min).sort((a, b) => a - b)[1];
}

function overlaps(a: Bounds, b: Bounds): boolean {
  return a.min.every((low, axis) => low <= b.max[axis] && b.min[axis] <= a.max[axis]);
}

function wraps(shell: Bounds, other: Bounds): boolean {
  const slack = MAX_OVERHANG * sizeOf(shell);
  return shell.min.every((low, axis) => other.min[axis] >= low - slack && other.max[axis] <= shell.max[axis] + slack);
}

/** Whether, over most of its area, the first thing in front of `shell` is very near and faces back at it. */
function hugsOthers(shell: Placed, areas: Float64Array, placed: Placed[]): boolean {
  const others = placed.filter((other) => other !== shell && wraps(shell.boundsWorld, other.boundsWorld));
  if (others.length === 0) return false;
  const gap = MAX_GAP * sizeOf(primitiveBounds(shell.primitive));
  let misses = 0;
  for (const { centre, areaVector } of spreadProbes(shell.primitive, areas)) {
    const from = transformPoint(shell.worldFromObject, centre);
    const to = transformPoint(shell.worldFromObject, add(centre, scale(normalize(areaVector), gap)));
    const reach: Bounds = {
      min: from.map((value, axis) => Math.min(value, to[axis])) as Vec3,
      max: from.map((value, axis) => Math.max(value, to[axis])) as Vec3,
    };
    let nearest = { fraction: 1, front: false };
    for (const { primitive, worldFromObject, boundsWorld } of others) {
      if (!overlaps(boundsWorld, reach)) continue;
      const objectFromWorld = invert(worldFromObject);
      const crossing = nearestCrossing(
        primitive,
        transformPoint(objectFromWorld, from),
        transformPoint(objectFromWorld, to),
      );
      if (crossing && crossing.fraction < nearest.fraction) nearest = crossing;
    }
    if (!nearest.front) misses++;
    if (misses >= PROBES / 2) return false;
  }
  return true;
}

/** The primitives that are outline shells. Each is judged where it is first placed. */
export function findOutlines({ instances, materials }: Scene): Set<Primitive> {
  const outlines = new Set<Primitive>();
  const judged = new Set<Primitive>();
  let placed: Placed[] | undefined;
  let index = -1;
  for (const { mesh } of instances) {
    for (const primitive of mesh.primitives) {
      index++;
      if (judged.has(primitive) || !stopsLightButNotCameras(materials[primitive.material])) continue;
      judged.add(primitive);
      const areas = areasIfInsideOut(primitive);
      if (!areas) continue;
      placed ??= instances.flatMap(({ mesh: { primitives }, worldFromObject }) =>
        primitives.map((other) => ({
          primitive: other,
          worldFromObject,
          boundsWorld: transformBounds(worldFromObject, primitiveBounds(other)),
        })),
      );
      if (hugsOthers(placed[index], areas, placed)) outlines.add(primitive);
    }
  }
  return outlines;
}
