import type { Document, Scene as GltfScene, Texture as GltfTexture, Node, Property, Root } from '@gltf-transform/core';
import type { KHRMaterialsVariants } from '@gltf-transform/extensions';
import { InputError } from '../../platform/errors.ts';
import { checkLimit, LimitError } from '../../scene/limits.ts';
import { createMaterial, type TextureImage } from '../../scene/material.ts';
import { findOutlines } from '../../scene/outline.ts';
import { loadTangentGenerator, tangentUvSet } from '../../scene/tangents.ts';
import type { Model, ReadOptions } from '../model.ts';
import { openTextureImage } from '../texture-image.ts';
import { readTracks, sampleTracks, type Track } from './animation.ts';
import { convertMaterial } from './materials.ts';
import { listMaterials, type MeshContext, type Part } from './meshes.ts';
import { type Choices, createPoser, type Posed } from './pose.ts';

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

async function readMaterials(root: Root, file: string, options: ReadOptions): Promise<MeshContext> {
  const images = new Map<GltfTexture, Promise<TextureImage | undefined>>();
  const imageOf = (texture: GltfTexture): Promise<TextureImage | undefined> => {
    const image = images.get(texture) ?? openImage(texture, file, options);
    images.set(texture, image);
    return image;
  };
  const sources = root.listMaterials();
  const indices = new Map(sources.map((source, index) => [source, index]));
  const converted = await Promise.all(sources.map((source) => convertMaterial(source, imageOf)));
  const opened = (await Promise.all(images.values())).filter((image) => image !== undefined);
  const texelBytes = opened.reduce((sum, { width, height, bitDepth }) => sum + (width * height * bitDepth) / 2, 0);
  checkLimit('decompressedBytes', texelBytes, options.limits, { file, place: '/images' });
  const warned = new Set<string>();
  const context: MeshContext = {
    file,
    materials: [...converted, createMaterial({ name: 'default' })],
    materialIndex: (source) => (source ? indices.get(source) : undefined) ?? sources.length,
    warn(message) {
      if (!warned.has(message)) options.warn(message);
      warned.add(message);
    },
  };
  const needsTangents = root
    .listMeshes()
    .flatMap((mesh) => mesh.listPrimitives())
    .filter((primitive) => !primitive.getAttribute('TANGENT') || !primitive.getAttribute('NORMAL'))
    .flatMap(listMaterials)
    .some((source) => tangentUvSet(context.materials[context.materialIndex(source)]) !== undefined);
  if (needsTangents) context.addTangents = await loadTangentGenerator();
  return context;
}

function namesOf(properties: Property[]): string[] {
  return properties.map((property, index) => property.getName() || String(index));
}

/** Finds a choice by its name, or else by its position. */
function choose(choice: string | number, names: string[], kind: string, file: string): number {
  const named = typeof choice === 'string' ? names.indexOf(choice) : -1;
  if (named >= 0) return named;
  if (/^\d+$/.test(String(choice)) && Number(choice) < names.length) return Number(choice);
  const remedy = names.length
    ? `Choose one of ${names.map((name) => `"${name}"`).join(', ')}`
    : `The file has no ${kind}s`;
  throw new InputError({ file, problem: `there is no ${kind} "${choice}"`, remedy });
}

function findShells({ scene, parts }: Posed): Set<Part> {
  const outlines = findOutlines(scene);
  return new Set([...parts].flatMap(([mesh, list]) => list.filter((_, index) => outlines.has(mesh.primitives[index]))));
}

/** The document is read as poses need it, and never changed. `file` names it in messages. */
export async function modelFromDocument(document: Document, file: string, options: ReadOptions): Promise<Model> {
  const root = document.getRoot();
  const context = await readMaterials(root, file, options);
  const poser = createPoser(root, context);
  const scenes = root.listScenes();
  const cameraNodes = root.listNodes().filter((node) => node.getCamera());
  const variantExtension = root
    .listExtensionsUsed()
    .find(({ extensionName }) => extensionName === 'KHR_materials_variants');
  const variants = (variantExtension as KHRMaterialsVariants | undefined)?.listVariants() ?? [];
  const tracks = root.listAnimations().map((animation, index) => readTracks(animation, file, `/animations/${index}`));
  const tracksOf = (animation?: string): Track[] =>
    animation === undefined ? tracks.flat() : tracks[choose(animation, model.animations, 'animation', file)];
  const chooseScene = (choice?: string | number): GltfScene =>
    choice === undefined ? (root.getDefaultScene() ?? scenes[0]) : scenes[choose(choice, model.scenes, 'scene', file)];
  // A camera answers to its own name as well as to its node's.
  const chooseCamera = (choice: string | number): Node =>
    cameraNodes.find((node) => node.getName() === choice) ??
    cameraNodes.find((node) => node.getCamera()?.getName() === choice) ??
    cameraNodes[choose(choice, model.cameras, 'camera', file)];
  const knownShells = new Map<string, Set<Part>>();

  const model: Model = {
    variants: namesOf(variants),
    animations: namesOf(root.listAnimations()),
    cameras: cameraNodes.map((node, index) => node.getName() || node.getCamera()?.getName() || String(index)),
    scenes: namesOf(scenes),
    durationSeconds: (animation) =>
      tracksOf(animation).reduce((longest, { timesSeconds }) => Math.max(longest, timesSeconds.at(-1) ?? 0), 0),
    pose({ time = 0, animation, variant, gltfScene, gltfCamera, outlines = true } = {}) {
      const scene = chooseScene(gltfScene);
      const choices: Choices = {
        roots: scene?.listChildren() ?? root.listNodes().filter((node) => !node.getParentNode()),
        poses: sampleTracks(tracksOf(animation), time),
        variant: variant === undefined ? undefined : variants[choose(variant, model.variants, 'variant', file)],
        cameraNode: gltfCamera === undefined ? undefined : chooseCamera(gltfCamera),
        outlines: new Set(),
      };
      if (!outlines) return poser(choices).scene;
      const key = `${scenes.indexOf(scene)} ${variant}`;
      let shells = knownShells.get(key);
      if (!shells) {
        // Shells are always sought in the first frame, so that they neither flicker nor depend on earlier calls.
        const first = poser({ ...choices, poses: sampleTracks(tracksOf(), 0) });
        shells = findShells(first);
        knownShells.set(key, shells);
        if (shells.size === 0 && time === 0 && animation === undefined) return first.scene;
      }
      return poser({ ...choices, outlines: shells }).scene;
    },
  };
  return model;
}
