import { expect, test } from 'vitest';
import { groupsFor, MAX_GROUPS } from '../../src/devices/device.ts';
import { NO_QUEUE, QUEUE_COUNT, Queues, Work } from '../../src/kernels/generated/layouts.ts';
import { encodeStruct } from '../../src/kernels/struct.ts';
import { sumWords } from '../../src/render/reduce.ts';
import { Scratch } from '../../src/render/scratch.ts';
import { eachDevice, runKernel, testProgram } from '../support/kernels.ts';
import { frameWith, seeded } from '../support/render.ts';

const SOURCE = `
import package::queues::queues::{QUEUE_COUNT, QUEUE_WORKGROUP, enqueue, queuedPath, replaceTail};
import package::queues::schedule::folded;
import package::queues::work::{pixelCounts, stealWork, workItem};
import package::frame::frame;

@group(0) @binding(20) var<storage, read> choices: array<vec2u>;
@group(0) @binding(21) var<storage, read_write> result: array<u32>;
@group(0) @binding(22) var<storage, read_write> tallies: array<atomic<u32>>;

@compute @workgroup_size(QUEUE_WORKGROUP)
fn append(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) local: u32) {
  enqueue(choices[id.x].x, choices[id.x].y, id.x, local);
}

@compute @workgroup_size(64)
fn listEntries(@builtin(global_invocation_id) id: vec3u) {
  for (var queue = 0u; queue < QUEUE_COUNT; queue++) {
    let first = queue * (arrayLength(&choices) + 1u);
    if (id.x == 0u) { result[first] = replaceTail(queue, 0u); }
    result[first + 1u + id.x] = queuedPath(queue, id.x);
  }
}

@compute @workgroup_size(64)
fn takeTickets(@builtin(global_invocation_id) id: vec3u) {
  result[2u * id.x] = atomicAdd(&tallies[0], 1u);
  result[2u * id.x + 1u] = atomicExchange(&tallies[1], id.x + 1u);
}

@compute @workgroup_size(64)
fn steal(@builtin(global_invocation_id) id: vec3u) {
  let items = stealWork(id.x % 7u);
  for (var i = 0u; i < items.y; i++) {
    let item = workItem(items.x + i, pixelCounts());
    atomicAdd(&tallies[(item.sample * frame.tileSize.y + item.pixel.y) * frame.tileSize.x + item.pixel.x], 1u);
  }
}

@compute @workgroup_size(64)
fn fold(@builtin(global_invocation_id) id: vec3u) {
  if (id.x >= arrayLength(&choices)) { return; }
  let groups = folded(choices[id.x].x);
  result[2u * id.x] = groups.x;
  result[2u * id.x + 1u] = groups.y * groups.z;
}`;

const isCountingUp = (values) =>
  Uint32Array.from(values)
    .sort()
    .every((value, index) => value === index);

eachDevice(
  'queues',
  (device) => {
    test('atomics give the old value under contention', async () => {
      const count = 2 ** 19;
      const buffers = { result: 8 * count, tallies: 8 };
      const out = await runKernel(device(), SOURCE, { entry: 'takeTickets', invocations: count, buffers });
      const [result, tallies] = [new Uint32Array(out.result), new Uint32Array(out.tallies)];
      expect(tallies[0]).toBe(count);
      expect(isCountingUp(result.filter((_, at) => at % 2 === 0))).toBe(true);
      expect(isCountingUp([...result.filter((_, at) => at % 2 === 1), tallies[1]])).toBe(true);
    });

    const random = seeded(1);
    const anyQueue = () => Math.floor(random() * (QUEUE_COUNT + 1));
    test.each([
      ['all to one queue', () => [1, NO_QUEUE]],
      ['to any two, one or none', () => [...new Set([anyQueue(), anyQueue()]), NO_QUEUE].slice(0, 2)],
      ['from few workgroups', () => [NO_QUEUE, random() < 0.002 ? 0 : NO_QUEUE]],
    ])('no entry is lost or doubled: %s', async (_, choose) => {
      const count = 2 ** 15;
      const chosen = Array.from({ length: count }, choose);
      const own = { perWavefront: true };
      const buffers = {
        choices: device().createBuffer('choices', 8 * count),
        queues: device().createBuffer('queues', Queues.bytes + 4 * QUEUE_COUNT * count, own),
        result: device().createBuffer('result', 4 * QUEUE_COUNT * (count + 1), own),
      };
      device().write(buffers.choices, 0, Uint32Array.from(chosen.flat()));
      for (const entry of ['append', 'listEntries']) {
        const kernel = await device().compile(testProgram(SOURCE), entry);
        device().queueInWavefronts([{ kernel, buffers, groups: groupsFor(count, kernel.workgroupSize) }]);
      }
      for (let queue = 0; queue < QUEUE_COUNT; queue++) {
        const expected = [...chosen.keys()].filter((path) => chosen[path].includes(queue)).join();
        for (let wavefront = 0; wavefront < device().wavefronts; wavefront++) {
          const bytes = 4 * (count + 1);
          const words = new Uint32Array(await device().read(buffers.result, queue * bytes, bytes, wavefront));
          expect(
            words
              .subarray(1, 1 + words[0])
              .sort()
              .join() === expected,
            `queue ${queue}`,
          ).toBe(true);
        }
      }
    });

    test.each([
      { width: 1, height: 1, sampleCount: 1, samplesInFlight: 1 },
      { width: 67, height: 33, sampleCount: 101, samplesInFlight: 32 },
      { width: 301, height: 7, sampleCount: 7, samplesInFlight: 2 },
    ])('each work item is taken once: %j', async ({ width, height, ...range }) => {
      const firstSample = 3;
      const listed = Array.from({ length: width * height }, (_, pixel) => pixel).filter((pixel) => pixel % 5 !== 4);
      const buffers = {
        frame: frameWith({ ...range, firstSample, tileSize: [width, height] }),
        work: encodeStruct(Work, { nextItem: 0, pixelCount: listed.length, openCount: 0, coveredCount: 0 }),
        pixels: Uint32Array.from(listed, (pixel) => (pixel % width) + 65_536 * Math.floor(pixel / width)),
        tallies: 4 * width * height * (firstSample + range.sampleCount + 1),
      };
      // Together they want three times what there is.
      const invocations = listed.length * range.sampleCount;
      const { tallies } = await runKernel(device(), SOURCE, { entry: 'steal', invocations, buffers });
      const wrong = new Uint32Array(tallies).findIndex((taken, at) => {
        const sample = Math.floor(at / (width * height)) - firstSample;
        return taken !== Number(sample >= 0 && sample < range.sampleCount && (at % (width * height)) % 5 !== 4);
      });
      expect(wrong).toBe(-1);
    });

    test('launches that the device sizes stay within 65,535 workgroups a side', async () => {
      const counts = [0, 1, 65_535, 65_536, 131_070, 131_071, 2 ** 23 / 64, 2 ** 20 + 1];
      const buffers = { choices: Uint32Array.from(counts.flatMap((count) => [count, 0])), result: 8 * counts.length };
      const sides = new Uint32Array(
        (await runKernel(device(), SOURCE, { entry: 'fold', invocations: 1, buffers })).result,
      );
      expect(Math.max(...sides)).toBe(MAX_GROUPS);
      for (const [index, count] of counts.entries()) {
        const [columns, rows] = sides.subarray(2 * index);
        expect(columns * rows).toBeGreaterThanOrEqual(count);
        expect(columns * rows).toBeLessThan(count + rows);
      }
    });

    test.each(['sumToOneCounter', 'sumPerWorkgroup'])('%s agrees with a plain loop', async (reduction) => {
      const words = Uint32Array.from({ length: 100_010 }, (_, i) => (i < 1000 ? 2 ** 32 - 1 : random() ** 4 * 2 ** 32));
      const buffer = device().createBuffer('words', words.byteLength);
      device().write(buffer, 0, words);
      const scratch = new Scratch(device());
      for (const first of [0, 1, 999]) {
        for (const count of [0, 1, 2, 255, 256, 257, 99_011]) {
          const expected = words.subarray(first, first + count).reduce((sum, word) => sum + word, 0);
          expect(await sumWords(scratch, buffer, first, count, reduction)).toBe(BigInt(expected));
        }
      }
    });
  },
  { threads: 4 },
);
