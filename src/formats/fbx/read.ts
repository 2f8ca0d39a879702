// Makes an asset of an FBX file.
import type { Asset, AssetNode, Clip, NodeState } from '../../scene/asset.ts';
import { identity, multiply } from '../../scene/matrix.ts';
import { sameItems } from '../../scene/same.ts';
import type { ReadOptions, SceneFiles } from '../reader.ts';
import { Report } from '../shared/report.ts';
import { isSound, translation } from '../shared/transforms.ts';
import { type FbxDocument, type FbxObject, readDocument } from './document.ts';
import { Meshes, type Shown } from './meshes.ts';
import { AREA_LIGHT } from './optics.ts';
import { momentOf, readTakes, spanOf, type Take } from './takes.ts';
import { inheritsApart, nodeFromGeometry, spaceOf } from './transform.ts';
import { type Branch, type Optic, readBranches, readOptics, statesAt } from './tree.ts';

function clipOf(take: Take, branches: Branch[], optics: Optic[], document: FbxDocument): Clip {
  const isDriven = (object: FbxObject): boolean => take.drivers.has(object);
  const isRescaled: boolean[] = [];
  const moves = branches.map(({ model, parent, channels }, index) => {
    const follows = parent !== undefined && isRescaled[parent] && inheritsApart(model);
    isRescaled[index] = follows || Boolean(take.drivers.get(model)?.has('Lcl Scaling'));
    return follows || isDriven(model) || channels.some(({ owner }) => isDriven(owner));
  });
  moves.push(...optics.map(({ attribute, target }) => isDriven(attribute) || target !== undefined));
  let latest: { seconds: number; states: NodeState[] } | undefined;
  const at = (seconds: number): NodeState[] => {
    if (latest?.seconds !== seconds) {
      latest = { seconds, states: statesAt(branches, optics, document, (object) => momentOf(object, take, seconds)) };
    }
    return latest.states;
  };
  const [startSeconds, endSeconds] = spanOf(take);
  const tracks = moves.flatMap((isMoved, node) =>
    isMoved ? { node, at: (seconds: number) => at(seconds)[node] } : [],
  );
  return { name: take.name, startSeconds, endSeconds, tracks };
}

function placeMesh(
  { mesh, origin, bones }: Shown,
  model: FbxObject,
  indices: Map<FbxObject, number>,
  report: Report,
): Partial<AssetNode> {
  const nodeFromMesh = multiply(nodeFromGeometry(model), translation(origin));
  if (!isSound(nodeFromMesh)) throw report.fault(model.place, 'its geometric transform is not finite');
  if (!bones) return { mesh, copies: sameItems(nodeFromMesh, identity()) ? undefined : [nodeFromMesh] };
  const joints = [model, ...bones.map((bone) => bone.model)].map((joint) => indices.get(joint) ?? 0);
  const jointFromRest = [nodeFromMesh, ...bones.map(({ boneFromNode }) => multiply(boneFromNode, nodeFromMesh))];
  return { mesh, skin: { joints, jointFromRest } };
}

function warnOfSkipped({ objects, report }: FbxDocument): void {
  for (const object of objects) {
    const { kind, subkind, place } = object;
    if (kind === 'Constraint') report.warn(place, 'constraints are not applied; bake the animation when exporting');
    if (subkind === 'VertexCacheDeformer') report.warn(place, 'vertex caches are not applied');
    if (subkind === 'Light' && object.number('LightType', 0) === AREA_LIGHT) {
      report.warn(place, 'an area light shines from its centre, since the file gives it no size');
    }
  }
}

export async function readFbx(files: SceneFiles, options: ReadOptions): Promise<Asset> {
  const report = new Report(files.name, options);
  const document = await readDocument(await files.read(), report);
  warnOfSkipped(document);
  const branches = readBranches(document);
  const indices = new Map(branches.map(({ model }, index) => [model, index]));
  const optics = readOptics(branches, indices);
  const meshes = new Meshes(document, files);
  const nodes: AssetNode[] = [];
  for (const branch of branches) {
    const { model, parent } = branch;
    const shown = await meshes.of(model);
    branch.channels = shown?.channels ?? [];
    const name = model.name || `node ${nodes.length}`;
    nodes.push({ name, place: model.place, parent, ...(shown && placeMesh(shown, model, indices, report)) });
  }
  for (const { branch } of optics) nodes.push({ name: nodes[branch].name, place: nodes[branch].place, parent: branch });
  const states = statesAt(branches, optics, document, (object) => object);
  return {
    file: files.name,
    nodes: nodes.map((node, index) => ({ ...node, ...states[index] })),
    materials: meshes.materials,
    worldFromAsset: spaceOf(document).worldFromAsset,
    clips: readTakes(document).map((take) => clipOf(take, branches, optics, document)),
    mayHaveOutlines: true,
  };
}
