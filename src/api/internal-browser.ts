// What the viewer and splitray/three need beyond the library's exports. It is no part of the package's interface.
export { modelsAmong, SCENE_EXTENSIONS } from '../formats/registry.ts';
export { mapJobFiles } from '../job/files.ts';
export type { RigName } from '../job/job.ts';
export { PASSES } from '../job/passes.ts';
export { DEFAULT_FILL } from '../job/schema.ts';
export type { Warn } from '../platform/errors.ts';
export { createPace, type Pace } from '../platform/pace.ts';
export { degrees, orbitDirection, radians } from '../scene/angles.ts';
export { LIMIT_NAMES, type Limits } from '../scene/limits.ts';
export type { TextureSlot } from '../scene/material.ts';
export { add, column, dot, length, lookAt, normalize, scale, subtract } from '../scene/matrix.ts';
export type { Size } from '../scene/projection.ts';
export type { Rgb, Vec3 } from '../scene/scene.ts';
export type { Abortable, FileSet, FrameCamera } from '../session/renderer-types.ts';
export type { ImagePixels } from '../session/scene-data.ts';
export { displacesRig } from '../stage/lighting.ts';
export { nodeNamesOf } from '../stage/names.ts';
export { DEFAULT_AZIMUTH_DEGREES } from '../stage/orbits.ts';
