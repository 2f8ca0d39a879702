// Packs the volumes that instances show, which kernels/media/volume.wesl describes.
import { FIRST_VOLUME_ROW, GRID_ROWS, VOLUME_ROWS } from '../kernels/generated/layouts.ts';
import type { Constants } from '../kernels/program.ts';
import { add, column, invert, multiply, subtract } from '../scene/matrix.ts';
import type { Grid, Grids, Medium } from '../scene/medium.ts';
import type { Matrix4, Scene, Vec3 } from '../scene/scene.ts';
import type { MaterialArena } from './arena.ts';
import { packGrid } from './grid.ts';
import { anisotropyOf, coefficients } from './media.ts';
import { recentred } from './placing.ts';
import { sectionPlane } from './section.ts';
import type { Survey } from './survey.ts';

const NOTHING_CUT = [0, 0, 0, -1];
const ONE_VOXEL: Vec3 = [1, 1, 1];

interface Volume {
  medium: Medium;
  grids: Grids;
  worldFromObject: Matrix4;
}

function volumesOf({ instances, materials }: Scene): Volume[] {
  if (!materials.some(({ media }) => media?.inside?.grids)) return [];
  return instances.flatMap(({ mesh, worldFromObject }) =>
    mesh.primitives.flatMap(({ isVolume, material }) => {
      const medium = materials[material].media?.inside;
      return isVolume && medium?.grids ? { medium, grids: medium.grids, worldFromObject } : [];
    }),
  );
}

function writeVolumes(arena: MaterialArena, all: Volume[], { scene, arrangement, mediaTable }: Survey): void {
  const tables = new Map<Grid, number>();
  /** Gives its header's row, or 0 if it holds nothing. Instances of a grid share all but that header. */
  const addGrid = (grid: Grid | undefined, worldFromObject: Matrix4): number => {
    if (!grid?.bricks.length) return 0;
    const { corner, blocks, words } = packGrid(grid, scene.file);
    const table = tables.get(grid) ?? arena.append(words);
    tables.set(grid, table);
    const indexFromWorld = invert(recentred(multiply(worldFromObject, grid.objectFromIndex), arrangement.originWorld));
    const shift = subtract(column(indexFromWorld, 3), corner);
    const reach = [subtract(grid.bounds.min, ONE_VOXEL), add(grid.bounds.max, ONE_VOXEL)];
    const low = reach[0].map((own, axis) => Math.max(own, grid.cut?.min[axis] ?? own) - corner[axis]);
    const high = reach[1].map((own, axis) => Math.min(own, grid.cut?.max[axis] ?? own) - corner[axis]);
    const row = arena.allocate(GRID_ROWS);
    const columns = [0, 1, 2].flatMap((axis) => [...column(indexFromWorld, axis), shift[axis]]);
    arena.floats.set([...columns, ...low, 0, ...high], 4 * row);
    arena.words[4 * row + 15] = table;
    arena.words.set([grid.channels, ...blocks], 4 * row + 19);
    return row;
  };

  const words = new Uint32Array(4 * (FIRST_VOLUME_ROW + VOLUME_ROWS * all.length));
  const floats = new Float32Array(words.buffer);
  words[0] = all.length;
  floats.set(sectionPlane(scene, arrangement.originWorld) ?? NOTHING_CUT, 4);
  for (const [index, { medium, grids, worldFromObject }] of all.entries()) {
    const word = 4 * (FIRST_VOLUME_ROW + VOLUME_ROWS * index);
    const scattering = coefficients(medium.scattering);
    const extinction = add(coefficients(medium.absorption), scattering);
    const albedo = scattering.map((own, channel) => own / (extinction[channel] || 1));
    const emission = coefficients(medium.emission ?? [0, 0, 0]);
    floats.set([...extinction, anisotropyOf(medium), ...albedo, 0, ...emission], word);
    words[word + 7] = grids.isConfined ? mediaTable.numberOf(medium) : 0;
    const density = extinction.some((own) => own > 1e-30) ? grids.density : undefined;
    const rows = [density, grids.albedo, grids.glow].map((grid) => addGrid(grid, worldFromObject));
    words.set(rows, word + 12);
    // A colour grid that is all black has no rows.
    if (grids.albedo && rows[1] === 0) floats.fill(0, word + 4, word + 7);
  }
  arena.addSection('volumes', words);
}

export function volumes(survey: Survey): { constants: Constants; write?(arena: MaterialArena): void } {
  const all = volumesOf(survey.scene);
  if (all.length === 0) return { constants: {} };
  return {
    constants: {
      HAS_VOLUMES: true,
      HAS_CONFINED_VOLUMES: all.some(({ grids }) => grids.isConfined),
      HAS_GLOWING_VOLUMES: all.some(({ grids }) => grids.glow),
    },
    write: (arena) => writeVolumes(arena, all, survey),
  };
}
