// A page's renderer, which passes each call to an engine in a worker.
import type { Document } from '@gltf-transform/core';
import type { DeviceInfo } from '../devices/device.ts';
import { SplitrayError } from '../platform/errors.ts';
import type { Abortable, PictureSettings, Renderer, RendererOptions, SceneSource } from '../session/renderer-types.ts';
import { assetUrls } from './asset-urls.ts';
import { Connection } from './connection.ts';

/** A worker has another base URL than its page, and cannot be sent a `URL`. */
function located<Source>(source: Source): Source | string {
  if (typeof source !== 'string' && !(source instanceof URL)) return source;
  const base = globalThis.document?.baseURI ?? location.href;
  return URL.canParse(source, base) ? new URL(source, base).href : String(source);
}

async function postable(source: SceneSource): Promise<unknown> {
  if (typeof source !== 'object' || !source || !('getRoot' in source)) return located(source);
  return (await import('./document-files.ts')).filesOfDocument(source as Document);
}

function withUrls(settings: PictureSettings = {}): PictureSettings {
  const { environment } = settings;
  return environment?.file
    ? { ...settings, environment: { ...environment, file: located(environment.file) } }
    : settings;
}

/** Opens a device in a worker, and gives a renderer that keeps it until `dispose`. */
export async function createRenderer({ onWarning, ...options }: RendererOptions = {}): Promise<Renderer> {
  const { engine, ...urls } = assetUrls();
  const connection = new Connection(engine, onWarning);
  const device = await connection.call<DeviceInfo>('open', [options, urls]).catch((error) => {
    connection.close(error);
    throw error;
  });
  const unsignalled = ({ signal: _, ...rest }: Abortable = {}): object => rest;
  return {
    device,
    load: (source, given) =>
      connection.call(
        'load',
        postable(source).then((posted) => [posted, unsignalled(given)]),
        given?.signal,
      ),
    loadEnvironment: (source, given) =>
      connection.call('loadEnvironment', [located(source), unsignalled(given)], given?.signal),
    edit: (changes) => connection.call('edit', [changes]),
    render: (settings, given) => connection.call('render', [withUrls(settings), unsignalled(given)], given?.signal),
    frames: (settings, given) => connection.frames([withUrls(settings), unsignalled(given)], given?.signal),
    pick: (settings, x, y) => connection.call('pick', [withUrls(settings), x, y]),
    dispose: async () => connection.close(new SplitrayError({ problem: 'the renderer has been disposed' })),
  };
}
