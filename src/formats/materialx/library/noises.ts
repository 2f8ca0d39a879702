// MaterialX's noises and random numbers.
import * as g from '../../../scene/graph/build.ts';
import type { GraphNode } from '../../../scene/graph/graph.ts';
import type { Definitions, Numbers } from '../values.ts';
import { rgbFromHsv } from './colors.ts';
import { rotate2d, rotate3d } from './math.ts';

type Dimensions = 2 | 3;

const octavesOf = (i: Numbers): GraphNode => g.combine(i.octaves, i.lacunarity, i.diminish);
const cell = (dimensions: Dimensions, at: g.Operand, isVector = false): GraphNode =>
  g.noise('cell', { dimensions, isVector }, at);

/** A lane past those that one noise gives is a second noise, `shift` away. */
function perlin(dimensions: Dimensions, at: GraphNode, octaves: g.Operand, lanes = 1, shift = [0]): GraphNode {
  const first = g.noise('perlin', { dimensions, isVector: lanes > 2 }, at, octaves);
  if (lanes % 2 === 1) return first;
  const second = g.noise('perlin', { dimensions }, g.add(at, shift), octaves);
  return lanes === 2 ? g.combine(first, second) : g.withAlpha(first, second);
}

function worley(dimensions: Dimensions, at: GraphNode, { jitter, style }: Numbers, lanes = 1): GraphNode {
  const distances = g.noise('worley', { dimensions }, at, jitter);
  const solid = cell(dimensions, g.noise('worley', { dimensions, givesPoint: true }, at, jitter), lanes > 1);
  return g.select(lanes > 1 ? distances : g.swizzle(distances, 0), solid, style);
}

function unified(dimensions: Dimensions, point: GraphNode, i: Numbers): GraphNode {
  const at = g.add(g.multiply(point, i.freq), i.offset);
  const turn = g.multiply(g.subtract(i.jitter, 1), 90000);
  const turned = dimensions === 2 ? rotate2d(at, turn) : rotate3d(at, turn, [0.1, 1, 0]);
  const kinds = [
    g.add(g.multiply(perlin(dimensions, turned, 1), 0.5), 0.5),
    cell(dimensions, turned),
    worley(dimensions, at, i),
    perlin(3, dimensions === 2 ? g.select(at, turn, [0, 0, 1]) : turned, octavesOf(i)),
  ];
  const ranged = g.mix(
    i.outmin,
    i.outmax,
    kinds.reduce((other, kind, type) => g.select(other, kind, g.equal(i.type, type))),
  );
  return g.select(ranged, g.clamp(ranged, i.outmin, i.outmax), i.clampoutput);
}

function noisesIn(dimensions: Dimensions): Definitions {
  const [point, type] = dimensions === 2 ? ['texcoord', 'v2'] : ['position', 'v3'];
  const where = `${point}:${type}=@${dimensions === 2 ? 'UV0' : 'Pobject'}`;
  const amplitude = 'amplitude:f|v2|v3|v4|c3|c4=1';
  const octaves = 'octaves:i=3 lacunarity:f=2 diminish:f=0.5';
  return {
    [`noise${dimensions}d`]: [
      `${amplitude} pivot:f ${where} > T`,
      (i, { lanes }) =>
        g.add(g.multiply(perlin(dimensions, i[point], 1, lanes === 2 ? 3 : lanes, [19, 73, 29]), i.amplitude), i.pivot),
    ],
    [`fractal${dimensions}d`]: [
      `${amplitude} ${octaves} ${where} > T`,
      (i, { lanes }) => g.multiply(perlin(dimensions, i[point], octavesOf(i), lanes, [19, 193, 17]), i.amplitude),
    ],
    [`cellnoise${dimensions}d`]: [`${where} > f|v3|c3`, (i, { lanes }) => cell(dimensions, i[point], lanes > 1)],
    [`worleynoise${dimensions}d`]: [
      `${where} jitter:f=1 style:i > T`,
      (i, { lanes }) => worley(dimensions, i[point], i, lanes),
    ],
    [`unifiednoise${dimensions}d`]: [
      `${where} freq:${type}=1 offset:${type} jitter,outmax:f=1 outmin:f clampoutput:b=true ${octaves} type,style:i > f`,
      (i) => unified(dimensions, i[point], i),
    ],
  };
}

const random = (value: g.Operand, seed: g.Operand): GraphNode => cell(2, g.combine(value, seed));

export const NOISES: Definitions = {
  ...noisesIn(2),
  ...noisesIn(3),
  randomfloat: [
    'in:f|i min:f max:f=1 seed:i > f',
    (i, call) => g.mix(i.min, i.max, random(g.multiply(i.in, call.value('in').type === 'float' ? 4096 : 1), i.seed)),
  ],
  randomcolor: [
    'in:f|i huelow:f saturationlow:f=0.825 huehigh,saturationhigh,brightnesslow,brightnesshigh:f=1 seed:i > c3',
    (i) => {
      const seeds = Object.entries({ hue: 414, saturation: 1523, brightness: 1814 });
      const hsv = seeds.map(([name, seed]) =>
        g.mix(i[`${name}low`], i[`${name}high`], random(g.multiply(i.in, 4096), g.add(i.seed, seed))),
      );
      return rgbFromHsv(g.combine(...hsv));
    },
  ],
};
