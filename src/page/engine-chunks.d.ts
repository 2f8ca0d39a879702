/** Written by tools/engine-worker.ts. */
declare module 'virtual:engine-chunks' {
  /** By file name, the scripts that the engine's `import()`s need. */
  export function chunkUrls(): Record<string, URL>;
}
