import { ENVIRONMENT_MAP_ROW, ENVIRONMENT_TABLES_ROW, ENVIRONMENT_TINT_ROW } from '../../kernels/generated/layouts.ts';
import { scale } from '../../scene/matrix.ts';
import type { Environment } from '../../scene/scene.ts';
import type { LightArena } from '../arena.ts';
import { brightness } from './brightness.ts';
import { regionTables } from './environment-tables.ts';
import { meanOf, preparedOf, turnsOf } from './known-maps.ts';

/** Gives the environment's mean radiance. Its texels are best packed last: the arena then grows by just that much. */
export function packEnvironment(arena: LightArena, { tint, map, rotationRadians }: Environment): number {
  if (!map) {
    arena.floats.set(tint, 4 * ENVIRONMENT_TINT_ROW);
    return brightness(tint);
  }
  const turns = turnsOf(rotationRadians);
  const prepared = preparedOf(map, turns);
  const { texels, unit, regions, threshold } = prepared;
  if (prepared.turned.turns !== turns) prepared.turned = { turns, tables: regionTables(regions, turns) };
  const texelTint = scale(tint, unit);
  const regionsRow = arena.append(
    Float32Array.from(regions.flatMap((region) => [...region.rectangle, ...region.corners])),
  );
  const tablesRow = arena.append(prepared.turned.tables);
  const texelsRow = arena.append(texels);
  arena.floats.set([...texelTint, turns], 4 * ENVIRONMENT_TINT_ROW);
  arena.words.set([map.width, map.height, 4 * texelsRow, regionsRow], 4 * ENVIRONMENT_MAP_ROW);
  const meanIrradiance = regions.reduce((sum, region) => sum + region.weight, 0) / 4;
  arena.floats.set([0, threshold, brightness(texelTint), meanIrradiance], 4 * ENVIRONMENT_TABLES_ROW);
  arena.words[4 * ENVIRONMENT_TABLES_ROW] = tablesRow;
  return meanOf(map) * brightness(tint);
}
