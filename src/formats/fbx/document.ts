// A file's objects, with their properties and the connections between them.
import { asUtf8 } from '../../platform/text.ts';
import type { Vec3 } from '../../scene/scene.ts';
import { quoted, textBetween } from '../shared/numbers.ts';
import type { Report } from '../shared/report.ts';
import { isBinary, parseBinary } from './binary.ts';
import { child, children, type FbxRecord, numbersIn, textIn, type Value } from './record.ts';
import { parseText } from './text.ts';

export type Properties = Map<string, Value[]>;

function propertiesIn(record: FbxRecord | undefined): Properties {
  const [newer, older] = [child(record, 'Properties70'), child(record, 'Properties60')];
  const list = (newer ?? older)?.children ?? [];
  return new Map(list.map(({ values }) => [String(values[0]), values.slice(newer ? 4 : 3)]));
}

export class FbxObject {
  readonly record: FbxRecord;
  /** Such as `Model` or `Deformer`, and then such as `Mesh` or `Cluster`. */
  readonly kind: string;
  readonly subkind: string;
  readonly name: string;
  readonly own: Properties;
  /** What is connected to it, in the file's order: to the whole object, or to one property. */
  readonly inputs: { object: FbxObject; property?: string }[] = [];
  readonly #template?: Properties;

  constructor(record: FbxRecord, template?: Properties) {
    const [label = '', subkind = ''] = record.values.filter((value) => typeof value === 'string');
    this.record = record;
    this.kind = record.name;
    this.subkind = subkind;
    this.name = label.replace(/^\w*::/, '');
    this.own = propertiesIn(record);
    this.#template = template;
  }

  get place(): string {
    return `${this.kind} ${quoted(this.name)}`;
  }

  values(property: string): Value[] | undefined {
    return this.own.get(property) ?? this.#template?.get(property);
  }

  number(property: string, absent: number): number {
    const value = Number(this.values(property)?.[0]);
    return Number.isFinite(value) ? value : absent;
  }

  /** A single number fills all three. */
  vector(property: string, absent: number): Vec3 {
    const values = this.values(property) ?? [];
    const vector = [0, 1, 2].map((axis) => Number(values[axis] ?? values[0]));
    return vector.map((value) => (Number.isFinite(value) ? value : absent)) as Vec3;
  }

  /** Those connected to the whole object. */
  sources(kind: string, subkind?: string): FbxObject[] {
    const objects = this.inputs.flatMap(({ object, property }) => (property === undefined ? object : []));
    return objects.filter((object) => object.kind === kind && (subkind ?? object.subkind) === object.subkind);
  }
}

export interface FbxDocument {
  top: FbxRecord;
  version: number;
  objects: FbxObject[];
  /** By number since version 7, and by `Class::name` before. */
  byId: Map<string, FbxObject>;
  settings: FbxObject;
  isFromBlender: boolean;
  report: Report;
}

const OLDEST_VERSION = 6000;

async function parse(given: Uint8Array, report: Report): Promise<FbxRecord[]> {
  if (isBinary(given)) return parseBinary(given, report);
  const bytes = asUtf8(given, report.file);
  if (/FBX|^\s*Objects:/im.test(textBetween(bytes, 0, 4096))) return parseText(bytes, report);
  throw report.fault(undefined, 'it is not an FBX file', 'Check the file and its ending');
}

export async function readDocument(bytes: Uint8Array, report: Report): Promise<FbxDocument> {
  const top: FbxRecord = { name: '', values: [], children: await parse(bytes, report) };
  const header = child(top, 'FBXHeaderExtension');
  const [list, connections] = [child(top, 'Objects'), child(top, 'Connections')];
  const version = numbersIn(header, 'FBXVersion')?.[0] ?? 7400;
  if (version < OLDEST_VERSION || child(top, 'Model')) {
    throw report.fault(undefined, 'it is older than FBX 6, which is the oldest that is read', 'Convert it to FBX 7');
  }
  if (!list || !connections)
    throw report.fault(undefined, `it is cut short: it has no ${list ? 'Connections' : 'Objects'}`);

  const types = children(child(top, 'Definitions'), 'ObjectType');
  const templates = new Map(types.map((type) => [type.values[0], propertiesIn(child(type, 'PropertyTemplate'))]));
  const objects = list.children.map((record) => new FbxObject(record, templates.get(record.name)));
  const byId = new Map(objects.map((object) => [String(object.record.values[0]), object]));
  for (const { values } of connections.children) {
    const [type, from, to, property] = values.map(String);
    const object = byId.get(from);
    if (!object || (type !== 'OO' && type !== 'OP')) continue;
    byId.get(to)?.inputs.push({ object, property: type === 'OP' ? property : undefined });
  }
  const settings = child(top, 'GlobalSettings') ?? child(list, 'GlobalSettings') ?? { ...top, children: [] };
  const isFromBlender = /Blender/.test(textIn(header, 'Creator') + textIn(top, 'Creator'));
  return { top, version, objects, byId, settings: new FbxObject(settings), isFromBlender, report };
}
