// Reads MaterialX from text, and evaluates graphs on the host and in the kernels.
import { readMaterialX } from '../../src/formats/materialx/read.ts';
import { filesInSet } from '../../src/formats/shared/memory.ts';
import { MaterialArena } from '../../src/pack/arena.ts';
import { ProgramWriter } from '../../src/pack/graph/bytecode.ts';
import { layoutTextures, uploadTextures } from '../../src/pack/textures.ts';
import { decodeImages, evaluate } from '../../src/scene/graph/evaluate.ts';
import { createMaterial } from '../../src/scene/material.ts';
import { testProgram } from '../support/kernels.ts';

export function filesOf(files) {
  const loads = Object.entries(files).map(([path, bytes]) => [path, async () => Buffer.from(await bytes)]);
  return filesInSet(loads[0][0], loads);
}

export const documentOf = (body, attributes = 'version="1.39"') => `<materialx ${attributes}>\n${body}\n</materialx>`;

/** An input is `type value`, or `type @node`, or `type @node.output`; further attributes follow a bar. */
export function node(category, name, type, inputs = {}) {
  const tags = Object.entries(inputs).map(([input, text]) => {
    const [, kind, value, more = ''] = /^(\S+) ([^|]*)\|?(.*)$/.exec(text);
    const [source, output] = value.slice(1).split('.');
    const what = value.startsWith('@')
      ? `nodename="${source}"${output ? ` output="${output}"` : ''}`
      : `value="${value}"`;
    return `<input name="${input}" type="${kind}" ${what} ${more}/>`;
  });
  return `<${category} name="${name}" type="${type}">${tags.join('')}</${category}>\n`;
}

export const surface = (category, inputs) => node(category, 'shader', 'surfaceshader', inputs);

export async function read(body, files = {}, attributes?) {
  const warnings = [];
  const all = filesOf({ 'a.mtlx': documentOf(body, attributes), ...files });
  return { material: await readMaterialX(all, { warn: (message) => warnings.push(message) }), warnings };
}

/** The one point at which graphs are evaluated. It is seen head on, and its UVs are MaterialX's (0.25, 0.375). */
const POINT = {
  positions: Float32Array.of(0.5, 0.25, 2),
  normals: Float32Array.of(0, 0, 1),
  tangents: Float32Array.of(1, 0, 0, 1),
  uvs: [Float32Array.of(0.25, 0.625)],
};

export const onHost = async (root, point = {}) => [...evaluate(root, { ...POINT, ...point }, await decodeImages(root))];

const SOURCE = `
import package::geometry::surface::{Surface, SurfacePoint};
import package::graph::interpreter::{outputValue, runGraph};
import package::materials::record::materials;

@group(0) @binding(20) var<storage, read> programs: array<u32>;
@group(0) @binding(21) var<storage, read_write> result: array<vec4f>;

@compute @workgroup_size(1)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let up = vec3f(0.0, 0.0, 1.0);
  let point = SurfacePoint(vec3u(0u), vec3f(1.0, 0.0, 0.0), vec2f(0.25, 0.625), 0u, vec4u(0u));
  runGraph(programs[id.x], Surface(point, vec3f(0.5, 0.25, 2.0), up, up, vec4f(1.0, 0.0, 0.0, 1.0), 0.0), up);
  result[id.x] = outputValue(materials[materials[programs[id.x]].x]);
}`;

const CONSTANTS = {
  ...{ HAS_GRAPH_IMAGES: true, HAS_GRAPH_PERLIN: true, HAS_GRAPH_WORLEY: true, HAS_PBRT_NOISE: true },
  ...{ HAS_VERTEX_COLORS: false, HAS_INSTANCES: false },
};

export async function inKernel(device, roots) {
  const layout = layoutTextures(roots.map((baseColor) => createMaterial({ graph: { baseColor } })));
  const arena = new MaterialArena();
  const writer = new ProgramWriter(arena, layout, [0, 0, 0]);
  const programs = Uint32Array.from(roots, (node) => writer.write([{ node, slot: 0, least: -1e9, greatest: 1e9 }]));
  const buffers = {
    result: device.createBuffer('result', 16 * roots.length),
    texels: await uploadTextures(device, layout),
  };
  for (const [name, words] of Object.entries({ programs, materials: arena.finish(), geometry: new Uint32Array(64) })) {
    buffers[name] = device.createBuffer(name, words.byteLength);
    device.write(buffers[name], 0, words);
  }
  const kernel = await device.compile(testProgram(SOURCE), 'main', CONSTANTS);
  await device.run([{ kernel, buffers, groups: [roots.length, 1] }]);
  const result = new Float32Array(await device.read(buffers.result));
  for (const buffer of Object.values(buffers)) buffer.destroy();
  return roots.map((_, at) => [...result.subarray(4 * at, 4 * at + 4)]);
}
