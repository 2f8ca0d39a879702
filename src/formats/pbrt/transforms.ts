// The directives that change the current transform.
import {
  compose,
  cross,
  determinant,
  fromColumns,
  identity,
  invert,
  length,
  multiply,
  normalize,
  scale,
  subtract,
  vectorAt,
} from '../../scene/matrix.ts';
import type { Matrix4, Vec3 } from '../../scene/scene.ts';
import { LARGEST_FLOAT } from '../shared/numbers.ts';
import { fail, type Position, type Statement } from './lexer.ts';

export function scaling(x: number, y: number, z: number): number[] {
  return compose([0, 0, 0], [0, 0, 0, 1], [x, y, z]);
}

export function translation(offset: Vec3): number[] {
  return compose(offset, [0, 0, 0, 1], [1, 1, 1]);
}

/** `aFromB` times `bFromC`, which single precision must be able to hold. */
export function chain(aFromB: Matrix4, bFromC: Matrix4, at: Position): number[] {
  const product = multiply(aFromB, bFromC);
  return product.every((value) => Math.abs(value) <= LARGEST_FLOAT)
    ? product
    : fail(at, 'the transform grows too large');
}

export function inverseOf(matrix: Matrix4, at: Position): number[] {
  if (Math.abs(determinant(matrix)) < 1e-90) fail(at, 'the transform flattens space, so it cannot be inverted');
  return chain(invert(matrix), identity(), at);
}

function rotation([degrees, ...axis]: number[], at: Position): number[] {
  if (degrees !== 0 && length(axis as Vec3) === 0) fail(at, 'the axis has no length');
  const half = (degrees * Math.PI) / 360;
  return compose([0, 0, 0], [...scale(normalize(axis as Vec3), Math.sin(half)), Math.cos(half)], [1, 1, 1]);
}

/** pbrt's camera looks along +Z, with +X to the right: its axes are left-handed in the picture. */
function lookAt(values: number[], at: Position): number[] {
  const [eye, target, up] = [0, 1, 2].map((index) => vectorAt(values, index));
  const forward = normalize(subtract(target, eye));
  const right = normalize(cross(up, forward));
  if (length(right) === 0) fail(at, 'the view has no direction, or runs along the up vector');
  return invert(fromColumns(right, cross(forward, right), forward, eye));
}

function affine(values: number[], at: Position): number[] {
  if ([3, 7, 11].some((index) => Math.abs(values[index]) > 1e-5 * Math.abs(values[15])) || values[15] === 0)
    fail(at, 'the matrix is not affine', 'List it column by column, with the translation in its last four numbers');
  return values.map((value, index) => (index % 4 === 3 && index < 15 ? 0 : value / values[15]));
}

const TRANSFORMS = new Map<string, [count: number, matrix: (values: number[], at: Position) => number[]]>([
  ['Identity', [0, identity]],
  ['Translate', [3, (values) => translation(values as Vec3)]],
  ['Scale', [3, ([x, y, z]) => scaling(x, y, z)]],
  ['Rotate', [4, rotation]],
  ['LookAt', [9, lookAt]],
  ['Transform', [16, affine]],
  ['ConcatTransform', [16, affine]],
]);

export const TRANSFORM_DIRECTIVES = [...TRANSFORMS.keys()];

/** Undefined for a statement of another kind. */
export function transformAfter(statement: Statement, before: Matrix4): number[] | undefined {
  const { directive, args } = statement;
  const [count, matrix] = TRANSFORMS.get(directive) ?? [];
  if (!matrix) return undefined;
  const given = args.reduce((sum, { numbers }) => sum + numbers.length, 0);
  const stray = args.find(({ strings }) => strings.length > 0);
  if (given !== count || stray)
    fail(stray ?? statement, `${directive} takes ${count} numbers, not ${stray ? 'a string' : given}`);
  const values: number[] = [];
  for (const { numbers } of args) for (const value of numbers) values.push(value);
  return chain(
    directive === 'Identity' || directive === 'Transform' ? identity() : before,
    matrix(values, statement),
    statement,
  );
}
