import { describe, expect, test } from 'vitest';
import { readIes } from '../../src/formats/ies.ts';
import { degrees } from '../../src/scene/angles.ts';
import { iesText } from '../support/ies.ts';

const read = (text, warn = expect.unreachable) => readIes(new TextEncoder().encode(text), 'lamp.ies', warn);

function planesOf({ horizontalRadians, verticalRadians, shares, peakCandela }) {
  const candela = (at) => Math.round(shares[at * verticalRadians.length] * peakCandela);
  return Array.from(horizontalRadians, (angle, at) => `${Math.round(degrees(angle))}:${candela(at)}`).join(' ');
}

describe('an IES file', () => {
  test.each([
    [[0], '0:1 360:1'],
    [[0, 90], '0:1 90:2 180:1 270:2 360:1'],
    [[0, 90, 180], '0:1 90:2 180:3 270:2 360:1'],
    [[90, 180, 270], '0:2 90:1 180:2 270:3 360:2'],
    [[0, 120, 240], '0:1 120:2 240:3 360:1'],
    [[0, 180, 360], '0:1 180:2 360:3'],
  ])('with the planes %j goes all round', (horizontal, planes) => {
    expect(planesOf(read(iesText([0, 90], horizontal, (_, angle) => horizontal.indexOf(angle) + 1)))).toBe(planes);
  });

  test('has its candela times its multiplier, and the lumens that they add up to', () => {
    const vertical = Array.from({ length: 91 }, (_, angle) => angle);
    const profile = read(iesText(vertical, [0], (angle) => 50 * Math.cos((angle * Math.PI) / 180), { multiplier: 2 }));
    expect(profile.peakCandela).toBe(100);
    expect(profile.steradians).toBeCloseTo(Math.PI, 3);
  });

  test.each([2, 3])('of type %i keeps its solid angle', (type) => {
    // A lune of 60 degrees between the type's poles.
    const [vertical, horizontal] =
      type === 3
        ? [
            [-90, 90],
            [0, 30],
          ]
        : [
            [-30, 30],
            [0, 90],
          ];
    expect(read(iesText(vertical, horizontal, () => 1, { type })).steradians).toBeCloseTo((4 * Math.PI) / 6, 1);
  });

  const GOOD = iesText([0, 45, 90], [0], () => 7);

  test('may have tilt factors, commas, bare returns and an end mark', () => {
    const warnings = [];
    const text = `${GOOD.replace('NONE', 'INCLUDE\n1\n2\n0,90\n1,0.9').replace(/\n/g, '\r')}\x1a`;
    expect(read(text, (warning) => warnings.push(warning))).toEqual(read(GOOD));
    expect(warnings).toEqual([expect.stringContaining('tilt')]);
  });

  test.each([
    ['<html>', 'lamp.ies: it has no line that starts with "TILT="'],
    [GOOD.replace('7 7 7', '7 7'), 'line 8: the file ends where it should have a value in candela'],
    [GOOD.replace('7 7 7', '7 x 7'), 'line 8: expected a value in candela, not "x"'],
    [GOOD.replace('0 45 90', '0 90 45'), 'line 6: expected a vertical angle from 90 to 180, not "45"'],
    [GOOD.replace('1 3 1', '1 3000000000 1'), 'line 7: expected a vertical angle'],
    [GOOD.replace('7 7 7', '0 0 0'), 'gives no light'],
  ])('is refused with its place: %#', (text, message) => {
    expect(() => read(text)).toThrow(message);
  });
});
