// Turns a job into what the viewer's page is told, and the only files that it is served.
import { basename, dirname, resolve, sep } from 'node:path';
import type { Job } from '../api/index.ts';
import { DISK, type FileAccess, jobFiles, mapJobFiles, readWatchers, type SceneFiles, Shelf } from '../api/internal.ts';
import type { ServedFile, Session } from '../viewer/session.ts';
import type { Offer } from './view-server.ts';

type Reading = NonNullable<Session['reading']>;

/** A model that reads other files for each variant is read in no more variants than this, besides the job's. */
const MOST_VARIANTS = 16;

/** By their absolute paths as they are spelled, where the files really lie. */
interface Found {
  ofModels: Map<string, string>;
  others: Map<string, string>;
}

/** Reads the job's files to learn which they are. The page reads them again, and shows the warnings. */
async function filesOf(job: Job, reading: Reading): Promise<Found> {
  const found: Found = { ofModels: new Map(), others: new Map() };
  const access: FileAccess = {
    ...DISK,
    async open(file, kind, options): Promise<SceneFiles> {
      const { name, read, readUri } = await DISK.open(file, kind, options);
      const onRead = (path: string, _: Uint8Array, __: number, spelled: string): void =>
        void found[kind === 'model' ? 'ofModels' : 'others'].set(
          resolve(dirname(file), spelled.replaceAll('\\', '/')),
          resolve(path),
        );
      const watcher = { permit: async () => {}, onRead };
      return {
        name,
        read: (path) => readWatchers.run(watcher, read, path),
        readUri: (uri) => readWatchers.run(watcher, readUri, uri),
      };
    },
  };
  const shelf = new Shelf(access, { ...reading, warn: () => {} });
  await shelf.stock(job);
  for (const path of new Set(jobFiles(job).flatMap(({ kind, path }) => (kind === 'model' ? [path] : [])))) {
    const { variants = [], readVariant } = shelf.get('model', path).asset;
    const wanted = [job.variant, ...(job.objects ?? []).map(({ variant }) => variant)];
    const offered = variants.filter((variant, at) => at < MOST_VARIANTS || wanted.includes(variant));
    // One that is broken is the page's to report, if it is ever chosen.
    for (const variant of offered) await readVariant?.(variant).catch(() => {});
  }
  return found;
}

function folderOfAll(paths: string[]): string {
  const steps = paths.map((path) => path.split(sep).slice(0, -1));
  const parting = steps[0]?.findIndex((step, at) => steps.some((other) => other[at] !== step)) ?? 0;
  return (steps[0] ?? [])
    .slice(0, parting < 0 ? undefined : parting)
    .map((step) => step + sep)
    .join('');
}

/** `given` is a job of one picture, which may have no model. */
export async function offerOf(given: Job, permissions: Reading): Promise<Offer> {
  const job = mapJobFiles(given, (path) => resolve(path));
  const { version, scene, objects, maxTextureSize, up, smooth, environment, ...fields } = job;
  const reading = { ...permissions, maxTextureSize, up, smooth };
  const { ofModels, others } = await filesOf(job, reading);
  const map = environment?.file;
  if (map) others.set(map, map);

  const folder = folderOfAll([...ofModels.keys(), ...others.keys()]);
  const paths = new Map<string, string>();
  const serve = ([path, realPath]: [string, string]): ServedFile => {
    const name = path.slice(folder.length).replaceAll(sep, '/');
    paths.set(`/files/${name}`, realPath);
    return { name, path, url: `files/${name.split('/').map(encodeURIComponent).join('/')}` };
  };
  const session: Session = {
    ...{ scene, objects, reading },
    files: [...ofModels].map(serve),
    links: Object.fromEntries([...others].map((file) => [file[0], serve(file).url])),
    environment: map ? { ...serve([map, map]), name: basename(map) } : undefined,
    settings: { ...fields, environment: environment && { ...environment, file: undefined } } as Session['settings'],
  };
  return { session, paths };
}
