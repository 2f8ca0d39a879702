import { expect, test } from 'vitest';
import { moved, Peer } from '../../src/platform/calls.ts';
import { InputError } from '../../src/platform/errors.ts';
import { startWorker } from '../../src/platform/workers.ts';

function joined(first, second) {
  const to = (index) => ({
    send(message, transfer) {
      const copy = structuredClone(message, { transfer });
      setTimeout(() => peers[index].receive(copy));
    },
  });
  const peers = [new Peer(to(1), first), new Peer(to(0), second)];
  return peers;
}

test('either end calls the other, and a slow call holds up no other', async () => {
  const [near, far] = joined(
    { base: () => 40 },
    { add: async (more) => (await far.call('base')) + more, now: () => 1 },
  );
  const results = [];
  await Promise.all([near.call('add', 2), near.call('now')].map(async (call) => results.push(await call)));
  expect(results).toEqual([1, 42]);
});

test('an error keeps its class and its fault', async () => {
  const fault = { file: 'a.obj', problem: 'it is empty' };
  const [near] = joined({}, { read: () => Promise.reject(new InputError(fault)) });
  const error = await near.call('read').catch((error) => error);
  expect([error instanceof InputError, error.fault]).toEqual([true, fault]);
});

test('buffers that are marked are moved, both ways', async () => {
  let received;
  const echo = (bytes) => {
    received = bytes;
    return moved(bytes, [bytes.buffer]);
  };
  const sent = Uint8Array.of(1, 2);
  const back = await joined({}, { echo })[0].call('echo', moved(sent, [sent.buffer]));
  expect([sent.length, received.length, [...back]]).toEqual([0, 0, [1, 2]]);
});

test('closing rejects the calls that wait, and later ones', async () => {
  const [near] = joined({}, { hang: () => new Promise(() => {}) });
  const waiting = near.call('hang');
  near.close(new Error('gone'));
  near.close(new Error('gone again'));
  await expect(waiting).rejects.toThrow(/^gone$/);
  await expect(near.call('hang')).rejects.toThrow(/^gone$/);
});

test('a worker may be stopped any number of times without a warning from Node', async () => {
  const warnings = [];
  const note = (warning) => warnings.push(warning.name);
  process.on('warning', note);
  const { call, terminate } = startWorker('wasm');
  for (let count = 0; count < 12; count++) terminate(new Error(`reason ${count}`));
  await expect(call('start')).rejects.toThrow('reason 0');
  await new Promise(setImmediate);
  process.off('warning', note);
  expect(warnings).toEqual([]);
});
