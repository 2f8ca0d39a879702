import { Accessor, type Document, type Extension, Logger, type Property, WebIO } from '@gltf-transform/core';
import { InputError } from '../platform/errors.ts';
import type { FileSet } from '../session/renderer-types.ts';

/** A Document holds its meshes decoded, and writing these would encode them again. */
const COMPRESSIONS = /_(draco_mesh|meshopt)_compression$/;

// The Document comes from the app's copy of glTF-Transform. The writer in ours would pass over its accessors.
Object.defineProperty(Accessor, Symbol.hasInstance, {
  value: (property: Property) => property.propertyType === 'Accessor',
});

/** A Document cannot be posted to a worker, but its files can. */
export async function filesOfDocument(document: Document): Promise<FileSet> {
  const extensions = document
    .getRoot()
    .listExtensionsUsed()
    .filter(({ extensionName }) => !COMPRESSIONS.test(extensionName))
    .map((extension) => extension.constructor as typeof Extension);
  const io = new WebIO().setLogger(new Logger(Logger.Verbosity.SILENT)).registerExtensions(extensions);
  const { json, resources } = await io.writeJSON(document).catch((cause: Error) => {
    throw new InputError({ file: 'the document', problem: `it cannot be written (${cause.message})` }, { cause });
  });
  const text = new TextEncoder().encode(JSON.stringify(json));
  return { files: { ...resources, 'the document': text }, main: 'the document' };
}
