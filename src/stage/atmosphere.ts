// The light of a clear sky, worked out from the air itself: molecules, haze and ozone around a round Earth. Light that
// has scattered more than once is taken to be the same from all directions (Hillaire, "A Scalable and Production Ready
// Sky and Atmosphere Rendering Technique", 2020). Lengths are in kilometres, and each channel stands for one wavelength.
import { kelvinColor } from '../scene/kelvin.ts';
import { scale } from '../scene/matrix.ts';
import type { RadianceMap, Rgb } from '../scene/scene.ts';

const EARTH = 6360;
const TOP = EARTH + 80;
const EYE = EARTH + 0.05;
const SUNLIGHT_LUX = 133_000;
const SUN_KELVIN = 5900;
/** Starlight and airglow, so that a night is not quite black. */
const NIGHT_NITS: Rgb = [2e-4, 3e-4, 5e-4];

/** At 620, 550 and 455 nm. */
const MOLECULES = { scattering: [0.0084, 0.01356, 0.029], height: 8 };
const OZONE = { absorption: [0.0024, 0.00188, 0.00015], height: 25, halfWidth: 15 };
/** An optical depth of 0.05 for each unit of haze. */
const HAZE = { extinction: [0.021, 0.025, 0.032], height: 2, albedo: 0.98, anisotropy: 0.72 };

const [WIDTH, HEIGHT] = [512, 256];
/** The sky is smooth from side to side, so only this many directions of a half circle are worked out. */
const BEARINGS = 49;
const STEPS = 24;

/** Three channels over height and the cosine of the sun's zenith angle, finest near the ground and the horizon. */
class Table {
  readonly #values: Float64Array;
  readonly #rows: number;
  readonly #columns: number;

  constructor(rows: number, columns: number, valueAt: (radius: number, sunCosine: number) => ArrayLike<number>) {
    [this.#rows, this.#columns] = [rows, columns];
    this.#values = new Float64Array(3 * rows * columns);
    for (let at = 0; at < rows * columns; at++) {
      const [up, across] = [Math.floor(at / columns) / (rows - 1), (2 * (at % columns)) / (columns - 1) - 1];
      this.#values.set(valueAt(EYE + (TOP - EYE - 1) * up * up, across * Math.abs(across)), 3 * at);
    }
  }

  read(radius: number, sunCosine: number, into: Float64Array): void {
    const [values, stride] = [this.#values, 3 * this.#columns];
    const y = Math.min(Math.sqrt(Math.max(radius - EYE, 0) / (TOP - EYE - 1)), 0.9999) * (this.#rows - 1);
    const x = (0.5 + 0.49999 * Math.sign(sunCosine) * Math.sqrt(Math.abs(sunCosine))) * (this.#columns - 1);
    const [up, across] = [y % 1, x % 1];
    for (let channel = 0, at = Math.floor(y) * stride + 3 * Math.floor(x); channel < 3; channel++, at++) {
      const below = values[at] + across * (values[at + 3] - values[at]);
      const above = values[at + stride] + across * (values[at + stride + 3] - values[at + stride]);
      into[channel] = below + up * (above - below);
    }
  }
}

/** A stretch of a ray. What it scatters is weighed by how much of that reaches the ray's start. */
interface Step {
  distance: number;
  radius: number;
  byMolecules: number[];
  byHaze: number[];
}

interface Passage {
  steps: Step[];
  /** The cosine of the ray's zenith angle, at its start. */
  cosine: number;
  start: number;
  transmittance: Rgb;
  meetsGround: boolean;
}

function passage(start: number, cosine: number, haze: number, count = STEPS): Passage {
  const halfChord = (radius: number): number => Math.sqrt(radius ** 2 - start ** 2 * (1 - cosine ** 2));
  const meetsGround = cosine < 0 && halfChord(EARTH) >= 0;
  const reach = -start * cosine + (meetsGround ? -halfChord(EARTH) : halfChord(TOP));
  const transmittance: Rgb = [1, 1, 1];
  const steps: Step[] = [];
  for (let step = 0; step < count; step++) {
    const [near, far] = [reach * (step / count) ** 2, reach * ((step + 1) / count) ** 2];
    const distance = (near + far) / 2;
    const radius = Math.sqrt(start ** 2 + distance * (distance + 2 * start * cosine));
    const height = radius - EARTH;
    const [air, dust] = [Math.exp(-height / MOLECULES.height), haze * Math.exp(-height / HAZE.height)];
    const ozone = Math.max(0, 1 - Math.abs(height - OZONE.height) / OZONE.halfWidth);
    const [byMolecules, byHaze]: number[][] = [[], []];
    for (let channel = 0; channel < 3; channel++) {
      const [molecular, hazy] = [air * MOLECULES.scattering[channel], dust * HAZE.extinction[channel]];
      const extinction = molecular + hazy + ozone * OZONE.absorption[channel];
      const stopped = -transmittance[channel] * Math.expm1(-extinction * (far - near));
      byMolecules.push((stopped * molecular) / extinction);
      byHaze.push((stopped * hazy * HAZE.albedo) / extinction);
      transmittance[channel] -= stopped;
    }
    steps.push({ distance, radius, byMolecules, byHaze });
  }
  return { steps, cosine, start, transmittance, meetsGround };
}

function sunlightAt(radius: number, sunCosine: number, haze: number): Rgb {
  const { meetsGround, transmittance } = passage(radius, sunCosine, haze);
  return meetsGround ? [0, 0, 0] : transmittance;
}

const EVEN_PHASE = 1 / (4 * Math.PI);

class Atmosphere {
  readonly #direct: Table;
  readonly #diffuse: Table;
  readonly #sun = new Float64Array(3);
  readonly #glow = new Float64Array(3);

  constructor(haze: number, ground: Rgb) {
    this.#direct = new Table(16, 64, (radius, sunCosine) => sunlightAt(radius, sunCosine, haze));
    const cosines = Array.from({ length: 12 }, (_, at) => (at + 0.5) / 6 - 1);
    const rays = new Map<number, Passage[]>();
    this.#diffuse = new Table(8, 48, (radius, sunCosine) => {
      const around = rays.get(radius) ?? cosines.map((cosine) => passage(radius, cosine, haze, STEPS / 2));
      rays.set(radius, around);
      return this.#scatteredAgain(around, sunCosine, ground);
    });
  }

  /** The radiance that the air sends back along a ray, for a sun of 1 lux at an angle of this cosine to it. */
  along({ steps, start }: Passage, sunCosine: number, toward: number): Rgb {
    const g = HAZE.anisotropy;
    const molecularPhase = 0.75 * EVEN_PHASE * (1 + toward ** 2);
    // Cornette and Shanks's, which sends more back than Henyey and Greenstein's.
    const hazePhase = (2 * molecularPhase * (1 - g * g)) / (2 + g * g) / (1 + g * g - 2 * g * toward) ** 1.5;
    const [sun, glow] = [this.#sun, this.#glow];
    const radiance: Rgb = [0, 0, 0];
    for (const { distance, radius, byMolecules, byHaze } of steps) {
      const cosineThere = (start * sunCosine + distance * toward) / radius;
      this.#direct.read(radius, cosineThere, sun);
      this.#diffuse.read(radius, cosineThere, glow);
      for (let channel = 0; channel < 3; channel++) {
        radiance[channel] +=
          byMolecules[channel] * (molecularPhase * sun[channel] + glow[channel]) +
          byHaze[channel] * (hazePhase * sun[channel] + glow[channel]);
      }
    }
    return radiance;
  }

  /** The mean radiance at a point, of light that has scattered once or more: a geometric series. */
  #scatteredAgain(rays: Passage[], sunCosine: number, ground: Rgb): number[] {
    const [first, returned, sun] = [[0, 0, 0], [0, 0, 0], this.#sun];
    for (const { steps, start, cosine, meetsGround, transmittance } of rays) {
      for (const { distance, radius, byMolecules, byHaze } of steps) {
        this.#direct.read(radius, (sunCosine * (start + distance * cosine)) / radius, sun);
        for (let channel = 0; channel < 3; channel++) {
          const scattered = (byMolecules[channel] + byHaze[channel]) / rays.length;
          first[channel] += scattered * EVEN_PHASE * sun[channel];
          returned[channel] += scattered;
        }
      }
      for (let channel = 0; meetsGround && channel < 3; channel++) {
        const seen = (transmittance[channel] * ground[channel]) / rays.length;
        first[channel] += (seen * sun[channel] * Math.max(sunCosine, 0)) / Math.PI;
        returned[channel] += seen / 2;
      }
    }
    return first.map((radiance, channel) => radiance / (1 - returned[channel]));
  }
}

export interface Daylight {
  /** In cd/m², with the sun above its centre, but without the sun's disc. */
  map: RadianceMap;
  /** On a surface that faces the sun. */
  sunLux: Rgb;
  /** On level ground, without the sun. */
  skyLux: Rgb;
}

/** `ground` is the land's albedo, up to 1. */
export function daylight(sunElevationRadians: number, haze: number, ground: Rgb): Daylight {
  const [sunCosine, sunSine] = [Math.sin(sunElevationRadians), Math.cos(sunElevationRadians)];
  const source = scale(kelvinColor(SUN_KELVIN), SUNLIGHT_LUX);
  const sunLux = sunlightAt(EYE, sunCosine, haze).map((share, channel) => share * source[channel]) as Rgb;
  const atmosphere = new Atmosphere(haze, ground);
  const rgb = new Float32Array(3 * WIDTH * HEIGHT);
  const skyLux: Rgb = [0, 0, 0];
  const ring = new Float64Array(3 * BEARINGS);
  for (let row = 0; row < HEIGHT; row++) {
    const zenithAngle = (Math.PI * (row + 0.5)) / HEIGHT;
    const [cosine, sine] = [Math.cos(zenithAngle), Math.sin(zenithAngle)];
    const ray = passage(EYE, cosine, haze, cosine < 0 ? 2 : STEPS);
    for (let bearing = 0; bearing < BEARINGS; bearing++) {
      // They lie closest together near the sun.
      const toward = cosine * sunCosine + sine * sunSine * Math.cos(Math.PI * (bearing / (BEARINGS - 1)) ** 2);
      const radiance = atmosphere.along(ray, sunCosine, toward);
      for (let channel = 0; channel < 3; channel++) {
        const groundLux = skyLux[channel] + sunLux[channel] * Math.max(sunCosine, 0);
        const land = (ray.transmittance[channel] * ground[channel] * groundLux) / Math.PI;
        ring[3 * bearing + channel] = radiance[channel] * source[channel] + (cosine < 0 ? land : NIGHT_NITS[channel]);
      }
    }
    // The rows of the sky come first, and light the land.
    const steradians = (Math.max(cosine, 0) * sine * 2 * Math.PI ** 2) / (WIDTH * HEIGHT);
    for (let column = 0; column < WIDTH; column++) {
      const place = Math.sqrt(Math.abs((2 * column + 1) / WIDTH - 1)) * (BEARINGS - 1);
      for (let channel = 0, at = 3 * Math.floor(place); channel < 3; channel++, at++) {
        const radiance = ring[at] + (place % 1) * (ring[at + 3] - ring[at]);
        rgb[3 * (row * WIDTH + column) + channel] = radiance;
        skyLux[channel] += radiance * steradians;
      }
    }
  }
  return { map: { width: WIDTH, height: HEIGHT, rgb }, sunLux, skyLux };
}
