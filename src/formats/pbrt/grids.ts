// pbrt's media on grids, whose samples lie at the centres of the cells of a box.
import { denseGrid } from '../../scene/grid.ts';
import { add, compose, scale, subtract } from '../../scene/matrix.ts';
import type { Grid, Medium } from '../../scene/medium.ts';
import type { Rgb, Vec3 } from '../../scene/scene.ts';
import { quoted } from '../shared/numbers.ts';
import { grey } from '../shared/paint.ts';
import { cached } from '../shared/report.ts';
import type { Entity } from './entity.ts';
import { blackbody, integrate } from './spectra.ts';

/** In nanometres times kelvin. */
const WIEN = 2.8977721e6;
const [COLDEST_KELVIN, HOTTEST_KELVIN] = [100, 1e6];
/** Temperatures are rounded to this many steps for each factor of e. */
const KELVIN_STEPS = 2048;

/** By a voxel's position in the file, and a channel. */
type Values = (voxel: number, channel: number) => number;

class Box {
  readonly #entity: Entity;
  readonly #size: Vec3;

  constructor(entity: Entity) {
    this.#entity = entity;
    this.#size = ['nx', 'ny', 'nz'].map((name) => Math.floor(entity.within(name, 1) ?? 1)) as Vec3;
  }

  values(name: string, type: 'float' | 'rgb'): Values | undefined {
    const found = this.#entity.find(name, type);
    if (!found) return undefined;
    const { numbers } = found;
    const [width, count] = [type === 'rgb' ? 3 : 1, this.#size[0] * this.#size[1] * this.#size[2]];
    if (numbers.length !== width * count) {
      const problem = `${quoted(name)} has ${numbers.length / width} values, but nx * ny * nz is ${count}`;
      this.#entity.fail(problem, undefined, found);
    }
    return (voxel, channel) => numbers[width * voxel + (channel % width)];
  }

  grid(channels: 1 | 3, values: Values): Grid {
    const size = this.#size;
    const [p0, p1] = [this.#entity.point('p0') ?? grey(0), this.#entity.point('p1') ?? grey(1)];
    const low = p0.map((own, axis) => Math.min(own, p1[axis])) as Vec3;
    const step = subtract(p1, p0).map((side, axis) => Math.abs(side) / size[axis]) as Vec3;
    if (step.includes(0)) this.#entity.fail('the box from "p0" to "p1" is flat');
    const objectFromIndex = compose(add(low, scale(step, 0.5)), [0, 0, 0, 1], step);
    const grid = denseGrid(size, channels, objectFromIndex, (x, y, z, channel) =>
      values((z * size[1] + y) * size[0] + x, channel),
    );
    return { ...grid, cut: { min: grey(-0.5), max: subtract(size, grey(0.5)) } };
  }
}

/** pbrt scales a black body so that the peak of its spectrum is 1. */
function radianceByTemperature(entity: Entity, temperatures: Values): Values {
  const offset = entity.number('temperatureoffset') ?? entity.number('temperaturecutoff') ?? 0;
  const factor = entity.number('temperaturescale') ?? 1;
  const radianceAt = cached((step: number): Rgb => {
    const kelvin = Math.exp(step / KELVIN_STEPS);
    const spectrum = blackbody(kelvin);
    return scale(integrate(spectrum), 1 / spectrum(WIEN / kelvin));
  });
  return (voxel, channel) => {
    const kelvin = Math.min((temperatures(voxel, 0) - offset) * factor, HOTTEST_KELVIN);
    return kelvin > COLDEST_KELVIN ? radianceAt(Math.round(KELVIN_STEPS * Math.log(kelvin)))[channel] : 0;
  };
}

export function uniformGrid(entity: Entity, coefficients: Medium): Medium {
  const box = new Box(entity);
  const densities = box.values('density', 'float') ?? entity.fail('it needs "float density"');
  const temperatures = box.values('temperature', 'float');
  const color = temperatures ? undefined : entity.color('Le', true);
  const radiances = temperatures ? radianceByTemperature(entity, temperatures) : color && (() => 1);
  const strengths = entity.numbers('Lescale', 'float');
  const strengthAt = (strengths?.length !== 1 && box.values('Lescale', 'float')) || (() => strengths?.[0] ?? 1);
  // It emits as much as it absorbs.
  const glow =
    radiances &&
    box.grid(
      temperatures ? 3 : 1,
      (voxel, channel) => densities(voxel, 0) * strengthAt(voxel, 0) * radiances(voxel, channel),
    );
  const emission = coefficients.absorption.map((own, channel) => own * (color?.[channel] ?? 1)) as Rgb;
  return { ...coefficients, emission, grids: { density: box.grid(1, densities), glow, isConfined: true } };
}

export function rgbGrid(entity: Entity): Medium {
  const box = new Box(entity);
  const [absorbed, scattered, radiances] = ['sigma_a', 'sigma_s', 'Le'].map((name) => box.values(name, 'rgb'));
  if (!absorbed && !scattered) entity.fail('it needs "rgb sigma_a" or "rgb sigma_s"');
  const [absorption, scattering] = [absorbed, scattered].map(
    (values): Values =>
      (voxel, channel) =>
        Math.max(values?.(voxel, channel) ?? 1, 0),
  );
  const extinction: Values = (voxel, channel) => absorption(voxel, channel) + scattering(voxel, channel);
  const factor = entity.within('scale', 0) ?? 1;
  return {
    absorption: grey(0),
    scattering: grey(factor),
    anisotropy: entity.within('g', -1, 1) ?? 0,
    emission: grey(factor * (entity.within('Lescale', 0) ?? 1)),
    grids: {
      density: box.grid(3, extinction),
      albedo: box.grid(3, (voxel, channel) => scattering(voxel, channel) / extinction(voxel, channel)),
      glow: radiances && box.grid(3, (voxel, channel) => absorption(voxel, channel) * radiances(voxel, channel)),
      isConfined: true,
    },
  };
}
