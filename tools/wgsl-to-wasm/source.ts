// A parsed WGSL module: its declarations by name, and what each one reaches.
import {
  type AbstractElem,
  type AttributeElem,
  type ExpressionElem,
  type FnElem,
  type GlobalDeclarationElem,
  type GlobalVarElem,
  parseSrcModule,
} from 'wesl';
import { Refusal } from './types.ts';

export type Declaration = Exclude<GlobalDeclarationElem, { kind: 'do' }>;

export function declaredName(declaration: Declaration): string {
  const { name } = declaration;
  return (name.kind === 'typeDecl' ? name.decl : name).ident.originalName;
}

/** The arguments of `@name(...)`, if the attribute is there. */
export function attributeArguments(
  owner: { attributes?: AttributeElem[] },
  name: string,
): ExpressionElem[] | undefined {
  for (const { attribute } of owner.attributes ?? []) {
    if (attribute.kind === '@attribute' && attribute.name === name)
      return attribute.params?.map((p) => p.expression) ?? [];
  }
  return undefined;
}

/** Whether a function holds `const <mark> = true;`, which tells the compiler how to treat it. */
export function hasMark({ body }: FnElem, mark: 'isRare' | 'isSerial' | 'isWide'): boolean {
  return body.body.some((own) => own.kind === 'const' && own.name.decl.ident.originalName === mark);
}

/** Keys that lead out of the syntax tree, to scopes and sources. */
const LINKS = new Set(['srcModule', 'typeScope', 'ident', 'commentsBefore', 'commentsAfter', 'innerComments']);

/** Calls `visit` on every syntax node at or below `node`. */
export function walk(node: unknown, visit: (node: Record<string, unknown>) => void): void {
  if (typeof node !== 'object' || node === null) return;
  const record = node as Record<string, unknown>;
  visit(record);
  for (const [key, child] of Object.entries(record)) {
    if (!LINKS.has(key) && !(key === 'name' && record.kind === 'type')) walk(child, visit);
  }
}

export const isPrivate = (declaration: Declaration | undefined): declaration is GlobalVarElem =>
  declaration?.kind === 'gvar' && declaration.template?.[0].name === 'private';

/** What a function returns, if it does so only in its last statement. It then needs no jump. */
export function soleResult({ body }: FnElem): ExpressionElem | undefined {
  const last = body.body.at(-1);
  let returns = 0;
  walk(body, (node) => {
    if (node.kind === 'return') returns++;
  });
  return returns === 1 && last?.kind === 'return' ? last.value : undefined;
}

export class Source {
  readonly declarations = new Map<string, Declaration>();
  readonly #mentions = new Map<string, string[]>();

  constructor(wgsl: string) {
    const ast = parseSrcModule({ modulePath: 'package::linked', debugFilePath: 'linked.wgsl', src: wgsl });
    const [fault] = ast.diagnostics ?? [];
    if (fault) throw Object.assign(new Refusal(fault.message), { position: fault.start });
    for (const element of ast.moduleElem.decls) {
      const { kind } = element;
      if (
        kind === 'fn' ||
        kind === 'struct' ||
        kind === 'const' ||
        kind === 'gvar' ||
        kind === 'override' ||
        kind === 'alias'
      ) {
        this.declarations.set(declaredName(element), element);
      }
    }
  }

  /** The module-level names that a declaration uses, once for each use. A local of the same name hides one. */
  mentions(name: string): string[] {
    let names = this.#mentions.get(name);
    if (!names) {
      const used: ExpressionElem[] = [];
      const locals: { name: string; from: number; to: number }[] = [];
      walk(this.declarations.get(name), (record) => {
        const node = record as unknown as AbstractElem;
        if (node.kind === 'ref' || node.kind === 'type') used.push(node);
        const declared =
          node.kind === 'fn' ? node.params : node.kind === 'block' ? node.body : node.kind === 'for' ? [node.init] : [];
        for (const local of declared) {
          if (local?.kind !== 'param' && local?.kind !== 'let' && local?.kind !== 'var' && local?.kind !== 'const')
            continue;
          locals.push({ name: local.name.decl.ident.originalName, from: local.end, to: 'end' in node ? node.end : 0 });
        }
      });
      names = used.flatMap((use) => {
        const word = use.kind === 'ref' ? use.ident.originalName : use.kind === 'type' ? use.name.originalName : '';
        const hidden = locals.some((local) => local.name === word && local.from <= use.start && use.start < local.to);
        return !hidden && this.declarations.has(word) ? [word] : [];
      });
      this.#mentions.set(name, names);
    }
    return names;
  }

  /** Everything that `name` uses, directly or not. */
  reachable(name: string): Declaration[] {
    const names = new Set([name]);
    for (const next of names) for (const used of this.mentions(next)) names.add(used);
    return [...names].flatMap((found) => this.declarations.get(found) ?? []);
  }
}
