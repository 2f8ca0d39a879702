import type { RigName } from '../job/job.ts';
import { type Orbit, orbitDirection, radians } from '../scene/angles.ts';
import { column, lookAt } from '../scene/matrix.ts';
import type { RadianceMap, Rgb, Vec3 } from '../scene/scene.ts';

/** A soft-edged rectangle of light in the sky. */
interface Softbox {
  at: Orbit;
  widthDegrees: number;
  heightDegrees: number;
  /** What it gives a white matte surface that faces it, so that its size can change without the exposure. */
  brightness: Rgb;
}

/** Set up for a camera at azimuth 0. White matte surfaces that face the light come out near 1. */
interface Rig {
  zenith: Rgb;
  horizon: Rgb;
  floor: Rgb;
  softboxes: Softbox[];
}

function grey(level: number): Rgb {
  return [level, level, level];
}

function softbox(at: Orbit, widthDegrees: number, heightDegrees: number, brightness: Rgb): Softbox {
  return { at, widthDegrees, heightDegrees, brightness };
}

const RIGS: Record<RigName, Rig> = {
  studio: {
    zenith: grey(0.3),
    horizon: grey(0.16),
    floor: grey(0.5),
    softboxes: [
      softbox([-42, 42], 40, 40, grey(0.62)),
      softbox([68, 16], 30, 54, grey(0.17)),
      softbox([0, 86], 56, 44, grey(0.28)),
      softbox([145, 32], 16, 44, grey(0.12)),
      // The white sweep behind the model, which glass shows and glancing reflections pick up.
      softbox([180, -22], 110, 80, grey(0.26)),
    ],
  },
  soft: {
    zenith: grey(0.9),
    horizon: grey(0.65),
    floor: grey(0.55),
    softboxes: [softbox([-30, 50], 80, 70, grey(0.3))],
  },
  dramatic: {
    zenith: grey(0.04),
    horizon: grey(0.025),
    floor: grey(0.03),
    softboxes: [
      softbox([-62, 36], 24, 30, [1.2, 1.12, 1]),
      softbox([132, 24], 10, 50, [0.6, 0.7, 0.85]),
      softbox([40, 8], 40, 40, grey(0.06)),
    ],
  },
  daylight: {
    zenith: [0.18, 0.3, 0.58],
    horizon: [0.52, 0.6, 0.7],
    floor: [0.26, 0.24, 0.21],
    softboxes: [softbox([-45, 50], 4, 4, [0.95, 0.86, 0.7])],
  },
  sunset: {
    zenith: [0.13, 0.17, 0.34],
    horizon: [0.5, 0.34, 0.3],
    floor: [0.13, 0.1, 0.09],
    softboxes: [softbox([-60, 16], 5, 5, [1.1, 0.62, 0.28]), softbox([-60, 12], 90, 30, [0.2, 0.1, 0.04])],
  },
};

const WIDTH = 512;
const HEIGHT = 256;

function smoothstep(from: number, to: number, value: number): number {
  const t = Math.min(1, Math.max(0, (value - from) / (to - from)));
  return t * t * (3 - 2 * t);
}

function elevationOfRow(row: number): number {
  return Math.PI * (0.5 - (row + 0.5) / HEIGHT);
}

function paintDome(rgb: Float32Array, { zenith, horizon, floor }: Rig): void {
  for (let row = 0; row < HEIGHT; row++) {
    const height = Math.sin(elevationOfRow(row));
    const [pole, share] = height > 0 ? [zenith, smoothstep(0, 0.7, height)] : [floor, smoothstep(0, 0.3, -height)];
    const line = rgb.subarray(3 * WIDTH * row, 3 * WIDTH * (row + 1));
    line.set(horizon.map((level, channel) => level + share * (pole[channel] - level)));
    for (let filled = 3; filled < line.length; filled *= 2) line.copyWithin(filled, 0, filled);
  }
}

/** The map's centre lies toward +X and its three-quarter column toward +Z. */
const COLUMN_ANGLES = Float64Array.from({ length: WIDTH }, (_, at) => 2 * Math.PI * ((at + 0.5) / WIDTH - 0.5));
const [COSINES, SINES] = [COLUMN_ANGLES.map(Math.cos), COLUMN_ANGLES.map(Math.sin)];

/** How far the direction of a texel goes along an axis. */
const along = (axis: Vec3, column: number, ring: number, height: number): number =>
  ring * (COSINES[column] * axis[0] + SINES[column] * axis[2]) + height * axis[1];

function paintSoftbox(rgb: Float32Array, box: Softbox): void {
  const rotation = lookAt(orbitDirection(box.at), [0, 0, 0]);
  const [right, up, toward] = [column(rotation, 0), column(rotation, 1), column(rotation, 2)];
  const halfWidth = Math.tan(radians(box.widthDegrees / 2));
  const halfHeight = Math.tan(radians(box.heightDegrees / 2));
  const leastCosine = 1 / Math.hypot(1, halfWidth, halfHeight);
  const texels: number[] = [];
  const weights: number[] = [];
  let irradiance = 0;
  for (let row = 0; row < HEIGHT; row++) {
    const elevation = elevationOfRow(row);
    if (Math.cos(elevation - radians(box.at[1])) < leastCosine) continue;
    const [ring, height] = [Math.cos(elevation), Math.sin(elevation)];
    for (let at = 0; at < WIDTH; at++) {
      const cosine = along(toward, at, ring, height);
      if (cosine < leastCosine) continue;
      const x = Math.abs(along(right, at, ring, height)) / cosine / halfWidth;
      const y = Math.abs(along(up, at, ring, height)) / cosine / halfHeight;
      const weight = smoothstep(1, 0.7, x) * smoothstep(1, 0.7, y);
      texels.push(row * WIDTH + at);
      weights.push(weight);
      irradiance += (weight * cosine * ring * 2 * Math.PI ** 2) / (WIDTH * HEIGHT);
    }
  }
  for (let at = 0; at < texels.length; at++) {
    const share = (weights[at] * Math.PI) / irradiance;
    for (let channel = 0; channel < 3; channel++) rgb[3 * texels[at] + channel] += share * box.brightness[channel];
  }
}

function paintRig(name: RigName): RadianceMap {
  const rgb = new Float32Array(3 * WIDTH * HEIGHT);
  paintDome(rgb, RIGS[name]);
  for (const box of RIGS[name].softboxes) paintSoftbox(rgb, box);
  return { width: WIDTH, height: HEIGHT, rgb };
}

const painted: Partial<Record<RigName, RadianceMap>> = {};

/** The same object each time, so that a batch paints and prepares it once. */
export function rigMap(name: RigName): RadianceMap {
  painted[name] ??= paintRig(name);
  return painted[name];
}
