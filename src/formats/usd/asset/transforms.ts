// A prim's transform, from the operations that `xformOpOrder` lists.
import { radians } from '../../../scene/angles.ts';
import { compose, determinant, identity, invert, multiply } from '../../../scene/matrix.ts';
import type { Matrix4 } from '../../../scene/scene.ts';
import type { Moment } from '../compose/prim.ts';
import { invalid, type Place, upFrom } from './reading.ts';

const [RESET, INVERSE] = ['!resetXformStack!', '!invert!'];
const [NOWHERE, UNTURNED, UNSCALED] = [
  [0, 0, 0],
  [0, 0, 0, 1],
  [1, 1, 1],
];

function turnAbout(axis: string, degrees: number): Matrix4 {
  const half = radians(degrees) / 2;
  return compose(NOWHERE, [...[...'XYZ'].map((own) => (own === axis ? Math.sin(half) : 0)), Math.cos(half)], UNSCALED);
}

/** Undefined if there is no such operation on that many numbers. */
function operation(name: string, values: ArrayLike<number>): Matrix4 | undefined {
  const [, kind, axes] = /^xformOp:([a-z]+)([XYZ]*)(:|$)/.exec(name) ?? [];
  const { length } = values;
  if (kind === 'transform') return length === 16 ? values : undefined;
  if (kind === 'orient') return length === 4 ? compose(NOWHERE, values, UNSCALED) : undefined;
  if (!kind || length !== (axes.length === 1 ? 1 : 3)) return undefined;
  const vector = (others: number): ArrayLike<number> =>
    axes ? [...'XYZ'].map((own) => (own === axes ? values[0] : others)) : values;
  if (kind === 'translate') return compose(vector(0), UNTURNED, UNSCALED);
  if (kind === 'scale') return compose(NOWHERE, UNTURNED, vector(1));
  if (kind !== 'rotate') return undefined;
  // The angles are always in the order X, Y, Z, and the name gives the order of the turns.
  const turns = [...axes].map((axis) => turnAbout(axis, values[length === 1 ? 0 : 'XYZ'.indexOf(axis)]));
  return turns.reduceRight<Matrix4>(multiply, identity());
}

/** One that flattens space has no inverse, and nothing below it shows anyway. */
export function inverseOf(matrix: Matrix4): Matrix4 {
  return Math.abs(determinant(matrix)) > 1e-100 ? invert(matrix) : identity();
}

export function checkedMatrix(matrix: Matrix4, { prim }: Moment): Matrix4 {
  for (let at = 0; at < 16; at++) {
    if (!Number.isFinite(Math.fround(matrix[at]))) throw invalid(prim, 'its transform is not finite');
  }
  return matrix;
}

/** Undefined if it has none. */
export function parentFromPrim(place: Place, time: Moment): Matrix4 | undefined {
  const at = time.of(place.prim);
  const order = /^(Scope)?$/.test(place.prim.typeName) ? undefined : at.texts('xformOpOrder');
  if (!order) return undefined;
  const reset = order.lastIndexOf(RESET);
  let matrix = reset < 0 ? identity() : inverseOf(ancestorFromPrim(place.parent, time));
  for (const entry of order.slice(reset + 1)) {
    const name = entry.replace(INVERSE, '');
    const values = at.numbers(name);
    if (!values) continue;
    const own = operation(name, values);
    if (!own) throw invalid(place.prim, `${name} is no operation that a transform can have`);
    matrix = multiply(matrix, name === entry ? own : inverseOf(own));
  }
  return checkedMatrix(matrix, at);
}

/** To the space of an ancestor, or else of the stage. */
export function ancestorFromPrim(place: Place | undefined, time: Moment, ancestor?: Place): Matrix4 {
  let matrix = identity();
  for (const step of upFrom(place)) {
    if (step === ancestor) break;
    const own = parentFromPrim(step, time);
    if (own) matrix = multiply(own, matrix);
  }
  return matrix;
}
