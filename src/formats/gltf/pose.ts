import type { Mesh as GltfMesh, Node, Root } from '@gltf-transform/core';
import type { Light, Variant, Visibility } from '@gltf-transform/extensions';
import { identity } from '../../scene/matrix.ts';
import type { Instance, Lamp, Matrix4, Mesh, Scene } from '../../scene/scene.ts';
import type { NodePose } from './animation.ts';
import { invalid } from './faults.ts';
import { MeshBuilder, type MeshContext, type Part } from './meshes.ts';
import { type Fail, invertible, placeCamera, placeCopies, placeJoints, placeLamp, worldMatrices } from './nodes.ts';

/** Everything that decides one pose. */
export interface Choices {
  roots: Node[];
  poses: Map<Node, NodePose>;
  variant?: Variant;
  /** Default: the first camera below the roots. */
  cameraNode?: Node;
  outlines: ReadonlySet<Part>;
}

export interface Posed {
  scene: Scene;
  /** What each mesh's primitives were made from. */
  parts: Map<Mesh, Part[]>;
}

/** The roots and all below them, less what KHR_node_visibility hides. */
function visibleNodes(roots: Node[]): Set<Node> {
  const isVisible = (node: Node): boolean => node.getExtension<Visibility>('KHR_node_visibility')?.getVisible() ?? true;
  const nodes = new Set(roots.filter(isVisible));
  for (const node of nodes) for (const child of node.listChildren()) if (isVisible(child)) nodes.add(child);
  return nodes;
}

/** Returns the function that poses a document. A mesh is read when a pose first shows it. */
export function createPoser(root: Root, context: MeshContext): (choices: Choices) => Posed {
  const { file, materials } = context;
  const nodes = root.listNodes();
  const allRoots = nodes.filter((node) => !node.getParentNode());
  const meshIndices = new Map(root.listMeshes().map((mesh, index) => [mesh, index]));
  const builders = new Map<GltfMesh, MeshBuilder>();
  const failAt =
    (node: Node): Fail =>
    (problem) =>
      invalid(file, `/nodes/${nodes.indexOf(node)}`, problem);

  return ({ roots, poses, variant, cameraNode, outlines }) => {
    // Joints and cameras may lie outside the chosen scene.
    const matrices = worldMatrices(allRoots, poses);
    const worldFrom = (node: Node): Matrix4 => matrices.get(node) ?? identity();
    const visible = visibleNodes(roots);
    const instances: Instance[] = [];
    const lamps: Lamp[] = [];
    const parts = new Map<Mesh, Part[]>();
    let firstCamera: Node | undefined;
    for (const [index, node] of nodes.entries()) {
      if (!visible.has(node)) continue;
      const fail = failAt(node);
      if (node.getCamera()) firstCamera ??= node;
      const light = node.getExtension<Light>('KHR_lights_punctual');
      const lamp = light && placeLamp(light, worldFrom(node), fail);
      if (lamp) lamps.push(lamp);

      const source = node.getMesh();
      if (!source) continue;
      const builder = builders.get(source) ?? new MeshBuilder(source, meshIndices.get(source) ?? 0, context);
      builders.set(source, builder);
      if (builder.parts.length === 0) continue;
      const skin = node.getSkin();
      const isBound = skin && builder.parts.some((part) => part.source.getAttribute('JOINTS_0'));
      const skinned = isBound ? placeJoints(skin, worldFrom, fail) : undefined;
      const weights = poses.get(node)?.weights ?? (node.getWeights().length ? node.getWeights() : source.getWeights());
      const mesh = builder.build(node, { weights, joints: skinned?.joints }, variant, outlines);
      parts.set(mesh, builder.parts);
      const name = node.getName() || `node ${index}`;
      for (const matrix of skinned ? [skinned.worldFromObject] : placeCopies(node, worldFrom(node), fail)) {
        const worldFromObject = invertible(matrix);
        if (worldFromObject) instances.push({ name, mesh, worldFromObject });
      }
    }

    if (parts.size === 0) context.warn(`${file}: the scene has no triangles.`);
    // A material keeps its index in every pose. Those not worn give way to the default, so their textures cost nothing.
    const worn = new Set([...parts.keys()].flatMap((mesh) => mesh.primitives.map(({ material }) => material)));
    const unworn = materials[context.materialIndex(null)];
    const viewer = cameraNode ?? firstCamera;
    const lens = viewer?.getCamera();
    const scene: Scene = {
      file,
      instances,
      lamps,
      materials: materials.map((material, index) => (worn.has(index) ? material : unworn)),
      camera: viewer && lens ? placeCamera(lens, worldFrom(viewer), failAt(viewer)) : undefined,
    };
    return { scene, parts };
  };
}
