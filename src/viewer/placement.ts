// Where a model that is added goes.
import { createRenderer, type LoadOptions, type ObjectPlacement, type SceneInfo, type SceneSource } from 'splitray';
import { subtract, type Vec3 } from '../api/internal-browser.ts';

type Bounds = NonNullable<SceneInfo['bounds']>;

/** A model that is this many times the scene's size, or as many times smaller, is taken to have other units. */
const MISFIT = 30;
/** Shares of the scene's longest side. */
const MISFIT_SIZE = 0.5;
const GAP = 0.05;

const longestSide = ({ min, max }: Bounds): number => Math.max(...subtract(max, min));
const rounded = (value: number, digits: number): number => Number(value.toPrecision(digits));

/** In a renderer of its own, since what is added to the viewer's cannot be moved. */
export async function boundsOfModel(source: SceneSource, reading?: LoadOptions): Promise<SceneInfo['bounds']> {
  const renderer = await createRenderer({ device: 'cpu', threads: 1 });
  try {
    return (await renderer.load(source, reading)).bounds;
  } finally {
    await renderer.dispose();
  }
}

/** On the node at the path `on`, or else to the right of the scene and level with its foot. */
export function placementOf(own: Bounds | undefined, scene: Bounds | undefined, on?: string): ObjectPlacement {
  if (!own || !scene) return {};
  const ratio = longestSide(own) / longestSide(scene);
  const isMisfit = Math.abs(Math.log(ratio)) > Math.log(MISFIT) && Number.isFinite(Math.log(ratio));
  const scale = isMisfit ? rounded(MISFIT_SIZE / ratio, 2) : undefined;
  if (on !== undefined) return { scale, on };
  const middle = ({ min, max }: Bounds): number => (min[2] + max[2]) / 2;
  const from = [own.min[0], own.min[1], middle(own)];
  const to = [scene.max[0] + GAP * longestSide(scene), scene.min[1], middle(scene)];
  return { scale, position: to.map((at, axis) => rounded(at - (scale ?? 1) * from[axis], 6)) as Vec3 };
}

/** The file's name without its ending, with a number if the tree has such a root, so that a path tells them apart. */
export function freeName(fileName: string, tree: SceneInfo['tree']): string {
  const stem = fileName.replace(/(\.\w+)?(\.gz)?$/i, '') || 'model';
  const paths = new Set(tree.map(({ path }) => path));
  let name = stem;
  for (let count = 2; paths.has(`/${name}`); count++) name = `${stem} ${count}`;
  return name;
}
