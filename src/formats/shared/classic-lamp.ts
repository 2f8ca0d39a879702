// The lights of rasterisers have no units: a white surface that faces one shows the light's colour.
import type { Lamp, Rgb, Vec3 } from '../../scene/scene.ts';
import { clamp } from './numbers.ts';

export interface ClassicLamp {
  name: string;
  type: 'point' | 'spot' | 'directional';
  color: Rgb;
  /** What a white surface shows at `distanceMetres`. From there a real light falls off by the inverse square. */
  brightness: number;
  distanceMetres: number;
  /** From the axis. */
  innerConeDegrees: number;
  outerConeDegrees: number;
}

const BRIGHTEST = 1e15;

/** At the origin, shining along -Z. */
export function lampOf({ name, type, color, brightness, distanceMetres, ...cone }: ClassicLamp): Lamp {
  const common = { name, color: color.map((value) => clamp(value, 0, BRIGHTEST)) as Rgb };
  const illuminanceLux = clamp(Math.PI * brightness, 0, BRIGHTEST);
  const directionWorld: Vec3 = [0, 0, -1];
  if (type === 'directional') return { type, ...common, directionWorld, illuminanceLux };
  const intensityCandela = clamp(illuminanceLux * distanceMetres ** 2, 0, BRIGHTEST);
  const point = { ...common, positionWorld: [0, 0, 0] as Vec3, intensityCandela };
  if (type === 'point') return { type, ...point };
  const outerConeRadians = clamp((cone.outerConeDegrees * Math.PI) / 180, 0, Math.PI / 2);
  const innerConeRadians = clamp((cone.innerConeDegrees * Math.PI) / 180, 0, outerConeRadians);
  return { type, ...point, directionWorld, innerConeRadians, outerConeRadians };
}
