import type { Matrix4, Vec3 } from './vectors.ts';

export function add(a: Vec3, b: Vec3): Vec3 {
  return [a[0] + b[0], a[1] + b[1], a[2] + b[2]];
}

export function subtract(a: Vec3, b: Vec3): Vec3 {
  return [a[0] - b[0], a[1] - b[1], a[2] - b[2]];
}

export function scale(a: Vec3, factor: number): Vec3 {
  return [a[0] * factor, a[1] * factor, a[2] * factor];
}

export function dot(a: Vec3, b: Vec3): number {
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

export function cross(a: Vec3, b: Vec3): Vec3 {
  return [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]];
}

export function length(a: Vec3): number {
  return Math.sqrt(dot(a, a));
}

/** The zero vector stays zero. */
export function normalize(a: Vec3): Vec3 {
  return scale(a, 1 / (length(a) || 1));
}

/** Vector number `index` of a packed xyz array. */
export function vectorAt(xyz: ArrayLike<number>, index: number): Vec3 {
  return [xyz[3 * index], xyz[3 * index + 1], xyz[3 * index + 2]];
}

/** The matrix that takes the three axes to `x`, `y` and `z`, and the origin to `origin`. */
export function fromColumns(x: Vec3, y: Vec3, z: Vec3, origin: Vec3): number[] {
  return [x[0], x[1], x[2], 0, y[0], y[1], y[2], 0, z[0], z[1], z[2], 0, origin[0], origin[1], origin[2], 1];
}

/** Columns 0 to 2 are the axes, column 3 is the translation. */
export function column(m: Matrix4, index: number): Vec3 {
  return [m[4 * index], m[4 * index + 1], m[4 * index + 2]];
}

export function identity(): number[] {
  return [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1];
}

/** `aFromC = multiply(aFromB, bFromC)`. */
export function multiply(a: Matrix4, b: Matrix4): number[] {
  const product: number[] = [];
  for (let at = 0; at < 16; at += 4) {
    for (let row = 0; row < 4; row++) {
      product.push(a[row] * b[at] + a[row + 4] * b[at + 1] + a[row + 8] * b[at + 2] + a[row + 12] * b[at + 3]);
    }
  }
  return product;
}

/** Of an affine matrix. Negative when it mirrors. */
export function determinant(m: Matrix4): number {
  return m[0] * (m[5] * m[10] - m[6] * m[9]) + m[1] * (m[6] * m[8] - m[4] * m[10]) + m[2] * (m[4] * m[9] - m[5] * m[8]);
}

/** Of an affine matrix. One that flattens space has no inverse: check `determinant` first. */
export function invert(m: Matrix4): number[] {
  // Every instance comes here, and vectors would be a dozen arrays each time.
  const reciprocal = 1 / determinant(m);
  const inverse = identity();
  for (let row = 0; row < 3; row++) {
    const a = 4 * ((row + 1) % 3);
    const b = 4 * ((row + 2) % 3);
    const x = (m[a + 1] * m[b + 2] - m[a + 2] * m[b + 1]) * reciprocal;
    const y = (m[a + 2] * m[b] - m[a] * m[b + 2]) * reciprocal;
    const z = (m[a] * m[b + 1] - m[a + 1] * m[b]) * reciprocal;
    inverse[row] = x;
    inverse[row + 4] = y;
    inverse[row + 8] = z;
    inverse[row + 12] = -(x * m[12] + y * m[13] + z * m[14]);
  }
  return inverse;
}

export function transformDirection(m: Matrix4, v: Vec3): Vec3 {
  return [
    m[0] * v[0] + m[4] * v[1] + m[8] * v[2],
    m[1] * v[0] + m[5] * v[1] + m[9] * v[2],
    m[2] * v[0] + m[6] * v[1] + m[10] * v[2],
  ];
}

export function transformPoint(m: Matrix4, point: Vec3): Vec3 {
  const placed = transformDirection(m, point);
  for (let axis = 0; axis < 3; axis++) placed[axis] += m[12 + axis];
  return placed;
}

/** Scales, then turns by the quaternion `[x, y, z, w]` (of any length), then moves. */
export function compose(
  translation: ArrayLike<number>,
  rotation: ArrayLike<number>,
  size: ArrayLike<number>,
): number[] {
  const [x, y, z, w] = [rotation[0], rotation[1], rotation[2], rotation[3]];
  const s = 2 / (x * x + y * y + z * z + w * w || 1);
  return fromColumns(
    scale([1 - s * (y * y + z * z), s * (x * y + z * w), s * (x * z - y * w)], size[0]),
    scale([s * (x * y - z * w), 1 - s * (x * x + z * z), s * (y * z + x * w)], size[1]),
    scale([s * (x * z + y * w), s * (y * z - x * w), 1 - s * (x * x + y * y)], size[2]),
    vectorAt(translation, 0),
  );
}

/** `worldFromCamera` for a camera at `position`. Looking along `up` itself, the top of the picture is toward -Z or +Y. */
export function lookAt(position: Vec3, target: Vec3, up: Vec3 = [0, 1, 0]): number[] {
  const back = normalize(subtract(position, target));
  let right = cross(normalize(up), back);
  if (length(right) < 1e-9) right = cross(Math.abs(back[1]) > 0.5 ? [0, 0, -back[1]] : [0, 1, 0], back);
  right = normalize(right);
  return fromColumns(right, cross(back, right), back, position);
}
