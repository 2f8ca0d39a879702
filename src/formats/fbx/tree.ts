// The models of a file as nodes, and their state at any moment.
import type { NodeState } from '../../scene/asset.ts';
import { column, determinant, invert, length, lookAt, multiply } from '../../scene/matrix.ts';
import type { Matrix4 } from '../../scene/scene.ts';
import { isSound } from '../shared/transforms.ts';
import { type ShapeChannel, shapeWeights } from './deformers.ts';
import type { FbxDocument, FbxObject } from './document.ts';
import { NODE_FROM_CAMERA, NODE_FROM_LAMP, readCamera, readLamp } from './optics.ts';
import { type Local, localOf, type Moment, spaceOf } from './transform.ts';

export interface Branch {
  model: FbxObject;
  /** The position of an earlier branch. */
  parent?: number;
  /** It is a level of detail other than the finest. */
  isCoarse: boolean;
  channels: ShapeChannel[];
}

/** A camera or a light. It gets a node of its own, which turns it to face the way that ours do. */
export interface Optic {
  branch: number;
  kind: 'Camera' | 'Light';
  attribute: FbxObject;
  /** The branch that it looks at. */
  target?: number;
}

/** Every model, each after its parent. */
export function readBranches({ objects, report }: FbxDocument): Branch[] {
  const models = objects.filter(({ kind }) => kind === 'Model');
  report.add('instances', models.length);
  const parents = new Map(models.flatMap((model) => model.sources('Model').map((below) => [below, model])));
  const branches = models.flatMap((model): Branch[] =>
    parents.has(model) ? [] : [{ model, isCoarse: false, channels: [] }],
  );
  const depths = branches.map(() => 1);
  for (const [index, { model }] of branches.entries()) {
    report.checkDepth(depths[index], model.place);
    for (const [order, below] of [...new Set(model.sources('Model'))].entries()) {
      if (parents.get(below) !== model) continue;
      branches.push({ model: below, parent: index, isCoarse: model.subkind === 'LodGroup' && order > 0, channels: [] });
      depths.push(depths[index] + 1);
    }
  }
  const reached = new Set(branches.map(({ model }) => model));
  const stranded = models.find((model) => !reached.has(model));
  if (stranded) throw report.fault(stranded.place, 'its parents form a cycle');
  return branches;
}

export function readOptics(branches: Branch[], indices: Map<FbxObject, number>): Optic[] {
  return branches.flatMap(({ model }, branch): Optic[] => {
    const kind = model.subkind;
    // The Producer cameras are the editor's own views.
    if ((kind !== 'Camera' && kind !== 'Light') || model.name.startsWith('Producer ')) return [];
    const target = model.inputs.find(({ property }) => property === 'LookAtProperty');
    return [
      {
        branch,
        kind,
        attribute: model.sources('NodeAttribute')[0] ?? model,
        target: target && indices.get(target.object),
      },
    ];
  });
}

/** The state of each branch, and then of each optic. */
export function statesAt(
  branches: Branch[],
  optics: Optic[],
  document: FbxDocument,
  momentOf: (object: FbxObject) => Moment,
): NodeState[] {
  const { report, isFromBlender } = document;
  const { up, unitMetres } = spaceOf(document);
  const locals: Local[] = [];
  const assetFromNode: Matrix4[] = [];
  const states = branches.map(({ model, parent, isCoarse, channels }, index): NodeState => {
    const moment = momentOf(model);
    locals[index] = localOf(moment, parent === undefined ? undefined : locals[parent]);
    const { parentFromNode } = locals[index];
    assetFromNode[index] = parent === undefined ? parentFromNode : multiply(assetFromNode[parent], parentFromNode);
    if (!isSound(assetFromNode[index])) throw report.fault(model.place, 'its transform is not finite');
    const weights = channels.flatMap((channel) =>
      shapeWeights(channel, momentOf(channel.owner).number(channel.property, 0)),
    );
    return { parentFromNode, weights, hidden: isCoarse || moment.number('Visibility', 1) === 0 };
  });
  const opticState = ({ branch, kind, attribute, target }: Optic): NodeState => {
    const [{ name }, matrix, moment] = [branches[branch].model, assetFromNode[branch], momentOf(attribute)];
    const position = column(matrix, 3);
    const aim = target === undefined ? undefined : lookAt(position, column(assetFromNode[target], 3), up);
    const unaimed = kind === 'Camera' ? NODE_FROM_CAMERA : NODE_FROM_LAMP;
    const parentFromNode = aim && determinant(aim) && determinant(matrix) ? multiply(invert(matrix), aim) : unaimed;
    if (kind === 'Camera') return { parentFromNode, camera: readCamera(moment, name, unitMetres, isFromBlender) };
    return { parentFromNode, lamp: readLamp(moment, name, length(position), unitMetres, isFromBlender) };
  };
  return [...states, ...optics.map(opticState)];
}
