import { InputError } from '../platform/errors.ts';
import { jobFiles } from './files.ts';
import type { Job } from './job.ts';
import { DEFAULT_FILL, jobSchema } from './schema.ts';
import { checkValue } from './values.ts';

type Rivals = readonly (readonly [string[], string[]])[];

const PLACED = ['camera.position', 'camera.pose'];

/** Fields that say the same thing in two ways. A job may hold only one side, and an override displaces the other. */
const RIVALS: Rivals = [
  [['camera.fov'], ['camera.orthoHeight']],
  [
    ['camera.fov', 'camera.orthoHeight'],
    ['camera.fx', 'camera.fy'],
  ],
  [['camera.position', 'camera.target', 'camera.up'], ['camera.pose']],
  [
    [...PLACED, 'gltfCamera', 'cameras'],
    ['orbit', 'fill', 'turntable', 'views'],
  ],
  [
    [...PLACED, 'camera.target'],
    ['gltfCamera', 'cameras'],
  ],
  [['gltfCamera'], ['cameras']],
  [['orbit', 'turntable'], ['views']],
  [['environment.color'], ['environment.file']],
  [['environment.color', 'environment.file'], ['rig']],
  [['environment.color', 'environment.file', 'rig'], ['sky']],
  [
    ['sky.azimuth', 'sky.elevation'],
    ['sky.latitude', 'sky.longitude', 'sky.date', 'sky.north'],
  ],
  [['background'], ['backplate']],
  [PLACED, ['camera.orbit', 'camera.fill']],
];

const LIGHT_RIVALS: Rivals = [
  [['azimuth', 'elevation'], ['direction']],
  [['intensity'], ['lumens']],
];

const OBJECT_RIVALS: Rivals = [[['scale'], ['size']]];

/** Their keys apply in order, so one that is given again goes last. */
const ORDERED = ['materials', 'instances'];

type Fields = Record<string, unknown>;

function isFields(value: unknown): value is Fields {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

function has(value: unknown, path: string): boolean {
  return path.split('.').reduce((inner, name) => (isFields(inner) ? inner[name] : undefined), value) !== undefined;
}

function refuseRivals(value: unknown, rivals: Rivals, file?: string, place?: string): void {
  for (const sides of rivals) {
    const [first, second] = sides.map((side) => side.find((path) => has(value, path)));
    if (first && second) {
      throw new InputError({ file, place, problem: `${first} and ${second} exclude each other`, remedy: 'Give one' });
    }
  }
}

/** As `checkJob`, for a preset or flags, which need no model. */
export function checkFields(value: unknown, file?: string): Job {
  const job: Job = checkValue(jobSchema, value, { file });
  refuseRivals(job, RIVALS, file);
  if (job.camera === 'auto' && job.gltfCamera !== undefined) {
    throw new InputError({ file, problem: 'camera "auto" and gltfCamera exclude each other', remedy: 'Give one' });
  }
  for (const [index, camera] of Array.isArray(job.cameras) ? job.cameras.entries() : []) {
    refuseRivals({ camera }, RIVALS, file, `cameras[${index}]`);
  }
  for (const [index, light] of job.lights?.entries() ?? []) refuseRivals(light, LIGHT_RIVALS, file, `lights[${index}]`);
  for (const [index, object] of job.objects?.entries() ?? [])
    refuseRivals(object, OBJECT_RIVALS, file, `objects[${index}]`);
  return job;
}

/** Gives `value` as a job, or throws an `InputError` that names the field at fault. */
export function checkJob(value: unknown, file?: string): Job {
  const job = checkFields(value, file);
  if (jobFiles(job).some(({ kind }) => kind === 'model' || kind === 'preset')) return job;
  throw new InputError({ file, place: 'scene', problem: "it is missing, and must be a file's name" });
}

function mergeDeep(before: unknown, after: unknown): unknown {
  if (!isFields(before) || !isFields(after)) return after;
  return {
    ...before,
    ...Object.fromEntries(Object.entries(after).map(([key, value]) => [key, mergeDeep(before[key], value)])),
  };
}

/** `job` with the fields of `changes`. A camera's or an environment's other fields stay, unless they are rivals. */
export function overrideJob(job: Job, changes: Partial<Job>): Job {
  const merged: Fields = { ...structuredClone(job) };
  const displaced = RIVALS.flatMap(([first, second]) => [
    ...(first.some((path) => has(changes, path)) ? second : []),
    ...(second.some((path) => has(changes, path)) ? first : []),
  ]);
  if (changes.camera === 'auto') displaced.push('gltfCamera', 'cameras');
  if (job.camera === 'auto' && changes.gltfCamera !== undefined) displaced.push('camera');
  for (const path of displaced) {
    const [outer, inner] = path.split('.');
    const holder = inner ? merged[outer] : merged;
    if (isFields(holder)) delete holder[inner ?? outer];
  }
  for (const [name, value] of Object.entries(changes)) {
    const before = merged[name];
    if (ORDERED.includes(name) && isFields(before) && isFields(value)) {
      for (const [key, change] of Object.entries(value)) {
        const earlier = before[key] as Fields | undefined;
        delete before[key];
        before[key] = (change as Fields).replace ? change : mergeDeep(earlier, change);
      }
    } else merged[name] = isFields(before) && isFields(value) ? { ...before, ...value } : value;
  }
  // Adjusting the lens of "auto" must not hand the view back to the file's camera.
  if (job.camera === 'auto' && isFields(changes.camera) && !displaced.includes('fill') && !merged.cameras)
    merged.fill ??= DEFAULT_FILL;
  return checkFields(merged);
}
