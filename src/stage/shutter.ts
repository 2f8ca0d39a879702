// Motion blur: poses a scene over the time that the shutter is open, as finely as each thing's motion needs. Keys are
// joined by straight lines, so a turn takes many and a slide takes two.
import { meshBounds, sceneBounds } from '../scene/bounds.ts';
import { add, column, length, scale, subtract, transformPoint } from '../scene/matrix.ts';
import { canBlend, dimmed, lampStrength } from '../scene/motion.ts';
import { sameItems } from '../scene/same.ts';
import type { Camera, Instance, Lamp, Matrix4, Mesh, Scene, Vec3 } from '../scene/scene.ts';

/** How far the lines may stray from the true path, as a share of the thing's size. A turn gets a key every 5 degrees. */
const RIGID_TOLERANCE = 5e-4;
const DEFORMING_TOLERANCE = 2e-3;
const LEAST_SPANS = 4;
const MOST_SPANS = 256;
/** A deforming mesh has a tree for each span. */
const MOST_DEFORMING_SPANS = 32;
/** Over all poses, in deformed vertices. An instance counts as several. */
const POSING_BUDGET = 20_000_000;
const VERTICES_PER_INSTANCE = 10;
const MEASURED_CORNERS = 4096;
/** No key falls here, so it shows up a wheel that makes whole turns from key to key. */
const PROBE = (3 - Math.sqrt(5)) / 2;

/** Numbers that describe a key, scaled so that an error of 1 is just tolerable. Undefined while the thing is absent. */
type Measure = ArrayLike<number> | undefined;

function strays(measures: Measure[], stride: number, at: number, actual: Measure): boolean {
  const first = Math.min(stride * Math.floor(at / stride), measures.length - 1 - stride);
  const [from, to, share] = [measures[first], measures[first + stride], (at - first) / stride];
  if (!from || !to || !actual) return Boolean(from ?? to ?? actual);
  for (let index = 0; index < actual.length; index++) {
    if (Math.abs(from[index] + share * (to[index] - from[index]) - actual[index]) > 1) return true;
  }
  return false;
}

/** Each thing's keys in one set of poses. */
class Keying {
  /** Whether something might move in a way that these poses are too few to show. */
  isCoarse = false;
  readonly #spans: number;

  constructor(spans: number) {
    this.#spans = spans;
  }

  /** `states` has one for each pose, and then the probe's. Gives the fewest that do, or none for what holds still. */
  keysOf<State>(
    states: State[],
    same: (a: State, b: State) => boolean,
    measure: (state: State) => Measure,
    mostSpans = MOST_SPANS,
  ): State[] | undefined {
    if (states.every((state) => same(state, states[0]))) return undefined;
    const measures = states.map(measure);
    const probed = measures.pop();
    const fits = (stride: number): boolean =>
      !strays(measures, stride, PROBE * this.#spans, probed) &&
      !measures.some((actual, at) => at % stride !== 0 && strays(measures, stride, at, actual));
    let stride = this.#spans;
    while (stride > 1 && this.#spans < stride * mostSpans && !fits(stride)) stride /= 2;
    if (stride === 1 && this.#spans < mostSpans) this.isCoarse = true;
    return states.filter((_, at) => at <= this.#spans && at % stride === 0);
  }
}

const diagonalOf = (box: { min: Vec3; max: Vec3 } | undefined): number =>
  (box && length(subtract(box.max, box.min))) || 1;

/** Each item in every pose, by a name that it keeps. */
function follow<Item>(lists: Item[][], nameOf: (item: Item) => string | number): (Item | undefined)[][] {
  const tracks = new Map<string | number, (Item | undefined)[]>();
  for (const [pose, items] of lists.entries()) {
    for (const item of items) {
      let name = nameOf(item);
      while (tracks.get(name)?.[pose]) name = `${name}+`;
      const track = tracks.get(name) ?? lists.map(() => undefined);
      track[pose] = item;
      tracks.set(name, track);
    }
  }
  return [...tracks.values()];
}

function placementMeasure({ mesh, worldFromObject }: Instance): (matrix?: Matrix4) => Measure {
  const { min, max } = meshBounds(mesh) ?? { min: [0, 0, 0], max: [0, 0, 0] };
  const corners: Vec3[] = [min, [max[0], max[1], min[2]], [max[0], min[1], max[2]], [min[0], max[1], max[2]]];
  const size = length(subtract(transformPoint(worldFromObject, max), transformPoint(worldFromObject, min))) || 1;
  return (matrix) => matrix && corners.flatMap((at) => scale(transformPoint(matrix, at), 1 / (RIGID_TOLERANCE * size)));
}

function shapeMeasure(first: Mesh): (mesh: Mesh) => Measure {
  const factor = 1 / (DEFORMING_TOLERANCE * diagonalOf(meshBounds(first)));
  return ({ primitives }) =>
    primitives.flatMap(({ positions, indices: corners, strands }) => {
      const indices = strands?.indices ?? corners;
      const values: number[] = [];
      for (let at = 0; at < indices.length; at += Math.ceil(indices.length / MEASURED_CORNERS)) {
        for (let axis = 0; axis < 3; axis++) values.push(factor * positions[3 * indices[at] + axis]);
      }
      return values;
    });
}

const sameShape = (a: Mesh, b: Mesh): boolean =>
  sameItems(a.primitives, b.primitives, (x, y) => x.positions === y.positions && x.strands === y.strands);

function movingInstance(track: (Instance | undefined)[], keying: Keying): Instance {
  const first = track.find((instance) => instance) as Instance;
  let placed: ((matrix?: Matrix4) => Measure) | undefined;
  const worldFromObject = keying.keysOf(
    track.map((instance) => instance?.worldFromObject),
    (a, b) => (a && b ? sameItems(a, b) : a === b),
    (matrix) => {
      placed ??= placementMeasure(first);
      return placed(matrix);
    },
  );
  // A mesh that is absent, or has been swapped for one of other triangles, keeps its last shape.
  let last = first.mesh;
  const shapes = track.map((instance) => {
    if (instance && canBlend(first.mesh, instance.mesh)) last = instance.mesh;
    return last;
  });
  const meshes = keying.keysOf(shapes, sameShape, (mesh) => shapeMeasure(first.mesh)(mesh), MOST_DEFORMING_SPANS);
  return worldFromObject || meshes ? { ...first, motion: { worldFromObject, meshes } } : first;
}

const sameData = <Data>(a: Data, b: Data): boolean => a === b || JSON.stringify(a) === JSON.stringify(b);

function movingLamp(track: (Lamp | undefined)[], keying: Keying, sceneSize: () => number): Lamp {
  const first = track.find((lamp) => lamp) as Lamp;
  const states = track.map((lamp) => lamp ?? dimmed(first));
  const brightest = Math.max(...states.map(lampStrength)) || 1;
  const motion = keying.keysOf(states, sameData, (lamp) => {
    const points = 'positionWorld' in lamp ? [lamp.positionWorld] : [];
    if (lamp.type === 'area') points.push(...[lamp.halfWidthWorld, lamp.halfHeightWorld].map((v) => add(points[0], v)));
    return [
      ...points.flatMap((point) => scale(point, 1 / sceneSize())),
      ...('directionWorld' in lamp ? lamp.directionWorld : []),
      ...scale(lamp.color, lampStrength(lamp) / brightest / 10),
    ].map((value) => value / RIGID_TOLERANCE);
  });
  return motion ? { ...first, motion } : first;
}

function movingCamera(track: (Camera | undefined)[], keying: Keying, sceneSize: () => number): Camera | undefined {
  const [first] = track;
  if (!first) return undefined;
  const states = track.map((camera) => camera ?? first);
  const motion = keying.keysOf(states, sameData, ({ worldFromCamera, projection }) =>
    [
      ...[0, 2].flatMap((axis) => column(worldFromCamera, axis)),
      ...scale(column(worldFromCamera, 3), 1 / sceneSize()),
      projection.type === 'perspective' ? projection.fovYRadians : projection.height / sceneSize(),
    ].map((value) => value / RIGID_TOLERANCE),
  );
  return motion ? { ...first, motion } : first;
}

function posingCost({ instances }: Scene): number {
  const deformed = instances.flatMap(({ mesh, motion }) => (motion?.meshes ? mesh.primitives : []));
  return deformed.reduce((sum, { positions }) => sum + positions.length / 3, VERTICES_PER_INSTANCE * instances.length);
}

/** The scene at `openSeconds`, with a `motion` on whatever moves in the next `shutterSeconds`. */
export function exposedScene(poseAt: (seconds: number) => Scene, openSeconds: number, shutterSeconds: number): Scene {
  const first = poseAt(openSeconds);
  if (!(shutterSeconds > 0)) return first;
  const known = new Map([[0, first]]);
  let size: number | undefined;
  const sceneSize = (): number => (size ??= diagonalOf(sceneBounds(first)));
  const at = (share: number): Scene => {
    const pose = known.get(share) ?? poseAt(openSeconds + share * shutterSeconds);
    known.set(share, pose);
    return pose;
  };
  for (let spans = LEAST_SPANS; ; spans *= 2) {
    const all = [...Array.from({ length: spans + 1 }, (_, key) => at(key / spans)), at(PROBE)];
    const keying = new Keying(spans);
    const [instances, lamps] = [all.map((pose) => pose.instances), all.map((pose) => pose.lamps)];
    const scene: Scene = {
      ...first,
      instances: follow(instances, ({ id }) => id).map((track) => movingInstance(track, keying)),
      lamps: follow(lamps, ({ type, name }) => `${type} ${name}`).map((track) => movingLamp(track, keying, sceneSize)),
      camera: movingCamera(
        all.map(({ camera }) => camera),
        keying,
        sceneSize,
      ),
    };
    if (!keying.isCoarse || 2 * spans * posingCost(scene) > POSING_BUDGET) return scene;
  }
}
