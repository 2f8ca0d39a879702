// Runs the built command against Redis servers of its own, on loopback.
import { execFileSync, spawnSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { createServer as createTlsServer } from 'node:tls';
import { globSync } from 'tinyglobby';
import { beforeAll, describe, expect, test } from 'vitest';
import { launch, launchSplitray, ONE_THREAD, QUICK, reportIn, until } from '../support/command.ts';
import { scratchPaths, writeBox } from '../support/models.ts';

const SERVER = ['redis-server', 'valkey-server'].find((name) => spawnSync(name, ['--version']).status === 0);
if (!SERVER) {
  if (process.env.SPLITRAY_TEST_REDIS === 'required') throw new Error('redis-server is required');
  process.stderr.write('\n!!! SKIPPING THE FARM TESTS: there is no redis-server or valkey-server.\n');
}

const path = scratchPaths();
const PASSWORD = 'open-sesame';
const picturesIn = (folder) => globSync('**/*.png', { cwd: path('shared', folder) }).sort();
const bytesIn = (folder) => picturesIn(folder).map((file) => [file, readFileSync(path('shared', folder, file), 'hex')]);

async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await new Promise((resolve) => server.close(resolve));
  return port;
}

describe.skipIf(!SERVER)('a farm of three workers', () => {
  let [port, redis, env, workers] = [];
  const splitray = (...args) => launchSplitray(path('shared'), args, env);
  const submit = (...args) => splitray('farm', 'submit', '--wait', ...args);
  const alone = (...args) => splitray('batch', ...ONE_THREAD, ...args).ended;
  const startWorker = () => splitray('farm', 'worker', '--root', '.', '--lease', '2', ...ONE_THREAD);

  /** With a password and TLS, as docs/farm.md sets it up. `folder` holds what it has saved. */
  async function startRedis(folder) {
    mkdirSync(path(folder), { recursive: true });
    const settings = {
      ...{ bind: '127.0.0.1', port: 0, 'tls-port': port, 'tls-auth-clients': 'no', requirepass: PASSWORD },
      ...{ 'tls-cert-file': path('cert.pem'), 'tls-key-file': path('key.pem'), dir: path(folder), appendonly: 'yes' },
    };
    redis = launch(
      SERVER,
      Object.entries(settings).flatMap(([name, value]) => [`--${name}`, `${value}`]),
    );
    await until(() => /ready to accept/i.test(redis.heard.stdout));
  }

  async function restartRedis(folder) {
    redis.child.kill('SIGKILL');
    await redis.ended;
    await startRedis(folder);
  }

  beforeAll(async () => {
    const request = 'req -x509 -nodes -newkey rsa:2048 -keyout key.pem -out cert.pem -subj /CN=farm';
    execFileSync('openssl', [...request.split(' '), '-addext', 'subjectAltName=IP:127.0.0.1'], {
      cwd: path(),
      stdio: 'ignore',
    });
    port = await freePort();
    env = { SPLITRAY_REDIS_URL: `rediss://:${PASSWORD}@127.0.0.1:${port}`, NODE_EXTRA_CA_CERTS: path('cert.pem') };
    await startRedis('saved');
    mkdirSync(path('shared/models'), { recursive: true });
    // Only its own lamp lights it, so the exposure is metered.
    await writeBox(path('shared/models/lit.glb'), { candela: 5000, slide: [0, 1, 0] });
    await writeBox(path('shared/models/plain.glb'), { size: [1, 2, 3] });
    workers = [startWorker(), startWorker(), startWorker()];
    await until(() => workers.every(({ heard }) => heard.stderr.includes('Rendering on')));
  });

  test('renders a batch as one machine does, reports its failures, and repeats nothing', async () => {
    writeFileSync(path('shared/models/broken.glb'), 'glTF');
    const flags = ['models', ...QUICK, '--views', 'sphere:3', '--frames', '2', '--fps', '1'];
    expect(await submit(...flags, '-o', 'farmed').ended).toMatchObject({
      status: 1,
      stderr: expect.stringMatching(/broken.glb failed: .*\nRendered 2 .*, skipped 0, failed 1/),
    });
    await alone(...flags, '-o', 'single');
    expect(picturesIn('farmed')).toHaveLength(12);
    expect(bytesIn('farmed')).toEqual(bytesIn('single'));
    const [farmed, single] = ['farmed', 'single'].map((folder) => ({
      report: reportIn(path('shared', folder)).map(({ seconds, memoryBytes, finishedAt, ...rest }) => rest),
      texts: ['index.html', 'lit/transforms.json'].map((name) => readFileSync(path('shared', folder, name), 'utf8')),
    }));
    expect(farmed).toEqual(single);
    expect((await submit(...flags, '-o', 'farmed').ended).stderr).toContain('Submitted 1 and skipped 2');
  });

  test('says what it has done', async () => {
    const status = JSON.parse((await splitray('farm', 'status', '--json').ended).stdout);
    expect(status.workers).toHaveLength(3);
    expect(status.jobs).toEqual({ waiting: 0, active: 0, retrying: 0 });
    expect(status.batches[0]).toMatchObject({ state: 'done', models: 3, rendered: 2, failed: 1 });
  });

  test('gives a picture that is split by samples the bytes that one machine gives it', async () => {
    const flags = ['models/plain.glb', '--size', '24', '--samples', '37', '--background', 'transparent'];
    // As a batch that Redis has forgotten leaves it.
    mkdirSync(path(`shared/split/.splitray/films-${randomUUID()}`), { recursive: true });
    expect((await submit(...flags, '-o', 'split', '--split', '5').ended).status).toBe(0);
    await splitray('render', ...flags, '-o', 'whole.png', '--noise-threshold', '0', ...ONE_THREAD).ended;
    expect(bytesIn('split')).toEqual([['plain.png', readFileSync(path('shared/whole.png'), 'hex')]]);
    expect(workers.map(({ heard }) => heard.stderr).join()).toContain('range 5 of 5');
    expect(readdirSync(path('shared/split/.splitray'))).toEqual([expect.stringMatching(/report\.jsonl$/)]);
  });

  test('touches nothing outside its roots', async () => {
    mkdirSync(path('outside'));
    await writeBox(path('outside/secret.glb'));
    mkdirSync(path('shared/fenced'));
    symlinkSync(path('outside'), path('shared/fenced/out'));
    const jobs = [{ scene: '../outside/secret.glb' }, { scene: 'models/plain.glb', name: 'out/plain' }];
    writeFileSync(path('shared/jobs.jsonl'), jobs.map((job) => JSON.stringify(job)).join('\n'));
    expect((await submit('jobs.jsonl', '-o', 'fenced', ...QUICK).ended).status).toBe(1);
    const refusal = expect.stringContaining("outside the worker's roots");
    expect(reportIn(path('shared/fenced')).map(({ error }) => error)).toEqual([refusal, refusal]);
    expect(readdirSync(path('outside'))).toEqual(['secret.glb']);

    const { status, stderr } = await submit('models/plain.glb', '-o', '../elsewhere', ...QUICK).ended;
    expect([status, stderr, globSync('**', { cwd: path('elsewhere'), dot: true })]).toEqual([
      1,
      refusal,
      ['report.jsonl'],
    ]);
  });

  test('tries a picture again, and then gives up on its model alone', async () => {
    mkdirSync(path('shared/blocked/plain'), { recursive: true });
    // No folder can be made where a link leads nowhere.
    symlinkSync('missing', path('shared/blocked/plain/000'));
    const flags = ['-o', 'blocked/{path}/{view}/a.png', '--turntable', '2', ...QUICK];
    expect((await submit('models/plain.glb', 'models/lit.glb', ...flags).ended).status).toBe(1);
    expect(reportIn(path('shared/blocked'))).toMatchObject([{ status: 'done' }, { reason: 'output' }]);
    const attempts = workers.flatMap(({ heard }) => heard.stderr.match(/picture 1 failed: output/g) ?? []);
    expect(attempts).toHaveLength(3);
  });

  test('spends three time-outs on a model that hangs, however many pictures it has', async () => {
    const queue = ['--queue', 'slow'];
    const worker = splitray('farm', 'worker', '--root', '.', '--timeout', '3', ...queue, ...ONE_THREAD);
    const endless = ['--turntable', '20', '--size', '2000', '--samples', '1000000', '--noise-threshold', '0'];
    expect((await submit('models/plain.glb', '-o', 'hung', ...endless, ...queue).ended).status).toBe(1);
    expect(reportIn(path('shared/hung'))).toMatchObject([{ reason: 'timeout' }]);
    expect(worker.heard.stderr).not.toContain('picture 2');
    const { jobs } = JSON.parse((await splitray('farm', 'status', '--json', ...queue).ended).stdout);
    expect(jobs).toEqual({ waiting: 0, active: 0, retrying: 0 });
    worker.child.kill();
  });

  const TURNTABLE = ['models/plain.glb', '--turntable', '16', '--size', '32', '--samples', '16', '--no-denoise'];

  test('loses no picture when a worker is killed in mid-job, another is stopped, and Redis restarts', async () => {
    const [killed, stopped, survivor] = workers;
    // Or it might finish the batch before the storm.
    survivor.child.kill('SIGSTOP');
    for (const [worker, signal] of [
      [killed, 'SIGKILL'],
      [stopped, 'SIGTERM'],
    ]) {
      worker.child.stderr.on('data', (text) => /picture/.test(text) && worker.child.kill(signal));
    }
    const { ended } = submit(...TURNTABLE, '-o', 'stormy');
    expect([(await killed.ended).status, (await stopped.ended).status]).toEqual([null, 130]);
    await restartRedis('saved');
    expect(picturesIn('stormy').length).toBeLessThan(16);
    survivor.child.kill('SIGCONT');
    expect(await ended).toMatchObject({ status: 0, stderr: expect.not.stringContaining('forgotten') });
    await alone(...TURNTABLE, '-o', 'calm');
    expect(bytesIn('stormy')).toEqual(bytesIn('calm'));
    expect(reportIn(path('shared/stormy'))[0].pictures).toHaveLength(16);
  });

  test('loses no picture when Redis forgets everything', async () => {
    const { ended } = submit(...TURNTABLE, '-o', 'forgotten');
    await until(() => picturesIn('forgotten').length > 0);
    await restartRedis('empty');
    expect(await ended).toMatchObject({ status: 0, stderr: expect.stringContaining('submitted again') });
    expect(bytesIn('forgotten')).toEqual(bytesIn('calm'));
  });

  test('names the server that it wants to TLS', async () => {
    const names = [];
    const SNICallback = (name, answer) => answer(names.push(name) && new Error('the name is all that is wanted'));
    const server = createTlsServer({ SNICallback }).listen(0, 'localhost');
    await once(server, 'listening');
    await splitray('farm', 'status', '--redis', `rediss://localhost:${server.address().port}`).ended;
    server.close();
    expect(names).toContain('localhost');
  });

  test.each([
    ['forbidden', ['--user', 'default', 'on', 'nopass', '~*', '&*', '+@all', '-client']],
    ['taken out', ['--rename-command', 'CLIENT', '']],
  ])('gives its status where CLIENT is %s', async (_, settings) => {
    const own = `${await freePort()}`;
    const server = launch(SERVER, ['--bind', '127.0.0.1', '--port', own, '--dir', path(), ...settings]);
    await until(() => /ready to accept/i.test(server.heard.stdout));
    expect(await splitray('farm', 'status', '--redis', `redis://127.0.0.1:${own}`).ended).toMatchObject({
      status: 0,
      stdout: expect.stringMatching(/^Workers: unknown.*\nJobs: 0 waiting/),
    });
    server.child.kill('SIGKILL');
  });

  test('refuses a wrong password without repeating it, and adaptive samples in ranges', async () => {
    const { status, stderr } = await splitray('farm', 'status', '--redis', `rediss://:guess@127.0.0.1:${port}`).ended;
    expect([status, stderr]).toEqual([1, expect.stringContaining('WRONGPASS')]);
    expect(stderr).not.toContain('guess');
    expect((await submit('models', '-o', 'no', '--split', '2', '--noise-threshold', '0.1').ended).status).toBe(2);
  });
});
