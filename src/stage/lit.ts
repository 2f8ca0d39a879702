// Puts a job's light, fog and floor around a posed scene.
import type { Job } from '../job/job.ts';
import type { Warn } from '../platform/errors.ts';
import type { Asset } from '../scene/asset.ts';
import { isInsideOut } from '../scene/inside-out.ts';
import { column, scale } from '../scene/matrix.ts';
import { latest } from '../scene/same.ts';
import type { Environment, Ground, Lamp, Scene } from '../scene/scene.ts';
import { fogOf } from './fog.ts';
import { warnOfDarkInside } from './framing-warnings.ts';
import { roomAround, roomLamps } from './interior.ts';
import { environmentOf, hasRealLight, lampsOf, lightSourcesOf } from './lighting.ts';
import { DEFAULT_AZIMUTH_DEGREES } from './orbits.ts';
import type { DrawnLight } from './random.ts';
import type { rigMap } from './rigs.ts';
import type { Shelf } from './shelf.ts';
import { skyOf } from './sky.ts';
import type { Sweep } from './sweep.ts';
import type { Timeline } from './timeline.ts';
import { isOutside, type View } from './views.ts';

/** All that is in front of the camera. Pictures that share one need nothing rebuilt between them. */
export interface LitScene {
  scene: Scene;
  environment: Environment;
  ground?: Ground;
  sweep?: Sweep;
  backfaces: 'cull' | 'show';
}

export interface Lighting {
  hasRig: boolean;
  hasMap: boolean;
  /** The first camera stands in a room. */
  isIndoors: boolean;
  isInStudio: boolean;
  /** Lamps in a file come in any brightness, so a picture that only they light is metered, as are real light and rooms. */
  exposure: number | 'auto';
  meteredStops?: number;
  /** The same scene from a view with the same light gives the same object. */
  light(scene: Scene, view: View, drawn?: DrawnLight): Pick<LitScene, 'scene' | 'environment'>;
}

interface Circumstances extends Pick<Timeline, 'first' | 'hull'> {
  asset: Partial<Asset>;
  views: View[];
  shelf: Shelf;
  paint: typeof rigMap;
}

export function lightingOf(job: Job, { asset, first, hull, views, shelf, paint }: Circumstances, warn: Warn): Lighting {
  const { fileLamps, rig } = lightSourcesOf(job, first.lamps.length > 0 || asset.environment !== undefined);
  const seesThroughWalls = views[0].orbit && job.backfaces !== 'show' && !fileLamps && isInsideOut(first, hull());
  const room = views[0].orbit ? undefined : roomAround(first, column(views[0].camera(first.camera).worldFromCamera, 3));
  const unlitRoom = rig && !job.rig && !job.lights?.length && (seesThroughWalls ? hull() : room);
  const fill = unlitRoom ? roomLamps(first, unlitRoom) : [];
  if (seesThroughWalls && fill.length === 0) warnOfDarkInside(first, warn);
  const fileSky = fileLamps && !rig ? asset.environment : undefined;
  const sky = job.sky && skyOf(job.sky, job.environment, warn);
  const mapFile = job.environment?.file;
  const map = rig ? paint(rig) : (sky?.map ?? (mapFile ? shelf.get('map', mapFile) : undefined));
  const lampsAt = (turn: number): Lamp[] => lampsOf([...(job.lights ?? []), ...(sky?.sun ?? [])], shelf, hull, turn);

  // A rig is set up for the camera that frames the model, and a turntable takes all the job's lights round with it.
  const azimuthOf = ({ orbit }: View): number => (orbit && !job.views ? orbit[0] : DEFAULT_AZIMUTH_DEGREES);
  const lightsAt = latest((azimuth: number, { rotation = 0, intensity = 1, file }: DrawnLight = {}) => {
    const turn = job.turntable ? azimuth - azimuthOf(views[0]) : 0;
    const skyTurn = (rig ? azimuth : turn + (sky?.turnDegrees ?? 0)) + rotation;
    const around = environmentOf(job, file ? shelf.get('map', file) : map, skyTurn, fileSky);
    return {
      environment: { ...around, tint: scale(around.tint, intensity) },
      lamps: [...lampsAt(turn + rotation), ...fill].map((lamp) => ({ ...lamp, color: scale(lamp.color, intensity) })),
    };
  });
  // One ball serves all the job's pictures, so that it does not pulse as lamps move.
  const fog = job.fog && fogOf(job.fog, hull(), [...(fileLamps ? first.lamps : []), ...lampsAt(0)], warn);
  const light = latest((scene: Scene, { environment, lamps }: ReturnType<typeof lightsAt>) => ({
    scene: { ...scene, lamps: !fileLamps ? lamps : lamps.length > 0 ? [...scene.lamps, ...lamps] : scene.lamps, fog },
    environment,
  }));
  return {
    hasRig: rig !== undefined,
    isIndoors: room !== undefined,
    isInStudio: rig === 'studio' && !room && !seesThroughWalls && !fileLamps && !job.lights?.length,
    hasMap: (map ?? fileSky?.map) !== undefined,
    meteredStops:
      sky && !fileLamps && !job.lights?.length && isOutside(views[0], hull()) ? sky.openAirStops : undefined,
    exposure:
      job.exposure ??
      (hasRealLight(job) ? 'auto' : undefined) ??
      (fileLamps ? asset.settings?.exposure : undefined) ??
      (room || fill.length > 0 || (fileLamps && !rig && !job.environment && !job.lights) ? 'auto' : 0),
    light: (scene, view, drawn) => light(scene, lightsAt(azimuthOf(view), drawn)),
  };
}
