// A job's `sky`, as an environment and a sun.
import { getPosition } from 'suncalc';
import { linearColor } from '../job/color.ts';
import type { JobEnvironment } from '../job/job.ts';
import type { JobSky, SunLight } from '../job/lights.ts';
import { InputError, type Warn } from '../platform/errors.ts';
import { type Orbit, radians } from '../scene/angles.ts';
import { luminanceOf } from '../scene/kelvin.ts';
import { latest } from '../scene/same.ts';
import type { RadianceMap, Rgb } from '../scene/scene.ts';
import { daylight } from './atmosphere.ts';

const DEFAULT_SUN: Orbit = [-25, 40];
const DEFAULT_NORTH_DEGREES = 180;
const DEFAULT_LAND: Rgb = [0.3, 0.3, 0.3];
/** Few surfaces face the sun squarely. White matte comes out at 1 where it has this share of it, and the whole sky. */
const SUNLIT_SHARE = 0.55;
/** The end of civil twilight. */
const NIGHT_DEGREES = -6;

export interface Sky {
  map: RadianceMap;
  /** What brings the map's glow round to the sun. */
  turnDegrees: number;
  /** None after sunset. */
  sun: SunLight[];
  /** The exposure for a model that stands under it, as a light meter held there would have it. */
  openAirStops: number;
}

export function sunOrbit(sky: JobSky): Orbit {
  const { latitude, longitude, date, north = DEFAULT_NORTH_DEGREES } = sky;
  if (latitude !== undefined && longitude !== undefined && date !== undefined) {
    // A compass goes round the other way.
    const { azimuth, altitude } = getPosition(new Date(date), latitude, longitude);
    return [north - azimuth, altitude];
  }
  if ([latitude, longitude, date, sky.north].every((value) => value === undefined)) {
    return [sky.azimuth ?? DEFAULT_SUN[0], sky.elevation ?? DEFAULT_SUN[1]];
  }
  const missing = (['latitude', 'longitude', 'date'] as const).find((field) => sky[field] === undefined);
  const remedy = 'Give latitude, longitude and date together, or else azimuth and elevation';
  throw new InputError({ place: `sky.${missing}`, problem: 'it is missing', remedy });
}

/** The same map each time, so that a batch works it out and prepares it once. */
const daylightOf = latest((elevation: number, haze: number, ...land: Rgb) => daylight(radians(elevation), haze, land));

export function skyOf(sky: JobSky, environment: JobEnvironment | undefined, warn: Warn): Sky {
  const { intensity = 1, rotation = 0 } = environment ?? {};
  const [azimuth, elevation] = sunOrbit(sky);
  if (sky.date && elevation < NIGHT_DEGREES) {
    warn(`It is night there at ${sky.date}: the sun is ${Math.round(-elevation)} degrees below the horizon.`);
  }
  const land = linearColor(sky.groundColor ?? DEFAULT_LAND).map((albedo) => Math.min(albedo, 1)) as Rgb;
  const { map, sunLux, skyLux } = daylightOf(elevation, sky.haze ?? 1, ...land);
  const isUp = Math.max(...sunLux) * intensity > 0;
  const sun: SunLight = { type: 'sun', azimuth: azimuth + rotation, elevation, color: sunLux, intensity };
  const lux = intensity * (SUNLIT_SHARE * luminanceOf(sunLux) + luminanceOf(skyLux));
  const openAirStops = lux > 0 ? Math.min(Math.log2(Math.PI / lux), 64) : 0;
  // The map's centre lies toward +X, at azimuth 90.
  return { map, turnDegrees: azimuth - 90, sun: isUp ? [sun] : [], openAirStops };
}
