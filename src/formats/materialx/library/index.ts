// The nodes of MaterialX's standard library. Names, types and defaults are those of version 1.39.

import { COLOR_SPACE_NODES } from '../color-spaces.ts';
import type { Definition, Definitions } from '../values.ts';
import { CHANNELS } from './channels.ts';
import { CLOSURES, FOR_GLOWS, FOR_SHADINGS } from './closures.ts';
import { COLORS } from './colors.ts';
import { GEOMETRY } from './geometry.ts';
import { FOR_COLOR4, IMAGES } from './images.ts';
import { MATH } from './math.ts';
import { FOR_MATRICES, MATRICES } from './matrices.ts';
import { NOISES } from './noises.ts';
import { OPTICS } from './optics.ts';
import { PATTERNS } from './patterns.ts';
import { SURFACES } from './surfaces.ts';

const PARTS = [
  MATH,
  MATRICES,
  CHANNELS,
  COLORS,
  GEOMETRY,
  NOISES,
  PATTERNS,
  IMAGES,
  OPTICS,
  SURFACES,
  CLOSURES,
  COLOR_SPACE_NODES,
];
const LIBRARY = new Map(PARTS.flatMap((part) => Object.entries(part)));

const BY_TYPE = new Map<string | undefined, Definitions>(
  Object.entries({
    color4: FOR_COLOR4,
    matrix33: FOR_MATRICES,
    matrix44: FOR_MATRICES,
    BSDF: FOR_SHADINGS,
    surfaceshader: FOR_SHADINGS,
    EDF: FOR_GLOWS,
    VDF: FOR_GLOWS,
  }),
);

export const CATEGORIES = [...LIBRARY.keys()];

export function definitionOf(category: string, type?: string): Definition | undefined {
  const general = LIBRARY.get(category);
  return general && (BY_TYPE.get(type)?.[category] ?? general);
}

const TYPE_IN_NAME =
  /float|integer|boolean|color[34]|vector[234]|matrix\d\d|(?:surface|displacement)shader|[bev]s?df|string|filename/g;

/** What a definition's name tells, as in `ND_mix_color3`. The type holds only for a node that has several. */
export function readDefinitionName(name: string): { category: string; type?: string } {
  const rest = name.replace(/^ND_(logical_)?/, '');
  const fitting = CATEGORIES.filter((category) => `${rest}_`.startsWith(`${category}_`));
  const category = fitting.sort((a, b) => b.length - a.length)[0] ?? rest;
  const type = rest.slice(category.length).match(TYPE_IN_NAME)?.at(-1);
  // This one is named for what it takes.
  if (category === 'extract') return { category, type: type?.startsWith('matrix') ? `vector${type.at(-1)}` : 'float' };
  return { category, type: type?.endsWith('df') ? type.toUpperCase() : type };
}
