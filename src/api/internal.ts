// What the command, batches and the farm need beyond the library. The package does not export it.
export { openDevice } from '../devices/open.ts';
export { IMAGE_FORMATS } from '../formats/images/encode.ts';
export type { SceneFiles } from '../formats/reader.ts';
export { SCENE_EXTENSIONS, sceneExtensionOf } from '../formats/registry.ts';
export { BAKE_FIELDS, BAKED_MAPS } from '../job/bake.ts';
export { checkFields, checkJob, overrideJob } from '../job/check.ts';
export { jobFiles, mainModelOf, mapJobFiles } from '../job/files.ts';
export { SKY_FIELDS } from '../job/lights.ts';
export { outputOf } from '../job/outputs.ts';
export { PASS_NAMES } from '../job/passes.ts';
export { withPresets } from '../job/read.ts';
export { CAMERA_FIELDS, ENVIRONMENT_FIELDS, FOG_FIELDS, JOB_FIELDS, jobSchema } from '../job/schema.ts';
export { SECTION_FIELDS } from '../job/staging.ts';
export { anyNumber, checkValue, numberAbove, textLike, wholeNumber } from '../job/values.ts';
export { Peer } from '../platform/calls.ts';
export type { Fault, Warn } from '../platform/errors.ts';
export { explained, systemReason } from '../platform/explain.ts';
export {
  appendText,
  checkWritable,
  exists,
  foldedName,
  followLinks,
  guardFiles,
  isForeign,
  matcherOf,
  noteInput,
  OverwriteError,
  occtFile,
  readBytes,
  realPathOf,
  refuseOverwriting,
  type SideFile,
  sha256Hex,
  writeAtomically,
} from '../platform/index.ts';
export { readWatchers } from '../platform/node/read-watch.ts';
export { OCCT_FILES, OCCT_PACKAGE } from '../platform/occt.ts';
export { decodeText } from '../platform/text.ts';
export type { Bounds } from '../scene/bounds.ts';
export { checkPixelLimit, DEFAULT_LIMITS, LIMIT_NAMES, type Limits } from '../scene/limits.ts';
export { digestOf } from '../session/checkpoint-identity.ts';
export { DISK } from '../session/disk.ts';
export { MAX_FILM_PIXELS } from '../session/film.ts';
export { type Counts, factsOf, type Inspection, inspectPicture } from '../session/judge.ts';
export { cocoTarget, writeCoco } from '../session/label-files.ts';
export { LIMIT_FIELDS, OPTION_FIELDS } from '../session/options.ts';
export { type Prepared, prepareJob } from '../session/prepare.ts';
export { RangeFilm } from '../session/range-film.ts';
export { renderJob } from '../session/render.ts';
export { type RunHooks, runJob } from '../session/run.ts';
export { samplingOf } from '../session/sampling.ts';
export { Session } from '../session/session.ts';
export { fileOf, targetsOf } from '../session/targets.ts';
export type { Normalization } from '../stage/normalize.ts';
export { type FileAccess, Shelf } from '../stage/shelf.ts';
