// Takes colours to linear Rec. 709.
import * as g from '../../scene/graph/build.ts';
import type { GraphNode } from '../../scene/graph/graph.ts';
import type { Definition, Definitions } from './values.ts';

export interface ColorSpace {
  /** sRGB's curve, or a power. */
  curve: 'srgb' | number;
  /** Its red, green and blue in Rec. 709. */
  primaries?: number[][];
}

const AP1 = [
  [1.705051, -0.130256, -0.024003],
  [-0.621792, 1.140805, -0.128969],
  [-0.083259, -0.010548, 1.152972],
];
const ADOBE = [
  [1.398356, 0, 0],
  [-0.398356, 1, -0.042929],
  [0, 0, 1.042929],
];
const P3 = [
  [1.22494, -0.042057, -0.019638],
  [-0.22494, 1.042057, -0.078636],
  [0, 0, 1.098274],
];
const REC_2020 = [
  [1.660491, -0.12455, -0.018151],
  [-0.587641, 1.1329, -0.100579],
  [-0.07285, -0.008349, 1.11873],
];

/** By MaterialX's names, old and new, and USD's. */
const NAMED: [names: string, space: ColorSpace][] = [
  ['lin_rec709 lin_srgb none raw data identity', { curve: 1 }],
  ['srgb_texture srgb_tx srgb_rec709 srgb', { curve: 'srgb' }],
  ['g18_rec709 gamma18', { curve: 1.8 }],
  ['g22_rec709 gamma22', { curve: 2.2 }],
  ['rec709_display g24_rec709 gamma24', { curve: 2.4 }],
  ['acescg lin_ap1', { curve: 1, primaries: AP1 }],
  ['g22_ap1', { curve: 2.2, primaries: AP1 }],
  ['srgb_ap1', { curve: 'srgb', primaries: AP1 }],
  ['adobergb g22_adobergb', { curve: 563 / 256, primaries: ADOBE }],
  ['lin_adobergb', { curve: 1, primaries: ADOBE }],
  ['srgb_displayp3 srgb_p3d65', { curve: 'srgb', primaries: P3 }],
  ['lin_displayp3 lin_p3d65', { curve: 1, primaries: P3 }],
  ['lin_rec2020', { curve: 1, primaries: REC_2020 }],
];
const SPACES = new Map(NAMED.flatMap(([names, space]) => names.split(' ').map((name) => [name, space] as const)));

export const colorSpaceNamed = (name: string): ColorSpace | undefined =>
  SPACES.get(name.toLowerCase().replace(/_scene$/, ''));

/** Alpha stays as it is. */
export function toLinear(color: GraphNode, { curve, primaries }: ColorSpace): GraphNode {
  if (curve === 1 && !primaries) return color;
  const linear =
    curve === 'srgb'
      ? g.select(g.divide(color, 12.92), g.power(g.divide(g.add(color, 0.055), 1.055), 2.4), g.less(0.04045, color))
      : g.power(curve === 1 ? color : g.max(color, 0), curve);
  const turned = primaries
    ? g.add(...primaries.map((primary, lane) => g.multiply(g.swizzle(linear, lane), primary)))
    : linear;
  return g.withAlpha(turned, color);
}

export const COLOR_SPACE_NODES: Definitions = Object.fromEntries(
  [...SPACES].map(([name, space]): [string, Definition] => [
    `${name}_to_lin_rec709`,
    ['in:T=0,0,0,1 > T', (i) => toLinear(i.in, space)],
  ]),
);
