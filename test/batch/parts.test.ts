import { mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { describe, expect, onTestFinished, test } from 'vitest';
import { cardName } from '../../src/batch/cards.ts';
import { checkWithin } from '../../src/batch/roots.ts';
import { writeSheet } from '../../src/batch/sheet.ts';
import { WarmProcess } from '../../src/batch/warm-process.ts';
import { addFilm } from '../../src/session/film.ts';
import { scratchPaths } from '../support/models.ts';

const path = scratchPaths();

describe('the blame for a dead process', () => {
  // Speaks as the rendering process does, and fails as each model's name says.
  const standIn = path('stand-in.cjs');
  writeFileSync(
    standIn,
    `const { existsSync, writeFileSync } = require('node:fs');
    let studio = Promise.resolve();
    process.on('message', ({ id, method, args }) => {
      if (method === 'open') process.send({ id, value: {} });
      if (method !== 'run') return;
      const [taskId, task] = args;
      const { model } = task.item;
      if (model === 'crashes') process.exit(9);
      while (model === 'hangs');
      process.send({ id: 0, method: 'loaded', args: [taskId, { inputs: [], outputs: [] }] });
      studio = studio.then(async () => {
        process.send({ id: 0, method: 'working', args: [taskId] });
        await new Promise((resolve) => setTimeout(resolve, 20));
        const mark = __filename + '.lost';
        const isLost = model === 'loses the device' || (model === 'unlucky' && !existsSync(mark));
        if (model === 'unlucky') writeFileSync(mark, '');
        process.send({ id, value: isLost ? { status: 'failed', reason: 'device' } : { status: 'done' } });
      });
    });`,
  );

  test.each([
    ['crashes', 'crash'],
    ['hangs', 'timeout'],
    ['loses the device', 'device'],
    ['unlucky', 'done'],
  ])('a model that is "%s" ends as %s, and its neighbours are done', async (culprit, ending) => {
    const renderer = new WarmProcess({ options: {} }, culprit === 'hangs' ? 1.5 : undefined, standIn);
    onTestFinished(() => renderer.close());
    const outcomes = await Promise.all(['before', culprit, 'after'].map((model) => renderer.run({ item: { model } })));
    expect(outcomes.map(({ status, reason }) => reason ?? status)).toEqual(['done', ending, 'done']);
  });
});

test('a card is named only if WebGPU can tell it from those before it', () => {
  const cards = ['RTX 4070 Ti', 'H100', 'H100', 'RTX 4070'];
  expect(cardName(cards, 1)).toBe('H100');
  expect(() => cardName(cards, 2)).toThrow('cannot tell it from card 1');
  expect(() => cardName(cards, 3)).toThrow('cannot tell it from card 0');
  expect(() => cardName(cards, 4)).toThrow('there is no such card');
});

test('films add with a carry, and keep an overflow', () => {
  const top = 0xffffffff;
  const total = Uint32Array.of(3, 0, top, 1, 0, top, 0, 0);
  addFilm(total, Uint32Array.of(0x4000004, 0, 2, 1, 0, 1, 7, 0), 8);
  expect([...total]).toEqual([0x6000007, 0, 1, 3, 0, 0, 7, 0]);
});

test('the contact sheet is paged, and drops the pages that it no longer needs', async () => {
  const records = Array.from({ length: 450 }, (_, at) => ({
    model: `${at}.glb`,
    status: 'done',
    warnings: [],
    pictures: [{ file: `${at}.png`, flags: at === 449 ? ['black'] : [] }],
  }));
  await writeSheet(path('sheet'), records);
  const pages = ['index.html', 'index-2.html', 'index-3.html'].map((name) => readFileSync(path('sheet', name), 'utf8'));
  expect(pages.map((html) => html.match(/<img /g).length)).toEqual([200, 200, 50]);
  expect(/<bdi>(.*?)</.exec(pages[0])[1]).toBe('449.glb');
  expect(pages[0]).toContain('href="index-3.html"');
  await writeSheet(path('sheet'), records.slice(0, 10));
  expect(readdirSync(path('sheet'))).toEqual(['index.html']);
});

test('a path cannot leave the roots by its spelling or through a link', async () => {
  for (const name of ['root', 'root-2']) mkdirSync(path(name));
  symlinkSync(path('root-2'), path('root/link'));
  await checkWithin([path('root')], path('root/new/a.png'));
  for (const file of [path('root-2/a.png'), path('root/link/new/a.png'), `${path('root/link')}/../a.png`, 'a.png']) {
    await expect(checkWithin([path('root')], file)).rejects.toThrow("outside the worker's roots");
  }
});
