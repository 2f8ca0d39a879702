// XML as a tree of elements that can say on which line they are.
import { parseXml as parseDocument, XmlElement, XmlError } from '@rgrove/parse-xml';
import { InputError } from '../../platform/errors.ts';

export type { XmlElement };

export interface Xml {
  root: XmlElement;
  /** Such as `line 12`. It counts from the top each time, so it is for messages only. */
  placeOf(element: XmlElement): string;
}

/** Each takes a few hundred bytes of the heap. */
const MOST_TAGS = 4_000_000;

function countOf(mark: string, text: string, end: number): number {
  let count = 0;
  for (let at = text.indexOf(mark); at >= 0 && at < end; at = text.indexOf(mark, at + 1)) count++;
  return count;
}

/** No external or declared entity is ever expanded. */
export function parseXml(source: string, file: string): Xml {
  // The parser counts its offsets after this same change.
  const text = source.trimStart().replace(/\r\n?/g, '\n');
  const skippedLines = countOf('\n', source, source.search(/\S|$/));
  if (countOf('<', text, text.length) > MOST_TAGS) {
    const problem = `its XML has more than the ${MOST_TAGS.toLocaleString('en-US')} tags that can be held`;
    throw new InputError({ file, problem, remedy: 'Export it as triangles, or in a binary format' });
  }
  try {
    const { root } = parseDocument(text, { includeOffsets: true, ignoreUndefinedEntities: true });
    const placeOf = ({ start }: XmlElement): string => `line ${skippedLines + 1 + countOf('\n', text, start)}`;
    return { root: root as XmlElement, placeOf };
  } catch (cause) {
    const remedy = 'Export the file again';
    if (cause instanceof RangeError) throw new InputError({ file, problem: 'its XML is nested too deeply', remedy });
    if (!(cause instanceof XmlError)) throw cause;
    const what = cause.message.replace(/ \(line \d+, column \d+\)\n.*/s, '').slice(0, 200);
    const place = `line ${skippedLines + cause.line}, column ${cause.column}`;
    throw new InputError({ file, place, problem: `its XML is malformed or cut short (${what})`, remedy }, { cause });
  }
}

/** An element's name without its namespace's prefix. */
export function localName({ name }: XmlElement): string {
  return name.slice(name.indexOf(':') + 1);
}

/** The elements directly in `parent`; with `name`, only those of that local name. */
export function childrenOf(parent: XmlElement | undefined, name?: string): XmlElement[] {
  const isWanted = (child: unknown): child is XmlElement =>
    child instanceof XmlElement && (name === undefined || localName(child) === name);
  return parent?.children.filter(isWanted) ?? [];
}

/** Goes down by the first child of each local name in turn. */
export function childOf(parent: XmlElement | undefined, ...names: string[]): XmlElement | undefined {
  return names.reduce<XmlElement | undefined>((element, name) => childrenOf(element, name)[0], parent);
}
