import { linearColor } from '../job/color.ts';
import type { AreaLight, Job, RigName, SunLight } from '../job/job.ts';
import { orbitDirection, radians } from '../scene/angles.ts';
import { add, column, compose, lookAt, normalize, scale, subtract, transformDirection } from '../scene/matrix.ts';
import type { Environment, Lamp, RadianceMap, Vec3 } from '../scene/scene.ts';
import type { Hull } from './hull.ts';

const SUN_DIAMETER_DEGREES = 0.53;

/** Where a job's light comes from, besides the environment and lights that it names itself. */
export interface LightSources {
  fileLamps: boolean;
  rig?: RigName;
}

export function lightSourcesOf(job: Job, fileHasLamps: boolean): LightSources {
  const fileLamps = fileHasLamps && (job.fileLights ?? job.rig === undefined);
  const lit = fileLamps || job.environment?.color || job.environment?.file || job.lights?.length;
  return { fileLamps, rig: job.rig ?? (lit ? undefined : 'studio') };
}

/** The job's colour or map takes the place of the file's own environment; its other fields adjust either. */
export function environmentOf(
  job: Job,
  map: RadianceMap | undefined,
  turnDegrees: number,
  own?: Environment,
): Environment {
  const { color, intensity = 1, rotation = 0 } = job.environment ?? {};
  const sky = own && !color && !map ? own : { tint: linearColor(color ?? (map ? 'white' : 'black')), map };
  return { tint: scale(sky.tint, intensity), map: sky.map, rotationRadians: radians(rotation + turnDegrees) };
}

type Turn = (direction: Vec3) => Vec3;

function sunLamp(light: SunLight, turn: Turn): Lamp {
  const { azimuth = -15, elevation = 50, angle = SUN_DIAMETER_DEGREES, intensity = Math.PI } = light;
  return {
    type: 'directional',
    name: 'sun',
    color: linearColor(light.color),
    directionWorld: turn(normalize(light.direction ?? scale(orbitDirection([azimuth, elevation]), -1))),
    illuminanceLux: intensity,
    angularRadiusRadians: radians(angle / 2),
  };
}

function areaLamp(light: AreaLight, target: Vec3, turn: Turn, place: Turn): Lamp {
  const [width, height] = typeof light.size === 'number' ? [light.size, light.size] : light.size;
  // Its +Z points at the target, as the back of a camera that stood there would.
  const axes = lookAt(target, light.position);
  return {
    type: 'area',
    name: 'area',
    color: linearColor(light.color),
    positionWorld: place(light.position),
    halfWidthWorld: turn(scale(column(axes, 0), width / 2)),
    halfHeightWorld: turn(scale(column(axes, 1), height / 2)),
    luminanceNits: light.intensity,
  };
}

/** The job's own lights, carried `turnDegrees` around the model. */
export function lampsOf(job: Job, hull: () => Hull, turnDegrees: number): Lamp[] {
  const half = radians(turnDegrees) / 2;
  const rotation = compose([0, 0, 0], [0, Math.sin(half), 0, Math.cos(half)], [1, 1, 1]);
  const turn: Turn = (direction) => transformDirection(rotation, direction);
  const place: Turn = (point) => (turnDegrees ? add(hull().center, turn(subtract(point, hull().center))) : point);
  return (job.lights ?? []).map((light) =>
    light.type === 'sun' ? sunLamp(light, turn) : areaLamp(light, light.target ?? hull().center, turn, place),
  );
}
