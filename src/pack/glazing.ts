// Finds the glass that light samples can pass, and the surfaces that cast caustics. kernels/integrator/windows.wesl and
// kernels/caustics/chain.wesl read the section: a row for each material, with its thickest pane and whether it casts.
import {
  FEATURE_SOLID_GLASS,
  FEATURE_THIN_GLASS,
  GGX_LEAST_ALPHA,
  POLISHED_ROUGHNESS,
} from '../kernels/generated/layouts.ts';
import type { Constants } from '../kernels/program.ts';
import type { Material } from '../scene/material.ts';
import { column, cross, dot, length, subtract, transformPoint, vectorAt } from '../scene/matrix.ts';
import type { Matrix4, Primitive, Vec3 } from '../scene/scene.ts';
import type { MaterialArena } from './arena.ts';
import { materialFeatures } from './materials-features.ts';
import type { Arrangement, Part } from './parts.ts';
import type { Survey } from './survey.ts';

/** Over the side of a face. A light sample ignores the sideways step that a ray takes in a pane, which is less. */
const THICKEST_PANE = 0.08;
/** More triangles are no set of flat panes, and would take long to measure. */
const MOST_PANE_TRIANGLES = 50_000;
/** Of the instances of one mesh, this many are measured. */
const MEASURED_INSTANCES = 64;

/** One use of a part. */
export interface PlacedPart {
  part: Part;
  /** As the device numbers them. */
  instance: number;
  /** From the primitive's own space to the recentred world. */
  worldFromObject: Matrix4;
}

export function placedParts({ world, meshes, instances }: Arrangement, wanted: (part: Part) => boolean): PlacedPart[] {
  const bindings = meshes.map((mesh) => mesh.bindings.map((parts) => parts.filter(wanted)));
  return [
    ...world.flatMap((part) =>
      part.placed && wanted(part) ? { part, instance: 0, worldFromObject: part.placed.worldFromObject } : [],
    ),
    ...instances.flatMap(({ mesh, binding, worldFromObject }, index) =>
      bindings[mesh][binding].map((part) => ({ part, instance: index + 1, worldFromObject })),
    ),
  ];
}

const canBeSmooth = ({ roughness, textures }: Material): boolean =>
  roughness ** 2 < GGX_LEAST_ALPHA || textures.metallicRoughness !== undefined;

/** The mean thickness of a primitive that is made of thin, flat-shaded slabs, and otherwise 0. */
function slabThickness({ positions, normals, indices }: Primitive, worldFromObject: Matrix4): number {
  if (indices.length === 0 || indices.length > 3 * MOST_PANE_TRIANGLES) return 0;
  const local = (corner: number): Vec3 => vectorAt(positions, indices[corner]);
  const origin = transformPoint(worldFromObject, local(0));
  const placed = (corner: number): Vec3 => subtract(transformPoint(worldFromObject, local(corner)), origin);
  const isFlat = (first: number): boolean => {
    const face = cross(subtract(local(first + 1), local(first)), subtract(local(first + 2), local(first)));
    const leans = (corner: number): boolean =>
      normals !== undefined && length(cross(face, vectorAt(normals, indices[corner]))) > 2e-3 * length(face);
    return !(leans(first) || leans(first + 1) || leans(first + 2));
  };
  let [area, flatArea, flatSquares, volume] = [0, 0, 0, 0];
  for (let first = 0; first < indices.length; first += 3) {
    const a = placed(first);
    const face = cross(subtract(placed(first + 1), a), subtract(placed(first + 2), a));
    const size = length(face) / 2;
    area += size;
    volume += dot(a, face) / 6;
    if (!isFlat(first)) continue;
    flatArea += size;
    flatSquares += size * size;
  }
  const [thickness, side] = [(2 * Math.abs(volume)) / area, Math.sqrt((2 * flatSquares) / flatArea)];
  return flatArea > area / 2 && thickness > 1e-6 * side && thickness < THICKEST_PANE * side ? thickness : 0;
}

interface SolidGlass {
  /** The thickest of its panes, with room for those above a primitive's mean. */
  paneThickness: number;
  /** It has other shapes too. */
  bendsLight: boolean;
}

function surveySolids({ arrangement, materials, materialOf }: Survey): SolidGlass[] {
  const solids = materials.map(() => ({ paneThickness: 0, bendsLight: false }));
  const isSolid = (part: Part): boolean => (materialFeatures(materialOf(part)) & FEATURE_SOLID_GLASS) !== 0;
  const measured = new Map<Primitive, Map<string, number>>();
  for (const { part, worldFromObject } of placedParts(arrangement, isSolid)) {
    const { primitive } = part;
    const material = materialOf(part);
    const solid = solids[primitive.material];
    const known = measured.get(primitive) ?? new Map<string, number>();
    measured.set(primitive, known);
    const scales = [0, 1, 2].map((axis) => length(column(worldFromObject, axis)).toPrecision(2)).join();
    if (known.has(scales) || known.size >= MEASURED_INSTANCES) continue;
    const isClear = canBeSmooth(material) && !material.subsurface && !material.media && !part.shape;
    const thickness = isClear ? slabThickness(primitive, worldFromObject) : 0;
    known.set(scales, thickness);
    solid.paneThickness = Math.max(solid.paneThickness, 2 * thickness);
    solid.bendsLight ||= thickness === 0;
  }
  return solids;
}

/** By material. Flat glass casts none that light samples do not find, and a coat's are too faint to pay for photons. */
export type CasterKinds = ReadonlyMap<number, 'solid' | 'metal'>;

function findCasters({ parts, materials }: Survey, solids: SolidGlass[]): CasterKinds {
  const casters = new Map<number, 'solid' | 'metal'>();
  for (const number of new Set(parts.map((part) => part.primitive.material))) {
    const { roughness, metallic, textures, unlit, mix, specularGlossiness } = materials[number];
    if (unlit || mix) continue;
    const isPolished = roughness <= POLISHED_ROUGHNESS;
    if (solids[number].bendsLight && (isPolished || textures.metallicRoughness)) casters.set(number, 'solid');
    else if (isPolished && metallic >= 0.5 && !specularGlossiness) casters.set(number, 'metal');
  }
  return casters;
}

export function glazing(survey: Survey): {
  constants: Constants;
  casters: CasterKinds;
  write(arena: MaterialArena): void;
} {
  const { materials, options } = survey;
  const thin = materials.filter((material) => materialFeatures(material) & FEATURE_THIN_GLASS);
  const solids = surveySolids(survey);
  const hasSolidPanes = solids.some(({ paneThickness }) => paneThickness > 0);
  const hasWindows = hasSolidPanes || thin.some(canBeSmooth);
  const casters = findCasters(survey, solids);
  const rows = solids.flatMap(({ paneThickness }, number) => [paneThickness, Number(casters.has(number)), 0, 0]);
  return {
    casters,
    constants: {
      HAS_WINDOWS: hasWindows,
      HAS_SOLID_PANES: hasSolidPanes,
      // The shadow floor's rays pass rough panes too.
      HAS_PANES: hasWindows || (options.ground !== undefined && thin.length > 0),
    },
    write: (arena) => (hasSolidPanes || casters.size > 0) && arena.addSection('glazing', Float32Array.from(rows)),
  };
}
