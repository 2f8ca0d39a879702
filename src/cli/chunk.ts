import { existsSync, readFileSync } from 'node:fs';
import { Script } from 'node:vm';

export const bytecodeFileOf = (chunk: string): string => `${chunk}.bytecode`;

/** A script that has been read from bytecode cannot `import()`, so it is given `importPackage`. */
export function compileChunk(filename: string): Script {
  const source = `(function (exports, require, module, __filename, importPackage) {'use strict';${readFileSync(filename, 'utf8')}\n})`;
  const bytecode = bytecodeFileOf(filename);
  return new Script(source, { filename, cachedData: existsSync(bytecode) ? readFileSync(bytecode) : undefined });
}
