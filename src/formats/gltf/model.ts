import type { Document, Texture as GltfTexture, Property, Root } from '@gltf-transform/core';
import type { KHRMaterialsVariants } from '@gltf-transform/extensions';
import { InputError } from '../../platform/errors.ts';
import { createMaterial, type TextureImage } from '../../scene/material.ts';
import { findOutlines } from '../../scene/outline.ts';
import { loadTangentGenerator, tangentUvSet } from '../../scene/tangents.ts';
import type { Model, ReadOptions } from '../model.ts';
import { openTextureImage } from '../texture-image.ts';
import { readTracks, sampleTracks, type Track } from './animation.ts';
import { convertMaterial } from './materials.ts';
import { listMaterials, type MeshContext, type Part } from './meshes.ts';
import { createPoser } from './pose.ts';

async function openImage(texture: GltfTexture, file: string, options: ReadOptions): Promise<TextureImage | undefined> {
  const name = texture.getName() || texture.getURI() || 'an unnamed image';
  try {
    return await openTextureImage(texture.getImage() ?? new Uint8Array(0), {
      file,
      name,
      maxSize: options.maxTextureSize,
    });
  } catch (error) {
    if (!options.allowMissing || !(error instanceof InputError)) throw error;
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
  const knownOutlines = new Map<string, Set<Part>>();

  const model: Model = {
    variants: namesOf(variants),
    animations: namesOf(root.listAnimations()),
    cameras: cameraNodes.map((node, index) => node.getName() || node.getCamera()?.getName() || String(index)),
    scenes: namesOf(scenes),
    durationSeconds: (animation) =>
      tracksOf(animation).reduce((longest, { timesSeconds }) => Math.max(longest, timesSeconds.at(-1) ?? 0), 0),
    pose({ time = 0, animation, variant, gltfScene, gltfCamera } = {}) {
      const scene =
        gltfScene === undefined
          ? (root.getDefaultScene() ?? scenes[0])
          : scenes[choose(gltfScene, model.scenes, 'scene', file)];
      // Some people know a camera by the name of its lens rather than its node.
      const byLens = model.cameras.includes(String(gltfCamera))
        ? undefined
        : cameraNodes.find((node) => node.getCamera()?.getName() === gltfCamera);
      const choices = {
        roots: scene?.listChildren() ?? root.listNodes().filter((node) => !node.getParentNode()),
        variant: variant === undefined ? undefined : variants[choose(variant, model.variants, 'variant', file)],
        cameraNode:
          gltfCamera === undefined
            ? undefined
            : (byLens ?? cameraNodes[choose(gltfCamera, model.cameras, 'camera', file)]),
      };
      const poses = sampleTracks(tracksOf(animation), time);
      const key = `${scenes.indexOf(scene)} ${variant}`;
      let outlines = knownOutlines.get(key);
      if (!outlines) {
        // Shells are always sought in the first frame, so that they neither flicker nor depend on earlier calls.
        const first = poser({ ...choices, poses: sampleTracks(tracksOf(), 0), outlines: new Set() });
        const shells = findOutlines(first.scene);
        outlines = new Set(
          [...first.parts].flatMap(([mesh, parts]) => parts.filter((_, at) => shells.has(mesh.primitives[at]))),
        );
        knownOutlines.set(key, outlines);
        if (first.parts.size === 0) context.warn(`${file}: the scene has no triangles.`);
        if (outlines.size === 0 && (tracks.length === 0 || (time === 0 && animation === undefined))) return first.scene;
      }
      return poser({ ...choices, poses, outlines }).scene;
    },
  };
  return model;
}
