// What each feature adds to a packed scene. A new one is a function of this shape, and a line in CONTRIBUTORS.
import { FEATURE_THIN_GLASS } from '../kernels/generated/layouts.ts';
import type { Constants } from '../kernels/program.ts';
import type { MaterialArena } from './arena.ts';
import { geometryConstants } from './geometry-constants.ts';
import { lightConstants } from './lights/pack.ts';
import { materialFeatures } from './materials-features.ts';
import type { Survey } from './survey.ts';

export interface Contribution {
  /** For the kernels' `override`s. They must be quick to find, since compiling waits for them. */
  constants: Constants;
  /** Adds the feature's sections, while the kernels compile. */
  write?(arena: MaterialArena): void;
}

const geometry = (survey: Survey): Contribution => ({ constants: geometryConstants(survey) });

function lights({ scene, options, parts, glows, materialOf }: Survey): Contribution {
  return { constants: lightConstants(options.environment, scene.lamps, parts.filter(glows).map(materialOf)) };
}

function media({ mediaTable, arrangement }: Survey): Contribution {
  return { constants: mediaTable.constants, write: (arena) => mediaTable.write(arena, arrangement.originWorld) };
}

function shadowFloor({ options, materials }: Survey): Contribution {
  const hasFloor = options.ground !== undefined;
  const hasThinGlass = materials.some((material) => materialFeatures(material) & FEATURE_THIN_GLASS);
  // The floor's shadow rays are those that pass panes.
  return { constants: { HAS_GROUND: hasFloor, HAS_PANES: hasFloor && hasThinGlass } };
}

export const CONTRIBUTORS: readonly ((survey: Survey) => Contribution)[] = [geometry, lights, media, shadowFloor];
