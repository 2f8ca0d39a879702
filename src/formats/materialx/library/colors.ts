// MaterialX's adjustment and compositing nodes.
import * as g from '../../../scene/graph/build.ts';
import type { GraphNode } from '../../../scene/graph/graph.ts';
import type { Definition, Definitions, Make, Numbers } from '../values.ts';
import { safePower } from './math.ts';

/** MaterialX's default weights, which are those of ACEScg. */
export const LUMA = [0.2722287, 0.6740818, 0.0536895];

export function rgbFromHsv(hsv: g.Operand): GraphNode {
  const [hue, saturation, value] = [0, 1, 2].map((lane) => g.swizzle(hsv, lane));
  const fromOpposite = g.abs(g.subtract(g.multiply(g.fract(g.add(hue, [0, 2 / 3, 1 / 3])), 6), 3));
  return g.multiply(value, g.mix(1, g.clamp(g.subtract(fromOpposite, 1)), saturation));
}

function hsvFromRgb(rgb: GraphNode): GraphNode {
  const [next, last] = [g.swizzle(rgb, [1, 2, 0]), g.swizzle(rgb, [2, 0, 1])];
  const value = g.max(rgb, g.max(next, last));
  const chroma = g.subtract(value, g.min(rgb, g.min(next, last)));
  // The hue if red, green or blue were the greatest.
  const hues = g.add(g.divide(g.subtract(next, last), g.multiply(chroma, 6)), [0, 1 / 3, 2 / 3]);
  const isLesser = g.less(rgb, value);
  const hue = [1, 0].reduce(
    (later, lane) => g.select(g.swizzle(hues, lane), later, g.swizzle(isLesser, lane)),
    g.swizzle(hues, 2),
  );
  return g.combine(g.fract(hue), g.select(0, g.divide(chroma, value), g.less(0, value)), value);
}

function adjustHsv(rgb: GraphNode, amount: g.Operand): GraphNode {
  if (g.constantOf(amount)?.slice(0, 3).join() === '0,1,1') return rgb;
  const hsv = hsvFromRgb(rgb);
  return rgbFromHsv(g.select(g.add(hsv, amount), g.multiply(hsv, amount), [0, 1]));
}

const share = (i: Numbers): GraphNode => g.divide(g.subtract(i.in, i.inlow), g.subtract(i.inhigh, i.inlow));
const spread = (t: g.Operand, low: g.Operand, high: g.Operand): GraphNode =>
  g.add(g.multiply(t, g.subtract(high, low)), low);
const contrast = (a: g.Operand, amount: g.Operand, pivot: g.Operand): GraphNode =>
  g.add(g.multiply(g.subtract(a, pivot), amount), pivot);
const alphaOf = (color: GraphNode): GraphNode => g.swizzle(color, 3);

/** A node that leaves the alpha of a color4 as it is. */
function onRgb(inputs: string, make: (inputs: Numbers) => GraphNode): Definition {
  const keeping: Make = (i, call) => (call.lanes === 4 ? g.withAlpha(make(i), i.in) : make(i));
  return [`${inputs} > T`, keeping];
}

function blend(make: (fg: GraphNode, bg: GraphNode) => GraphNode): Definition {
  return ['fg,bg:T mix:f=1 > T', (i) => g.mix(i.bg, make(i.fg, i.bg), i.mix)];
}

/** These give 0 where they would divide by 0. */
function blendByRatio(
  divisor: (fg: GraphNode) => GraphNode,
  make: (bg: GraphNode, divisor: GraphNode) => GraphNode,
): Definition {
  return [
    'fg,bg:T mix:f=1 > T',
    (i) => g.select(g.mix(i.bg, make(i.bg, divisor(i.fg)), i.mix), 0, g.less(g.abs(divisor(i.fg)), 1e-8)),
  ];
}

const screen = (fg: g.Operand, bg: g.Operand): GraphNode =>
  g.complement(g.multiply(g.complement(fg), g.complement(bg)));
const over = (fg: GraphNode, bg: GraphNode): GraphNode => g.add(fg, g.multiply(bg, g.complement(alphaOf(fg))));

export const COLORS: Definitions = {
  contrast: ['in:T amount:S=1 pivot:S=0.5 > T', (i) => contrast(i.in, i.amount, i.pivot)],
  remap: ['in:T inlow,outlow:S inhigh,outhigh:S=1 > T', (i) => spread(share(i), i.outlow, i.outhigh)],
  range: [
    'in:T inlow,outlow:S inhigh,outhigh,gamma:S=1 doclamp:b > T',
    (i) => {
      const ranged = spread(safePower(share(i), g.divide(1, i.gamma)), i.outlow, i.outhigh);
      return g.select(ranged, g.clamp(ranged, i.outlow, i.outhigh), i.doclamp);
    },
  ],
  smoothstep: ['in:T low:S high:S=1 > T', (i) => g.smoothstep(i.in, i.low, i.high)],
  luminance: onRgb(`in:T lumacoeffs:c3=${LUMA}`, (i) => g.dot(i.in, i.lumacoeffs)),
  saturate: onRgb(`in:T amount:f=1 lumacoeffs:c3=${LUMA}`, (i) => g.mix(g.dot(i.in, i.lumacoeffs), i.in, i.amount)),
  rgbtohsv: onRgb('in:T', (i) => hsvFromRgb(i.in)),
  hsvtorgb: onRgb('in:T', (i) => rgbFromHsv(i.in)),
  hsvadjust: onRgb('in:T amount:v3=0,1,1', (i) => adjustHsv(i.in, i.amount)),
  colorcorrect: onRgb(
    'in:T=1,1,1,0 hue,lift,exposure:f saturation,gamma,gain,contrast:f=1 contrastpivot:f=0.5',
    (i) => {
      const turned = adjustHsv(i.in, g.combine(i.hue, 1));
      const curved = safePower(g.mix(g.dot(turned, LUMA), turned, i.saturation), g.divide(1, i.gamma));
      const gained = g.multiply(spread(curved, i.lift, 1), i.gain);
      return g.multiply(contrast(gained, i.contrast, i.contrastpivot), g.power(2, i.exposure));
    },
  ),
  premult: onRgb('in:c4=0,0,0,1', (i) => g.multiply(i.in, alphaOf(i.in))),
  unpremult: onRgb('in:c4=0,0,0,1', (i) => g.select(i.in, g.divide(i.in, alphaOf(i.in)), alphaOf(i.in))),
  mix: ['fg,bg:T mix:S > T', (i) => g.mix(i.bg, i.fg, i.mix)],
  plus: blend(g.add),
  minus: blend((fg, bg) => g.subtract(bg, fg)),
  difference: blend((fg, bg) => g.abs(g.subtract(bg, fg))),
  screen: blend(screen),
  overlay: blend((fg, bg) =>
    g.select(screen(fg, g.subtract(g.multiply(bg, 2), 1)), g.multiply(fg, bg, 2), g.less(bg, 0.5)),
  ),
  burn: blendByRatio(g.node, (bg, divisor) => g.complement(g.divide(g.complement(bg), divisor))),
  dodge: blendByRatio(g.complement, g.divide),
  in: blend((fg, bg) => g.multiply(fg, alphaOf(bg))),
  out: blend((fg, bg) => g.multiply(fg, g.complement(alphaOf(bg)))),
  mask: blend((fg, bg) => g.multiply(bg, alphaOf(fg))),
  over: blend(over),
  matte: blend((fg, bg) => over(g.multiply(fg, g.withAlpha(alphaOf(fg), 1)), bg)),
  disjointover: blend((fg, bg) => {
    const cover = g.add(alphaOf(fg), alphaOf(bg));
    const kept = g.select(1, g.divide(g.complement(alphaOf(fg)), alphaOf(bg)), g.less(1, cover));
    return g.withAlpha(g.add(fg, g.multiply(bg, kept)), g.min(cover, 1));
  }),
  inside: ['in:T mask:f=1 > T', (i) => g.multiply(i.in, i.mask)],
  outside: ['in:T mask:f > T', (i) => g.multiply(i.in, g.complement(i.mask))],
};
