import { expect, test } from 'vitest';
import { RoundPacer } from '../../src/devices/webgpu/pacing.ts';

/** Gives how long each submission took. */
function submit(pacer, roundMilliseconds, count, isStillBusy = false) {
  return Array.from({ length: count }, () => {
    const { rounds } = pacer;
    pacer.record(rounds, rounds * roundMilliseconds, isStillBusy);
    return rounds * roundMilliseconds;
  });
}

test('a costly region after a long cheap one stays far from the watchdog', () => {
  const pacer = new RoundPacer();
  submit(pacer, 200, 2);
  submit(pacer, 0.1, 500);
  expect(Math.max(...submit(pacer, 200, 3))).toBeLessThanOrEqual(250);
});

test('on a quick GPU, cheap rounds still go several at a time', () => {
  const pacer = new RoundPacer();
  submit(pacer, 10, 2);
  expect(submit(pacer, 1, 30).at(-1)).toBe(4);
});

test('a pool that stays busy gets longer submissions, within the usual time, until it drains', () => {
  const pacer = new RoundPacer();
  expect(submit(pacer, 1, 8, true).at(-1)).toBe(4);
  expect(submit(pacer, 1, 30, true).at(-1)).toBe(16);
  expect(submit(pacer, 2, 3, true).at(-1)).toBe(20);
  expect(submit(pacer, 2, 2).at(-1)).toBe(8);
  submit(pacer, 200, 1);
  submit(pacer, 0.1, 500, true);
  expect(Math.max(...submit(pacer, 200, 3, true))).toBeLessThanOrEqual(250);
});

test('rounds that are known to be needed go together only while they are cheap', () => {
  const pacer = new RoundPacer();
  expect(pacer.allow(16)).toBe(1);
  submit(pacer, 1, 2);
  expect(pacer.allow(16)).toBe(16);
  submit(pacer, 100, 1);
  expect(pacer.allow(16)).toBe(2);
});
