// What a job's pictures show behind the model and under it.
import type { Backplate } from '../formats/backplate.ts';
import { linearColor } from '../job/color.ts';
import { groundObject } from '../job/grounds.ts';
import type { Job } from '../job/job.ts';
import { InputError } from '../platform/errors.ts';
import type { Edges, Size } from '../scene/projection.ts';
import type { Camera, Ground, Rgb, Scene } from '../scene/scene.ts';
import { floorOf, shadowMargins } from './ground.ts';
import type { Hull } from './hull.ts';
import { type Sweep, sweeper } from './sweep.ts';
import type { View } from './views.ts';

export interface Setting {
  hull(): Hull;
  size: Size;
  views: View[];
  hasRig: boolean;
  /** Whether the environment is a picture, and not one colour. */
  hasMap: boolean;
  fileGround?: Ground;
  backplate?: Backplate;
}

export interface Backdrops {
  /** Whether the environment is hidden, and the colour that then takes its place, if any. */
  transparent: boolean;
  backdrop?: Rgb;
  ground?: Ground;
  /** Where the picture must fade out, so that its edge cuts no shadow or reflection. */
  fadeMarginsFor?(camera: Camera): Edges | undefined;
  sweepFor?(camera: Camera, scene: Scene): Sweep;
}

function wantsShadow(job: Job, { views, hasRig, backplate }: Setting, transparent: boolean): boolean {
  const suitsPlaced = (hasRig || backplate !== undefined || job.sky !== undefined) && typeof job.cameras !== 'string';
  const suitsFloor = ({ orbit }: View): boolean => (orbit ? orbit[1] >= 0 : suitsPlaced);
  return (transparent || job.sky !== undefined) && !job.views && views.every(suitsFloor);
}

export function backdropsOf(job: Job, setting: Setting): Backdrops {
  const { hull, size, backplate } = setting;
  const background = backplate ? 'transparent' : (job.background ?? (setting.hasRig ? 'white' : 'environment'));
  const transparent = background !== 'environment';
  const color = transparent && background !== 'transparent' ? background : undefined;
  const behind = { transparent, backdrop: color ? linearColor(color) : undefined };
  const wanted = groundObject(job.ground ?? (wantsShadow(job, setting, transparent) ? 'shadow' : 'none'));

  const fileGround = (job.ground ?? 'shadow') === 'shadow' ? setting.fileGround : undefined;
  if (fileGround && job.normalize) {
    throw new InputError({ place: 'normalize', problem: "it would move the model off the scene's own ground" });
  }
  if (fileGround) return { ...behind, ground: fileGround };
  if (wanted.type === 'sweep') {
    return { ...behind, sweepFor: sweeper({ color: job.background && color, ...wanted }, hull(), size) };
  }
  if (wanted.type === 'projected' && (transparent || !setting.hasMap)) {
    const problem = 'no environment map is in view to project';
    throw new InputError({ place: 'ground', problem, remedy: 'Give environment.file, and no background' });
  }
  const isLandscape = backplate !== undefined || (job.sky !== undefined && !transparent);
  const ground = floorOf(wanted, hull, isLandscape);
  // Fading the picture's edge would take the fog away with the shadow.
  const fades = ground && transparent && !isLandscape && !job.fog;
  return { ...behind, ground, fadeMarginsFor: fades ? (camera) => shadowMargins(hull(), camera, size) : undefined };
}
