// The entities of a STEP file (ISO 10303-21), as far as an assembly's structure needs them.

/** A reference is its number. Any other token that is no string or list, such as `$`, `1.5` or `.MILLI.`, is a `word`. */
export type Field = number | string | { word: string } | Field[];

/** By type. A complex entity has several. */
export type Entity = Map<string, Field[]>;

const STATEMENT = /#(\d+)\s*=|'[^']*'|\/\*|;/g;
const TOKEN = /(?:'[^']*')+|[()]|[^\s(),']+/g;

function unescaped(quotedText: string): string {
  const fromHex = (digits: string, width: number): string =>
    digits.replace(new RegExp(`.{${width}}`, 'g'), (code) => String.fromCharCode(Number.parseInt(code, 16)));
  return quotedText
    .slice(1, -1)
    .replace(/[\r\n]/g, '')
    .replace(/\\X2\\([\dA-F]*)\\X0\\|\\X\\([\dA-F]{2})|''|\\\\/g, (all, wide, narrow) =>
      wide ? fromHex(wide, 4) : narrow ? fromHex(narrow, 2) : all[0],
    );
}

function parseEntity(text: string): Entity {
  const open: Field[][] = [[]];
  for (const [token] of text.matchAll(TOKEN)) {
    const list = open[open.length - 1];
    if (token === '(') list.push(open[open.push([]) - 1]);
    else if (token === ')') open.length = Math.max(open.length - 1, 1);
    else list.push(token[0] === "'" ? unescaped(token) : token[0] === '#' ? Number(token.slice(1)) : { word: token });
  }
  const [top] = open;
  const pairs = Array.isArray(top[0]) ? top[0] : top;
  return new Map(pairs.flatMap((field, at) => (at % 2 ? [[wordOf(pairs[at - 1]), listOf(field)] as const] : [])));
}

export const listOf = (field: Field | undefined): Field[] => (Array.isArray(field) ? field : []);
export const wordOf = (field: Field | undefined): string =>
  typeof field === 'object' && 'word' in field ? field.word : '';
export const textOf = (field: Field | undefined): string => (typeof field === 'string' ? field : '');

/** Entities are parsed when they are asked for. */
export class Exchange {
  readonly #bodies = new Map<number, string>();

  constructor(text: string) {
    const marks = new RegExp(STATEMENT);
    let start: { id: number; at: number } | undefined;
    for (let mark = marks.exec(text); mark; mark = marks.exec(text)) {
      if (mark[0] === '/*') marks.lastIndex = text.indexOf('*/', marks.lastIndex) + 1 || text.length;
      else if (mark[1]) start = { id: Number(mark[1]), at: marks.lastIndex };
      else if (mark[0] === ';' && start) {
        this.#bodies.set(start.id, text.slice(start.at, mark.index));
        start = undefined;
      }
    }
  }

  entity(reference: Field | undefined): Entity {
    return parseEntity(this.#bodies.get(reference as number) ?? '');
  }

  /** Of one type of the entity; by default, its first. */
  fields(reference: Field | undefined, type?: string): Field[] {
    const entity = this.entity(reference);
    return (type ? entity.get(type) : [...entity.values()][0]) ?? [];
  }

  /** The number and fields of every entity of a type. */
  all(type: string): [id: number, fields: Field[]][] {
    return [...this.#bodies].flatMap(([id, body]) => {
      const fields = body.includes(type) ? parseEntity(body).get(type) : undefined;
      return fields ? [[id, fields]] : [];
    });
  }
}
