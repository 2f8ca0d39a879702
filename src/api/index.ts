export { listDevices } from '../devices/open.ts';
export { readJob } from '../job/read.ts';
export { createRenderer } from './create-renderer.ts';
export { render } from './render.ts';
export * from './shared-exports.ts';
export type { Picture, Progress, RenderOptions, RenderResult } from './types.ts';
