// Fetches the scripts behind the engine's `import()`s. tools/engine-worker.ts makes them, and calls `loadChunk`.
import { SplitrayError } from '../platform/errors.ts';

declare function importScripts(url: string): void;

export function allowChunks(urls: Record<string, string>): void {
  Reflect.set(globalThis, 'loadChunk', (name: string): void => {
    try {
      importScripts(urls[name]);
    } catch (cause) {
      const problem = 'this part of splitray did not load';
      throw new SplitrayError({ file: urls[name] ?? name, problem, remedy: 'Serve it with the page' }, { cause });
    }
  });
}
