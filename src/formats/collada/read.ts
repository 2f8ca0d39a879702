// Makes an asset of a COLLADA file: its visual scene, with every instance unfolded.
import type { Asset, AssetNode, Clip, Skin, Track } from '../../scene/asset.ts';
import { column, fromColumns, identity, length, multiply } from '../../scene/matrix.ts';
import { parentsFirst, worldMatrices } from '../../scene/pose/nodes.ts';
import type { Matrix4 } from '../../scene/scene.ts';
import type { ReadOptions, SceneFiles } from '../reader.ts';
import { expand } from '../shared/expand.ts';
import { quoted } from '../shared/numbers.ts';
import { cached, Report } from '../shared/report.ts';
import { scaling, translation } from '../shared/transforms.ts';
import { Y_UP_FROM_Z_UP } from '../shared/upright.ts';
import { childOf, childrenOf, localName, type XmlElement } from '../shared/xml.ts';
import { type Channel, type ColladaClip, readClips } from './animation.ts';
import type { ColladaMorph, ColladaSkin } from './controllers.ts';
import { ColladaDocument, nameOf, subtree } from './document.ts';
import { Meshes, type Shown } from './meshes.ts';
import { parentFromNode, readCamera, readLamp, transformsOf } from './nodes.ts';

const UPRIGHT = new Map([
  ['Z_UP', Y_UP_FROM_Z_UP],
  ['X_UP', fromColumns([0, 1, 0], [-1, 0, 0], [0, 0, 1], [0, 0, 0])],
]);

const instancesIn = (node: XmlElement): XmlElement[] =>
  childrenOf(node).filter((one) => /^instance_(geometry|controller|camera|light)$/.test(localName(one)));

/** A node carries its first instance itself, and the others hang below it. */
function unfold(document: ColladaDocument): { item: XmlElement; parent?: number }[] {
  const chosen = document.follow(childOf(document.root, 'scene', 'instance_visual_scene'), 'url', 'visual_scene');
  const scene = chosen ?? document.library('visual_scene')[0];
  if (!scene) throw document.report.fault(undefined, 'it has no visual scene');
  const below = (node: XmlElement): XmlElement[] => [
    ...childrenOf(node, 'node'),
    ...childrenOf(node, 'instance_node').flatMap((instance) => document.follow(instance, 'url', 'node') ?? []),
    ...instancesIn(node).slice(1),
  ];
  return expand(childrenOf(scene, 'node'), below, document.placeOf, document.report);
}

/** A joint is named by its sid below one of the instance's skeletons, or else by any id, sid or name in the scene. */
function jointFinder(
  elements: XmlElement[],
  document: ColladaDocument,
): (instance: XmlElement) => (name: string) => number | undefined {
  const indices = new Map(elements.map((element, index) => [element, index] as const).reverse());
  const byAttributes = (some: XmlElement[], keys: string[]): Map<string, number | undefined> =>
    new Map(
      keys
        .flatMap((key) =>
          some.filter((one) => indices.has(one)).map((one) => [one.attributes[key], indices.get(one)] as const),
        )
        .reverse(),
    );
  const anywhere = byAttributes([...indices.keys()], ['id', 'sid', 'name']);
  return (instance) => {
    const roots = childrenOf(instance, 'skeleton').map(({ text }) => document.find(text, 'node'));
    const near = byAttributes([...new Set(roots)].flatMap(subtree), ['sid']);
    return (name) => near.get(name) ?? anywhere.get(name);
  };
}

function skinOf(
  { jointNames, jointFromMesh }: ColladaSkin,
  node: number,
  meshFromRest: Matrix4,
  find: (name: string) => number | undefined,
  report: Report,
): Skin {
  const found = [node, ...jointNames.map(find)];
  const lost = jointNames.find((_, at) => found[at + 1] === undefined);
  if (lost) report.warn(undefined, `the scene has no joint ${quoted(lost)}, so its vertices stay at rest`);
  return {
    joints: found.map((joint) => joint ?? node),
    jointFromRest: found.map((joint, at) => multiply(jointFromMesh[joint === undefined ? 0 : at], meshFromRest)),
  };
}

function clipOf(
  { channels, ...span }: ColladaClip,
  elements: XmlElement[],
  morphs: Map<number, ColladaMorph>,
  document: ColladaDocument,
): Clip {
  const byTarget = new Map<string, Channel[]>();
  for (const channel of channels)
    if (!byTarget.get(channel.target)?.push(channel)) byTarget.set(channel.target, [channel]);
  const unused = new Set(byTarget.keys());
  const driving = (target: string): Channel[] => {
    unused.delete(target);
    return byTarget.get(target) ?? [];
  };
  const tracks: Track[] = [];
  for (const [node, element] of elements.entries()) {
    const of = (transform: XmlElement): Channel[] => driving(`${element.attributes.id}/${transform.attributes.sid}`);
    const matrixAt = (seconds: number): Matrix4 =>
      parentFromNode(element, document, (transform, values) => {
        for (const channel of of(transform)) channel.apply(values, seconds);
      });
    if (transformsOf(element).flatMap(of).length > 0)
      tracks.push({ node, at: (seconds) => ({ parentFromNode: matrixAt(seconds) }) });
  }
  for (const [node, { weightsId, weights: rest }] of morphs) {
    const own = driving(weightsId);
    const at: Track['at'] = (seconds) => {
      const weights = [...rest];
      for (const channel of own) channel.apply(weights, seconds);
      return { weights };
    };
    if (own.length > 0) tracks.push({ node, at });
  }
  const [first] = unused;
  if (first) document.report.warn(`channel ${quoted(first)}`, 'only transforms and morph weights are animated');
  return { ...span, tracks };
}

export async function readCollada(files: SceneFiles, options: ReadOptions): Promise<Asset> {
  const report = new Report(files.name, options);
  const document = new ColladaDocument(await files.read(), report);
  const about = childOf(document.root, 'asset');
  const unitMetres = Number(childOf(about, 'unit')?.attributes.meter?.replace(',', '.') ?? 1);
  if (!(unitMetres > 0 && unitMetres < 1e20)) throw report.fault('unit', 'it should be a positive number of metres');

  const tree = unfold(document);
  const elements = tree.map(({ item }) => item);
  const matrixOf = cached((element: XmlElement) => parentFromNode(element, document));
  const nodes: AssetNode[] = [];
  for (const { item, parent } of tree) {
    const name =
      nameOf(item) ||
      (localName(item) !== 'node' && parent !== undefined ? nodes[parent].name : `node ${nodes.length}`);
    nodes.push({ name, parent, parentFromNode: matrixOf(item) });
  }

  const meshes = new Meshes(document, files);
  const shownBy = cached((instance: XmlElement): Promise<Shown | undefined> => meshes.of(instance));
  const instanceOf = cached((element: XmlElement) =>
    localName(element) === 'node' ? instancesIn(element).at(0) : element,
  );
  const morphs = new Map<number, ColladaMorph>();
  let jointsOf: ReturnType<typeof jointFinder> | undefined;
  let assetFromNode: Matrix4[] | undefined;
  for (const [index, node] of nodes.entries()) {
    const instance = instanceOf(elements[index]);
    const kind = instance && localName(instance).replace('instance_', '');
    if (kind === 'camera' || kind === 'light') {
      const source = document.follow(instance, 'url', kind);
      assetFromNode ??= worldMatrices(nodes, parentsFirst(nodes), undefined);
      if (source && kind === 'camera') node.camera = readCamera(source, node.name, unitMetres);
      else if (source) node.lamp = readLamp(source, length(column(assetFromNode[index], 3)), unitMetres, document);
      continue;
    }
    const shown = instance && (await shownBy(instance));
    if (!instance || !shown) continue;
    const { mesh, origin, skin, morph } = shown;
    Object.assign(node, { mesh, weights: morph?.weights });
    if (morph) morphs.set(index, morph);
    if (skin) {
      jointsOf ??= jointFinder(elements, document);
      node.skin = skinOf(skin, index, translation(origin), jointsOf(instance), report);
    } else if (origin.some(Boolean)) node.copies = [translation(origin)];
  }
  const upright = UPRIGHT.get(childOf(about, 'up_axis')?.text.trim() ?? '') ?? identity();
  return {
    file: files.name,
    nodes,
    materials: meshes.materials,
    worldFromAsset: multiply(upright, scaling([unitMetres, unitMetres, unitMetres])),
    clips: readClips(document).map((clip) => clipOf(clip, elements, morphs, document)),
  };
}
