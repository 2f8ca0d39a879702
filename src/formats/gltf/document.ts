import { type Document, Logger, type Node, WebIO } from '@gltf-transform/core';
import { InputError } from '../../platform/errors.ts';
import { loadDracoDecoder } from '../../platform/index.ts';
import type { Matrix4 } from '../../scene/scene.ts';
import type { ReadOptions } from '../model.ts';
import { openContainer } from './container.ts';
import { EXTENSIONS, settleExtensions } from './extensions.ts';
import { checkDeclaredCounts } from './limits.ts';
import { type ReadUri, readResources } from './resources.ts';
import { validateJson } from './validate.ts';
import { keepScatter, takeScatter } from './volume-scatter.ts';

/** Node matrices as the file gave them. glTF-Transform keeps only a decomposition, which loses shear and zero scales. */
export const storedMatrices = new WeakMap<Node, Matrix4>();

async function loadDecoders(extensionsUsed: string[] = []): Promise<Record<string, unknown>> {
  const decoders: Record<string, unknown> = {};
  if (extensionsUsed.includes('KHR_draco_mesh_compression')) decoders['draco3d.decoder'] = await loadDracoDecoder();
  if (extensionsUsed.includes('EXT_meshopt_compression')) {
    const { MeshoptDecoder } = await import('meshoptimizer/decoder');
    await MeshoptDecoder.ready;
    decoders['meshopt.decoder'] = MeshoptDecoder;
  }
  return decoders;
}

/** Checks and decompresses the bytes of a .gltf or .glb. Everything outside them comes through `readUri`. */
export async function readDocument(
  bytes: Uint8Array<ArrayBuffer>,
  file: string,
  readUri: ReadUri,
  options: ReadOptions,
): Promise<Document> {
  const container = openContainer(bytes, file);
  const { json } = container;
  try {
    settleExtensions(json, file, options.warn);
    validateJson(json, file);
    checkDeclaredCounts(json, file, options.limits);
    const scatter = takeScatter(json, file, options.warn);
    const [jsonDocument, decoders] = await Promise.all([
      readResources(container, file, readUri, options),
      loadDecoders(json.extensionsUsed),
    ]);
    // Later 2.x versions stay compatible, but glTF-Transform takes only this one.
    json.asset.version = '2.0';
    const io = new WebIO().setLogger(new Logger(Logger.Verbosity.SILENT));
    const document = await io.registerExtensions(EXTENSIONS).registerDependencies(decoders).readJSON(jsonDocument);
    for (const [index, node] of document.getRoot().listNodes().entries()) {
      const matrix = json.nodes?.[index].matrix;
      if (matrix) storedMatrices.set(node, matrix);
    }
    keepScatter(document, scatter);
    return document;
  } catch (cause) {
    if (cause instanceof InputError) throw cause;
    const problem = `the glTF is malformed (${(cause as Error).message})`;
    throw new InputError({ file, problem, remedy: 'Export the model again' }, { cause });
  }
}
