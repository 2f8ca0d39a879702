import type { Job, JobCamera, ListedCamera } from '../job/job.ts';
import { DEFAULT_FILL } from '../job/schema.ts';
import { type Orbit, radians } from '../scene/angles.ts';
import { add, column, dot, lookAt, subtract } from '../scene/matrix.ts';
import { intrinsicsOf, type Optics, opticsOf, PANORAMA, type Size, shiftOf } from '../scene/projection.ts';
import type { Camera, Matrix4, Vec3 } from '../scene/scene.ts';
import { frame } from './framing.ts';
import type { Hull } from './hull.ts';
import { levelled } from './level.ts';
import { orbitsOf } from './orbits.ts';

const DEFAULT_FOV_DEGREES = 30;
const PANORAMA_FRAMING_DEGREES = 90;

export interface View {
  name?: string;
  /** Takes the file's own camera, which an animation may move. */
  camera(fileCamera: Camera | undefined): Camera;
  /** Where it stands, if it frames the model. */
  orbit?: Orbit;
}

/** The fields of `camera`, where it is an object. */
export function cameraFields(job: Job): JobCamera {
  return typeof job.camera === 'object' ? job.camera : {};
}

export function usesFileCamera(job: Job, fileCamera: Camera | undefined): fileCamera is Camera {
  const { position, pose, target } = cameraFields(job);
  const choices = [position, pose, target, job.cameras, job.orbit, job.fill, job.turntable, job.views];
  return fileCamera !== undefined && job.camera !== 'auto' && choices.every((choice) => choice === undefined);
}

const isPanoramic = ({ projection }: JobCamera): boolean => projection === 'equirectangular';

/** Whether all that the job's own fields ask for are panoramas. */
export function takesPanoramas(job: Job): boolean {
  return (Array.isArray(job.cameras) ? job.cameras : [{}]).every((own) =>
    isPanoramic({ ...cameraFields(job), ...own }),
  );
}

function opticsFor(fields: JobCamera, size: Size, otherwise?: Optics): Optics {
  if (isPanoramic(fields)) return PANORAMA;
  const { fov, orthoHeight, fx = fields.fy, fy = fx, cx = size.width / 2, cy = size.height / 2 } = fields;
  if (fx && fy) return opticsOf({ fx, fy, cx, cy }, size);
  const projection: Optics['projection'] = orthoHeight
    ? { type: 'orthographic', height: orthoHeight }
    : otherwise && !fov
      ? otherwise.projection
      : { type: 'perspective', fovYRadians: radians(fov ?? DEFAULT_FOV_DEGREES) };
  return { projection, shift: shiftOf(cx, cy, size) };
}

function cameraAt(pose: Matrix4, optics: Optics, fields: JobCamera, focusWorld: () => Vec3): Camera {
  const given = { ...optics, worldFromCamera: pose };
  const camera = fields.level ? levelled(given, focusWorld, fields.up) : given;
  if (!fields.apertureRadius || isPanoramic(fields)) return camera;
  const { worldFromCamera } = camera;
  const depthOf = (point: Vec3): number => dot(subtract(column(worldFromCamera, 3), point), column(worldFromCamera, 2));
  const focusDistance = fields.focusDistance ?? (Math.abs(depthOf(focusWorld())) || 1);
  return { ...camera, lens: { apertureRadius: fields.apertureRadius, focusDistance } };
}

/** Takes out any scale, and the rounding of a matrix that was printed. */
function rigidPose(rows: number[][]): Matrix4 {
  const [, up, back, position] = [0, 1, 2, 3].map((at): Vec3 => [rows[0][at], rows[1][at], rows[2][at]]);
  return [...lookAt(back, [0, 0, 0], up).slice(0, 12), ...position, 1];
}

function framedViews(job: Job, fields: JobCamera, size: Size, hull: Hull): View[] {
  const orbits = orbitsOf(job, hull);
  const optics = opticsFor(fields, size);
  const target = fields.target ?? (job.views ? hull.center : undefined);
  // A panorama is taken from where an ordinary camera would stand.
  const fitted = isPanoramic(fields)
    ? { optics: opticsFor({ fov: PANORAMA_FRAMING_DEGREES }, size) }
    : { optics, level: fields.level };
  const poses = frame(hull, orbits, { ...fitted, size, fill: job.fill ?? DEFAULT_FILL, target, up: fields.up });
  const level = isPanoramic(fields) && Math.abs(orbits[0][1]) < 89 && !job.views;
  return poses.map((pose, index) => ({
    name: orbits.length === 1 ? fields.name : undefined,
    camera: () => cameraAt(pose, optics, { level, ...fields }, () => target ?? hull.center),
    orbit: orbits[index],
  }));
}

function viewsFrom(job: Job, fields: JobCamera, size: Size, hull: () => Hull): View[] {
  const { pose, name } = fields;
  const frames = [job.orbit, job.fill, job.turntable, job.views].some((choice) => choice !== undefined);
  const position = fields.position ?? (isPanoramic(fields) && !frames ? hull().center : undefined);
  const target = (): Vec3 => fields.target ?? hull().center;
  // A panorama that is tilted has a wavy horizon, so only a target that is given tilts it.
  const staysLevel = isPanoramic(fields) && !fields.target && !fields.up;
  const aim = ([, y]: Vec3): Vec3 => (staysLevel ? [target()[0], y, target()[2]] : target());
  const worldFromCamera = pose
    ? rigidPose(pose)
    : position && lookAt(position, awayFrom(position, aim(position)), fields.up);
  if (!worldFromCamera) return framedViews(job, fields, size, hull());
  const camera = cameraAt(worldFromCamera, opticsFor(fields, size), fields, target);
  return [{ name, camera: () => camera }];
}

/** A camera at the very centre of the model looks along -Z. */
function awayFrom(position: Vec3, target: Vec3): Vec3 {
  return position.every((value, axis) => value === target[axis]) ? add(position, [0, 0, -1]) : target;
}

/** The file's camera, with whatever the job says of its lens. */
function adjusted({ spansShorterSide, ...own }: Camera, fields: JobCamera, size: Size, hull: () => Hull): Camera {
  const widening = spansShorterSide ? Math.max(size.height / size.width, 1) : 1;
  const projection: Optics['projection'] =
    own.projection.type !== 'perspective'
      ? { ...own.projection, height: own.projection.height * widening }
      : {
          type: 'perspective',
          fovYRadians:
            widening === 1
              ? own.projection.fovYRadians
              : 2 * Math.atan(Math.tan(own.projection.fovYRadians / 2) * widening),
        };
  const { cx, cy } = intrinsicsOf(own, size);
  const optics = opticsFor({ cx, cy, ...fields }, size, { projection });
  return {
    ...own,
    lens: undefined,
    ...(isPanoramic(fields) && { shift: undefined }),
    ...cameraAt(own.worldFromCamera, optics, { ...own.lens, ...fields }, () => hull().center),
  };
}

/** Whether the camera stands outside the model's bounds, and so in no room of it. */
export function isOutside(view: View, { min, max }: Hull): boolean {
  const position = column(view.camera(undefined).worldFromCamera, 3);
  return position.some((value, axis) => value < min[axis] || value > max[axis]);
}

/** Sees the same with left and right swapped. */
export function mirrored(camera: Camera): Camera {
  return { ...camera, worldFromCamera: Array.from(camera.worldFromCamera, (value, at) => (at < 3 ? -value : value)) };
}

/** Each of a job's views. `cameras` is its list, read in. `hull` is called only where a view depends on the model. */
export function viewsOf(
  job: Job,
  cameras: ListedCamera[] | undefined,
  firstFileCamera: Camera | undefined,
  size: Size,
  hull: () => Hull,
): View[] {
  const fields = cameraFields(job);
  if (cameras) {
    const { name: _, fx, fy, orthoHeight, projection, ...shared } = fields;
    // A listed camera's own projection displaces the shared one, in whichever way either is given.
    const projectionFor = (own: JobCamera): JobCamera =>
      own.fov || own.orthoHeight ? {} : { fx, fy, orthoHeight, projection };
    return cameras.flatMap(({ orbit, fill, ...own }) =>
      viewsFrom({ ...job, orbit, fill }, { ...shared, ...projectionFor(own), ...own }, size, hull),
    );
  }
  if (!usesFileCamera(job, firstFileCamera)) return viewsFrom(job, fields, size, hull);
  return [{ name: fields.name, camera: (own = firstFileCamera) => adjusted(own, fields, size, hull) }];
}
