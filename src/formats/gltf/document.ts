import { type Document, type GLTF, Logger, type Node, Property, WebIO } from '@gltf-transform/core';
import { InputError } from '../../platform/errors.ts';
import { loadDracoDecoder } from '../../platform/index.ts';
import type { Matrix4 } from '../../scene/scene.ts';
import type { ReadOptions } from '../reader.ts';
import { openContainer } from './container.ts';
import { EXTENSIONS, settleExtensions } from './extensions.ts';
import { separateFloats } from './interleaved.ts';
import { checkDeclaredCounts } from './limits.ts';
import { type ReadUri, readResources } from './resources.ts';
import { checkStructure, checkTopLevel } from './structure.ts';
import { validateJson } from './validate.ts';
import { keepScatter, takeScatter } from './volume-scatter.ts';

/** Node matrices as the file gave them. glTF-Transform keeps only a decomposition, which loses shear and zero scales. */
export const storedMatrices = new WeakMap<Node, Matrix4>();

const TRIANGLE_STRIP = 5;
const UNSIGNED_INT = 5125;

// Only a document's root listens to its parts, and only for those that come and go. Telling nobody of every change
// would be half the time that a file of many nodes takes to read.
const { dispatchEvent } = Property.prototype;
Property.prototype.dispatchEvent = function (event) {
  return event.type === 'change' ? this : dispatchEvent.call(this, event);
};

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

/** Draco gives a list of triangles with all its attributes, whatever the primitive says that it wants. */
function fitToDraco(json: GLTF.IGLTF): void {
  for (const mesh of json.meshes ?? []) mesh.primitives ??= [];
  for (const primitive of json.meshes?.flatMap((mesh) => mesh.primitives) ?? []) {
    const draco = primitive.extensions?.KHR_draco_mesh_compression as GLTF.IMeshPrimitive | undefined;
    if (!draco) continue;
    for (const name of Object.keys(draco.attributes))
      if (!Object.hasOwn(primitive.attributes ?? {}, name)) delete draco.attributes[name];
    if (primitive.mode === TRIANGLE_STRIP) primitive.mode = undefined;
    json.accessors ??= [];
    primitive.indices ??= json.accessors.push({ componentType: UNSIGNED_INT, type: 'SCALAR', count: 0 }) - 1;
  }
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
    checkTopLevel(json, file);
    settleExtensions(json, file, options.warn);
    checkStructure(json, file, options.warn);
    validateJson(json, file);
    checkDeclaredCounts(json, file, options.limits);
    fitToDraco(json);
    const scatter = takeScatter(json, file, options.warn);
    const [jsonDocument, decoders] = await Promise.all([
      readResources(container, file, readUri, options),
      loadDecoders(json.extensionsUsed),
    ]);
    separateFloats(jsonDocument);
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
