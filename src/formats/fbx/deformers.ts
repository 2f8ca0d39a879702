// Skins and blend shapes.
import type { MorphTarget } from '../../scene/asset.ts';
import { identity } from '../../scene/matrix.ts';
import type { Matrix4 } from '../../scene/scene.ts';
import { Bindings } from '../shared/bindings.ts';
import { valuesAt } from '../shared/corner-mesh.ts';
import { cached, type Report } from '../shared/report.ts';
import { isSound } from '../shared/transforms.ts';
import type { FbxObject } from './document.ts';
import { children, type FbxRecord, numbersIn, textIn } from './record.ts';

export interface FbxSkin {
  /** Joint 0 is the mesh's own node, which carries the points that have no weight. These follow it. */
  bones: { model: FbxObject; boneFromNode: Matrix4 }[];
  bindings: Bindings;
}

export function readSkin(geometry: FbxObject, pointCount: number, report: Report): FbxSkin | undefined {
  const [skin, second] = geometry.sources('Deformer', 'Skin');
  if (!skin) return undefined;
  if (second) report.warn(geometry.place, 'only the first skin of a mesh is applied');
  if (/Dual|Blend/.test(textIn(skin.record, 'SkinningType'))) {
    report.warn(geometry.place, 'dual-quaternion skinning is done as linear skinning');
  }
  const { bones, bindings }: FbxSkin = { bones: [], bindings: new Bindings(pointCount) };
  for (const cluster of skin.sources('Deformer', 'Cluster')) {
    const [model] = cluster.sources('Model');
    const [points, weights] = [numbersIn(cluster.record, 'Indexes'), numbersIn(cluster.record, 'Weights')];
    if (!model || !points?.length || !weights) continue;
    const boneFromNode = numbersIn(cluster.record, 'Transform') ?? identity();
    if (boneFromNode.length !== 16 || !isSound(boneFromNode)) {
      throw report.fault(cluster.place, 'its Transform should be 16 finite numbers');
    }
    bones.push({ model, boneFromNode });
    for (let at = 0; at < points.length; at++) bindings.add(points[at], bones.length, weights[at]);
  }
  return bones.length > 0 ? { bones, bindings } : undefined;
}

/** One slider, in percent, which passes through its shapes in turn. */
export interface ShapeChannel {
  owner: FbxObject;
  property: string;
  shapes: FbxRecord[];
  /** Where each shape is reached. */
  percents: number[];
}

export function readChannels(geometry: FbxObject): ShapeChannel[] {
  const channels = geometry.sources('Deformer', 'BlendShape').flatMap((blend) => blend.sources('Deformer'));
  const newer = channels.map((owner): ShapeChannel => {
    const shapes = owner.sources('Geometry').map(({ record }) => record);
    const given = numbersIn(owner.record, 'FullWeights');
    // Blender stores a weight for each vertex there.
    const isRising = given?.length === shapes.length && given.every((value, at) => value > (given[at - 1] ?? 0));
    const percents = shapes.map((_, at) => (isRising ? given[at] : (100 * (at + 1)) / shapes.length));
    return { owner, property: 'DeformPercent', shapes, percents };
  });
  const older = children(geometry.record, 'Shape').map(
    (shape): ShapeChannel => ({ owner: geometry, property: String(shape.values[0]), shapes: [shape], percents: [100] }),
  );
  return [...newer, ...older].filter(({ shapes }) => shapes.length > 0);
}

/** The weight of each shape, with the slider at `percent`. */
export function shapeWeights({ percents }: ShapeChannel, percent: number): number[] {
  const reached = percents.findIndex((full) => percent <= full);
  const to = reached < 0 ? percents.length - 1 : reached;
  const start = percents[to - 1] ?? 0;
  const share = (percent - start) / (percents[to] - start);
  return percents.map((_, at) => (at === to ? share : at === to - 1 ? 1 - share : 0));
}

/** A shape lists only the points that it moves. It is spread over the vertices when a pose first needs it. */
export function targetOf(shape: FbxRecord, pointCount: number, vertexPoints: Uint32Array): MorphTarget {
  const spread = cached((name: string): Float32Array | undefined => {
    const [points = [], values] = [numbersIn(shape, 'Indexes'), numbersIn(shape, name)];
    if (!values?.some(Boolean)) return undefined;
    const entries = new Int32Array(pointCount).fill(-1);
    for (let entry = 0; entry < points.length; entry++) entries[points[entry]] = entry;
    return valuesAt({ values, stride: 3, ofCorner: entries }, vertexPoints, 3);
  });
  return {
    get positions() {
      return spread('Vertices');
    },
    get normals() {
      return spread('Normals');
    },
  };
}
