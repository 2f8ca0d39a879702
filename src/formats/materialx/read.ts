// Reads the materials of a MaterialX document.
import type { Asset } from '../../scene/asset.ts';
import type { Material } from '../../scene/material.ts';
import type { ReadOptions, SceneFiles } from '../reader.ts';
import { Images } from '../shared/images.ts';
import { quoted } from '../shared/numbers.ts';
import { type Element, fail, readDocument } from './document.ts';
import { Expander } from './expand.ts';
import { materialFromNetwork, type NetworkNode } from './network.ts';
import { previewOf } from './preview.ts';

/** Its materials; or without any, its surface shaders; or without any, its outputs. */
function looksIn(document: Element): Element[] {
  const { children } = document;
  const nodes = children.filter(({ category }) => !/^(nodedef|output|input)$/.test(category));
  const graphs = children.filter(({ category, attributes }) => category === 'nodegraph' && !attributes.nodedef);
  const outputs = [document, ...graphs].flatMap((holder) =>
    holder.children.filter(({ category }) => category === 'output'),
  );
  const ranks = ['material', 'surfaceshader'].map((type) =>
    [...nodes, ...outputs].filter(({ attributes }) => attributes.type === type),
  );
  return (
    [...ranks, outputs].find((rank) => rank.length > 0) ??
    fail(document, 'it has no material', 'Add a surfacematerial node')
  );
}

async function materialOf(
  document: Element,
  name: string | undefined,
  files: SceneFiles,
  options: ReadOptions,
): Promise<Material> {
  const looks = looksIn(document);
  const look =
    looks.find((other) => other.name === (name ?? other.name)) ??
    fail(
      document,
      `it has no material ${quoted(name ?? '')}`,
      `Use one of ${looks.map((other) => quoted(other.name)).join(', ')}`,
    );
  const source = new Expander(document).expand(look);
  const root: NetworkNode = source.node ?? {
    name: look.name,
    category: 'dot',
    type: source.type,
    inputs: { in: source },
    where: look.where,
  };
  return { ...(await materialFromNetwork(root, new Images(files, options), options, source.output)), name: look.name };
}

/** The material called `name`, or the first, of the document at `path`, or of the one that `files` is. */
export async function readMaterialX(
  files: SceneFiles,
  options: ReadOptions,
  path?: string,
  name?: string,
): Promise<Material> {
  const document = await readDocument(files, path);
  const [first, ...others] = looksIn(document);
  if (name === undefined && others.length > 0) {
    options.warn(
      `${first.where().file}: it has ${others.length + 1} materials, and the first, ${quoted(first.name)}, is used.`,
    );
  }
  return materialOf(document, name, files, options);
}

/** The document as a model: the preview object in its first material. The others are variants. */
export async function readPreview(files: SceneFiles, options: ReadOptions): Promise<Asset> {
  const document = await readDocument(files);
  const variants = looksIn(document).map(({ name }) => name);
  const readVariant = async (name?: string): Promise<Asset> => ({
    ...previewOf(files.name, await materialOf(document, name, files, options)),
    ...(variants.length > 1 && { variants, readVariant }),
  });
  return readVariant();
}

export async function materialNamesIn(files: SceneFiles, path?: string): Promise<string[]> {
  return looksIn(await readDocument(files, path)).map(({ name }) => name);
}
