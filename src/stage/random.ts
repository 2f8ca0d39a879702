// Draws light, places and colours for each view. A draw depends on the seed and its own number alone.
import { linearColor } from '../job/color.ts';
import type { JobRandom, RandomFinish, RandomInstance, Range } from '../job/dataset.ts';
import type { Job } from '../job/job.ts';
import { type Bounds, transformBounds } from '../scene/bounds.ts';
import { add, multiply, scale, subtract } from '../scene/matrix.ts';
import { exactBounds } from '../scene/measure.ts';
import type { Instance, Matrix4, Rgb, Scene, Vec3 } from '../scene/scene.ts';
import type { Cast } from './cast.ts';
import { tinted } from './looks.ts';
import { changeMaterial } from './materials.ts';
import { type MaterialChange, Overrides, overrider } from './overrides.ts';
import { scaledAndTurned, translation } from './placing.ts';
import { materialNamesOf } from './stage.ts';

/** Tries for a place that overlaps no earlier one's box. */
const PLACE_TRIES = 64;

interface DrawnFinish {
  tint?: Rgb;
  roughness?: number;
}

interface DrawnPlace {
  move?: Vec3;
  turn?: Vec3;
  scale?: number;
}

export interface DrawnLight {
  rotation?: number;
  intensity?: number;
  file?: string;
}

/** What was drawn for one view: materials by name, and nodes by path. */
export interface Drawn {
  light?: DrawnLight;
  materials?: (DrawnFinish & { name: string })[];
  instances?: (DrawnFinish & DrawnPlace & { path: string })[];
}

export interface Draw {
  drawn: Drawn;
  /** What moved each instance, by id. */
  moves: Map<number, Matrix4>;
  /** The pose with this draw's changes. */
  apply(scene: Scene): Scene;
}

/** Weyl steps through MurmurHash3's finaliser. */
class Dice {
  #state: number;

  constructor(seed: number, draw: number, stream: number) {
    this.#state = seed;
    for (const word of [draw, stream]) this.#state = this.#word() ^ word;
    this.#state = this.#word();
  }

  between([least, most]: Range): number {
    return least + ((most - least) * this.#word()) / 2 ** 32;
  }

  oneOf<Item>(items: Item[]): Item {
    return items[Math.floor(this.between([0, items.length]))];
  }

  within(reaches: Vec3): Vec3 {
    return reaches.map((reach) => this.between([-reach, reach]) + 0) as Vec3;
  }

  #word(): number {
    this.#state = (this.#state + 0x9e3779b9) | 0;
    let word = Math.imul(this.#state ^ (this.#state >>> 16), 0x85ebca6b);
    word = Math.imul(word ^ (word >>> 13), 0xc2b2ae35);
    return (word ^ (word >>> 16)) >>> 0;
  }
}

function drawFinish({ tint, roughness }: RandomFinish, dice: Dice): DrawnFinish {
  // Squares are spread about evenly to the eye, and real paints are neither black nor white.
  const any = (): Rgb => [0, 1, 2].map(() => dice.between([0.15, 0.92]) ** 2) as Rgb;
  return {
    tint: tint && (tint === 'any' ? any() : linearColor(dice.oneOf(tint))),
    roughness: roughness && dice.between(roughness),
  };
}

function changeOf({ tint, roughness }: DrawnFinish): MaterialChange {
  return (before) => changeMaterial(tint ? tinted(before, tint) : before, { roughness }, {});
}

const overlap = (a: Bounds, b: Bounds): boolean =>
  a.min.every((low, axis) => low < b.max[axis] && b.min[axis] < a.max[axis]);

/** It turns and grows about its middle, and its lowest point then goes back to the height that it had. */
function drawPlace(wish: RandomInstance, own: Instance[], taken: Bounds[], dice: Dice): [DrawnPlace, Matrix4?] {
  const box = exactBounds(own);
  if (!box || !(wish.move || wish.turn || wish.scale)) return [{}];
  const middle = scale(add(box.min, box.max), 0.5);
  const turn =
    wish.turn === undefined ? undefined : dice.within(typeof wish.turn === 'number' ? [0, wish.turn, 0] : wish.turn);
  const size = wish.scale && dice.between(wish.scale);
  const shape = scaledAndTurned(scale([1, 1, 1], size ?? 1), turn ?? [0, 0, 0]);
  const shaped = multiply(translation(middle), multiply(shape, translation(scale(middle, -1))));
  const turned =
    exactBounds(own.map((each) => ({ ...each, worldFromObject: multiply(shaped, each.worldFromObject) }))) ?? box;
  const settling: Vec3 = [0, subtract(box.min, turned.min)[1], 0];
  for (let tries = 1; ; tries++) {
    const move = wish.move && dice.within(wish.move);
    const shift = translation(add(settling, move ?? [0, 0, 0]));
    const placed = transformBounds(shift, turned);
    if (move && tries < PLACE_TRIES && taken.some((other) => overlap(other, placed))) continue;
    taken.push(placed);
    return [{ move, turn, scale: size }, multiply(shift, shaped)];
  }
}

export const movesThings = ({ instances = {} }: JobRandom = {}): boolean =>
  Object.values(instances).some(({ move, turn, scale: size }) => move ?? turn ?? size);

/** A job whose maps are drawn is lit as if it named the first. */
export function withFirstMap(job: Job): Job {
  const file = job.random?.light?.files?.[0];
  return file === undefined
    ? job
    : { ...job, rig: undefined, sky: undefined, environment: { ...job.environment, color: undefined, file } };
}

/** Checks the names, and gives the function that makes each draw. Things move as they stand in `rest`. */
export function drawsOf(random: JobRandom, seed: number, cast: Cast, rest: Scene): (draw: number) => Draw {
  const { light, materials, instances } = random;
  const names = materialNamesOf(cast);
  const finishes = Object.entries(materials ?? {}).flatMap(([key, wish]) => {
    const found = new Set(names.find(key, 'random.materials').map((at) => cast.materials[at].name));
    return [...found].map((name) => ({ name, wish }));
  });
  const byId = new Map(rest.instances.map((instance) => [instance.id, instance]));
  const nodes = Object.entries(instances ?? {}).flatMap(([key, wish]) =>
    cast
      .topmost(cast.findNodes(key, 'random.instances'))
      .map((node) => ({ wish, path: cast.tree[node].path, ids: cast.idsBelow([node]) })),
  );
  return (draw) => {
    // Each kind has a stream of its own, so that adding one leaves the others as they were.
    const [lightDice, finishDice, placeDice] = [0, 1, 2].map((stream) => new Dice(seed, draw, stream));
    const moves = new Map<number, Matrix4>();
    const taken: Bounds[] = [];
    const drawnFinishes = finishes.map(({ name, wish }) => ({ name, ...drawFinish(wish, finishDice) }));
    const drawnNodes = nodes.map(({ wish, path, ids }) => {
      const [place, matrix] = drawPlace(
        wish,
        ids.flatMap((id) => byId.get(id) ?? []),
        taken,
        placeDice,
      );
      for (const id of ids)
        if (matrix) moves.set(id, moves.has(id) ? multiply(matrix, moves.get(id) as Matrix4) : matrix);
      return { path, ...place, ...drawFinish(wish, finishDice) };
    });
    const apply = (scene: Scene): Scene => {
      const overrides = new Overrides();
      for (const finish of drawnFinishes) {
        const positions = [...scene.materials.keys()].filter((at) => scene.materials[at].name === finish.name);
        overrides.changeMaterials(positions, changeOf(finish), scene.materials);
      }
      for (const [at, finish] of drawnNodes.entries()) {
        if (finish.tint || finish.roughness !== undefined) overrides.bind(nodes[at].ids, changeOf(finish));
      }
      for (const { id, worldFromObject } of scene.instances) {
        const move = moves.get(id);
        if (move) overrides.moves.set(id, multiply(move, worldFromObject));
      }
      return overrider(overrides, scene.materials)(scene);
    };
    const drawnLight = light && {
      rotation: light.rotation && lightDice.between(light.rotation),
      intensity: light.intensity && lightDice.between(light.intensity),
      file: light.files && lightDice.oneOf(light.files),
    };
    return {
      drawn: { light: drawnLight, materials: materials && drawnFinishes, instances: instances && drawnNodes },
      moves,
      apply,
    };
  };
}
