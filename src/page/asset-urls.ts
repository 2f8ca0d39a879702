/// <reference path="./engine-chunks.d.ts" />
import { chunkUrls } from 'virtual:engine-chunks';
import type { AssetUrls } from '../platform/browser/assets.ts';

export type PageUrls = AssetUrls & { engine: string; chunks: Record<string, string> };

/** Before version 8, Vite's development server moves this module to node_modules/.vite/deps, and leaves its URLs be. */
function hrefOf({ href }: URL): string {
  return href.replace(/\/node_modules\/(?=(dist|weights)\/)/, '$&splitray/');
}

/**
 * Bundlers copy a file that is named in just this way, and leave its contents alone. The paths hold both from this
 * file and from its bundle in dist/browser.
 */
export function assetUrls(): PageUrls {
  return {
    chunks: Object.fromEntries(Object.entries(chunkUrls()).map(([name, url]) => [name, hrefOf(url)])),
    engine: hrefOf(new URL('../../dist/browser/workers/engine.js', import.meta.url)),
    threads: hrefOf(new URL('../../dist/browser/workers/threads.js', import.meta.url)),
    weights: hrefOf(new URL('../../weights/rt_hdr_alb_nrm.tza', import.meta.url)),
    dracoScript: hrefOf(new URL('../../dist/browser/vendor/draco_wasm_wrapper.js', import.meta.url)),
    dracoWasm: hrefOf(new URL('../../dist/browser/vendor/draco_decoder.wasm', import.meta.url)),
    basisScript: hrefOf(new URL('../../dist/browser/vendor/basis_transcoder.js', import.meta.url)),
    basisWasm: hrefOf(new URL('../../dist/vendor/basis_transcoder.wasm', import.meta.url)),
  };
}
