// Cuts what a kernel's boolean overrides switch off out of its WGSL. A driver would drop it too, but only after
// inlining all of it, so that every feature would lengthen every scene's start.
import type { GpuProgram } from '../../kernels/program.ts';

/** Where an operand of `&&` or `||` may begin. */
const OPERAND = String.raw`(?<=(?:[(,]|[^=!<>]=|&&|\|\||\breturn|\bif)\s*)`;
const NEUTRAL = new RegExp(String.raw`${OPERAND}(?:true\s*&&|false\s*\|\|)\s*`, 'g');
const DECISIVE = new RegExp(String.raw`${OPERAND}(false|true)(?=\s*(?:&&|\|\|))`);

/** The first of `stops` from `at` on that is in no bracket opened since, or else the bracket that closes around `at`. */
function nextOutside(text: string, at: number, stops: string): number {
  for (let depth = 0; at < text.length; at++) {
    if (depth === 0 && stops.includes(text[at])) break;
    if ('([{'.includes(text[at])) depth++;
    else if (')]}'.includes(text[at]) && depth-- === 0) break;
  }
  return at;
}

const afterBlock = (text: string, open: number): number => nextOutside(text, open + 1, '') + 1;

function foldConditions(text: string): string {
  for (let before = ''; before !== text; ) {
    before = text;
    text = text
      .replace(/!(true|false)\b/g, (_, value) => String(value === 'false'))
      .replace(/(?<![\w>])\((true|false)\)/g, '$1')
      .replace(NEUTRAL, '');
    const decisive = DECISIVE.exec(text);
    if (decisive && before === text)
      text = text.slice(0, decisive.index) + decisive[1] + text.slice(nextOutside(text, decisive.index, ',;{'));
  }
  return text;
}

function dropDeadBranches(body: string): string {
  const never = /\bif\s+false\s*\{/;
  for (let found = never.exec(body); found; found = never.exec(body)) {
    const rest = body.slice(afterBlock(body, found.index + found[0].length - 1));
    body = body.slice(0, found.index) + (/^\s*else\b/.test(rest) ? rest.replace('else', '') : `{}${rest}`);
  }
  for (const { index, 1: statement } of body.matchAll(/(?<!else\s*)\bif\s+true\s*\{\s*(return\b[^;]*;)\s*\}/g)) {
    const isOutermost = nextOutside(body, index, '') === body.length;
    if (isOutermost) return body.slice(0, index) + statement;
  }
  return body;
}

interface Declarations {
  /** All but the functions. */
  globals: string;
  functions: Map<string, { head: string; body: string }>;
}

function split(wgsl: string): Declarations {
  const text = wgsl.replace(/\/\/.*/g, '');
  const functions: Declarations['functions'] = new Map();
  let [globals, end] = ['', 0];
  for (const { index, 0: head, 1: name } of text.matchAll(/(?:@\w+(?:\([^@;{}]*\))?\s+)*\bfn\s+(\w+)[^{]*\{/g)) {
    globals += text.slice(end, index).trim();
    end = afterBlock(text, index + head.length - 1);
    functions.set(name, { head, body: text.slice(index + head.length, end - 1) });
  }
  return { globals: globals + text.slice(end), functions };
}

const declarationsOf = new WeakMap<GpuProgram, Declarations>();

/** The WGSL of one entry point. It still declares every override, and uses every binding that the entry point lists. */
export function specialise(build: GpuProgram, entry: string, constants: Record<string, number>): string {
  const { globals, functions } = declarationsOf.get(build) ?? split(build.wgsl);
  declarationsOf.set(build, { globals, functions });
  const flags = new Map<string, string>();
  for (const [, name, initial] of globals.matchAll(/\boverride (\w+): bool = (true|false);/g))
    flags.set(name, name in constants ? String(constants[name] !== 0) : initial);
  const uses = Object.keys(build.entries[entry].bindings).map((name) =>
    globals.includes(`var ${name}: texture`) ? `_ = ${name};` : `_ = &${name};`,
  );
  const reached = new Set([entry]);
  let wgsl = globals;
  for (const name of reached) {
    const declared = functions.get(name);
    if (!declared) continue;
    const known = declared.body.replace(/(?<![.\w])[A-Z]\w+/g, (word) => flags.get(word) ?? word);
    const body = known === declared.body ? known : dropDeadBranches(foldConditions(known));
    for (const [callee] of body.matchAll(/\w+(?=\()/g)) reached.add(callee);
    wgsl += `\n${declared.head}${name === entry ? uses.join(' ') : ''}${body}}`;
  }
  return wgsl;
}
