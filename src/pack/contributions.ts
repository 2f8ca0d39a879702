// What each feature adds to a packed scene. A new one is a function of this shape, and a line in CONTRIBUTORS.
import type { Constants } from '../kernels/program.ts';
import type { MaterialArena } from './arena.ts';
import { extraConstants, extraRows } from './extras.ts';
import { geometryConstants } from './geometry-constants.ts';
import { type CasterKinds, glazing } from './glazing.ts';
import { graphs } from './graph/pack.ts';
import { lightConstants } from './lights/pack.ts';
import type { Survey } from './survey.ts';
import { volumes } from './volumes.ts';

export interface Contribution {
  /** For the kernels' `override`s. They must be quick to find, since compiling waits for them. */
  constants: Constants;
  casters?: CasterKinds;
  /** Adds the feature's sections, while the kernels compile. */
  write?(arena: MaterialArena): void;
}

const geometry = (survey: Survey): Contribution => ({ constants: geometryConstants(survey) });

function lights({ scene, options, parts, glows, materialOf }: Survey): Contribution {
  return { constants: lightConstants(options.environment, scene.lamps, parts.filter(glows).map(materialOf)) };
}

/** Media and the materials' extras refer to each other. */
function media({ materials, mediaTable, arrangement }: Survey): Contribution {
  const constants = { ...mediaTable.constants, ...extraConstants(materials) };
  const write = (arena: MaterialArena): void => {
    arena.addSection('extras', extraRows(materials, mediaTable));
    mediaTable.write(arena, arrangement.originWorld);
  };
  return { constants, write: Object.values(constants).some(Boolean) ? write : undefined };
}

const shadowFloor = ({ options }: Survey): Contribution => ({
  constants: { HAS_GROUND: options.ground !== undefined },
});

const backdrop = ({ options: { ground } }: Survey): Contribution => ({
  constants: { HAS_MIRROR_GROUND: Boolean(ground?.mirror), HAS_PROJECTED_GROUND: Boolean(ground?.dome) },
});

export const CONTRIBUTORS: readonly ((survey: Survey) => Contribution)[] = [
  geometry,
  graphs,
  lights,
  media,
  shadowFloor,
  backdrop,
  glazing,
  volumes,
];
