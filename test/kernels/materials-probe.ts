// Runs the shipped material kernels at points described in plain objects.
import { DataUtils } from 'three';
import { graphConstants, writeGraphs } from '../../src/pack/graph/pack.ts';
import { packMaterials } from '../../src/pack/materials.ts';
import { layoutTextures, uploadTextures } from '../../src/pack/textures.ts';
import { createMaterial } from '../../src/scene/material.ts';
import { testProgram } from '../support/kernels.ts';

const SOURCE = `
import package::geometry::surface::{Surface, SurfacePoint};
import package::materials::bsdf::{bsdfEval, bsdfSample, makeBsdf, surfaceTraits};
import package::materials::interior::interiorTransmittance;
import package::materials::material::{materialEmission, materialOpacity};

@group(0) @binding(20) var<storage, read> points: array<vec4f>;
@group(0) @binding(21) var<storage, read> inputs: array<vec4f>;
@group(0) @binding(22) var<storage, read_write> result: array<vec4f>;

fn surfaceAt(row: u32) -> Surface {
  let corner = u32(points[row + 1u].w);
  let point = SurfacePoint(vec3u(corner), vec3f(1.0, 0.0, 0.0), points[row + 4u].xy, u32(points[row].w), vec4u(0u));
  return Surface(point, vec3f(0.0), points[row + 1u].xyz, points[row + 2u].xyz, points[row + 3u], 0.0);
}

// An input is random numbers, or a direction to evaluate if w is negative; the rest of w picks the point.
@compute @workgroup_size(64)
fn scatter(@builtin(global_invocation_id) id: vec3u) {
  if (id.x >= arrayLength(&inputs)) { return; }
  let input = inputs[id.x];
  let row = 6u * u32(abs(input.w) - 1.0);
  let words = vec4u(points[row + 5u]);
  let bsdf = makeBsdf(surfaceAt(row), points[row].xyz, words.xz * 65536u + words.yw);
  let drawn = bsdfSample(bsdf, saturate(input.xyz));
  let value = bsdfEval(bsdf, select(drawn.wiWorld, input.xyz, input.w < 0.0));
  let flags = f32(drawn.isTransmission) + 2.0 * f32(bsdf.isSmooth) + 4.0 * f32(bsdf.transmits) + 8.0 * f32(bsdf.isBlack);
  result[5u * id.x] = vec4f(drawn.wiWorld, drawn.pdfSolidAngle);
  result[5u * id.x + 1u] = vec4f(drawn.weight, flags);
  result[5u * id.x + 2u] = vec4f(value.value, value.pdfSolidAngle);
  result[5u * id.x + 3u] = vec4f((drawn.interior.xxyy >> vec4u(16u, 0u, 16u, 0u)) & vec4u(65535u));
  result[5u * id.x + 4u] = vec4f(interiorTransmittance(drawn.interior, 1.0) * f32(!bsdf.isBlack) + bsdf.unlitRadiance, 0.0);
}

@compute @workgroup_size(64)
fn look(@builtin(global_invocation_id) id: vec3u) {
  if (id.x >= arrayLength(&inputs)) { return; }
  let row = 6u * u32(inputs[id.x].w - 1.0);
  let surface = surfaceAt(row);
  let traits = surfaceTraits(surface, points[row].xyz);
  result[5u * id.x] = vec4f(traits.albedo, materialOpacity(surface.point, points[row].xyz));
  result[5u * id.x + 1u] = vec4f(traits.normalWorld, traits.roughness);
  result[5u * id.x + 2u] = vec4f(materialEmission(surface.point, points[row].xyz), traits.metallic);
}`;

const RESULT_FLOATS = 20;

export const radians = (degrees) => (degrees * Math.PI) / 180;
export const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];

export function directionAt(thetaDegrees, phiDegrees = 0) {
  const [theta, phi] = [radians(thetaDegrees), radians(phiDegrees)];
  return [Math.sin(theta) * Math.cos(phi), Math.sin(theta) * Math.sin(phi), Math.cos(theta)];
}

export function imageOf(width, height, texels) {
  const bitDepth = texels instanceof Uint16Array ? 16 : 8;
  const decode = async () => (bitDepth === 16 ? texels : Uint8Array.from(texels));
  return { name: `${width}x${height}`, width, height, bitDepth, decode };
}

export function textureOf(image, values = {}) {
  return { image, uvSet: 0, wrapU: 'repeat', wrapV: 'repeat', filter: 'linear', ...values };
}

export const flatTexture = (...rgba) => textureOf(imageOf(1, 1, rgba));

/** Seeded triples in [0, 1), with room for a fourth float. */
export function randomInputs(count, seed = 1) {
  let state = seed;
  const inputs = new Float32Array(4 * count);
  for (let i = 0; i < inputs.length; i++) {
    state = (state + 0x9e3779b9) | 0;
    let bits = Math.imul(state ^ (state >>> 16), 0x21f0aaad);
    bits = Math.imul(bits ^ (bits >>> 15), 0x735a2d97);
    inputs[i] = ((bits ^ (bits >>> 15)) >>> 8) / 2 ** 24;
  }
  return inputs;
}

/** Evenly spread triples, whose averages settle far sooner than random ones. */
export function evenInputs(count) {
  const inputs = new Float32Array(4 * count);
  for (let i = 0; i < count; i++) {
    inputs.set([(0.5 + i * 0.7548776662466927) % 1, (0.5 + i * 0.5698402909980532) % 1, (i + 0.5) / count], 4 * i);
  }
  return inputs;
}

/** Row 0 is the header; then each point has one vertex and a row of extras. */
function geometryOf(points) {
  const words = new Uint32Array(4 + 12 * points.length);
  for (const [index, { color = [1, 1, 1, 1], uv1 = [0, 0] }] of points.entries()) {
    const extrasRow = 3 + 3 * index;
    words[4 * extrasRow - 1] = 2 * extrasRow;
    new Uint16Array(words.buffer, 16 * extrasRow).set(color.map(DataUtils.toHalfFloat));
    new Float32Array(words.buffer, 16 * extrasRow + 8).set(uv1);
  }
  return words;
}

function pointRows(point, index) {
  const { wo = [0, 0, 1], material = 0, geometricNormal = [0, 0, 1], normal = geometricNormal } = point;
  const { tangent = [1, 0, 0, 1], uv = [0, 0], interior = [0, 0, 0, 0] } = point;
  return [...wo, material, ...geometricNormal, 1 + 3 * index, ...normal, 0, ...tangent, ...uv, 0, 0, ...interior];
}

/**
 * A point lies on the xy plane unless it says otherwise. By default every lobe is compiled in, so that all tests
 * share one kernel; `specialize` uses the scene's own overrides.
 */
export function probeOf(device, materialValues, { specialize = false } = {}) {
  const materials = materialValues.map((values) => createMaterial(values));
  const layout = layoutTextures(materials);
  const { arena, constants } = packMaterials(materials, layout);
  writeGraphs(arena, materials, layout, [0, 0, 0]);
  const graphs = graphConstants(materials);

  async function run(entry, points, inputs) {
    const kernel = await device.compile(
      testProgram(SOURCE),
      entry,
      specialize ? { ...constants, ...graphs } : { HAS_OPEN_PBR: true },
    );
    const contents = {
      materials: arena.finish(),
      geometry: geometryOf(points),
      points: Float32Array.from(points.flatMap(pointRows)),
      inputs,
    };
    const count = inputs.length / 4;
    const buffers = {
      result: device.createBuffer('result', count * RESULT_FLOATS * 4),
      texels: await uploadTextures(device, layout),
    };
    for (const [name, data] of Object.entries(contents)) {
      buffers[name] = device.createBuffer(name, data.byteLength);
      device.write(buffers[name], 0, data);
    }
    await device.run([{ kernel, buffers, groups: [Math.ceil(count / 64), 1] }]);
    const result = new Float32Array(await device.read(buffers.result));
    for (const buffer of Object.values(buffers)) buffer.destroy();
    return result;
  }

  /** Every input at every point. */
  async function scatter(points, inputs, sign) {
    const all = new Float32Array(points.length * inputs.length);
    for (const index of points.keys()) {
      all.set(inputs, index * inputs.length);
      for (let i = 3; i < inputs.length; i += 4) all[index * inputs.length + i] = sign * (index + 1);
    }
    const floats = await run('scatter', points, all);
    const stride = (inputs.length / 4) * RESULT_FLOATS;
    return points.map((_, index) => new Scatterings(floats.subarray(index * stride, (index + 1) * stride)));
  }

  return {
    sample: (points, inputs) => scatter(points, inputs, 1),
    evaluate: (points, directions) => scatter(points, directions, -1),
    async look(points) {
      const floats = await run('look', points, Float32Array.from(points.flatMap((_, index) => [0, 0, 0, index + 1])));
      return points.map((_, index) => {
        const f = [...floats.subarray(index * RESULT_FLOATS, (index + 1) * RESULT_FLOATS)];
        const [albedo, normal, emission] = [f.slice(0, 3), f.slice(4, 7), f.slice(8, 11)];
        return { albedo, opacity: f[3], normal, roughness: f[7], emission, metallic: f[11] };
      });
    },
  };
}

/** The results at one point. */
class Scatterings {
  constructor(floats) {
    this.floats = floats;
    this.count = floats.length / RESULT_FLOATS;
  }

  at(index) {
    const f = Array.from(this.floats.subarray(index * RESULT_FLOATS, (index + 1) * RESULT_FLOATS));
    return {
      wi: f.slice(0, 3),
      pdf: f[3],
      weight: f.slice(4, 7),
      isTransmission: (f[7] & 1) !== 0,
      isSmooth: (f[7] & 2) !== 0,
      transmits: (f[7] & 4) !== 0,
      isBlack: (f[7] & 8) !== 0,
      value: f.slice(8, 11),
      evalPdf: f[11],
      interior: f.slice(12, 16),
      /** Over a unit of distance, or the colour of an unlit material. */
      transmittance: f.slice(16, 19),
    };
  }

  all() {
    return Array.from({ length: this.count }, (_, index) => this.at(index));
  }

  /** The mean weight, of the samples whose z passes the test. */
  albedo(counts = (_z) => true) {
    const sum = [0, 0, 0];
    for (let at = 0; at < this.floats.length; at += RESULT_FLOATS) {
      if (counts(this.floats[at + 2])) for (let c = 0; c < 3; c++) sum[c] += this.floats[at + 4 + c];
    }
    return sum.map((total) => total / this.count);
  }

  /** The rough lobes' directions, as the chi-square test takes them. */
  roughDirections() {
    const directions = new Float32Array(4 * this.count);
    for (let i = 0, at = 0; i < this.count; i++, at += RESULT_FLOATS) {
      const f = this.floats;
      if (f[at + 3] > 0 && f[at + 4] + f[at + 5] + f[at + 6] > 0)
        for (let c = 0; c < 3; c++) directions[4 * i + c] = f[at + c];
    }
    return directions;
  }

  evalPdfs() {
    return Float32Array.from({ length: this.count }, (_, index) => this.floats[index * RESULT_FLOATS + 11]);
  }
}

export const packDirections = (directions) => Float32Array.from(directions.flatMap((direction) => [...direction, 0]));

/** The greatest difference between two lists, NaN if either holds one. */
export const distance = (a, b) => Math.max(...a.map((value, index) => Math.abs(value - b[index])));
