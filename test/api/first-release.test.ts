// What the first release stored must be taken up by every later one.
import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import sharp from 'sharp';
import { beforeEach, describe, expect, test, vi } from 'vitest';
import { readJob, render } from '../../src/api/index.ts';
import { decodeCheckpoint, encodeCheckpoint } from '../../src/formats/checkpoint.ts';
import { adoptFilm } from '../../src/session/film.ts';
import { launchSplitray, ONE_THREAD, reportIn } from '../support/command.ts';
import { readPfm, scratchPaths } from '../support/models.ts';

vi.mock('../../package.json', async (original) => ({ default: { ...(await original()).default, version: '9.0.0' } }));
vi.mock('../../src/session/film.ts', { spy: true });

const path = scratchPaths();
const FIXTURES = new URL('../fixtures/first-release', import.meta.url);
const CPU = { device: 'cpu', threads: 1 };
const saved = (name) => decodeCheckpoint(readFileSync(path(`out/${name}.ckpt`)), name);
const valuesOf = async (file) => [...(file.endsWith('.pfm') ? readPfm(file).rgb : await sharp(file).raw().toBuffer())];
const sum = (values) => values.reduce((a, b) => a + b);
const lackingSamples = ({ film, pixelWords }, samples) =>
  sum(film.filter((_, word) => word % pixelWords === 0).map((count) => samples - count));
const splitray = (...args) => launchSplitray(path(), [...args, ...ONE_THREAD]).ended;

async function goOn(name, ending, samples) {
  const job = await readJob(path(`${name}.json`));
  const output = path(`again.${ending}`);
  const { pictures } = await render({ ...job, samples }, { output, checkpoint: path(`out/${name}.ckpt`), ...CPU });
  return { paths: pictures[0].stats.paths, values: await valuesOf(output) };
}

beforeEach(() => cpSync(FIXTURES, path(), { recursive: true }));

describe.each([
  ['studio', 'png', 0.183773],
  ['lamp', 'png', 10.2681],
  ['map', 'pfm', 50],
  ['glow', 'pfm', 0.00371362],
  ['lights', 'pfm', 265.506],
  ['pbrt', 'pfm', 0.524047],
])('the checkpoint of %s.json', (name, ending, typicalRadiance) => {
  test('gives its picture, and then takes only the new samples', async () => {
    const before = saved(name);
    const then = await valuesOf(path(`out/${name}.${ending}`));
    const same = await goOn(name, ending, 16);
    expect(same.paths).toBeLessThanOrEqual(lackingSamples(before, 16));
    expect(sum(same.values) / sum(then)).toBeCloseTo(1, 2);
    // The file does not state its scale, which follows from this. If the lights are to be weighed otherwise, keep
    // this measure of them for `FilmLayout.typicalRadiance`.
    expect(vi.mocked(adoptFilm).mock.lastCall[1].typicalRadiance / typicalRadiance).toBeCloseTo(1, 3);

    const more = await goOn(name, ending, 20);
    expect(more.paths).toBeGreaterThan(0);
    expect(Math.abs(sum(more.values) / sum(then) - 1)).toBeLessThan(0.1);
    expect(saved(name)).toMatchObject({ release: '9.0.0', settings: before.settings, inputs: before.inputs });
  });
});

test.each([2 ** -5, 2 ** 12])('a film whose scale is %d times ours gives the same picture', async (factor) => {
  const { values } = await goOn('lights', 'pfm', 16);
  const ours = saved('lights');
  const theirs = adoptFilm(ours, { ...ours, filmScale: ours.filmScale * factor }, 'lights');
  expect(theirs.film).not.toEqual(saved('lights').film);
  writeFileSync(path('out/lights.ckpt'), Buffer.concat(encodeCheckpoint({ ...ours, ...theirs })));
  expect(sum((await goOn('lights', 'pfm', 16)).values) / sum(values)).toBeCloseTo(1, 4);
});

test('a film that states no scale is measured, should its lights have been weighed otherwise', async () => {
  const old = saved('map');
  const doubled = adoptFilm({ ...old, filmScale: 1 }, { ...old, filmScale: 2 }, 'map').film;
  writeFileSync(path('out/map.ckpt'), Buffer.concat(encodeCheckpoint({ ...old, film: doubled })));
  expect(sum((await goOn('map', 'pfm', 16)).values) / sum(await valuesOf(path('out/map.pfm')))).toBeCloseTo(1, 4);
});

test('a job with several pictures skips those that are written, and replaces its own side files', async () => {
  const flags = ['-o', 'out/{view}-{pass}.png', '--checkpoint', 'out/views.ckpt', '--stats', 'stats.json'];
  expect((await splitray('render', 'views.json', ...flags)).status).toBe(0);
  const { pictures } = JSON.parse(readFileSync(path('stats.json'), 'utf8'));
  expect(pictures.map(({ stats }) => stats.paths)).toEqual([undefined, expect.any(Number)]);
});

test("a batch skips what is in the first release's report", async () => {
  const before = reportIn(path('shots'));
  const { status, stderr } = await splitray('batch', 'studio.json', 'map.json', '-o', 'shots');
  expect([status, stderr, reportIn(path('shots'))]).toEqual([0, expect.stringContaining('skipped 2'), before]);
});
