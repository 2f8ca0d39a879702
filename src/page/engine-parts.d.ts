/** Written by tools/engine-worker.ts. */
declare module 'virtual:engine-parts' {
  /** By file name, the scripts that the engine's `import()`s need. */
  export function partUrls(): Record<string, URL>;
}
