// UsdSkel: what blend shapes and a skeleton do to a mesh at one time.
import type { Influences } from '../../../scene/asset.ts';
import { compose, identity, multiply, vectorAt } from '../../../scene/matrix.ts';
import type { Matrix4 } from '../../../scene/scene.ts';
import type { Moment, Prim } from '../compose/prim.ts';
import { primAt } from '../compose/stage.ts';
import type { Numbers } from '../layer/layer.ts';
import { finiteFloats, flattened, type Primvar, readPrimvar } from './primvars.ts';
import { invalid, type Place, placeOf, type Reading, upFrom } from './reading.ts';
import { ancestorFromPrim, checkedMatrix, inverseOf } from './transforms.ts';

/** A blend shape or one of its in-betweens, at a weight. */
export interface Offsets {
  weight: number;
  points: Numbers;
  normals?: Numbers;
  /** Default: every point. */
  pointIndices?: Numbers;
}

export interface Skinning {
  jointIndices: Primvar;
  jointWeights: Primvar;
  jointsPerPoint: number;
  /** 16 for each of the mesh's joints. They take its points from rest to where they now lie in its own space. */
  matrices: number[];
}

export interface Deformation {
  offsets: Offsets[];
  skinning?: Skinning;
}

function inheritedTarget(place: Place, relationship: string, root: Prim): Prim | undefined {
  const owner = [...upFrom(place)].find(({ prim }) => prim.propertyNames(relationship).includes(relationship));
  return primAt(root, owner?.prim.targets(relationship)[0]);
}

const positionsOf = (names: string[] = []): Map<string, number> => new Map(names.map((name, at) => [name, at]));

function matrixAt(matrices: Numbers | undefined, index: number): Matrix4 | undefined {
  return matrices && 16 * index + 16 <= matrices.length ? matrices.subarray(16 * index, 16 * index + 16) : undefined;
}

/** By joint name. Joints that the animation leaves out stay at rest. */
function skeletonFromBind(skeleton: Moment, animation?: Moment): Map<string, Matrix4> {
  const [binds, rests] = [skeleton.numbers('bindTransforms'), skeleton.numbers('restTransforms')];
  const animated = positionsOf(animation?.texts('joints'));
  const [translations = [], rotations, scales = []] = ['translations', 'rotations', 'scales'].map((name) =>
    animation?.numbers(name),
  );
  const [skeletonFromJoint, result] = [new Map<string, Matrix4>(), new Map<string, Matrix4>()];
  for (const [joint, name] of (skeleton.texts('joints') ?? []).entries()) {
    const key = animated.get(name) ?? Infinity;
    const rotation = rotations?.subarray(4 * key, 4 * key + 4);
    const size = 3 * key < scales.length ? vectorAt(scales, key) : [1, 1, 1];
    const isAnimated = rotation?.length === 4 && 3 * key < translations.length;
    const local = isAnimated ? compose(vectorAt(translations, key), rotation, size) : matrixAt(rests, joint);
    const bind = matrixAt(binds, joint) ?? identity();
    let parent = name;
    do parent = parent.slice(0, Math.max(parent.lastIndexOf('/'), 0));
    while (parent && !skeletonFromJoint.has(parent));
    const own = local ? multiply(skeletonFromJoint.get(parent) ?? identity(), local) : bind;
    skeletonFromJoint.set(name, own);
    result.set(name, multiply(own, inverseOf(bind)));
  }
  return result;
}

function readSkinning(mesh: Place, skeleton: Place, time: Moment, animation?: Moment): Skinning | undefined {
  const [jointIndices, jointWeights, bind] = ['jointIndices', 'jointWeights', 'geomBindTransform'].map((name) =>
    readPrimvar(mesh, time, `skel:${name}`),
  );
  if (!jointIndices || !jointWeights) return undefined;
  const above = [...upFrom(mesh)];
  const shared = [...upFrom(skeleton)].find((place) => above.includes(place));
  const meshFromSkeleton = multiply(
    inverseOf(ancestorFromPrim(mesh, time, shared)),
    ancestorFromPrim(skeleton, time, shared),
  );
  const joints = skeletonFromBind(time.of(skeleton.prim), animation);
  const names = above.map(({ prim }) => time.of(prim).texts('skel:joints')).find(Boolean) ?? [...joints.keys()];
  const bindFromMesh = matrixAt(bind?.values, 0) ?? identity();
  const matrices = names.flatMap((name) => {
    const matrix = multiply(meshFromSkeleton, multiply(joints.get(name) ?? identity(), bindFromMesh));
    return Array.from(checkedMatrix(matrix, time.of(skeleton.prim)));
  });
  const elementSize = above.map(({ prim }) => prim.metadata('elementSize', jointIndices.name)).find(Boolean);
  return names.length > 0
    ? { jointIndices, jointWeights, jointsPerPoint: Number(elementSize ?? 1), matrices }
    : undefined;
}

/** The two shapes whose weights lie on either side of `weight` share it. The mesh at rest is the shape at 0. */
function offsetsAt(shape: Moment, weight: number): Offsets[] {
  const { prim } = shape;
  const inBetweens = prim.propertyNames('inbetweens:').filter((name) => !name.endsWith(':normalOffsets'));
  const stops = [
    { at: 0, points: '', normals: '' },
    { at: 1, points: 'offsets', normals: 'normalOffsets' },
    ...inBetweens.map((name) => ({
      at: Number(prim.metadata('weight', name)),
      points: name,
      normals: `${name}:normalOffsets`,
    })),
  ]
    .filter(({ at }, index, all) => Number.isFinite(at) && all.findIndex((other) => other.at === at) === index)
    .sort((a, b) => a.at - b.at);
  const upper = Math.min(Math.max(stops.findLastIndex(({ at }) => at <= weight) + 1, 1), stops.length - 1);
  const share = (weight - stops[upper - 1].at) / (stops[upper].at - stops[upper - 1].at);
  return [1 - share, share].flatMap((own, side) => {
    const stop = stops[upper - 1 + side];
    const points = shape.numbers(stop.points);
    return points && own
      ? [{ weight: own, points, normals: shape.numbers(stop.normals), pointIndices: shape.numbers('pointIndices') }]
      : [];
  });
}

export function readDeformation(mesh: Place, time: Moment, { root }: Reading): Deformation {
  const isUnderRoot = [...upFrom(mesh)].some(({ prim }) => prim.typeName === 'SkelRoot');
  const skeletonPrim = isUnderRoot && inheritedTarget(mesh, 'skel:skeleton', root);
  if (!skeletonPrim) return { offsets: [] };
  const skeleton = placeOf(skeletonPrim, mesh);
  const source = inheritedTarget(skeleton, 'skel:animationSource', root);
  const animation = source && time.of(source);
  const [channels, weights] = [positionsOf(animation?.texts('blendShapes')), animation?.numbers('blendShapeWeights')];
  const targets = mesh.prim.targets('skel:blendShapeTargets');
  const offsets = (time.of(mesh.prim).texts('skel:blendShapes') ?? []).flatMap((name, at) => {
    const [shape, weight] = [primAt(root, targets[at]), weights?.[channels.get(name) ?? -1]];
    return shape && weight ? offsetsAt(time.of(shape), weight) : [];
  });
  return { offsets, skinning: readSkinning(mesh, skeleton, time, animation) };
}

/** Adds the shapes' offsets to vectors that are given for each point. */
export function displaced(rest: Float32Array, shapes: Offsets[], kind: 'points' | 'normals'): Float32Array {
  if (!shapes.some((shape) => shape[kind])) return rest;
  const moved = rest.slice();
  for (const { weight, pointIndices, [kind]: offsets = [] } of shapes) {
    for (let at = 0; 3 * at + 2 < offsets.length; at++) {
      const to = 3 * (pointIndices ? pointIndices[at] : at);
      for (let axis = 0; axis < 3; axis++) moved[to + axis] += weight * offsets[3 * at + axis];
    }
  }
  return finiteFloats(moved);
}

/** For vertices that lie at `points`, or else for the mesh's own `pointCount` points. */
export function influencesOf(skinning: Skinning, mesh: Prim, pointCount: number, points?: Uint32Array): Influences {
  const { jointIndices, jointWeights, jointsPerPoint: size } = skinning;
  const [joints, weights] = [jointIndices, jointWeights].map((primvar) => {
    const values = flattened(primvar, 1);
    const stride = primvar.interpolation === 'constant' ? 0 : size;
    if (!(Number.isInteger(size) && size > 0 && values.length >= Math.max(size, stride * pointCount))) {
      throw invalid(
        mesh,
        `${primvar.name} has ${values.length} values, too few for ${pointCount} points with ${size} each`,
      );
    }
    return new Float32Array(size * (points?.length ?? pointCount)).map((_, at) => {
      const vertex = Math.floor(at / size);
      return values[stride * (points ? points[vertex] : vertex) + (at % size)];
    });
  });
  return { joints, weights, place: mesh.path };
}
