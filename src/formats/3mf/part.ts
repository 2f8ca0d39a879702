// One model part of a package: its resources by id, and their rows.
import { asUtf8 } from '../../platform/text.ts';
import { quoted } from '../shared/numbers.ts';
import type { Report } from '../shared/report.ts';
import { childOf, childrenOf, localName, parseXml, type XmlElement } from '../shared/xml.ts';
import { liftRows, type Rows } from './rows.ts';

/** An attribute of any namespace. */
export function attributeOf({ attributes }: XmlElement, name: string): string | undefined {
  return attributes[name] ?? Object.entries(attributes).find(([key]) => key.endsWith(`:${name}`))?.[1];
}

export const numbersOf = (text: string | undefined): number[] => text?.match(/\S+/g)?.map(Number) ?? [];

export class Part {
  readonly root: XmlElement;
  readonly report: Report;
  readonly #path: string;
  readonly #placeOf: (element: XmlElement) => string;
  readonly #runs: Rows[];
  readonly #resources: Map<number, XmlElement>;

  constructor(bytes: Uint8Array, path: string, report: Report) {
    const file = `${report.file}/${path}`;
    const { skeleton, runs } = liftRows(asUtf8(bytes, file), file);
    const { root, placeOf } = parseXml(skeleton, file);
    if (localName(root) !== 'model') throw report.fault(path, 'it is not a 3MF model');
    this.root = root;
    this.report = report;
    this.#path = path;
    this.#placeOf = placeOf;
    this.#runs = runs;
    this.#resources = new Map(childrenOf(childOf(root, 'resources')).map((one) => [Number(one.attributes.id), one]));
  }

  placeOf(element: XmlElement): string {
    return `${this.#path}, ${this.#placeOf(element)}`;
  }

  fault(element: XmlElement, problem: string): Error {
    return this.report.fault(this.placeOf(element), problem);
  }

  find(id: unknown): XmlElement | undefined {
    return this.#resources.get(Number(id));
  }

  /** `user` is blamed if there is none. */
  resource(id: unknown, user: XmlElement): XmlElement {
    const found = this.find(id);
    if (found) return found;
    throw this.fault(user, `there is no resource with the id ${quoted(String(id))}`);
  }

  /** The columns of all such rows in `parent`, row after row. */
  rows(parent: XmlElement | undefined, kind: Rows['kind']): Float64Array {
    const runs = childrenOf(parent, 'rows').flatMap(({ attributes }) => this.#runs[Number(attributes.index)] ?? []);
    const lists = runs.filter((run) => run.kind === kind).map(({ values }) => values.values.subarray(0, values.length));
    if (lists.length === 1) return lists[0];
    const joined = new Float64Array(lists.reduce((sum, { length }) => sum + length, 0));
    for (let index = 0, at = 0; index < lists.length; at += lists[index++].length) joined.set(lists[index], at);
    return joined;
  }
}
