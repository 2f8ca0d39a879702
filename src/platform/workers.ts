// The part of the platform that worker bundles need, apart from the rest so that they start quickly.

export { optimiseAtOnce } from './node/v8.ts';
export * from './node/workers.ts';
