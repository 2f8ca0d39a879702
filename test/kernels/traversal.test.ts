import { Ray, Vector3 } from 'three';
import { expect, test } from 'vitest';
import { groupsFor } from '../../src/devices/device.ts';
import { Frame } from '../../src/kernels/generated/layouts.ts';
import { poolLayout } from '../../src/kernels/paths/layout.ts';
import { SceneStore } from '../../src/pack/scene-store.ts';
import { add, normalize, subtract, transformPoint, vectorAt } from '../../src/scene/matrix.ts';
import { box, TRIANGLE } from '../support/gltf.ts';
import { eachDevice, testProgram } from '../support/kernels.ts';
import { expectNear, FURNACE, Model, seeded, sphere } from '../support/render.ts';

const SOURCE = `
import package::geometry::query::Query;
import package::geometry::ray::{FAR_AWAY, NO_HIT, TRIANGLE_NUMBER};
import package::geometry::surface::surfaceAt;
@if(CPU) import package::geometry::wide4::traverse;
@if(!CPU) import package::geometry::wide8::traverse;
import package::paths::state::{storeDirection, storeOrigin, storeShadowDirection, storeShadowOrigin};

// The origin and a shadow ray's reach, then the direction.
@group(0) @binding(20) var<storage, read> rays: array<vec4f>;
// The distance to the nearest hit and whether the shadow ray is blocked; -1 for no.
@group(0) @binding(21) var<storage, read_write> result: array<f32>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
  if (id.x >= arrayLength(&result)) { return; }
  let isShadow = (id.x & 1u) == 1u;
  let origin = rays[id.x & ~1u];
  if (isShadow) {
    storeShadowOrigin(id.x, origin.xyz, origin.w);
    storeShadowDirection(id.x, rays[id.x].xyz, 0u);
  } else {
    storeOrigin(id.x, origin.xyz, 0u);
    storeDirection(id.x, rays[id.x + 1u].xyz, 0u);
  }
  let hit = traverse(Query(id.x, isShadow), select(FAR_AWAY, origin.w, isShadow));
  result[id.x] = -1.0;
  if (hit.word == NO_HIT) { return; }
  let surface = surfaceAt(hit.instance, hit.word & TRIANGLE_NUMBER, hit.barycentrics);
  result[id.x] = select(distance(surface.positionWorld, origin.xyz), 1.0, isShadow);
}`;

const REACH = 1.5;

async function traverse(device, scene, rays, animated = false) {
  const store = new SceneStore(device);
  const packed = await store.pack(scene, { environment: FURNACE, backfaces: 'show', animated, threads: 1 }, () => {});
  const { originWorld } = packed.arrangement;
  const rows = rays.flatMap(([origin, direction]) => [...subtract(origin, originWorld), REACH, ...direction, 0]);
  const own = {
    frame: device.createBuffer('frame', Frame.bytes),
    rays: device.createBuffer('rays', 4 * rows.length),
    result: device.createBuffer('result', 8 * rays.length),
    paths: device.createBuffer('paths', 16 * poolLayout().PATH_FIELDS * (2 * rays.length + 64)),
  };
  device.write(own.rays, 0, Float32Array.from(rows));
  const { HAS_INSTANCES, HAS_ALPHA, HAS_CULLING } = packed.constants;
  const kernel = await device.compile(testProgram(SOURCE), 'main', { HAS_INSTANCES, HAS_ALPHA, HAS_CULLING });
  await device.run([{ kernel, buffers: { ...packed.buffers, ...own }, groups: groupsFor(2 * rays.length, 64) }]);
  const result = new Float32Array(await device.read(own.result));
  store.dispose();
  return { distances: result.filter((_, at) => at % 2 === 0), blocked: result.filter((_, at) => at % 2 === 1) };
}

function bruteForce({ instances }, rays) {
  const corners = instances.flatMap(({ mesh, worldFromObject }) =>
    mesh.primitives.flatMap(({ positions, indices }) =>
      [...indices].map((vertex) => new Vector3(...transformPoint(worldFromObject, vectorAt(positions, vertex)))),
    ),
  );
  const point = new Vector3();
  return rays.map(([origin, direction]) => {
    const ray = new Ray(new Vector3(...origin), new Vector3(...direction));
    let nearest = Infinity;
    for (let at = 0; at < corners.length; at += 3) {
      if (!ray.intersectTriangle(corners[at], corners[at + 1], corners[at + 2], false, point)) continue;
      nearest = Math.min(nearest, point.distanceTo(ray.origin));
    }
    return nearest === Infinity ? -1 : nearest;
  });
}

const random = seeded(4);
const within = (size) => [0, 1, 2].map(() => size * (2 * random() - 1));
const many = (count, make) => Array.from({ length: count }, (_, i) => make(i));

/** Small triangles, and a few long ones that the builder cuts. */
function soup(count) {
  const triangle = (centre, size) => many(3, () => add(centre, within(size)));
  return { POSITION: many(count, (i) => triangle(within(1), i % 50 === 7 ? 1 : 0.1)).flat(2) };
}

function anyPlace(i) {
  const axis = normalize(within(1));
  const rotation = [...axis.map((x) => x * Math.sin(i + 1)), Math.cos(i + 1)];
  return { translation: within(1), rotation, scale: [i % 3 ? 0.3 : -0.3, 0.1 + 0.3 * random(), 0.2] };
}

const MODELS = {
  'one triangle': new Model().put({ POSITION: TRIANGLE }),
  'a triangle and one of no area': new Model().put({ POSITION: [...TRIANGLE, 0, 0, 0, 0.5, 0.5, 0.5, 1, 1, 1] }),
  '1,000 identical triangles': new Model().put({ POSITION: many(1000, () => TRIANGLE).flat() }),
  'a soup': new Model().put(soup(3000)),
  'instances among a soup': new Model()
    .put(soup(300))
    .put(soup(60), undefined, ...many(40, anyPlace))
    .put(sphere(8), undefined, ...many(20, anyPlace)),
  'instances that coincide': new Model().put(soup(20), undefined, ...many(200, () => ({}))),
};

const RAYS = many(1001, (i) => {
  const origin = within(2);
  // Every fourth runs along an axis, with both kinds of zero.
  if (i % 4 === 0) return [within(1), [0, -0, 0].with(i % 3, i % 8 ? 1 : -1)];
  return [origin, normalize(subtract(within(0.8), origin))];
});

eachDevice('traversal', (device) => {
  test.each(Object.keys(MODELS))('agrees with brute force for %s', async (name) => {
    const scene = await MODELS[name].pose();
    const expected = bruteForce(scene, RAYS);
    expect(expected.filter((distance) => distance > 0).length).toBeGreaterThan(50);
    const { distances, blocked } = await traverse(device(), scene, RAYS);
    expectNear(distances, expected, 2e-4);
    expect([...blocked]).toEqual(expected.map((distance) => (distance > 0 && distance < REACH ? 1 : -1)));
  });

  test.each([
    ['a cube', box([1, 1, 1]), {}, false],
    ['a sphere', sphere(24), { scale: [0.7, 0.9, 0.8] }, false],
    ['a turned and mirrored instance', sphere(24), anyPlace(0), true],
  ])('no ray slips out of %s at an edge or a corner', async (_, geometry, place, animated) => {
    const scene = await new Model().put(geometry, undefined, place).pose();
    const { worldFromObject } = scene.instances[0];
    const { POSITION, indices } = geometry;
    const corner = (at) => transformPoint(worldFromObject, vectorAt(POSITION, indices[at]));
    const origins = [[0, 0, 0], ...many(3, () => within(0.3))].map((point) => transformPoint(worldFromObject, point));
    const targets = indices.flatMap((_, at) => {
      const [from, to] = [corner(at), corner(at % 3 === 2 ? at - 2 : at + 1)];
      return [0, 0.5, random()].map((share) => from.map((x, axis) => x + share * (to[axis] - x)));
    });
    const axes = [0, -0].flatMap((zero) => many(6, (i) => [zero, zero, zero].with(i % 3, i < 3 ? 1 : -1)));
    const rays = origins.flatMap((origin) =>
      [...axes, ...targets.map((target) => normalize(subtract(target, origin)))].map((way) => [origin, way]),
    );
    const { distances, blocked } = await traverse(device(), scene, rays, animated);
    expect(distances.filter((distance) => !(distance > 0)).length).toBe(0);
    expectNear(blocked, 1, 0);
  });
});
