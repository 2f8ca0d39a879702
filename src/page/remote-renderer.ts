// A page's renderer, which passes each call to an engine in a worker.
import type { Document } from '@gltf-transform/core';
import { mapJobFiles } from '../job/files.ts';
import { SplitrayError } from '../platform/errors.ts';
import type { PictureSettings, Renderer, RendererOptions, SceneSource } from '../session/renderer-types.ts';
import { Connection } from './connection.ts';

/** A worker has another base URL than its page, and cannot be sent a `URL`. */
function located<Source>(source: Source): Source | string {
  if (typeof source !== 'string' && !(source instanceof URL)) return source;
  const base = globalThis.document?.baseURI ?? location.href;
  return URL.canParse(source, base) ? new URL(source, base).href : String(source);
}

async function postable(source: SceneSource): Promise<SceneSource> {
  if (typeof source !== 'object' || !source || !('getRoot' in source)) return located(source);
  return (await import('./document-files.ts')).filesOfDocument(source as Document);
}

function withUrls(settings: PictureSettings = {}): PictureSettings {
  try {
    return mapJobFiles(settings, located);
  } catch {
    // The engine says what is wrong with them.
    return settings;
  }
}

/** Opens a device in a worker, and gives a renderer that keeps it until `dispose`. */
export async function createRenderer({ onWarning, ...options }: RendererOptions = {}): Promise<Renderer> {
  const connection = new Connection(onWarning);
  return {
    device: await connection.open(options),
    load: (source, given) => connection.runAbortably('load', Promise.all([postable(source)]), given),
    add: (source, placement = {}, given) =>
      connection.runAbortably('add', Promise.all([postable(source), placement]), given),
    loadEnvironment: (source, given) => connection.runAbortably('loadEnvironment', [located(source)], given),
    edit: (changes) => connection.run('edit', [changes]),
    render: (settings, given) => connection.runAbortably('render', [withUrls(settings)], given),
    frames: (settings, given) => connection.frames(withUrls(settings), given),
    pick: (settings, x, y) => connection.run('pick', [withUrls(settings), x, y]),
    dispose: async () => connection.close(new SplitrayError({ problem: 'the renderer has been disposed' })),
  };
}
