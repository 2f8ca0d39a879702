export type { DeviceInfo } from '../devices/device.ts';
export { listDevices } from '../devices/open.ts';
export type { AreaLight, Job, JobCamera, JobEnvironment, SunLight } from '../job/job.ts';
export { readJob } from '../job/read.ts';
export { DeviceError, InputError, SplitrayError } from '../platform/errors.ts';
export type { PassName } from '../render/pass-kinds.ts';
export { render } from './render.ts';
export type { Picture, Progress, RenderOptions, RenderResult } from './types.ts';
