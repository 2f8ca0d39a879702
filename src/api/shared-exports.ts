// What the library exports both in Node and in a page.
export type { DeviceInfo } from '../devices/device.ts';
export type { Label } from '../finish/labels.ts';
export type { JobGround } from '../job/grounds.ts';
export type { Job, JobCamera, JobEnvironment, JobFog } from '../job/job.ts';
export type { AreaLight, JobSky, PointLight, SpotLight, SunLight } from '../job/lights.ts';
export type { PassName } from '../job/passes.ts';
export type { JobInstance, JobMaterial, JobObject, JobVariant } from '../job/staging.ts';
export { DeviceError, InputError, SplitrayError } from '../platform/errors.ts';
export type { RadianceMap } from '../scene/scene.ts';
export type {
  Frame,
  FrameOptions,
  Hit,
  LoadOptions,
  ObjectPlacement,
  PictureSettings,
  Renderer,
  RendererOptions,
  SceneEdit,
  SceneInfo,
  SceneSource,
} from '../session/renderer-types.ts';
export type {
  InstanceData,
  LampData,
  MaterialData,
  MeshData,
  PrimitiveData,
  SceneData,
  TextureData,
} from '../session/scene-data.ts';
export type { SceneNode } from '../stage/cast.ts';
