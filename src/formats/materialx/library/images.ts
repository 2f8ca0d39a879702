// MaterialX's image nodes, with those that it defines for glTF and USD.
import * as g from '../../../scene/graph/build.ts';
import type { GraphNode } from '../../../scene/graph/graph.ts';
import type { Wrap } from '../../../scene/texture.ts';
import type { Call, Definition, Definitions, Numbers, Picture } from '../values.ts';
import { LUMA } from './colors.ts';
import { FRAME, normalMap } from './geometry.ts';
import { asin, place2d, rotate2d } from './math.ts';

const WRAPS = new Map<string, Wrap>(
  Object.entries({
    periodic: 'repeat',
    repeat: 'repeat',
    useMetadata: 'repeat',
    mirror: 'mirror',
    clamp: 'clamp',
    constant: 'clamp',
    black: 'clamp',
  } as const),
);

const FILTER = 'filtertype:s=linear';
const MODES = `uaddressmode,vaddressmode:s=periodic ${FILTER}`;
const FRAMES = 'framerange:s frameoffset:i frameendaction:s=constant';

interface Reading {
  file?: string;
  modes?: string[];
  isWanted?: g.Operand;
}

/** The rgba of a node's image, or `otherwise` where there is none. */
function texel(
  call: Call,
  uv: g.Operand,
  otherwise: g.Operand,
  { file = 'file', modes, isWanted = 1 }: Reading = {},
): GraphNode {
  const picture = call.value(file).content as Picture | undefined;
  if (!picture) return g.node(otherwise);
  const names = modes ?? [call.text('uaddressmode'), call.text('vaddressmode')];
  const [wrapU, wrapV] = names.map(
    (name) =>
      WRAPS.get(name || 'periodic') ??
      call.fail(`there is no address mode "${name}"`, 'Use constant, clamp, periodic or mirror'),
  );
  const value = picture(uv, { wrapU, wrapV, isNearest: call.text('filtertype') === 'closest', isWanted });
  const hasBorder = names.map((name) => Number(name === 'constant' || name === 'black'));
  const isOutside = g.multiply(g.less(0.5, g.abs(g.subtract(uv, 0.5))), hasBorder);
  return g.select(value, names.includes('black') ? 0 : otherwise, g.dot(isOutside, 1, 2));
}

const fitted = (call: Call, rgba: GraphNode): GraphNode => (call.lanes === 1 ? g.swizzle(rgba, 0) : rgba);

function triplanar(i: Numbers, call: Call): GraphNode {
  const sharpened = g.power(g.abs(g.normalize(i.normal)), g.divide(1, g.clamp(i.blend, 0.03, 1)));
  const weights = g.divide(sharpened, g.dot(sharpened, 1));
  const up = call.fixed('upaxis');
  const places = [
    g.swizzle(i.position, up === 2 ? [1, 2] : [2, 1]),
    g.swizzle(i.position, up === 0 ? [2, 0] : [0, 2]),
    up === 0 ? g.multiply(g.swizzle(i.position, [1, 0]), [-1, 1]) : i.position,
  ];
  const sides = places.map((uv, axis) => {
    const weight = g.swizzle(weights, axis);
    return g.multiply(
      texel(call, uv, i.default, { file: `file${'xyz'[axis]}`, isWanted: g.less(1e-4, weight) }),
      weight,
    );
  });
  return fitted(call, g.add(...sides));
}

/** David Hoskins's hash without sine. */
function hashOfTile(tile: GraphNode): GraphNode {
  const seed = g.fract(g.multiply(g.swizzle(g.add(tile, 0.12345), [0, 1, 0]), [0.1031, 0.103, 0.0973]));
  const p = g.add(seed, g.dot(seed, g.add(g.swizzle(seed, [1, 2, 0]), 33.33)));
  return g.fract(g.multiply(g.add(g.swizzle(p, 0), g.swizzle(p, [1, 2])), g.swizzle(p, [2, 1])));
}

/** The three tiles around a point, after Mikkelsen, "Practical Real-Time Hex-Tiling", JCGT 11(3), 2022. */
function hexTiles(i: Numbers, call: Call): { value: GraphNode; degrees: GraphNode; nearness: GraphNode }[] {
  const density = 2 * Math.sqrt(3);
  const point = g.multiply(i.texcoord, i.tiling);
  const skewed = g.add(g.multiply(point, [density, 0]), g.multiply(g.swizzle(point, 1), [-2, 4]));
  const within = g.fract(skewed);
  const isUpper = g.complement(g.less(g.dot(within, 1, 2), 1));
  const between = (range: GraphNode, share: g.Operand): GraphNode =>
    g.mix(g.swizzle(range, 0), g.swizzle(range, 1), share);
  return [isUpper, [0, 1], [1, 0]].map((corner) => {
    const tile = g.add(g.floor(skewed), corner);
    const offset = g.subtract(within, corner);
    const far = g.max(g.max(g.abs(g.swizzle(offset, 0)), g.abs(g.swizzle(offset, 1))), g.abs(g.dot(offset, 1, 2)));
    const centre = g.divide(
      g.add(g.multiply(tile, [1, 0]), g.multiply(g.swizzle(tile, 1), [0.5, Math.sqrt(0.75)])),
      density,
    );
    const random = hashOfTile(tile);
    const degrees = between(i.rotationrange, g.multiply(g.swizzle(random, 0), i.rotation));
    const size = g.mix(1, between(i.scalerange, g.swizzle(random, 1)), i.scale);
    const turned = g.divide(rotate2d(g.subtract(point, centre), g.negate(degrees)), size);
    const uv = g.add(turned, centre, between(i.offsetrange, g.multiply(random, i.offset)));
    return { value: texel(call, uv, i.default), degrees, nearness: g.power(g.complement(far), 7) };
  });
}

function hexBlend(values: GraphNode[], weights: GraphNode[], falloff: GraphNode): GraphNode {
  const shares = (all: GraphNode): GraphNode => g.divide(all, g.dot(all, 1));
  const x = shares(g.combine(...weights));
  // Schlick's gain.
  const a = g.multiply(g.subtract(g.divide(1, g.clamp(falloff, 0.001, 0.999)), 2), g.complement(g.multiply(x, 2)));
  const gained = g.select(g.divide(g.subtract(a, x), g.subtract(a, 1)), g.divide(x, g.add(a, 1)), g.less(x, 0.5));
  const blend = g.isAlways(a, 0) ? x : shares(gained);
  return g.add(...values.map((value, tile) => g.multiply(value, g.swizzle(blend, tile))));
}

const HEX = `file:file texcoord:v2=@UV0 tiling:v2=1 rotation,scale,offset:f=1 rotationrange:v2=0,360 scalerange:v2=0.5,2 offsetrange:v2=0,1 falloff:f=0.5`;

function gltfInputs(otherwise: string, pivot = '0,1', order = 0): string {
  return `file:file default:${otherwise} texcoord:v2=@UV0 pivot:v2=${pivot} scale:v2=1 rotate:f offset:v2 operationorder:i=${order} ${MODES}`;
}

function gltfTexel(i: Numbers, call: Call): GraphNode {
  const uv = place2d({
    ...i,
    scale: g.divide(1, i.scale),
    rotate: g.negate(i.rotate),
    offset: g.multiply(i.offset, [-1, 1]),
  });
  return texel(call, uv, i.default);
}

const gltfImage = (order: number): Definition => [
  `${gltfInputs('T', '0,1', order)} factor:T=1 > T`,
  (i, call) => g.multiply(fitted(call, gltfTexel(i, call)), i.factor),
];

/** In place of the node of this name, where it gives a color4. Only a default differs. */
export const FOR_COLOR4: Definitions = { gltf_image: gltfImage(1) };

export const IMAGES: Definitions = {
  image: [
    `file:file layer:s default:T texcoord:v2=@UV0 ${MODES} ${FRAMES} > T`,
    (i, call) => {
      if (call.text('layer')) call.warn("its layer is ignored, and the file's main one is read");
      return fitted(call, texel(call, i.texcoord, i.default));
    },
  ],
  tiledimage: [
    `file:file default:T texcoord:v2=@UV0 uvtiling,realworldimagesize,realworldtilesize:v2=1 uvoffset:v2 ${FILTER} ${FRAMES} > T`,
    (i, call) => {
      const tiled = g.subtract(g.multiply(i.texcoord, i.uvtiling), i.uvoffset);
      return fitted(
        call,
        texel(call, g.multiply(g.divide(tiled, i.realworldimagesize), i.realworldtilesize), i.default),
      );
    },
  ],
  triplanarprojection: [
    `filex,filey,filez:file layerx,layery,layerz:s default:T position:v3=@Pobject normal:v3=@Nobject upaxis:i=2 blend:f=1 ${FILTER} ${FRAMES} > T`,
    triplanar,
  ],
  latlongimage: [
    'file:file default:c3 viewdir:v3=0,0,1 rotation:f > c3',
    (i, call) => {
      const [x, y, z] = [0, 1, 2].map((lane) => g.swizzle(i.viewdir, lane));
      const turns = g.subtract(g.divide(i.rotation, 360), g.divide(g.atan2(x, z), 2 * Math.PI));
      return texel(call, g.add(g.combine(turns, g.divide(asin(y), Math.PI)), 0.5), i.default, {
        modes: ['periodic', 'mirror'],
      });
    },
  ],
  hextiledimage: [
    `${HEX} default:T falloffcontrast:f=0.5 lumacoeffs:c3=${LUMA} > T`,
    (i, call) => {
      const tiles = hexTiles(i, call);
      const weights = tiles.map(({ value, nearness }) =>
        g.multiply(nearness, g.mix(1, g.dot(value, i.lumacoeffs), i.falloffcontrast)),
      );
      return hexBlend(
        tiles.map(({ value }) => value),
        weights,
        i.falloff,
      );
    },
  ],
  hextilednormalmap: [
    `${HEX} default:v3=0.5,0.5,1 strength:f=1 flip_g:b ${FRAME} > v3`,
    (i, call) => {
      const tiles = hexTiles(i, call);
      const vectors = tiles.map(({ value, degrees }) => {
        const vector = g.multiply(g.subtract(value, 0.5), g.select(1, [1, -1, 1], i.flip_g));
        return g.select(rotate2d(vector, degrees), vector, [0, 0, 1]);
      });
      return normalMap(
        g.add(
          hexBlend(
            vectors,
            tiles.map(({ nearness }) => nearness),
            i.falloff,
          ),
          0.5,
        ),
        i.strength,
        i,
      );
    },
  ],
  blur: [
    'in:T size:f filtertype:s=box > T',
    (i, call) => {
      if (!g.isAlways(i.size, 0)) call.warn('it passes its input on unblurred');
      return i.in;
    },
  ],
  gltf_image: gltfImage(0),
  gltf_colorimage: [
    `${gltfInputs('c4', '0,1', 1)} color,geomcolor:c4=1 > outcolor:c3 outa:f`,
    (i, call) => {
      const rgba = g.multiply(gltfTexel(i, call), i.color, i.geomcolor);
      return { outputs: { outcolor: rgba, outa: g.swizzle(rgba, 3) } };
    },
  ],
  gltf_normalmap: [`${gltfInputs('v3=0.5,0.5,1')} > v3`, (i, call) => normalMap(gltfTexel(i, call), 1, {})],
  gltf_iridescence_thickness: [
    `${gltfInputs('v3', '0')} thicknessMin:f=100 thicknessMax:f=400 > f`,
    (i, call) => g.mix(i.thicknessMin, i.thicknessMax, g.swizzle(gltfTexel(i, call), 1)),
  ],
  gltf_anisotropy_image: [
    `${gltfInputs('v3=1,0.5,1')} anisotropy_strength:f=1 anisotropy_rotation:f > anisotropy_strength_out,anisotropy_rotation_out:f`,
    (i, call) => {
      const value = gltfTexel(i, call);
      const [x, y] = [0, 1].map((lane) => g.subtract(g.swizzle(value, lane), 0.5));
      const strength = g.multiply(g.swizzle(value, 2), i.anisotropy_strength);
      return {
        outputs: {
          anisotropy_strength_out: strength,
          anisotropy_rotation_out: g.add(g.atan2(y, x), i.anisotropy_rotation),
        },
      };
    },
  ],
  UsdUVTexture: [
    'file:file st:v2=@UV0 wrapS,wrapT:s=periodic fallback:c4=0,0,0,1 scale:c4=1 bias:c4 > r,g,b,a:f rgb:c3 rgba:c4',
    (i, call) => {
      const read = texel(call, i.st, i.fallback, { modes: [call.text('wrapS'), call.text('wrapT')] });
      const rgba = g.add(g.multiply(read, i.scale), i.bias);
      return {
        outputs: {
          rgba,
          rgb: rgba,
          ...Object.fromEntries([...'rgba'].map((name, lane) => [name, g.swizzle(rgba, lane)])),
        },
      };
    },
  ],
};
