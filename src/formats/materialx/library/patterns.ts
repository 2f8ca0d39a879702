// MaterialX's ramps and shapes.
import * as g from '../../../scene/graph/build.ts';
import type { GraphNode } from '../../../scene/graph/graph.ts';
import type { Definition, Definitions, Numbers } from '../values.ts';

const UV = 'texcoord:v2=@UV0';
const TILES = `${UV} uvtiling:v2=1 uvoffset:v2 staggered:b`;
const ROW_HEIGHT = Math.sqrt(3) / 2;

const u = (point: g.Operand): GraphNode => g.swizzle(point, 0);
const v = (point: g.Operand): GraphNode => g.swizzle(point, 1);
const within = (distance: g.Operand, reach: g.Operand): GraphNode => g.complement(g.less(reach, distance));
const tiled = (i: Numbers): GraphNode => g.subtract(g.multiply(i.texcoord, i.uvtiling), i.uvoffset);
/** From -1 to 1 across each tile. */
const inTile = (point: g.Operand): GraphNode => g.subtract(g.multiply(g.fract(point), 2), 1);

/** 1 inside a shape that lies around the origin. */
type Shape = (point: GraphNode, radius: g.Operand) => GraphNode;

const circle: Shape = (point, radius) => within(g.dot(point, point, 2), g.square(radius));

const cloverleaf: Shape = (point, radius) => {
  const folded = g.multiply(g.abs(point), 2);
  const leaf = (along: number[]): GraphNode => circle(g.subtract(folded, g.multiply(radius, along)), radius);
  return g.max(leaf([1, 0]), leaf([0, 1]));
};

const hexagon: Shape = (point, radius) =>
  within(g.max(g.abs(u(point)), g.dot(g.abs(point), [0.5, ROW_HEIGHT], 2)), radius);

function line(point: GraphNode, from: g.Operand, to: g.Operand, radius: g.Operand): GraphNode {
  const [offset, along] = [g.subtract(point, from), g.subtract(to, from)];
  const share = g.clamp(g.divide(g.dot(offset, along, 2), g.dot(along, along, 2)));
  return circle(g.subtract(offset, g.multiply(along, share)), radius);
}

/** Moves every other row by half a tile. */
function stagger(point: GraphNode, rowHeight: number, isStaggered: g.Operand = 1): GraphNode {
  return g.add(point, g.multiply(g.less(rowHeight, g.modulo(v(point), 2 * rowHeight)), isStaggered, [0.5, 0]));
}

const single = (shape: Shape): Definition => [
  `${UV} center:v2 radius:f=0.5 > f`,
  (i) => shape(g.subtract(i.texcoord, i.center), i.radius),
];

function repeated(shape: Shape, rowHeight: number): Definition {
  return [
    `${TILES} size:f=0.5 > c3`,
    (i) => {
      const point = g.modulo(stagger(tiled(i), rowHeight), [1, rowHeight]);
      const centres = [[0], [1, 0], [0.5, rowHeight]];
      const staggered = centres
        .map((centre) => shape(g.subtract(point, centre), g.multiply(i.size, 0.5)))
        .reduce(g.max);
      return g.select(shape(inTile(tiled(i)), i.size), staggered, i.staggered);
    },
  ];
}

/** The colour between two stops, or `before` up to the first and from stop `i.num_intervals` on. */
function gradient(x: GraphNode, i: Numbers, stop: number, before: GraphNode, number: g.Operand): GraphNode {
  const [low, high] = [i[`interval${stop}`], i[`interval${stop + 1}`]];
  const shares = [
    g.clamp(g.divide(g.subtract(x, low), g.subtract(high, low))),
    g.smoothstep(x, low, high),
    within(high, x),
  ];
  const share = shares.reduce((other, kind, at) => g.select(other, kind, g.equal(i.interpolation, at)));
  const color = g.select(before, g.mix(i[`color${stop}`], i[`color${stop + 1}`], share), g.less(low, x));
  return g.select(before, color, g.less(number, i.num_intervals));
}

const LATER_STOPS = [2, 3, 4, 5, 6, 7, 8, 9, 10];
const stops = (later: number[]): string =>
  `interpolation:i=1 num_intervals:i=2 interval1:f color1:c4=0,0,0,1 ${later.map((stop) => `interval${stop}:f=1 color${stop}:c4=1`).join(' ')}`;

export const PATTERNS: Definitions = {
  ramplr: [`valuel,valuer:T ${UV} > T`, (i) => g.mix(i.valuel, i.valuer, g.clamp(u(i.texcoord)))],
  ramptb: [`valuet,valueb:T ${UV} > T`, (i) => g.mix(i.valueb, i.valuet, g.clamp(v(i.texcoord)))],
  ramp4: [
    `valuetl,valuetr,valuebl,valuebr:T ${UV} > T`,
    (i) => {
      const at = g.clamp(i.texcoord);
      return g.mix(g.mix(i.valuebl, i.valuebr, u(at)), g.mix(i.valuetl, i.valuetr, u(at)), v(at));
    },
  ],
  splitlr: [
    `valuel,valuer:T center:f=0.5 ${UV} > T`,
    (i) => g.select(i.valuer, i.valuel, g.less(u(i.texcoord), i.center)),
  ],
  splittb: [
    `valuet,valueb:T center:f=0.5 ${UV} > T`,
    (i) => g.select(i.valuet, i.valueb, g.less(v(i.texcoord), i.center)),
  ],
  ramp_gradient: [
    `x:f prev_color:c4=0,0,0,1 interval_num:i=1 ${stops([2])} > c4`,
    (i) => gradient(i.x, i, 1, i.prev_color, i.interval_num),
  ],
  ramp: [
    `${UV} type:i ${stops(LATER_STOPS)} > c4`,
    (i) => {
      const centred = g.subtract(g.clamp(i.texcoord), 0.5);
      const kinds = [
        g.clamp(u(i.texcoord)),
        g.multiply(g.length(centred, 2), 2),
        g.add(g.divide(g.atan2(v(centred), u(centred)), 2 * Math.PI), 0.5),
        g.multiply(g.max(g.abs(u(centred)), g.abs(v(centred))), 2),
      ];
      const x = kinds.reduce((other, kind, type) => g.select(other, kind, g.equal(i.type, type)));
      return LATER_STOPS.reduce((before, stop) => gradient(x, i, stop - 1, before, stop - 1), i.color1);
    },
  ],
  checkerboard: [
    `color1:c3=1 color2:c3 uvtiling:v2=8 uvoffset:v2 ${UV} > c3`,
    (i) => g.mix(i.color2, i.color1, g.modulo(g.dot(g.floor(tiled(i)), 1, 2), 2)),
  ],
  line: [
    `${UV} center:v2 radius:f=0.1 point1:v2=0.25 point2:v2=0.75 > f`,
    (i) => line(g.subtract(i.texcoord, i.center), i.point1, i.point2, i.radius),
  ],
  circle: single(circle),
  cloverleaf: single(cloverleaf),
  hexagon: single(hexagon),
  tiledcircles: repeated(circle, ROW_HEIGHT),
  tiledcloverleafs: repeated(cloverleaf, 0.5),
  tiledhexagons: repeated(hexagon, ROW_HEIGHT),
  grid: [
    `${TILES} thickness:f=0.05 > c3`,
    (i) => {
      const out = g.abs(inTile(stagger(tiled(i), 1, i.staggered)));
      return g.less(g.complement(i.thickness), g.max(u(out), v(out)));
    },
  ],
  crosshatch: [
    `${TILES} thickness:f=0.05 > c3`,
    (i) => line(g.abs(inTile(stagger(tiled(i), 1, i.staggered))), 0, 1, i.thickness),
  ],
};
