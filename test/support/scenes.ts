// Builds scenes directly, for what glTF cannot say: media, exact shapes and pbrt's materials.
import { expect } from 'vitest';
import { poolLayout } from '../../src/kernels/paths/layout.ts';
import { createMaterial } from '../../src/scene/material.ts';
import { shapeMesh } from '../../src/scene/shapes.ts';

export const lambert = (baseColor, more = {}) => createMaterial({ metallic: 0, specular: 0, baseColor, ...more });
export const emitter = (radiance, more = {}) =>
  lambert([0, 0, 0], { emissive: [radiance, radiance, radiance], ...more });
export const medium = (absorption, scattering, anisotropy = 0) => ({ absorption, scattering, anisotropy });
export const boundary = (inside, outside?) => createMaterial({ isInterface: true, media: { inside, outside } });

/** Scales along the axes, then moves. */
export function placed(size, [x, y, z] = [0, 0, 0]) {
  const [a, b, c] = typeof size === 'number' ? [size, size, size] : size;
  return [a, 0, 0, 0, 0, b, 0, 0, 0, 0, c, 0, x, y, z, 1];
}

function triangles(positions, indices) {
  const arrays = { positions: Float32Array.from(positions), indices: Uint32Array.from(indices) };
  return (material) => ({ name: '', primitives: [{ ...arrays, uvs: [], material }] });
}

/** From -1 to 1, facing +Z. */
export const QUAD = triangles([-1, -1, 0, 1, -1, 0, 1, 1, 0, -1, 1, 0], [0, 1, 2, 0, 2, 3]);
export const CUBE = triangles(
  Array.from({ length: 24 }, (_, i) => 2 * ((Math.floor(i / 3) >> (i % 3)) & 1) - 1),
  [0, 2, 1, 1, 2, 3, 4, 5, 6, 5, 7, 6, 0, 1, 4, 1, 5, 4, 2, 6, 3, 3, 6, 7, 0, 4, 2, 2, 4, 6, 1, 3, 5, 3, 7, 5],
);
export const exact = (shape) => (material) => shapeMesh(shape, material);
export const SPHERE = exact({ type: 'sphere' });
export const DISK = exact({ type: 'disk' });

/** Each object is [geometry, material, transform]; object n has material n. */
export function sceneOf(objects, { materials = [], ...more } = {}) {
  return {
    file: 'test',
    instances: objects.map(([geometry, , worldFromObject = placed(1)], index) => ({
      id: index,
      name: '',
      mesh: geometry(index),
      worldFromObject,
    })),
    materials: [...objects.map(([, material]) => material), ...materials],
    lamps: [],
    ...more,
  };
}

/** The midpoint rule. */
export function integrate(from, to, f, steps = 2000) {
  let sum = 0;
  for (let step = 0; step < steps; step++) sum += f(from + ((step + 0.5) * (to - from)) / steps);
  return (sum * (to - from)) / steps;
}

export const rgbOf = (picture) => [0, 1, 2].map((channel) => picture.mean(channel));

/** Software Vulkan takes seconds over each new set of features, so on it a suite's scenes share these. */
export function shareFeatures(device, names) {
  const shared = Object.fromEntries(names.split(' ').map((name) => [name, true]));
  // The pool is laid out before kernels are compiled, so a feature that is added here would have no place in it.
  expect(poolLayout(shared), 'only features without path state can be shared').toEqual(poolLayout({}));
  if (!device.info.software) return device;
  const compile = device.compile.bind(device);
  device.compile = (program, entry, constants) => compile(program, entry, { ...constants, ...shared });
  return device;
}
