// Loads and stores at another address for each of four invocations.
import type { Emitter } from '../emitter.ts';
import { shuffle } from '../lanes.ts';
import { memberOffsets, numeric, Refusal, type Type } from '../types.ts';
import { computed, type Numeric } from '../values.ts';
import { blend, NO_LANES, type WideScope } from './flow.ts';
import { inLanes, type Place, WIDTH } from './values.ts';

export type Memory = Extract<Place, { kind: 'memory' }>;

const LANES = [0, 1, 2, 3];

/** Each scalar or vector within a type, and where it lies. */
function fieldsOf(type: Type, offset: number): { type: Extract<Type, { kind: 'numeric' }>; offset: number }[] {
  if (type.kind === 'numeric') return [{ type, offset }];
  if (type.kind !== 'struct') throw new Refusal('arrays cannot be copied; index them in place');
  return type.members.flatMap((member, at) => fieldsOf(member.type, offset + memberOffsets(type)[at]));
}

function transposed(out: Emitter, [a, b, c, d]: readonly string[]): string[] {
  const mixed = (x: string, y: string, lanes: number[]): string => out.snapshot('v128', shuffle(x, y, lanes));
  return [
    [0, 4, 1, 5],
    [2, 6, 3, 7],
  ].flatMap((lanes) => {
    const [left, right] = [mixed(a, b, lanes), mixed(c, d, lanes)];
    return [mixed(left, right, [0, 1, 4, 5]), mixed(left, right, [2, 3, 6, 7])];
  });
}

function lanesOf(out: Emitter, vector: string): string[] {
  const addresses = out.snapshot('v128', vector);
  return LANES.map((lane) => `(i32x4.extract_lane ${lane} ${addresses})`);
}

const addressesOf = ({ address, spread = NO_LANES }: Memory): string =>
  `(i32x4.add (i32x4.splat ${address}) ${spread})`;

export function gather({ out, active }: WideScope, place: Memory): Numeric[] {
  const addresses = lanesOf(out, active.mended(addressesOf(place)));
  out.effects++;
  return fieldsOf(place.type, place.offset).flatMap(({ type, offset }) => {
    const joined = (bits: number, [first, ...rest]: string[]): string =>
      out.snapshot(
        'v128',
        rest.reduce(
          (vector, address, at) => `(v128.load${bits}_lane offset=${offset} ${at + 1} ${address} ${vector})`,
          `(v128.load${bits}_splat offset=${offset} ${first})`,
        ),
      );
    const fromPairs = (left: string, right: string): string[] =>
      [0, 1].map((odd) =>
        out.snapshot(
          'v128',
          shuffle(
            left,
            right,
            LANES.map((lane) => 2 * lane + odd),
          ),
        ),
      );
    const row = (address: string): string => out.snapshot('v128', `(v128.load offset=${offset} ${address})`);
    const parts =
      type.lanes === 1
        ? [joined(32, addresses)]
        : type.lanes === 2
          ? fromPairs(joined(64, addresses.slice(0, 2)), joined(64, addresses.slice(2)))
          : transposed(out, addresses.map(row)).slice(0, type.lanes);
    return parts.map((code) => computed(numeric(type.scalar, WIDTH), code));
  });
}

/** Idle invocations write to a spare place in the frame. */
export function scatter({ out, active }: WideScope, place: Memory, parts: readonly Numeric[]): void {
  const vectors = parts.map((part) => out.once('v128', inLanes(out, part)));
  for (const { type, offset } of fieldsOf(place.type, place.offset)) {
    const spare = `(i32x4.splat (i32.add ${out.frame()} (i32.const ${out.memory.frameOffset(16)})))`;
    const real = `(i32x4.add ${addressesOf(place)} (i32x4.splat (i32.const ${offset})))`;
    const addresses = lanesOf(out, blend(real, spare, active.mask));
    const own = vectors.splice(0, type.lanes);
    const rows = type.lanes === 4 ? transposed(out, own) : undefined;
    for (const [lane, address] of addresses.entries()) {
      const words = own.map((vector, at) => `(v128.store32_lane offset=${4 * at} ${lane} ${address} ${vector})`);
      out.emit(rows ? `(v128.store ${address} ${rows[lane]})` : words.join(' '));
    }
  }
}
