// MaterialX's math nodes.
import * as g from '../../../scene/graph/build.ts';
import type { GraphNode, Space } from '../../../scene/graph/graph.ts';
import { type Call, type Definition, type Definitions, lanesOf, type Numbers } from '../values.ts';

export const radians = (degrees: g.Operand): GraphNode => g.multiply(degrees, Math.PI / 180);
export const asin = (a: g.Operand): GraphNode => g.atan2(a, g.sqrt(g.complement(g.square(a))));
export const safePower = (a: g.Operand, exponent: g.Operand): GraphNode =>
  g.isAlways(exponent, 1) ? g.node(a) : g.multiply(g.sign(a), g.power(g.abs(a), exponent));
export const reflect = (a: g.Operand, normal: g.Operand): GraphNode =>
  g.subtract(a, g.multiply(normal, g.dot(a, normal), 2));

/** MaterialX turns clockwise. */
export function rotate2d(point: g.Operand, degrees: g.Operand): GraphNode {
  if (g.isAlways(degrees, 0)) return g.node(point);
  const angle = radians(degrees);
  return g.add(g.multiply(point, g.cos(angle)), g.multiply(g.swizzle(point, [1, 0]), g.sin(angle), [1, -1]));
}

export function rotate3d(point: g.Operand, degrees: g.Operand, about: g.Operand): GraphNode {
  if (g.isAlways(degrees, 0)) return g.node(point);
  const [axis, angle] = [g.normalize(about), radians(degrees)];
  const along = g.multiply(axis, g.dot(axis, point));
  return g.add(g.mix(along, point, g.cos(angle)), g.multiply(g.cross(point, axis), g.sin(angle)));
}

export function place2d({ texcoord, pivot, scale, rotate, offset, operationorder }: Numbers): GraphNode {
  const centred = g.subtract(texcoord, pivot);
  const scaledFirst = g.subtract(rotate2d(g.divide(centred, scale), rotate), offset);
  const movedFirst = g.divide(rotate2d(g.subtract(centred, offset), rotate), scale);
  return g.add(g.select(scaledFirst, movedFirst, operationorder), pivot);
}

/** A mesh's model space is its object space. */
export function spaceOf(call: Call, input = 'space'): Space {
  const name = call.text(input);
  if (name === 'object' || name === 'model') return 'object';
  return name === 'world' || name === ''
    ? 'world'
    : call.fail(`there is no space "${name}"`, 'Use model, object or world');
}

function changeOfSpace(otherwise: string, change: (value: GraphNode, to: Space) => GraphNode): Definition {
  return [
    `in:v3=${otherwise} fromspace,tospace:s > v3`,
    (i, call) => {
      const [from, to] = [spaceOf(call, 'fromspace'), spaceOf(call, 'tospace')];
      return from === to || !call.text('fromspace') || !call.text('tospace') ? i.in : change(i.in, to);
    },
  ];
}

const unary = (make: (a: GraphNode) => GraphNode, input = 'T'): Definition => [`in:${input} > T`, (i) => make(i.in)];
const binary = (make: (a: GraphNode, b: GraphNode) => GraphNode, second = 0): Definition => [
  `in1:T in2:S=${second} > T`,
  (i) => make(i.in1, i.in2),
];
const logical = (make: (a: GraphNode, b: GraphNode) => GraphNode): Definition => [
  'in1,in2:b > b',
  (i) => make(i.in1, i.in2),
];

export const MATH: Definitions = {
  add: binary(g.add),
  subtract: binary(g.subtract),
  multiply: binary(g.multiply, 1),
  divide: binary(g.divide, 1),
  modulo: binary(g.modulo, 1),
  power: binary(g.power, 1),
  safepower: binary(safePower, 1),
  min: binary(g.min),
  max: binary(g.max),
  absval: unary(g.abs),
  sign: unary(g.sign),
  fract: unary(g.fract),
  floor: unary(g.floor, 'S'),
  ceil: unary((a) => g.negate(g.floor(g.negate(a))), 'S'),
  round: unary((a) => g.multiply(g.sign(a), g.floor(g.add(g.abs(a), 0.5))), 'S'),
  sin: unary(g.sin),
  cos: unary(g.cos),
  tan: unary((a) => g.divide(g.sin(a), g.cos(a))),
  asin: unary(asin),
  acos: unary(g.acos),
  sqrt: unary(g.sqrt),
  ln: unary(g.log, 'T=1'),
  exp: unary(g.exp),
  trianglewave: unary((a) => g.subtract(0.5, g.abs(g.subtract(g.fract(a), 0.5)))),
  // In 1.38 its inputs are in1 and in2.
  atan2: ['iny,in1:T inx,in2:T=1 > T', (i) => g.atan2(g.add(i.iny, i.in1), g.multiply(i.inx, i.in2))],
  invert: ['in:T amount:S=1 > T', (i) => g.subtract(i.amount, i.in)],
  clamp: ['in:T low:S high:S=1 > T', (i) => g.clamp(i.in, i.low, i.high)],
  normalize: ['in:T > T', (i, call) => g.normalize(i.in, call.lanes)],
  magnitude: ['in:v2|v3|v4 > f', (i, call) => g.length(i.in, lanesOf(call, 'in'))],
  distance: [
    'in1,in2:v2|v3|v4 > f',
    (i, call) => g.length(g.subtract(i.in1, i.in2), Math.max(lanesOf(call, 'in1'), lanesOf(call, 'in2'))),
  ],
  dotproduct: ['in1,in2:v2|v3|v4 > f', (i, call) => g.dot(i.in1, i.in2, lanesOf(call, 'in1'))],
  crossproduct: ['in1,in2:v3 > v3', (i) => g.cross(i.in1, i.in2)],
  rotate2d: ['in:v2 amount:f > v2', (i) => rotate2d(i.in, i.amount)],
  rotate3d: ['in:v3 amount:f axis:v3=0,1,0 > v3', (i) => rotate3d(i.in, i.amount, i.axis)],
  place2d: ['texcoord,pivot,offset:v2 scale:v2=1 rotate:f operationorder:i > v2', place2d],
  UsdTransform2d: [
    'in,translation:v2 scale:v2=1 rotation:f > v2',
    (i) => g.add(rotate2d(g.multiply(i.in, i.scale), g.negate(i.rotation)), i.translation),
  ],
  reflect: ['in:v3=1,0,0 normal:v3=@Nworld > v3', (i) => reflect(i.in, i.normal)],
  refract: [
    'in:v3=1,0,0 normal:v3=@Nworld ior:f=1 > v3',
    (i) => {
      const cosine = g.dot(i.in, i.normal);
      const squared = g.complement(g.multiply(g.square(i.ior), g.complement(g.square(cosine))));
      const bent = g.multiply(i.normal, g.add(g.multiply(i.ior, cosine), g.sqrt(squared)));
      return g.select(g.subtract(g.multiply(i.in, i.ior), bent), 0, g.less(squared, 0));
    },
  ],
  transformpoint: changeOfSpace('0', g.transformPoint),
  transformvector: changeOfSpace('0', g.transform),
  transformnormal: changeOfSpace('0,0,1', (normal, to) => g.normalize(g.transform(normal, to, true))),
  and: logical(g.min),
  or: logical(g.max),
  xor: logical((a, b) => g.complement(g.equal(a, b))),
  not: ['in:b > b', (i) => g.complement(i.in)],
};
