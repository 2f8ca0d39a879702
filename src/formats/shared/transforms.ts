import { compose, fromColumns, multiply, normalize, scale, vectorAt } from '../../scene/matrix.ts';
import type { Matrix4, Vec3 } from '../../scene/scene.ts';

export function translation(offset: ArrayLike<number>): number[] {
  return fromColumns([1, 0, 0], [0, 1, 0], [0, 0, 1], vectorAt(offset, 0));
}

export function scaling(factors: ArrayLike<number>): number[] {
  return fromColumns([factors[0], 0, 0], [0, factors[1], 0], [0, 0, factors[2]], [0, 0, 0]);
}

export function rotation(axis: Vec3, degrees: number): number[] {
  const half = (degrees * Math.PI) / 360;
  return compose([0, 0, 0], [...scale(normalize(axis), Math.sin(half)), Math.cos(half)], [1, 1, 1]);
}

/** The last applies first. */
export function product(first: Matrix4, ...others: Matrix4[]): Matrix4 {
  return others.reduce<Matrix4>(multiply, first);
}

/** Every number is finite, with room to spare in single precision. */
export function isSound(matrix: Matrix4): boolean {
  return Array.from(matrix).every((value) => Math.abs(value) < 1e30);
}
