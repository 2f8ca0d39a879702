// Values that vary over a prim, or that it inherits.
import { findNotFinite } from '../../../scene/vertices.ts';
import type { Moment } from '../compose/prim.ts';
import type { Numbers } from '../layer/layer.ts';
import { type Place, upFrom } from './reading.ts';

export interface Primvar {
  /** The attribute's. */
  name: string;
  interpolation: string;
  /** The numbers in one value. */
  size: number;
  values: Numbers;
  indices?: Numbers;
  varies: boolean;
}

function ownPrimvar(at: Moment, name: string, usualInterpolation: string): Primvar | undefined {
  const [attribute, values] = [at.prim.attribute(name), at.numbers(name)];
  if (!attribute || !values) return undefined;
  const { typeName = '' } = attribute.spec;
  const interpolation = String(at.prim.metadata('interpolation', name) ?? usualInterpolation);
  const size = Number(/^[a-zA-Z]+([234])/.exec(typeName)?.[1] ?? 1) ** (typeName.startsWith('matrix') ? 2 : 1);
  if (values.length < size) return undefined;
  return { name, interpolation, size, values, indices: at.numbers(`${name}:indices`), varies: attribute.varies };
}

/** The prim's own, or the constant one of its nearest ancestor. */
export function readPrimvar(place: Place, time: Moment, name: string): Primvar | undefined {
  for (const { prim } of upFrom(place)) {
    const primvar = ownPrimvar(time.of(prim), `primvars:${name}`, 'constant');
    if (primvar && (prim === place.prim || primvar.interpolation === 'constant')) return primvar;
  }
  return undefined;
}

/** For `normals` and `widths`, which a primvar of the same name overrides. */
export function readBuiltIn(place: Place, time: Moment, name: string): Primvar | undefined {
  return readPrimvar(place, time, name) ?? ownPrimvar(time.of(place.prim), name, 'vertex');
}

/** The name of the texture coordinates to use where no material says. */
export function usualUvName({ prim }: Place): string | undefined {
  if (prim.attribute('primvars:st')) return 'st';
  const isUv = (name: string): boolean => prim.attribute(name)?.spec.typeName?.startsWith('texCoord2') ?? false;
  return prim.propertyNames('primvars:').find(isUv)?.slice('primvars:'.length);
}

/** With what is not finite as 0. The same array, if it needs no change. */
export function finiteFloats(values: Numbers): Float32Array {
  const floats = values instanceof Float32Array ? values : new Float32Array(values);
  return findNotFinite(floats) < 0 ? floats : floats.map((value) => (Number.isFinite(value) ? value : 0));
}

/** With `size` numbers to a value: one number is repeated, and more are cut off or filled with 1. */
export function resized({ values, size: ownSize }: Pick<Primvar, 'values' | 'size'>, size: number): Float32Array {
  const floats = finiteFloats(values);
  if (size === ownSize) return floats;
  return new Float32Array(size * Math.floor(floats.length / ownSize)).map((_, at) => {
    const [value, axis] = [Math.floor(at / size), at % size];
    return axis < ownSize ? floats[ownSize * value + axis] : ownSize === 1 && axis < 3 ? floats[value] : 1;
  });
}

/** As `resized`, with the indices looked up. One that is out of range gives zeros. */
export function flattened(primvar: Primvar, size: number): Float32Array {
  const [values, { indices }] = [resized(primvar, size), primvar];
  if (!indices) return values;
  return new Float32Array(size * indices.length).map(
    (_, at) => values[size * indices[Math.floor(at / size)] + (at % size)] ?? 0,
  );
}

export function firstValue(primvar: Primvar): number[] {
  const start = primvar.size * (primvar.indices?.[0] ?? 0);
  return Array.from(finiteFloats(primvar.values.slice(start, start + primvar.size)));
}

/** USD's v runs up the image, and a scene's runs down. */
export function flipV(uvs: Float32Array): Float32Array {
  const flipped = uvs.slice();
  for (let at = 1; at < flipped.length; at += 2) flipped[at] = 1 - flipped[at];
  return flipped;
}

/** Moved from their sample by their velocities, where those were sampled with them. */
export function movingPoints(at: Moment, name: string, timeCodesPerSecond: number): Numbers | undefined {
  const sampleTime = at.prim.attribute(name)?.sampleTimeAt(at.timeCode);
  const isPaired =
    sampleTime !== undefined && at.prim.attribute('velocities')?.sampleTimeAt(at.timeCode) === sampleTime;
  const sample = at.of(at.prim, sampleTime);
  const [points, velocities] = isPaired ? [sample.numbers(name), sample.numbers('velocities')] : [];
  const seconds = (at.timeCode - sample.timeCode) / timeCodesPerSecond;
  // Outside the samples' span, the points hold still as all else does.
  const isInside = seconds > 0 && at.prim.attribute(name)?.sampleTimeAt(Infinity) !== sampleTime;
  if (!isInside || !points || velocities?.length !== points.length) return at.numbers(name);
  return points.map((value, index) => value + seconds * velocities[index]);
}
