// pbrt's mappings and procedural patterns, as graphs.
import * as g from '../../scene/graph/build.ts';
import type { GraphNode } from '../../scene/graph/graph.ts';
import { MOST_OCTAVES } from '../../scene/graph/noise.ts';
import { column, invert } from '../../scene/matrix.ts';
import type { Matrix4, Vec3 } from '../../scene/vectors.ts';
import { quoted } from '../shared/numbers.ts';
import type { Entity } from './entity.ts';

const lane = g.swizzle;

/** A hit's position in the space that was current where the texture was defined. */
export function pointIn(worldFromTexture: Matrix4): GraphNode {
  const [m, position] = [invert(worldFromTexture), g.geometry('position')];
  return g.add(...[0, 1, 2].map((axis) => g.multiply(lane(position, axis), column(m, axis))), column(m, 3));
}

export function vectorOf(entity: Entity, name: string, otherwise: Vec3): Vec3 {
  const [x, y, z] = entity.numbers(name, 'vector3') ?? otherwise;
  return [x, y, z];
}

/** pbrt's s and t. UVs stay as the file gives them, with v upward. */
export function coordinatesOf(entity: Entity, point: GraphNode): GraphNode {
  const mapping = entity.string('mapping') ?? 'uv';
  const pair = (first: string, second: string, otherwise: number): number[] =>
    [first, second].map((name) => entity.number(name) ?? otherwise);
  const turns = g.divide(g.atan2(lane(point, 1), lane(point, 0)), 2 * Math.PI);
  if (mapping === 'uv') return g.add(g.multiply(g.uv(), pair('uscale', 'vscale', 1)), pair('udelta', 'vdelta', 0));
  if (mapping === 'spherical') return g.combine(g.divide(g.acos(lane(g.normalize(point), 2)), Math.PI), g.fract(turns));
  if (mapping === 'cylindrical') return g.combine(g.add(turns, 0.5), lane(point, 2));
  if (mapping !== 'planar')
    entity.fail(`there is no mapping ${quoted(mapping)}`, 'Use "uv", "spherical", "cylindrical" or "planar"');
  const [s, t] = [vectorOf(entity, 'v1', [1, 0, 0]), vectorOf(entity, 'v2', [0, 1, 0])].map((axis) =>
    g.dot(point, axis),
  );
  return g.add(g.combine(s, t), pair('udelta', 'vdelta', 0));
}

function octavesOf(point: g.Operand, octaves: number, roughness = 0.5, isTurbulent = false): GraphNode {
  return g.noise('perlin', { dimensions: 3, isPbrt: true, isTurbulent }, point, [octaves, 1.99, roughness]);
}

/** Every octave counts, since a pixel's samples do the filtering. */
export function fractal(entity: Entity, point: g.Operand): GraphNode {
  const octaves = Math.min(entity.within('octaves', 0) ?? 8, MOST_OCTAVES);
  const roughness = entity.number('roughness') ?? 0.5;
  if (entity.kind !== 'wrinkled') return octavesOf(point, octaves, roughness);
  // The octave after the last adds its mean.
  return g.add(octavesOf(point, octaves, roughness, true), 0.2 * roughness ** octaves);
}

export const windy = (point: GraphNode): GraphNode =>
  g.multiply(g.abs(octavesOf(g.multiply(point, 0.1), 3)), octavesOf(point, 6));

const STONE = [0.58, 0.58, 0.6];
const MARBLE_COLORS = [STONE, STONE, STONE, [0.5], [0.6, 0.59, 0.58], STONE, STONE, [0.2, 0.2, 0.33], STONE];

export function marble(entity: Entity, point: GraphNode): GraphNode {
  const scaled = g.multiply(point, entity.number('scale') ?? 1);
  const phase = g.add(lane(scaled, 1), g.multiply(fractal(entity, scaled), entity.number('variation') ?? 0.2));
  // Each four colours in a row make one Bézier curve.
  const curves = MARBLE_COLORS.length - 3;
  const along = g.multiply(g.add(g.sin(phase), 1), curves / 2);
  const first = g.clamp(g.floor(along), 0, curves - 1);
  const share = g.subtract(along, first);
  let points = [0, 1, 2, 3].map((at) =>
    MARBLE_COLORS.slice(at, at + curves)
      .map(g.node)
      .reduce((earlier, color, curve) => g.select(earlier, color, g.less(curve - 1, first))),
  );
  while (points.length > 1) points = points.slice(1).map((next, at) => g.mix(points[at], next, share));
  return g.multiply(points[0], 1.5);
}

/** 1 inside a dot. */
export function dots(coordinates: GraphNode): GraphNode {
  const cell = g.floor(g.add(coordinates, 0.5));
  const noiseAt = (s: number, t: number): GraphNode => octavesOf(g.select(g.add(cell, [s, t]), 0.5, [0, 0, 1]), 1);
  const centre = g.add(cell, g.multiply(g.combine(noiseAt(1.5, 2.8), noiseAt(4.5, 9.8)), 0.15));
  return g.multiply(g.less(0, noiseAt(0.5, 0.5)), g.less(g.length(g.subtract(coordinates, centre), 2), 0.35));
}
