// Runs the light samplers on their own, with the geometry and materials that emitters need.
import { lightConstants, packLights } from '../../src/pack/lights/pack.ts';
import { packMaterials } from '../../src/pack/materials.ts';
import { layoutTextures } from '../../src/pack/textures.ts';
import { createMaterial } from '../../src/scene/material.ts';
import { dot, identity, invert } from '../../src/scene/matrix.ts';
import { runKernel } from './kernels.ts';

/** Small, so that a light's density can be read back from the MIS weight that it leaves the BSDF. */
const PROBE_PDF = 1e-4;

const SOURCE = `
import package::lights::direct::{areaLampRadiance, emitterWeight, environmentRadiance, escapedRadiance};
import package::lights::selection::{receiverAt, sampleLights};
import package::sampling::sampler::{makeSampler, sample4};
// The receiver's position and whether it transmits (1) or is indirect (2), its normal, then two rows for each ray or one for each sample.
@group(0) @binding(20) var<storage, read> input: array<vec4f>;
@group(0) @binding(21) var<storage, read_write> result: array<vec4f>;

@compute @workgroup_size(64)
fn sampleAll(@builtin(global_invocation_id) id: vec3u) {
  var u = sample4(makeSampler(id.x, 0u, 1u), 2u);
  if (input[1].w == 1.0) { u = sample4(makeSampler(0u, id.x, 1u), 2u); }
  if (input[1].w == 2.0) { u = select(vec4f(0.0), vec4f(0.99999994), (vec4u(id.x) & vec4u(1u, 2u, 4u, 8u)) != vec4u(0u)); }
  let light = sampleLights(receiverAt(input[0].xyz, input[1].xyz, input[0].w == 1.0, input[0].w == 2.0), u);
  result[2u * id.x] = vec4f(light.wiWorld, light.distance);
  result[2u * id.x + 1u] = vec4f(light.radianceOverPdf, light.misPdf);
}

@compute @workgroup_size(64)
fn findAll(@builtin(global_invocation_id) id: vec3u) {
  let receiver = receiverAt(input[0].xyz, input[1].xyz, input[0].w == 1.0, input[0].w == 2.0);
  let ray = input[2u + 2u * id.x];
  let hit = input[3u + 2u * id.x];
  var found = vec4f(0.0);
  for (var k = 0u; k < 2u; k++) {
    let pdf = f32(k) * ${PROBE_PDF};
    var radiance = escapedRadiance(receiver, ray.xyz, pdf).x + areaLampRadiance(receiver, ray.xyz, ray.w, pdf).x;
    if (hit.z != 0.0) { radiance = emitterWeight(receiver, u32(hit.x), u32(hit.y), ray.xyz, ray.w, pdf); }
    found = vec4f(found.y, radiance, environmentRadiance(ray.xyz).xy);
  }
  result[id.x] = found;
}`;

export const DARK = { tint: [0, 0, 0], rotationRadians: 0 };

/** An emissive part, numbered later by `lightScene`. */
export function part(positions, indices, material = {}) {
  return {
    firstTriangle: 0,
    positions: Float32Array.from(positions),
    indices: Uint32Array.from(indices),
    uvs: [],
    material: createMaterial({ emissive: [1, 1, 1], ...material }),
  };
}

/** The `geometry` arena with positions and UVs alone. Some dark triangles lie between the parts. */
function packTriangles(parts, emitters) {
  const rows = [[]];
  const records = [];
  for (const [material, each] of parts.entries()) {
    records.push([], []);
    each.firstTriangle = records.length;
    const firstRow = rows.length;
    for (let at = 0; at < each.positions.length; at += 3) {
      const uv = each.uvs[0]?.slice((2 * at) / 3, (2 * at) / 3 + 2) ?? new Float32Array(2);
      rows.push(new Uint32Array(each.positions.slice(at, at + 3).buffer), new Uint32Array(uv.buffer));
    }
    for (let at = 0; at < each.indices.length; at += 3) {
      records.push([...each.indices.slice(at, at + 3).map((vertex) => firstRow + 2 * vertex), material]);
    }
  }
  rows[0] = [rows.length, rows.length + records.length];
  const matrices = [identity()];
  for (const { instance, worldFromObject } of emitters) matrices[instance] = worldFromObject;
  const instanceRows = Array.from(matrices, (m = identity()) => [m, invert(m)])
    .flat()
    .flatMap((m) => [0, 1, 2].map((k) => new Uint32Array(Float32Array.of(m[k], m[k + 4], m[k + 8], m[k + 12]).buffer)));
  const all = [...rows, ...records, ...instanceRows];
  const words = new Uint32Array(4 * all.length);
  for (const [index, row] of all.entries()) words.set(row, 4 * index);
  return words;
}

export function lightScene({ environment = DARK, lamps = [], emitters = [], size = 100 }) {
  const parts = [...new Set(emitters.flatMap((emitter) => emitter.parts))];
  const geometry = packTriangles(parts, emitters);
  const list = parts.map((each) => each.material);
  const materials = packMaterials(list, layoutTextures(list));
  const bounds = { min: [-size, -size, -size], max: [size, size, size] };
  const { words } = packLights({ environment, lamps, bounds, emitters });
  const constants = lightConstants(environment, lamps, list);
  return { constants, buffers: { lights: words, geometry, materials: materials.arena.finish() } };
}

const PATTERNS = ['independent', 'stratified', 'extremes'];

function receiverRows(
  { position = [0, 0, 0], normal = [0, 1, 0], transmits = false, indirect = false },
  pattern = 'independent',
) {
  return [...position, indirect ? 2 : Number(transmits), ...normal, PATTERNS.indexOf(pattern)];
}

/** Light samples at a receiver. Those with a misPdf of 0 are rejected. */
export async function sampleLights(device, { constants, buffers, texels }, receiver, count, pattern = 'stratified') {
  const input = Float32Array.from(receiverRows(receiver, pattern));
  const all = { ...buffers, input, result: 32 * count };
  const out = await runKernel(device, SOURCE, {
    entry: 'sampleAll',
    texels,
    invocations: count,
    constants,
    buffers: all,
  });
  const values = new Float32Array(out.result);
  return Array.from({ length: count }, (_, index) => {
    const at = 8 * index;
    return {
      wi: [values[at], values[at + 1], values[at + 2]],
      distance: values[at + 3],
      radianceOverPdf: [values[at + 4], values[at + 5], values[at + 6]],
      misPdf: values[at + 7],
    };
  });
}

/**
 * What scattered rays `{ wi, distance?, instance?, triangle? }` find: the red radiance, the density that MIS takes
 * light sampling to have, and the red and green that a camera would see.
 */
export async function findLights(device, { constants, buffers }, receiver, rays) {
  const count = 64 * Math.ceil(rays.length / 64);
  const input = new Float32Array(8 + 8 * count);
  input.set(receiverRows(receiver));
  for (let index = 0; index < count; index++) {
    const { wi, distance = 1e30, instance, triangle = 0 } = rays[index] ?? rays[0];
    input.set([wi[0], wi[1], wi[2], distance, instance ?? 0, triangle, Number(instance !== undefined)], 8 + 8 * index);
  }
  const all = { ...buffers, input, result: 16 * count };
  const out = await runKernel(device, SOURCE, { entry: 'findAll', invocations: count, constants, buffers: all });
  const values = new Float32Array(out.result);
  return rays.map((_, index) => {
    const [radiance, weighted] = [values[4 * index], values[4 * index + 1]];
    const misPdf = radiance > 0 ? PROBE_PDF * Math.sqrt(Math.max(0, radiance / weighted - 1)) : 0;
    return { radiance, misPdf, seen: [values[4 * index + 2], values[4 * index + 3]] };
  });
}

/** The mean and the relative variance of one sample's estimate of the red irradiance. */
export function irradiance(samples, normal = [0, 1, 0]) {
  const values = samples.map((s) => (s.misPdf > 0 ? s.radianceOverPdf[0] * Math.max(0, dot(s.wi, normal)) : 0));
  const mean = values.reduce((sum, value) => sum + value, 0) / values.length;
  const relativeVariance = values.reduce((sum, value) => sum + (value / mean - 1) ** 2, 0) / values.length;
  return { mean, relativeVariance, greatest: values.reduce((a, b) => Math.max(a, b)) };
}

/** In the form that `chiSquareOnSphere` takes. */
export function sampledDirections(samples) {
  const directions = new Float32Array(4 * samples.length);
  for (const [index, { wi, misPdf }] of samples.entries()) if (misPdf > 0) directions.set(wi, 4 * index);
  return directions;
}

export function eachDirection(directions) {
  return Array.from({ length: directions.length / 4 }, (_, k) => [
    directions[4 * k],
    directions[4 * k + 1],
    directions[4 * k + 2],
  ]);
}

/** The value that all but one in 200 of the values stay within. Samples on an edge may round to its other side. */
export function nearlyGreatest(values) {
  return Float64Array.from(values).sort()[Math.floor(0.995 * (values.length - 1))];
}

export function seededRandom(seed) {
  let state = seed;
  return () => {
    state = (state * 48_271) % 2_147_483_647;
    return state / 2_147_483_647;
  };
}
