import {
  BufferUtils,
  type Document,
  Extension,
  type GLTF,
  Logger,
  PropertyType,
  WebIO,
  type WriterContext,
} from '@gltf-transform/core';
import { InputError } from '../platform/errors.ts';
import type { FileSet } from '../session/renderer-types.ts';

/** A Document holds its meshes decoded, and writing these would encode them again. */
const COMPRESSIONS = /_(draco_mesh|meshopt)_compression$/;

/**
 * Writes each accessor's array as it is. The Document comes from the app's copy of glTF-Transform, and the writer in
 * ours lays out only accessors of its own class.
 */
class PlainAccessors extends Extension {
  static override readonly EXTENSION_NAME = 'SPLITRAY_plain_accessors';
  override readonly extensionName = PlainAccessors.EXTENSION_NAME;
  override readonly prewriteTypes = [PropertyType.ACCESSOR];
  readonly #arrays = new Map<GLTF.IAccessor, Uint8Array<ArrayBuffer>>();

  read(): this {
    return this;
  }

  override prewrite(context: WriterContext): this {
    const root = this.document.getRoot();
    for (const accessor of root.listAccessors()) {
      context.accessorIndexMap.set(accessor, this.#arrays.size);
      const bytes = BufferUtils.toView(accessor.getArray() ?? new Uint8Array());
      this.#arrays.set(context.createAccessorDef(accessor), BufferUtils.pad(bytes) as Uint8Array<ArrayBuffer>);
    }
    context.jsonDoc.json.accessors = [...this.#arrays.keys()];
    const [buffer] = root.listBuffers();
    if (buffer) context.otherBufferViews.set(buffer, [...this.#arrays.values()]);
    return this;
  }

  write({ jsonDoc: { json }, otherBufferViewsIndexMap }: WriterContext): this {
    for (const [accessor, bytes] of this.#arrays) accessor.bufferView = otherBufferViewsIndexMap.get(bytes);
    json.buffers = json.buffers?.filter(({ byteLength }) => byteLength);
    json.extensionsUsed = json.extensionsUsed?.filter((name) => name !== this.extensionName);
    return this;
  }
}

/** A Document cannot be posted to a worker, but its files can. */
export async function filesOfDocument(document: Document): Promise<FileSet> {
  const plain = document.createExtension(PlainAccessors);
  const extensions = document
    .getRoot()
    .listExtensionsUsed()
    .filter(({ extensionName }) => !COMPRESSIONS.test(extensionName))
    .map((extension) => extension.constructor as typeof Extension);
  const io = new WebIO().setLogger(new Logger(Logger.Verbosity.SILENT)).registerExtensions(extensions);
  // The writing is done by the time this returns, so the app never sees the extension.
  const written = io.writeJSON(document);
  plain.dispose();
  const { json, resources } = await written.catch((cause: Error) => {
    throw new InputError({ file: 'the document', problem: `it cannot be written (${cause.message})` }, { cause });
  });
  const text = new TextEncoder().encode(JSON.stringify(json));
  return { files: { ...resources, 'the document': text }, main: 'the document' };
}
