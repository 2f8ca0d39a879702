// What a job puts under and behind the model.
import * as z from 'zod/mini';
import type { Color } from './color.ts';
import { color, fields, numberFrom, oneOf, optional, positive } from './values.ts';

/** The shadow floor, which also mirrors the model. */
export interface ReflectingGround {
  type: 'reflection';
  /** The share of light that it mirrors. */
  strength?: number;
  roughness?: number;
}

/** A floor that curves up into a wall behind the model. */
export interface SweepGround {
  type: 'sweep';
  /** Default: that of `background`, else light grey. */
  color?: Color;
  /** Default: 1, which is matte paper. */
  roughness?: number;
}

/** The shadow floor, with the environment map laid on it and on a dome around it. */
export interface ProjectedGround {
  type: 'projected';
  /** How far above the ground the map was taken. */
  height?: number;
  /** Of the dome. */
  radius?: number;
}

type Adjustable = ReflectingGround | SweepGround | ProjectedGround;
export type GroundObject = Adjustable | { type: 'none' } | { type: 'shadow' };

export type JobGround = GroundObject['type'] | Adjustable;

export function groundObject(ground: JobGround): GroundObject {
  return typeof ground === 'string' ? { type: ground } : ground;
}

const share = numberFrom(0, 1);
const KINDS = '"reflection", "sweep" or "projected"';

export const groundField = z.union(
  [
    oneOf('none', 'shadow', 'reflection', 'sweep', 'projected'),
    z.discriminatedUnion(
      'type',
      [
        fields({ type: z.literal('reflection'), ...optional({ strength: share, roughness: share }) }, 'a ground'),
        fields({ type: z.literal('sweep'), ...optional({ color, roughness: share }) }, 'a ground'),
        fields({ type: z.literal('projected'), ...optional({ height: positive, radius: positive }) }, 'a ground'),
      ],
      `a ground of type ${KINDS}`,
    ),
  ],
  `"none", "shadow", ${KINDS}, or an object with such a "type"`,
);
