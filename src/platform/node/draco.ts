let decoder: Promise<unknown> | undefined;

/** Google's Draco decoder module, in the form that glTF-Transform takes. */
export function loadDracoDecoder(): Promise<unknown> {
  decoder ??= import('draco3dgltf').then(({ default: draco }) => draco.createDecoderModule());
  return decoder;
}
