// The files that a worker loads on demand. The page names them, since only its URLs go through the app's bundler.
import { SplitrayError } from '../errors.ts';

export type AssetUrls = Record<
  'threads' | 'weights' | 'dracoScript' | 'dracoWasm' | 'basisScript' | 'basisWasm',
  string
>;

declare function importScripts(url: string): void;

let urls: AssetUrls;

export function setAssetUrls(given: AssetUrls): void {
  urls = given;
}

export function assetUrl(name: keyof AssetUrls): string {
  return urls[name];
}

export async function fetchAsset(name: keyof AssetUrls): Promise<Uint8Array<ArrayBuffer>> {
  try {
    const response = await fetch(urls[name]);
    if (!response.ok) throw new Error(`the server answered ${response.status}`);
    return new Uint8Array(await response.arrayBuffer());
  } catch (cause) {
    const problem = `this part of splitray did not load (${(cause as Error).message})`;
    throw new SplitrayError({ file: urls[name], problem, remedy: 'Serve it with the page' }, { cause });
  }
}

/** Starts a library built with Emscripten, whose script declares the function `factory`. */
export async function loadEmscripten<Module>(library: 'draco' | 'basis', factory: string): Promise<Module> {
  const wasmBinary = await fetchAsset(`${library}Wasm`);
  importScripts(urls[`${library}Script`]);
  return Reflect.get(globalThis, factory)({ wasmBinary });
}
