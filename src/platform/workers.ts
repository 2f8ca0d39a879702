// The part of the platform that worker bundles need, apart from the rest so that they start quickly.
export * from './node/workers.ts';
