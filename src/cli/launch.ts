#!/usr/bin/env node
// Starts the command. Its modules are CommonJS, so that those which every render needs can come as the bytecode that
// the build has left beside them (tools/quick-start.ts). V8 compiles them itself if that is from another Node.
import { createRequire } from 'node:module';
import { availableParallelism } from 'node:os';
import { mayTuneV8, startSpareWorker, tuneForShortRun } from '../api/internal-launch.ts';
import { compileChunk } from './chunk.ts';

/** With more, the optimiser has some to itself. */
const FEW_CORES = 4;

const requirePackage = createRequire(import.meta.url);
const modules = new Map<string, { exports: unknown }>();

function require(name: string): unknown {
  if (!name.startsWith('./')) return requirePackage(name);
  const known = modules.get(name);
  if (known) return known.exports;
  const module = { exports: {} };
  modules.set(name, module);
  const file = requirePackage.resolve(name);
  compileChunk(file).runInThisContext()(module.exports, require, module, file, (other: string) => import(other));
  // V8 takes no bytecode after a flag has changed, and this is the last chunk that has any.
  if (name.startsWith('./core-')) tuneForShortRun();
  return module.exports;
}

if (process.version.startsWith('v20.') && availableParallelism() <= FEW_CORES) mayTuneV8();
if (['render', 'bake'].includes(process.argv[2])) startSpareWorker();
require('./command.cjs');
