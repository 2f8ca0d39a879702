// Hides and recolours the nodes of a scene's tree, in a job's `instances`.
import type { PictureSettings, SceneInfo } from 'splitray';
import { nodeNamesOf } from '../api/internal-browser.ts';

type Tree = SceneInfo['tree'];
type Instances = PictureSettings['instances'];
type Edit = NonNullable<Instances>[string];

const namesOfTrees = new WeakMap<Tree, ReturnType<typeof nodeNamesOf>>();

function nodesNamed(tree: Tree, key: string): number[] {
  const names = namesOfTrees.get(tree) ?? nodeNamesOf(tree);
  namesOfTrees.set(tree, names);
  try {
    return names.find(key, 'instances');
  } catch {
    // The renderer reports a name that matches nothing.
    return [];
  }
}

/** By position in the tree. As in a job, a node takes the last word on itself or on any above it. */
export function hiddenNodes(tree: Tree, instances: Instances = {}): boolean[] {
  const edits = Object.entries(instances).filter(([, { visible }]) => visible !== undefined);
  const lastWords = new Int32Array(tree.length).fill(-1);
  for (const [turn, [key]] of edits.entries()) for (const node of nodesNamed(tree, key)) lastWords[node] = turn;
  return tree.map(({ parent }, node) => {
    if (parent !== undefined) lastWords[node] = Math.max(lastWords[node], lastWords[parent]);
    return edits[lastWords[node]]?.[1].visible === false;
  });
}

const isEmpty = (fields: object): boolean => Object.values(fields).every((value) => value === undefined);

/** Leaves out what says nothing, so that the job stays short. */
function withEdit(instances: Instances, path: string, change: Edit, goesLast: boolean): Instances {
  const edit = { ...instances?.[path], ...change };
  const edited = { ...instances };
  if (goesLast || isEmpty(edit)) delete edited[path];
  if (!isEmpty(edit)) edited[path] = edit;
  return isEmpty(edited) ? undefined : edited;
}

export function withVisibility(tree: Tree, instances: Instances, node: number, visible: boolean): Instances {
  const { path } = tree[node];
  // Moving a key to the end would put its colour over those of the nodes below it, so that is the last resort.
  const gentle = withEdit(instances, path, { visible: visible ? undefined : false }, false);
  return hiddenNodes(tree, gentle)[node] === !visible ? gentle : withEdit(instances, path, { visible }, true);
}

/** With no colour, it has its own again. */
export function withTint(tree: Tree, instances: Instances, node: number, tint: string | undefined): Instances {
  const { path } = tree[node];
  const material = { ...instances?.[path]?.material, tint };
  return withEdit(instances, path, { material: isEmpty(material) ? undefined : material }, tint !== undefined);
}
