// Puts the grids of a scene's media in its world.
import { volumeGeometry } from '../../scene/grid.ts';
import { createMaterial } from '../../scene/material.ts';
import { identity } from '../../scene/matrix.ts';
import type { Placement } from '../../scene/scene.ts';
import type { Description } from './description.ts';
import type { Materials } from './materials.ts';
import { hasGrids } from './media.ts';

/** Call it once the shapes have their materials. */
export function volumesOf({ media, worldFromMedium, camera }: Description, materials: Materials): Placement[] {
  const entered = new Set(materials.list.flatMap(({ media: sides }) => [sides?.inside, sides?.outside]));
  entered.add(materials.medium(camera?.state.outside));
  return [...media].flatMap(([name, entity]) => {
    const inside = hasGrids(entity) ? materials.medium({ name, at: entity.at }) : undefined;
    const geometry = inside?.grids && entered.has(inside) ? volumeGeometry(inside.grids) : undefined;
    if (!geometry?.indices.length) return [];
    const material = materials.list.push(createMaterial({ name, doubleSided: true, media: { inside } })) - 1;
    const mesh = { name, primitives: [{ ...geometry, material }] };
    return { name, mesh, worldFromObject: worldFromMedium.get(entity) ?? identity() };
  });
}
