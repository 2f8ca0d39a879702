// The library in a page.
export { createRenderer } from '../page/remote-renderer.ts';
export * from './shared-exports.ts';
