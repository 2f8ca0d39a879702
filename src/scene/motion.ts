// What the keys of a `motion` mean between them.
import { sameItems } from './same.ts';
import type { Lamp, Mesh, Primitive } from './scene.ts';

/**
 * Whether one mesh can turn into the other. Their corners must match in order, though their vertices may be numbered
 * differently, as they are when tangents were made for each.
 */
export function canBlend(a: Mesh, b: Mesh): boolean {
  const matches = (x: Primitive, y: Primitive): boolean =>
    x.indices.length === y.indices.length &&
    !x.normals === !y.normals &&
    x.strands?.type === y.strands?.type &&
    (!x.strands ||
      (x.positions.length === y.positions.length && sameItems(x.strands.indices, y.strands?.indices ?? [])));
  return a === b || sameItems(a.primitives, b.primitives, matches);
}

/** In the lamp's own unit. */
export function lampStrength(lamp: Lamp): number {
  if (lamp.type === 'area') return lamp.luminanceNits;
  return lamp.type === 'directional' ? lamp.illuminanceLux : lamp.intensityCandela;
}

export const dimmed = (lamp: Lamp): Lamp => ({ ...lamp, color: [0, 0, 0] });
