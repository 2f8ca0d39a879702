// What shader graphs and OpenPBR's layers add to a packed scene.
import * as layouts from '../../kernels/generated/layouts.ts';
import type { Constants } from '../../kernels/program.ts';
import type { GraphNode } from '../../scene/graph/graph.ts';
import { graphNeeds } from '../../scene/graph/needs.ts';
import { checkProgramSize, inputsByProgram } from '../../scene/graph/program.ts';
import { type GraphInput, type Material, PLAIN_LAYERS, type TextureSlot } from '../../scene/material.ts';
import type { Vec3 } from '../../scene/vectors.ts';
import type { MaterialArena } from '../arena.ts';
import { SLOTS } from '../materials-features.ts';
import type { Survey } from '../survey.ts';
import type { TextureLayout } from '../textures.ts';
import { type Output, ProgramWriter } from './bytecode.ts';

const OWN_SLOTS: Partial<Record<GraphInput, number>> = {
  normal: layouts.SLOT_WORLD_NORMAL,
  clearcoatNormal: layouts.SLOT_WORLD_CLEARCOAT_NORMAL,
  tangent: layouts.SLOT_WORLD_TANGENT,
  iridescenceThickness: layouts.SLOT_NANOMETRES,
  anisotropy: layouts.SLOT_ANISOTROPY_STRENGTH,
  diffuseRoughness: layouts.SLOT_DIFFUSE_ROUGHNESS,
  metalEdgeColor: layouts.SLOT_METAL_EDGE_COLOR,
  transmissionColor: layouts.SLOT_TRANSMISSION_COLOR,
  clearcoatColor: layouts.SLOT_CLEARCOAT_COLOR,
};

const GREATEST_OUTPUT = 1e15;

/** A graph may be above 1 where its factor is below. */
function outputOf(material: Material, [input, node]: [GraphInput, GraphNode]): Output {
  const slot = OWN_SLOTS[input] ?? SLOTS[input as TextureSlot].code;
  if (/normal|tangent/i.test(input)) return { node, slot, least: -GREATEST_OUTPUT, greatest: GREATEST_OUTPUT };
  if (/^(emissive|specularColor|iridescenceThickness)$/.test(input))
    return { node, slot, least: 0, greatest: GREATEST_OUTPUT };
  const factor = { ...PLAIN_LAYERS, ...material.openPbr, ...material }[input as 'baseColor'];
  return { node, slot, least: 0, greatest: 1 / Math.min(Math.max(...[factor].flat(), 1 / GREATEST_OUTPUT), 1) };
}

function layerRows({ openPbr = PLAIN_LAYERS, subsurface, diffuseTransmission }: Material): number[] {
  const unit = (...values: number[]): number[] => values.map((value) => Math.min(Math.max(value, 0), 1));
  const ior = Math.min(Math.max(openPbr.clearcoatIor, 1 / openPbr.clearcoatIor, 1), layouts.TABLE_GREATEST_ETA);
  return [
    ...unit(...openPbr.metalEdgeColor, openPbr.diffuseRoughness),
    ...unit(...openPbr.transmissionColor, Number(subsurface !== undefined && diffuseTransmission > 0)),
    ...unit(...openPbr.clearcoatColor, openPbr.clearcoatDarkening),
    ...[ior, ...unit(openPbr.clearcoatAnisotropy, 0, 0)],
  ];
}

export function graphConstants(materials: readonly Material[]): Constants {
  const programs = materials.filter(({ graph }) => graph).map(inputsByProgram);
  const nodes = materials.flatMap((material) => graphNeeds(material).nodes);
  return {
    HAS_OPEN_PBR: materials.some(({ openPbr }) => openPbr),
    HAS_SURFACE_GRAPHS: programs.some(({ surface }) => surface.length > 0),
    HAS_ALPHA_GRAPHS: programs.some(({ alpha }) => alpha.length > 0),
    HAS_EMISSION_GRAPHS: programs.some(({ emissive }) => emissive.length > 0),
    HAS_GRAPH_IMAGES: nodes.some(({ op }) => op === 'image'),
    HAS_GRAPH_PERLIN: nodes.some(({ op }) => op === 'perlin'),
    HAS_GRAPH_WORLEY: nodes.some(({ op }) => op === 'worley'),
    HAS_PBRT_NOISE: nodes.some((node) => 'noise' in node && node.noise.isPbrt),
  };
}

export function writeGraphs(
  arena: MaterialArena,
  materials: readonly Material[],
  textures: TextureLayout,
  originWorld: Vec3,
): void {
  if (materials.some(({ openPbr }) => openPbr))
    arena.addSection('layers', Float32Array.from(materials.flatMap(layerRows)));
  if (!materials.some(({ graph }) => graph)) return;
  const writer = new ProgramWriter(arena, textures, originWorld);
  const rows = materials.flatMap((material) => {
    checkProgramSize(material);
    const { surface, alpha, emissive } = inputsByProgram(material);
    return [surface, alpha, emissive, []].map((inputs) =>
      writer.write(inputs.map((input) => outputOf(material, input))),
    );
  });
  arena.addSection('graphs', Uint32Array.from(rows));
}

export function graphs({ materials, textures, arrangement }: Survey): {
  constants: Constants;
  write(arena: MaterialArena): void;
} {
  return {
    constants: graphConstants(materials),
    write: (arena) => writeGraphs(arena, materials, textures, arrangement.originWorld),
  };
}
