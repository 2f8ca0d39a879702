// A COLLADA file's elements by id, and the numbers in them.
import { decodeText } from '../../platform/text.ts';
import { decodePercents } from '../shared/names.ts';
import { NumberList, parseNumber, quoted } from '../shared/numbers.ts';
import { cached, type Report } from '../shared/report.ts';
import { childOf, childrenOf, localName, parseXml, type Xml, type XmlElement } from '../shared/xml.ts';

const [SPACE, COMMA, POINT] = [32, 44, 46];
const encoder = new TextEncoder();

/** What is no number becomes NaN. Some exporters write their locale's decimal comma. */
export function numbersIn(element: XmlElement | undefined): Float64Array {
  const bytes = encoder.encode(element?.text ?? '');
  const list = new NumberList(Float64Array);
  for (let start = 0, at = 0; at <= bytes.length; at++) {
    if (bytes[at] === COMMA) bytes[at] = POINT;
    if (bytes[at] > SPACE) continue;
    if (at > start) list.push(parseNumber(bytes, start, at));
    start = at + 1;
  }
  return list.toArray();
}

export function numberIn(element: XmlElement | undefined, absent: number): number {
  const [value] = numbersIn(element);
  return Number.isFinite(value) ? value : absent;
}

/** Itself and every element below it, the nearest first. */
export function subtree(element: XmlElement | undefined): XmlElement[] {
  const elements = element ? [element] : [];
  for (const next of elements) for (const below of childrenOf(next)) elements.push(below);
  return elements;
}

export function findBelow(element: XmlElement | undefined, name: string): XmlElement | undefined {
  return subtree(element).find((one) => localName(one) === name);
}

export const nameOf = ({ attributes }: XmlElement): string => attributes.name || attributes.id || '';

/** Elements of `stride` values each. */
export interface Source {
  values: Float64Array;
  stride: number;
  count: number;
}

export class ColladaDocument {
  readonly root: XmlElement;
  readonly report: Report;
  readonly placeOf: Xml['placeOf'];
  readonly isFromSketchUp: boolean;
  /** Ids should be unique, but exporters give one to a node and to its mesh, or to a material and its image. */
  readonly #byId = cached((_: string): XmlElement[] => []);
  readonly #numbersIn = cached(numbersIn);

  constructor(bytes: Uint8Array, report: Report) {
    const { root, placeOf } = parseXml(decodeText(bytes, report.file), report.file);
    if (localName(root) !== 'COLLADA')
      throw report.fault(undefined, 'it is not a COLLADA file', 'Check the file and its ending');
    this.root = root;
    this.report = report;
    this.placeOf = placeOf;
    this.isFromSketchUp = /SketchUp/i.test(findBelow(childOf(root, 'asset'), 'authoring_tool')?.text ?? '');
    for (const element of subtree(root)) if (element.attributes.id) this.#byId(element.attributes.id).push(element);
  }

  fault(element: XmlElement, problem: string): Error {
    return this.report.fault(this.placeOf(element), problem);
  }

  /** The entries of all libraries of one kind. */
  library(kind: string): XmlElement[] {
    return childrenOf(this.root, `library_${kind}s`).flatMap((library) => childrenOf(library, kind));
  }

  /** By an id, or a URL within the file. */
  find(url: string | undefined, ...kinds: string[]): XmlElement | undefined {
    const id = url?.trim().replace(/^#/, '') ?? '';
    const named = this.#byId(id).length > 0 ? this.#byId(id) : this.#byId(decodePercents(id));
    return named.find((element) => kinds.includes(localName(element)));
  }

  /** As `find`, for what an attribute of `user` names. It warns if there is none. */
  follow(user: XmlElement | undefined, attribute: string, ...kinds: string[]): XmlElement | undefined {
    const url = user?.attributes[attribute];
    const found = this.find(url, ...kinds);
    if (url && !found) {
      const why = /^[^#]+#/.test(url) ? 'other documents are not read' : 'the file does not define it';
      this.report.warn(undefined, `the ${kinds[0]} ${quoted(url)} is left out, since ${why}`);
    }
    return found;
  }

  /** The source that an input names. */
  source(input: XmlElement): Source {
    const source = this.#sourceOf(input);
    const {
      stride = '1',
      offset = '0',
      count,
      source: url,
    } = childOf(source, 'technique_common', 'accessor')?.attributes ?? {};
    const array = childOf(source, 'float_array') ?? childOf(source, 'int_array') ?? this.find(url, 'float_array');
    const all = this.#numbersIn(array);
    const [step, first] = [Number(stride), Number(offset)];
    if (!(Number.isInteger(step) && step > 0 && first >= 0))
      throw this.fault(source, 'its accessor has a wrong stride or offset');
    const held = Math.max(Math.ceil((all.length - first) / step), 0);
    // Some exporters count values where they should count elements.
    if (Number(count) > all.length) throw this.fault(source, `it declares ${count} elements, and holds ${held}`);
    return { values: all.subarray(first), stride: step, count: held };
  }

  /** Of a source of names or ids. */
  names(input: XmlElement | undefined): string[] {
    const array = input && childrenOf(this.#sourceOf(input)).find((one) => localName(one).endsWith('_array'));
    return array?.text.match(/\S+/g) ?? [];
  }

  #sourceOf(input: XmlElement): XmlElement {
    const source = this.find(input.attributes.source, 'source');
    if (source) return source;
    throw this.fault(input, `there is no source ${quoted(input.attributes.source ?? '')}`);
  }
}

export function inputOf(parent: XmlElement | undefined, semantic: string): XmlElement | undefined {
  return childrenOf(parent, 'input').find(({ attributes }) => attributes.semantic === semantic);
}
