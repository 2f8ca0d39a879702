// An attribute's value on the stage's clock, from its strongest opinion.
import { sampleKeys } from '../../../scene/keyframes.ts';
import type { Clock, Numbers, PropertySpec, Value } from '../layer/layer.ts';
import type { FoundLayer } from './layer-stacks.ts';

const UNIT_SPAN = Float32Array.of(0, 1);

export function isNumbers(value: unknown): value is Numbers {
  return ArrayBuffer.isView(value);
}

function blend(from: Value, to: Value, share: number, typeName: string): Value {
  if (from === to || /^(bool|uchar|u?int)/.test(typeName)) return from;
  if (typeof from === 'number' && typeof to === 'number') return from + share * (to - from);
  if (!isNumbers(from) || !isNumbers(to) || from.length !== to.length) return from;
  // What holds still stays the same object, so that nothing is rebuilt for it.
  if (from.every((value, at) => value === to[at])) return from;
  if (!typeName.startsWith('quat')) return from.map((value, at) => value + share * (to[at] - value));
  const turned = from.slice();
  for (let at = 0; at + 4 <= from.length; at += 4) {
    const values = Float64Array.of(...from.subarray(at, at + 4), ...to.subarray(at, at + 4));
    turned.set(sampleKeys({ interpolation: 'linear', timesSeconds: UNIT_SPAN, values, isRotation: true }, share), at);
  }
  return turned;
}

export class Attribute {
  readonly spec: PropertySpec;
  readonly clock: Clock;
  /** The one from which its asset paths start. */
  readonly layer: FoundLayer;

  constructor(spec: PropertySpec, clock: Clock, layer: FoundLayer) {
    this.spec = spec;
    this.clock = clock;
    this.layer = layer;
  }

  get varies(): boolean {
    return (this.spec.samples?.timeCodes.length ?? 0) > 1;
  }

  /** Of its samples. */
  get timeCodes(): number[] {
    return Array.from(this.spec.samples?.timeCodes ?? [], (own) => this.clock.offset + this.clock.scale * own);
  }

  /** The time codes of its first and last samples. */
  get span(): number[] {
    return [-Infinity, Infinity].flatMap((far) => this.sampleTimeAt(far) ?? []);
  }

  /** The sample at or before a time code, or else the first, and how far the time is toward the next. */
  #bracket(timeCode: number, times: ArrayLike<number>): [index: number, share: number] {
    // Seconds times a rate may miss a frame by a rounding error, and held values would then lag by a frame.
    const own = Math.round(((timeCode - this.clock.offset) / this.clock.scale) * 1e9) / 1e9;
    let [low, high] = [0, times.length];
    while (high - low > 1) {
      const middle = (low + high) >> 1;
      if (times[middle] <= own + 1e-9) low = middle;
      else high = middle;
    }
    const isBetween = high < times.length && own > times[low] + 1e-9;
    return [low, isBetween ? (own - times[low]) / (times[high] - times[low]) : 0];
  }

  /** The time code of the sample that holds at a time code. Undefined without samples. */
  sampleTimeAt(timeCode: number): number | undefined {
    const times = this.spec.samples?.timeCodes;
    return times && this.clock.offset + this.clock.scale * times[this.#bracket(timeCode, times)[0]];
  }

  /** Undefined where it is blocked. */
  at(timeCode: number): Exclude<Value, null> | undefined {
    const { samples, value, typeName = '' } = this.spec;
    if (!samples) return value?.() ?? undefined;
    const [index, share] = this.#bracket(timeCode, samples.timeCodes);
    const from = samples.at(index);
    return (share > 0 ? blend(from, samples.at(index + 1), share, typeName) : from) ?? undefined;
  }
}
