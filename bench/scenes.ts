// Scenes that the benchmarks make for themselves.
import { Document, NodeIO } from '@gltf-transform/core';
import { createMaterial, type Material } from '../src/scene/material.ts';
import { compose, lookAt } from '../src/scene/matrix.ts';
import type { Camera, Mesh, Placement, Primitive, Scene, Vec3 } from '../src/scene/scene.ts';

/** A grid of `columns` by `rows` quads, placed by a function of u and v in [0, 1]. */
export function sheet(columns: number, rows: number, material: number, at: (u: number, v: number) => Vec3): Primitive {
  const positions = new Float32Array(3 * (columns + 1) * (rows + 1));
  const indices = new Uint32Array(6 * columns * rows);
  for (let row = 0; row <= rows; row++) {
    for (let column = 0; column <= columns; column++) {
      const vertex = row * (columns + 1) + column;
      positions.set(at(column / columns, row / rows), 3 * vertex);
      if (row === rows || column === columns) continue;
      const below = vertex + columns + 1;
      indices.set([vertex, below, vertex + 1, vertex + 1, below, below + 1], 6 * (row * columns + column));
    }
  }
  return { positions, indices, uvs: [], material };
}

/** About 0.4 in radius, with `columns` squared triangles. */
export function knobblyBall(columns: number, material: number): Primitive {
  return sheet(columns, columns / 2, material, (u, v) => {
    const [around, down] = [-2 * Math.PI * u, Math.PI * v];
    const radius = 0.4 + 0.04 * Math.sin(8 * around) * Math.sin(8 * down);
    const across = radius * Math.sin(down);
    return [across * Math.cos(around), radius * Math.cos(down), across * Math.sin(around)];
  });
}

/** Rolling ground of about that many distinct triangles, as a .glb. */
export async function writeTerrain(file: string, triangles: number): Promise<void> {
  const side = Math.round(Math.sqrt(triangles / 2));
  const height = (u: number, v: number): number =>
    0.08 * Math.sin(9 * u) * Math.cos(7 * v) + 0.004 * Math.sin(211 * u + 3 * Math.sin(97 * v));
  const { positions, indices } = sheet(side, side, 0, (u, v) => [u, height(u, v), v]);
  const document = new Document();
  const buffer = document.createBuffer();
  const primitive = document
    .createPrimitive()
    .setAttribute('POSITION', document.createAccessor('', buffer).setType('VEC3').setArray(positions.slice()))
    .setIndices(document.createAccessor('', buffer).setArray(indices.slice()));
  document.createScene().addChild(document.createNode().setMesh(document.createMesh().addPrimitive(primitive)));
  await new NodeIO().write(file, document);
}

const FINISHES: Partial<Material>[] = [
  { metallic: 0, baseColor: [0.6, 0.55, 0.5] },
  { baseColor: [0.9, 0.7, 0.3], roughness: 0.25 },
  { metallic: 0, baseColor: [0.5, 0.05, 0.05], roughness: 0.5, clearcoat: 1, clearcoatRoughness: 0.05 },
  { metallic: 0, baseColor: [0.1, 0.1, 0.4], sheenColor: [0.6, 0.6, 0.9], sheenRoughness: 0.4 },
  { metallic: 0, roughness: 0.1, transmission: 1, volume: { attenuationColor: [1, 1, 1], attenuationDistance: 1 } },
];

/** A walled yard under a sun, with 144 knobbly balls in five finishes: 1.8 million triangles, most of them instanced. */
export function yard(): { scene: Scene; camera: Camera } {
  const ball = (material: number): Mesh => ({ name: 'ball', primitives: [knobblyBall(112, material)] });
  const balls = FINISHES.map((_, material) => ball(material));
  const floor = sheet(1, 1, 0, (u, v) => [20 * u - 10, 0, 20 * v - 10]);
  const wall = sheet(64, 1, 0, (u, v) => [10 * Math.cos(2 * Math.PI * u), 6 * v, 10 * Math.sin(2 * Math.PI * u)]);
  const placed = (mesh: Mesh, at: Vec3): Placement => ({
    name: mesh.name,
    mesh,
    worldFromObject: compose(at, [0, 0, 0, 1], [1, 1, 1]),
  });
  const grid = Array.from({ length: 144 }, (_, i) =>
    placed(balls[i % 5], [(i % 12) - 5.5, 0.45, Math.floor(i / 12) - 5.5]),
  );
  const scene: Scene = {
    file: 'the yard',
    materials: FINISHES.map((finish) => createMaterial({ ...finish, doubleSided: true })),
    instances: [placed({ name: 'yard', primitives: [floor, wall] }, [0, 0, 0]), ...grid].map((each, id) => ({
      ...each,
      id,
    })),
    lamps: [
      { type: 'directional', name: 'sun', color: [1, 1, 1], directionWorld: [0.36, -0.8, 0.48], illuminanceLux: 4 },
    ],
  };
  return {
    scene,
    camera: { worldFromCamera: lookAt([0, 3, 8], [0, 0, 0]), projection: { type: 'perspective', fovYRadians: 0.8 } },
  };
}
