// MaterialX's nodes that read the surface, and those that tilt its normal.
import * as g from '../../../scene/graph/build.ts';
import { slopeAlong } from '../../../scene/graph/bump.ts';
import type { GraphNode, Quantity } from '../../../scene/graph/graph.ts';
import type { Call, Content, Definition, Definitions, Numbers } from '../values.ts';
import { reflect, spaceOf } from './math.ts';

const MOST_UV_SETS = 8;

/** Between the mesh's UVs, whose v runs downward, and MaterialX's, either way. */
export const flipV = (uv: g.Operand): GraphNode => g.add(g.multiply(uv, [1, -1]), [0, 1]);

const QUANTITIES = { P: 'position', N: 'normal', T: 'tangent', B: 'bitangent', V: 'view' } as const;

/** What `defaultgeomprop` can name, such as `Nworld` or `UV0`. */
export function geometricProperty(name: string): GraphNode | undefined {
  if (/^UV[0-7]$/.test(name)) return flipV(g.uv(Number(name[2])));
  const [, letter, space] = /^([PNTBV])(object|world)$/.exec(name) ?? [];
  if (!letter) return undefined;
  const vector = g.geometry(QUANTITIES[letter as 'P'], space as 'world');
  return letter === 'V' ? g.negate(vector) : vector;
}

export const FRAME = 'normal:v3=@Nworld tangent:v3=@Tworld bitangent:v3=@Bworld';

export function normalMap(encoded: g.Operand, scale: g.Operand, frame: Numbers): GraphNode {
  const vector = g.multiply(g.subtract(g.multiply(encoded, 2), 1), g.select(scale, 1, [0, 0, 1]));
  const names = ['tangent', 'bitangent', 'normal'];
  const isOwn = (axis: GraphNode, at: number): boolean =>
    axis.op === 'geometry' && axis.quantity === names[at] && axis.space === 'world';
  const axes = names.map((name) => frame[name] ?? g.geometry(name as Quantity));
  if (axes.every(isOwn)) return g.fromTangentSpace(vector);
  return g.normalize(g.add(...axes.map((axis, lane) => g.multiply(axis, g.swizzle(vector, lane)))));
}

/** MaterialX's slopes are a sixteenth of the height's change with the UVs. */
function encodedSlope(height: GraphNode, scale: g.Operand, texcoord: GraphNode): GraphNode {
  const [alongU, alongV] = ([0, 1] as const).map((axis) =>
    g.select(slopeAlong(texcoord, axis), g.multiply(slopeAlong(height, axis), scale, 1 / 16), [0, 0, 1]),
  );
  const across = g.cross(alongU, alongV);
  const up = g.swizzle(across, 2);
  return g.add(g.multiply(g.select([0, 0, 1], g.normalize(g.multiply(across, g.sign(up))), up), 0.5), 0.5);
}

function primvar(call: Call, nameInput: string, defaultInput: string): Content {
  const name = call.text(nameInput);
  const uvSet = /^(?:st|uv|UVMap|texcoord_?)(\d?)$/i.exec(name)?.[1];
  if (uvSet !== undefined && call.lanes > 1) return g.select(flipV(g.uv(Number(uvSet))), 0, [0, 0, 1]);
  if (/^(displayColor|Cd|Col|colou?r(_?0)?)$/i.test(name) && call.lanes > 2) return g.geometry('color');
  if (name === 'displayOpacity') return g.swizzle(g.geometry('color'), 3);
  const known = call.lanes > 1 ? geometricProperty(name) : undefined;
  if (!known && name) call.warn(`meshes have no property "${name}", so its default is used`);
  return known ?? call.value(defaultInput).content;
}

const vector = (quantity: Quantity): Definition => [
  'space:s=object index:i > v3',
  (_, call) => g.geometry(quantity, spaceOf(call)),
];
const property: Definition = ['geomprop:s default:T > T', (_, call) => primvar(call, 'geomprop', 'default')];

function clock(start: number): Definition {
  return [
    'fps:f=24 > f',
    (_, call) => {
      call.warn(`materials do not change with time, so it is ${start}`);
      return start;
    },
  ];
}

export const GEOMETRY: Definitions = {
  position: vector('position'),
  normal: vector('normal'),
  tangent: vector('tangent'),
  bitangent: vector('bitangent'),
  viewdirection: ['space:s=world > v3', (_, call) => g.negate(g.geometry('view', spaceOf(call)))],
  texcoord: [
    'index:i > v2|v3',
    (_, call) => {
      const uv = geometricProperty(`UV${call.fixed('index')}`) ?? call.fail(`its index is not below ${MOST_UV_SETS}`);
      return call.lanes === 3 ? g.select(uv, 0, [0, 0, 1]) : uv;
    },
  ],
  geomcolor: [
    'index:i > T',
    (_, call) => {
      if (call.fixed('index') !== 0) call.warn('meshes have one set of colours, which is used');
      return g.swizzle(g.geometry('color'), call.lanes === 1 ? 0 : [0, 1, 2, 3]);
    },
  ],
  geompropvalue: property,
  geompropvalueuniform: property,
  UsdPrimvarReader: ['varname:s fallback:T > T', (_, call) => primvar(call, 'varname', 'fallback')],
  time: clock(0),
  frame: clock(1),
  normalmap: [
    `in:v3=0.5,0.5,1 scale:f|v2=1 space:s=tangent ${FRAME} > v3`,
    (i, call) => {
      if (g.isAlways(i.in, 0)) return i.normal;
      if (call.text('space') !== 'object') return normalMap(i.in, i.scale, i);
      return g.normalize(g.transform(g.subtract(i.in, 0.5), 'world', true));
    },
  ],
  heighttonormal: ['in:f scale:f=1 texcoord:v2=@UV0 > v3', (i) => encodedSlope(i.in, i.scale, i.texcoord)],
  bump: [`height:f scale:f=1 ${FRAME} > v3`, (i) => normalMap(encodedSlope(i.height, 1, flipV(g.uv())), i.scale, i)],
  displacement: [
    'displacement:f|v3 scale:f=1 > displacementshader',
    (i, call) => {
      const axis = (quantity: Quantity): GraphNode => g.geometry(quantity, 'object');
      if (call.value('displacement').type === 'float') return g.multiply(axis('normal'), i.displacement, i.scale);
      const axes = [axis('tangent'), axis('bitangent'), axis('normal')];
      return g.multiply(
        g.add(...axes.map((along, lane) => g.multiply(along, g.swizzle(i.displacement, lane)))),
        i.scale,
      );
    },
  ],
  facingratio: [
    'viewdirection:v3=@Vworld normal:v3=@Nworld faceforward:b=true invert:b > f',
    (i) => {
      const cosine = g.dot(i.viewdirection, i.normal);
      const facing = g.select(g.negate(cosine), g.abs(cosine), i.faceforward);
      return g.select(facing, g.complement(facing), i.invert);
    },
  ],
  gooch_shade: [
    'warm_color:c3=0.8,0.8,0.7 cool_color:c3=0.3,0.3,0.8 specular_intensity:f=1 shininess:f=64 light_direction:v3=1,-0.5,-0.5 > c3',
    (i) => {
      const [normal, light] = [g.geometry('normal'), g.normalize(i.light_direction)];
      const gleam = g.power(g.max(g.dot(reflect(g.geometry('view'), normal), light), 0), i.shininess);
      const shade = g.mix(i.warm_color, i.cool_color, g.add(g.multiply(g.dot(normal, light), 0.5), 0.5));
      return g.add(shade, g.multiply(gleam, i.specular_intensity));
    },
  ],
};
