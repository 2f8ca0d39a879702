// Reads a USD scene: files to layers, layers to a composed stage, and that to an asset.
import type { Asset, Clip } from '../../scene/asset.ts';
import type { Material } from '../../scene/material.ts';
import { compose, identity, multiply } from '../../scene/matrix.ts';
import type { ReadOptions, SceneFiles } from '../reader.ts';
import { Y_UP_FROM_Z_UP } from '../shared/upright.ts';
import { environmentOf } from './asset/domes.ts';
import type { Piece } from './asset/drawing.ts';
import { Materials } from './asset/materials.ts';
import { Meshes } from './asset/meshes.ts';
import { NodeMaker } from './asset/nodes.ts';
import type { Reading } from './asset/reading.ts';
import { LayerStacks, timeCodesPerSecond } from './compose/layer-stacks.ts';
import type { Prim } from './compose/prim.ts';
import { composeStage } from './compose/stage.ts';
import type { Layer } from './layer/layer.ts';
import { VariantChooser } from './variants.ts';

const DEFAULT_METERS_PER_UNIT = 0.01;

function metersPerUnitOf({ root }: Layer): number {
  const meters = Number(root.metadata.get('metersPerUnit'));
  return meters > 1e-20 && meters < 1e20 ? meters : DEFAULT_METERS_PER_UNIT;
}

/** It spans what the root layer says, or else the samples. */
function clipsOf({ tracks, moving }: NodeMaker, layer: Layer): Clip[] {
  if (tracks.length === 0) return [];
  const [start, end] = ['startTimeCode', 'endTimeCode'].map((key) => Number(layer.root.metadata.get(key)));
  const ends =
    end > start && Number.isFinite(end - start) ? [start, end] : moving.flatMap((attribute) => attribute.span);
  const [first, last] = [Math.min, Math.max].map(
    (pick) => ends.reduce((a, b) => pick(a, b)) / timeCodesPerSecond(layer),
  );
  return [{ name: 'animation', startSeconds: first, endSeconds: last, tracks }];
}

export async function readUsd(files: SceneFiles, given: ReadOptions): Promise<Asset> {
  const file = files.name;
  const told = new Set<string>();
  const once = (key: string, message: string): void => {
    if (!told.has(key)) given.warn(message);
    told.add(key);
  };
  const options = { ...given, warn: (message: string) => once(message, message) };
  const { limits, warn } = options;
  const note = (prim: Prim, problem: string): void => once(problem, `${file}: ${prim.path}: ${problem}.`);
  const stacks = new LayerStacks(files, options);
  const stack = await stacks.root();
  const [{ layer }] = stack;
  const metersPerUnit = metersPerUnitOf(layer);
  const isZUp = layer.root.metadata.get('upAxis') === 'Z';
  const toMeters = compose([0, 0, 0], [0, 0, 0, 1], [metersPerUnit, metersPerUnit, metersPerUnit]);
  const worldFromAsset = isZUp ? multiply(Y_UP_FROM_Z_UP, toMeters) : toMeters;
  // The registry turns the nodes by `up`, but not the environment.
  const worldFromStage = multiply(options.up === 'z' ? Y_UP_FROM_Z_UP : identity(), worldFromAsset);
  const [knownMaterials, knownPieces] = [new Map<string, Material>(), new Map<string, Piece[]>()];

  const read = async (variant?: string): Promise<Asset> => {
    const chooser = new VariantChooser(variant);
    const root = await composeStage(stack, { stacks, warn, choose: (...offer) => chooser.choose(...offer) }, limits);
    chooser.refuseUnmet(file);
    const reading: Reading = {
      file,
      root,
      stacks,
      limits,
      metersPerUnit,
      timeCodesPerSecond: timeCodesPerSecond(layer),
      note,
    };
    const materials = new Materials(reading, knownMaterials);
    const maker = new NodeMaker(reading, new Meshes(reading, materials, knownPieces));
    await maker.addStage();
    return {
      file,
      nodes: maker.nodes,
      materials: materials.list,
      worldFromAsset,
      clips: clipsOf(maker, layer),
      environment: await environmentOf(maker.domes, worldFromStage, isZUp, reading),
      variants: chooser.names,
    };
  };
  const asset = await read();
  const { variants = [] } = asset;
  // As in other formats, a number that is no name is a position in the list.
  const named = (name: string): string =>
    (/^\d+$/.test(name) && !variants.includes(name) && variants[Number(name)]) || name;
  return variants.length > 0 ? { ...asset, readVariant: (name) => read(named(name)) } : asset;
}
