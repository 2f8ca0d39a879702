import { existsSync } from 'node:fs';
import { InputError } from '../api/index.ts';

/** An object, or a list of objects, lists or strings. A name such as `[draft] red` is none of them. */
const OPENS_AS_JSON = /^\s*(\{\s*(["']|\w+\s*:)|\[\s*[[{"'])/;

/** Text that is meant as JSON and is not must not go on as the name of a file or a variant. */
export function refuseBrokenJson(flag: string, text: string): void {
  if (!OPENS_AS_JSON.test(text) || existsSync(text)) return;
  try {
    JSON.parse(text);
  } catch (cause) {
    const problem = `this is not valid JSON (${(cause as SyntaxError).message.replace(/\s+/g, ' ')})`;
    throw new InputError({ place: flag, problem, remedy: "Check its commas and brackets, and the shell's quoting" });
  }
}
