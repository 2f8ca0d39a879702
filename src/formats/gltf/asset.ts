import type { Document, Texture as GltfTexture, Node, Root } from '@gltf-transform/core';
import type { KHRMaterialsVariants, Light, Visibility } from '@gltf-transform/extensions';
import { InputError } from '../../platform/errors.ts';
import type { Asset, AssetNode } from '../../scene/asset.ts';
import { checkLimit, LimitError } from '../../scene/limits.ts';
import { createMaterial, type Material, type TextureImage } from '../../scene/material.ts';
import type { ReadOptions } from '../reader.ts';
import { openTextureImage } from '../texture-image.ts';
import { readClip } from './animation.ts';
import { storedMatrices } from './document.ts';
import { invalid } from './faults.ts';
import { convertMaterial } from './materials.ts';
import { type MeshContext, meshOf } from './meshes.ts';
import { type Fail, readCamera, readCopies, readLamp, readSkin } from './nodes.ts';

async function openImage(texture: GltfTexture, file: string, options: ReadOptions): Promise<TextureImage | undefined> {
  const name = texture.getName() || texture.getURI() || 'an unnamed image';
  try {
    return await openTextureImage(texture.getImage() ?? new Uint8Array(0), {
      file,
      name,
      maxSize: options.maxTextureSize,
      limits: options.limits,
    });
  } catch (error) {
    if (!options.allowMissing || !(error instanceof InputError) || error instanceof LimitError) throw error;
    options.warn(`${file}: ${name}: ${error.fault.problem}. Rendering without this texture.`);
    return undefined;
  }
}

async function readMaterials(root: Root, file: string, options: ReadOptions): Promise<Material[]> {
  const images = new Map<GltfTexture, Promise<TextureImage | undefined>>();
  const imageOf = (texture: GltfTexture): Promise<TextureImage | undefined> => {
    const image = images.get(texture) ?? openImage(texture, file, options);
    images.set(texture, image);
    return image;
  };
  const converted = await Promise.all(root.listMaterials().map((source) => convertMaterial(source, imageOf)));
  const opened = (await Promise.all(images.values())).filter((image) => image !== undefined);
  const texelBytes = opened.reduce((sum, { width, height, bitDepth }) => sum + (width * height * bitDepth) / 2, 0);
  checkLimit('decompressedBytes', texelBytes, options.limits, { file, place: '/images' });
  return [...converted, createMaterial({ name: 'default' })];
}

const indicesOf = <Item>(items: Item[]): Map<Item, number> => new Map(items.map((item, index) => [item, index]));

function readNodes(root: Root, indices: Map<Node, number>, context: MeshContext): AssetNode[] {
  const meshes = new Map(root.listMeshes().map((mesh, index) => [mesh, meshOf(mesh, index, context)]));
  let cameraCount = 0;
  return root.listNodes().map((node, index): AssetNode => {
    const place = `/nodes/${index}`;
    const fail: Fail = (problem) => invalid(context.file, place, problem);
    const [parent, mesh, skin, camera] = [node.getParentNode(), node.getMesh(), node.getSkin(), node.getCamera()];
    const light = node.getExtension<Light>('KHR_lights_punctual');
    const isBound = mesh?.listPrimitives().some((primitive) => primitive.getAttribute('JOINTS_0'));
    // A camera answers to its own name as well as to its node's.
    const cameraNames = camera ? [node.getName(), camera.getName()].filter(Boolean) : [];
    if (camera && cameraNames.length === 0) cameraNames.push(String(cameraCount));
    if (camera) cameraCount++;
    return {
      name: node.getName() || `node ${index}`,
      place,
      parent: parent ? indices.get(parent) : undefined,
      translation: node.getTranslation(),
      rotation: node.getRotation(),
      scale: node.getScale(),
      parentFromNode: storedMatrices.get(node),
      hidden: node.getExtension<Visibility>('KHR_node_visibility')?.getVisible() === false,
      mesh: mesh ? meshes.get(mesh) : undefined,
      weights: node.getWeights().length > 0 ? node.getWeights() : mesh?.getWeights(),
      copies: mesh && !(skin && isBound) ? readCopies(node, fail) : undefined,
      skin: skin && isBound ? readSkin(skin, indices, fail) : undefined,
      lamp: light ? readLamp(light, fail) : undefined,
      camera: camera ? readCamera(camera, cameraNames, fail) : undefined,
    };
  });
}

/** The document is never changed. `file` names it in messages. */
export async function assetFromDocument(document: Document, file: string, options: ReadOptions): Promise<Asset> {
  const root = document.getRoot();
  const materials = await readMaterials(root, file, options);
  const [materialIndices, nodeIndices] = [indicesOf(root.listMaterials()), indicesOf(root.listNodes())];
  const extension = root.listExtensionsUsed().find(({ extensionName }) => extensionName === 'KHR_materials_variants');
  const variants = (extension as KHRMaterialsVariants | undefined)?.listVariants() ?? [];
  const warned = new Set<string>();
  const context: MeshContext = {
    file,
    variants,
    materialIndex: (source) => (source ? materialIndices.get(source) : undefined) ?? materials.length - 1,
    warn(message) {
      if (!warned.has(message)) options.warn(message);
      warned.add(message);
    },
  };
  const defaultScene = root.getDefaultScene();
  return {
    file,
    materials,
    nodes: readNodes(root, nodeIndices, context),
    clips: root.listAnimations().map((animation, index) => readClip(animation, index, nodeIndices, file)),
    variants: variants.map((variant, index) => variant.getName() || String(index)),
    scenes: root.listScenes().map((scene, index) => ({
      name: scene.getName() || String(index),
      roots: scene.listChildren().flatMap((node) => nodeIndices.get(node) ?? []),
    })),
    defaultScene: defaultScene ? root.listScenes().indexOf(defaultScene) : 0,
    mayHaveOutlines: true,
  };
}
