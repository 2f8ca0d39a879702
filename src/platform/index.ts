// The one door to the host: code outside `platform`, `cli`, `batch` and `farm` reaches Node only through here.
export * from './node/base64.ts';
export * from './node/digest.ts';
export * from './node/draco.ts';
export * from './node/encoders.ts';
export * from './node/files.ts';
export * from './node/gpu.ts';
export * from './node/guard.ts';
export * from './node/images.ts';
export * from './node/inflate.ts';
export * from './node/occt.ts';
export * from './node/output.ts';
export * from './node/photos.ts';
export * from './node/uris.ts';
export * from './node/v8.ts';
export * from './node/weights.ts';
export * from './node/workers.ts';
