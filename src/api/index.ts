export { listDevices } from '../devices/open.ts';
export type { JobBake } from '../job/bake.ts';
export { readJob } from '../job/read.ts';
export { createRenderer } from '../session/create-renderer.ts';
export type { Inspection } from '../session/inspect.ts';
export { bake, inspect, render } from '../session/render.ts';
export type { Picture, Progress, RenderOptions, RenderResult } from '../session/types.ts';
export * from './shared-exports.ts';
