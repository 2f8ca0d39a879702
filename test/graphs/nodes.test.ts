import registry from 'three/examples/jsm/loaders/materialx/MaterialXNodeInterfaceRegistry.js';
import { expect, test } from 'vitest';
import { CATEGORIES, definitionOf, readDefinitionName } from '../../src/formats/materialx/library/index.ts';
import { materialFromNetwork, valueOfNetwork } from '../../src/formats/materialx/network.ts';
import { readSignature } from '../../src/formats/materialx/signature.ts';
import { Images } from '../../src/formats/shared/images.ts';
import * as layouts from '../../src/kernels/generated/layouts.ts';
import * as g from '../../src/scene/graph/build.ts';
import { MOST_REGISTERS } from '../../src/scene/graph/program.ts';
import { image } from '../support/gltf.ts';
import { eachDevice } from '../support/kernels.ts';
import { NODE_CASES } from './node-cases.ts';
import { filesOf, inKernel, onHost } from './support.ts';

const png = image(2, 2, [255, 0, 0, 255, 0, 255, 0, 255, 0, 0, 255, 255, 51, 51, 51, 128]).png().toBuffer();
const options = { warn() {} };
const images = new Images(filesOf({ 'a.mtlx': '', 'a.png': png, 'a.1001.png': png, 'a.1002.png': png }), options);
const make = (category, type, inputs = {}) => ({ name: category, category, type, inputs, where: () => ({}) });

/** 1, but not a constant. */
const WHITE = make('geomcolor', 'float');

/** With `varies`, the numbers come from nodes, so that nothing is worked out in advance. */
function inputOf(text, port, varies) {
  if (text === 'ramp') return { node: make('ramplr', 'float', { valuer: { value: 1 } }) };
  const numbers = text.split(',').map(Number);
  if (numbers.some(Number.isNaN)) return { value: text };
  const type = ['float', 'vector2', 'vector3', 'vector4'][numbers.length - 1];
  if (!varies || !type || port.types[0] === 'integer') return { value: numbers };
  return { node: make('multiply', type, { in1: { value: numbers }, in2: { node: WHITE } }) };
}

/** One graph, or one for each row of a matrix. */
async function rootsOf({ category, gives, inputs }, varies) {
  const ports = readSignature(definitionOf(category, gives)[0]);
  const output = ports.outputs.has(gives) ? gives : undefined;
  const given = inputs.map(([name, text]) => [name, inputOf(text, ports.inputs.get(name), varies)]);
  const root = make(category, output ? undefined : gives, Object.fromEntries(given));
  return [(await valueOfNetwork(root, images, options, output)).content].flat();
}

function expectValues({ line, expected }, rows) {
  const values = rows.flatMap((lanes) => lanes.slice(0, expected.length / rows.length));
  // Slopes are differences of floats.
  const tolerance = line.includes('=ramp') ? 2e-3 : 2e-4;
  const isNear = (value, at) => Math.abs(value - expected[at]) < tolerance * Math.max(1, Math.abs(value));
  expect.soft(values.every(isNear), `${line}, but it gave ${values}`).toBe(true);
  // A single number fills every lane.
  if (expected.length === 1) expect.soft(new Set(rows[0].map((lane) => lane + 0)).size, line).toBe(1);
}

test('each node gives its values on the host, from constants and from what varies', async () => {
  for (const entry of NODE_CASES) {
    for (const varies of [false, true])
      expectValues(entry, await Promise.all((await rootsOf(entry, varies)).map((root) => onHost(root))));
  }
});

eachDevice('the interpreter', (device) => {
  test('each node gives its values', async () => {
    const roots = await Promise.all(NODE_CASES.map((entry) => rootsOf(entry, true)));
    const results = await inKernel(device(), roots.flat());
    for (const [at, entry] of NODE_CASES.entries()) expectValues(entry, results.splice(0, roots[at].length));
  });

  test("its noises are the host's, all over the lattice", async () => {
    const kinds = [2, 3].flatMap((dimensions) => [
      ...['perlin', 'cell', 'worley'].map((op) => [op, { dimensions, isVector: true }]),
      ['perlin', { dimensions: 3, isPbrt: true, isTurbulent: dimensions === 2 }],
    ]);
    const roots = kinds.flatMap(([op, kind]) =>
      Array.from({ length: 24 }, (_, at) =>
        g.noise(op, kind, [7.31 * at - 80.1, 40.2 - 3.77 * at, 1.13 * at - 9.4], [op === 'perlin' ? 3 : 0.9, 2, 0.5]),
      ),
    );
    const results = await inKernel(device(), roots);
    for (const [at, root] of roots.entries())
      expect(results[at]).toEqual((await onHost(root)).map((value) => expect.closeTo(value, 3)));
  });
});

test('every node that gives a value has a case', () => {
  const isValue = (category) =>
    !/(BSDF|EDF|VDF|surface|material)$/.test(definitionOf(category)[0]) && !category.endsWith('_to_lin_rec709');
  expect(
    CATEGORIES.filter((category) => isValue(category) && !NODE_CASES.some((entry) => entry.category === category)),
  ).toEqual([]);
  expect(layouts.GRAPH_REGISTERS).toBe(MOST_REGISTERS);
});

/** Their defaults differ from those of their namesakes, with which they share a signature. */
const OWN_DEFAULTS = /_100$|creatematrix|ifequal_boolean/;

test("the library has MaterialX 1.39's definitions, with their types and defaults", async () => {
  const numbersOf = (text) => text.split(',').map((word) => ({ true: 1, false: 0 })[word.trim()] ?? Number(word));
  const missing = new Set();
  for (const [name, { node, inputs, outputs }] of Object.entries(registry.nodedefs)) {
    const { category, type } = readDefinitionName(name);
    const definition = category === node ? definitionOf(category, type) : undefined;
    if (!definition) {
      missing.add(node);
      continue;
    }
    const ports = readSignature(definition[0]).inputs;
    for (const [input, { type: own, value = '', defaultgeomprop }] of Object.entries(inputs)) {
      const otherwise = ports.get(input)?.otherwise;
      if (defaultgeomprop || own === 'string')
        expect.soft(otherwise, `${name} ${input}`).toBe(defaultgeomprop ? `@${defaultgeomprop}` : value);
      else if (!own.startsWith('matrix') && !OWN_DEFAULTS.test(name)) {
        const ours = numbersOf(otherwise ?? 'NaN');
        expect
          .soft(
            numbersOf(value).every((number, at) => number === (ours[at] ?? ours.at(-1))),
            `${name} ${input}`,
          )
          .toBe(true);
      }
    }
    const typed = Object.fromEntries(Object.entries(inputs).map(([input, port]) => [input, { type: port.type }]));
    for (const [output, gives] of Object.entries(outputs)) {
      const made = await valueOfNetwork(make(name, undefined, typed), images, options, output).catch((error) => ({
        type: error.message,
      }));
      expect.soft(made.type, name).toBe(gives);
    }
  }
  // docs/materialx.md lists these.
  expect([...missing].filter((node) => !/^(Lama|flake|disney|volumematerial)|_hair_|_surface_to_/.test(node))).toEqual(
    [],
  );
});

test('a node of any type gives a material or a clear error', async () => {
  const types = 'float boolean color3 vector4 matrix44 string filename BSDF EDF VDF surfaceshader material constructor';
  for (const category of CATEGORIES) {
    for (const type of types.split(' ')) {
      const made = await materialFromNetwork(make(category, type), images, options).catch((error) => error);
      expect
        .soft(made instanceof Error ? made.name : 'InputError', `${category} ${type}: ${made.stack}`)
        .toBe('InputError');
    }
  }
});
