import { linearColor } from '../job/color.ts';
import type { Job, RigName } from '../job/job.ts';
import type { AreaLight, JobLight, PointLight, SpotLight, SunLight } from '../job/lights.ts';
import { orbitDirection, radians } from '../scene/angles.ts';
import { aimBeam, type Cone, lampSteradians, type Profile } from '../scene/beam.ts';
import { balancingGains, kelvinColor, luminanceOf } from '../scene/kelvin.ts';
import { column, compose, length, lookAt, multiply, normalize, scale, subtract } from '../scene/matrix.ts';
import { placeLamp } from '../scene/pose/nodes.ts';
import type { Environment, Lamp, RadianceMap, Rgb, Vec3 } from '../scene/scene.ts';
import type { Hull } from './hull.ts';
import type { Shelf } from './shelf.ts';

const DOWN: Vec3 = [0, -1, 0];
/** Half of a rig's light, so that adding a lamp to one burns nothing out. */
const UNSTATED_LUX = Math.PI / 2;
const SPOT = { outerDegrees: 30, innerShare: 0.6 };
const SUN_DIAMETER_DEGREES = 0.53;

/** Where a job's light comes from, besides the environment and lights that it names itself. */
export interface LightSources {
  fileLamps: boolean;
  rig?: RigName;
}

/** Suns and area lights alone take the rig's place. With a point or a spot among them, lights add to it. */
export function displacesRig(lights: JobLight[] = []): boolean {
  return lights.length > 0 && lights.every(({ type }) => type === 'area' || type === 'sun');
}

export function lightSourcesOf(job: Job, fileHasLamps: boolean): LightSources {
  if (job.rig && job.rig !== 'none') return { fileLamps: fileHasLamps && job.fileLights === true, rig: job.rig };
  const fileLamps = fileHasLamps && job.fileLights !== false;
  const lit = fileLamps || job.environment?.color || job.environment?.file || job.sky || displacesRig(job.lights);
  return { fileLamps, rig: lit || job.rig ? undefined : 'studio' };
}

/** Whether its light is as bright as in life, which is far from the rigs' white of 1. */
export function hasRealLight({ sky, lights = [] }: Job): boolean {
  return (
    sky !== undefined || lights.some((light) => ('lumens' in light && light.lumens) || ('ies' in light && light.ies))
  );
}

export function whiteBalanceGains({ whiteBalance: white }: Job): Rgb | undefined {
  return white ? balancingGains(typeof white === 'number' ? kelvinColor(white) : linearColor(white)) : undefined;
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

function colorOf({ color, kelvin }: JobLight): Rgb {
  const heat = kelvin ? kelvinColor(kelvin) : [1, 1, 1];
  return linearColor(color).map((value, channel) => value * heat[channel]) as Rgb;
}

/** Lumens count what leaves the lamp, so a colour does not dim it. */
function strengthFor(lumens: number, color: Rgb, lumensPerUnit: number): number {
  return luminanceOf(color) * lumensPerUnit > 0 ? lumens / luminanceOf(color) / lumensPerUnit : 0;
}

function sunLamp(light: SunLight): Lamp {
  const { azimuth = -15, elevation = 50, angle = SUN_DIAMETER_DEGREES, intensity = Math.PI } = light;
  return {
    type: 'directional',
    name: 'sun',
    color: colorOf(light),
    directionWorld: normalize(light.direction ?? scale(orbitDirection([azimuth, elevation]), -1)),
    illuminanceLux: intensity,
    angularRadiusRadians: radians(angle / 2),
  };
}

function areaLamp(light: AreaLight, target: Vec3): Lamp {
  const [width, height] = typeof light.size === 'number' ? [light.size, light.size] : light.size;
  // Its +Z points at the target, as the back of a camera that stood there would.
  const axes = lookAt(target, light.position);
  return {
    type: 'area',
    name: 'area',
    color: colorOf(light),
    positionWorld: light.position,
    halfWidthWorld: scale(column(axes, 0), width / 2),
    halfHeightWorld: scale(column(axes, 1), height / 2),
    luminanceNits: light.intensity ?? strengthFor(light.lumens ?? 0, colorOf(light), Math.PI * width * height),
  };
}

/** A spot with a profile has no cone unless it asks for one. */
function coneOf(light: PointLight | SpotLight): Cone | undefined {
  if (light.type === 'point') return undefined;
  const { innerAngle, outerAngle, ies } = light;
  if (ies && innerAngle === undefined && outerAngle === undefined) return undefined;
  const outer = outerAngle ?? (innerAngle ? Math.min(innerAngle / SPOT.innerShare, 90) : SPOT.outerDegrees);
  return { innerConeRadians: radians(innerAngle ?? SPOT.innerShare * outer), outerConeRadians: radians(outer) };
}

function pointLamp(light: PointLight | SpotLight, hull: () => Hull, profile: Profile | undefined): Lamp {
  const toTarget = (): Vec3 => subtract(light.target ?? hull().center, light.position);
  const isAimed = (light.type === 'spot' || light.target) && length(toTarget()) > 0;
  const directionWorld = isAimed ? normalize(toTarget()) : DOWN;
  const [color, cone] = [colorOf(light), coneOf(light)];
  const byLumens =
    light.lumens === undefined ? undefined : strengthFor(light.lumens, color, lampSteradians(cone, profile));
  const unstated = (): number => UNSTATED_LUX * Math.max(length(toTarget()), light.target ? 0 : hull().radius / 2) ** 2;
  const lamp = {
    name: light.type,
    color,
    positionWorld: light.position,
    intensityCandela: light.intensity ?? byLumens ?? profile?.peakCandela ?? unstated(),
    radius: light.radius,
    beam: profile && aimBeam(profile, directionWorld, radians(light.rotation ?? 0)),
  };
  return cone ? { type: 'spot', ...lamp, directionWorld, ...cone } : { type: 'point', ...lamp };
}

/** A job's lights, carried `turnDegrees` around the model. */
export function lampsOf(lights: JobLight[], shelf: Shelf, hull: () => Hull, turnDegrees: number): Lamp[] {
  const lamps = lights.map((light) => {
    if (light.type === 'sun') return sunLamp(light);
    if (light.type === 'area') return areaLamp(light, light.target ?? hull().center);
    return pointLamp(light, hull, light.ies ? shelf.get('ies', light.ies) : undefined);
  });
  if (!turnDegrees) return lamps;
  const half = radians(turnDegrees) / 2;
  const { center } = hull();
  const about = compose(center, [0, Math.sin(half), 0, Math.cos(half)], [1, 1, 1]);
  const carry = multiply(about, compose(scale(center, -1), [0, 0, 0, 1], [1, 1, 1]));
  return lamps.flatMap((lamp) => placeLamp(lamp, carry) ?? []);
}
