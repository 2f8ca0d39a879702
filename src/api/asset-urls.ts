import type { AssetUrls } from '../platform/browser/assets.ts';

/**
 * Bundlers copy a file that is named in just this way, and leave its contents alone. The paths hold both from this
 * file and from its bundle in dist/browser.
 */
export function assetUrls(): AssetUrls & { engine: string } {
  return {
    engine: new URL('../../dist/browser/workers/engine.js', import.meta.url).href,
    threads: new URL('../../dist/browser/workers/threads.js', import.meta.url).href,
    weights: new URL('../../weights/rt_hdr_alb_nrm.tza', import.meta.url).href,
    dracoScript: new URL('../../dist/browser/vendor/draco_wasm_wrapper.js', import.meta.url).href,
    dracoWasm: new URL('../../dist/browser/vendor/draco_decoder.wasm', import.meta.url).href,
    basisScript: new URL('../../dist/browser/vendor/basis_transcoder.js', import.meta.url).href,
    basisWasm: new URL('../../dist/vendor/basis_transcoder.wasm', import.meta.url).href,
  };
}
