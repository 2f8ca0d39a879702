// A MaterialX document with those that it includes, as elements that know where they came from.
import { InputError } from '../../platform/errors.ts';
import { decodeText } from '../../platform/text.ts';
import type { SceneFiles } from '../reader.ts';
import { baseName, blame, joinPaths, nameOf, type Where } from '../shared/files.ts';
import { quoted } from '../shared/numbers.ts';
import { childrenOf, localName, parseXml, type XmlElement } from '../shared/xml.ts';

export interface Element {
  category: string;
  name: string;
  attributes: Readonly<Record<string, string | undefined>>;
  children: Element[];
  /** The same, by name. */
  named: Map<string, Element>;
  /** In its own file. */
  parent?: Element;
  /** Of its file, from the scene's folder. */
  path: string;
  where(): Where;
}

/** The standard library's own files, which are built in. */
const LIBRARY_FILE =
  /^((std|pbr|npr|cm)lib_(defs|ng)|standard_surface|open_pbr_surface|gltf_pbr|usd_preview_surface)\.mtlx$/;
const DEEPEST = 64;
const MOST_INCLUDES = 256;

export function fail(element: Element, problem: string, remedy = 'Mend the document'): never {
  throw new InputError({ ...element.where(), problem, remedy });
}

/** The element's own, or that of the nearest around it that has one. */
export function inherited(element: Element | undefined, attribute: string): string | undefined {
  return element && (element.attributes[attribute] ?? inherited(element.parent, attribute));
}

export function adopt(parent: Element, children: Element[]): void {
  for (const child of children) {
    parent.children.push(child);
    if (!parent.named.has(child.name)) parent.named.set(child.name, child);
  }
}

async function readOne(files: SceneFiles, path?: string): Promise<Element> {
  const file = nameOf(files, path);
  const { root, placeOf } = parseXml(decodeText(await files.read(path), file), file);
  const convert = (xml: XmlElement, parent?: Element, depth = 0): Element => {
    const { attributes } = xml;
    const where = (): Where => ({ file, place: placeOf(xml) });
    const element: Element = {
      category: localName(xml),
      name: attributes.name ?? '',
      attributes,
      children: [],
      named: new Map(),
      parent,
      path: path ?? '',
      where,
    };
    if (depth > DEEPEST) fail(element, `its elements lie more than ${DEEPEST} deep`);
    adopt(
      element,
      childrenOf(xml).map((child) => convert(child, element, depth + 1)),
    );
    return element;
  };
  const document = convert(root);
  if (document.category !== 'materialx')
    fail(document, 'this is no MaterialX document', 'Its outermost element must be <materialx>');
  const { version = '1.39' } = document.attributes;
  if (/^1\.(\d|[12]\d|3[0-7])(\.|$)/.test(version)) {
    fail(document, `MaterialX ${quoted(version)} is too old`, 'Save it again as version 1.38 or 1.39');
  }
  return document;
}

export async function readDocument(files: SceneFiles, path?: string): Promise<Element> {
  const document = await readOne(files, path);
  const seen = new Set([path ?? baseName(files.name)]);
  // The list grows as it is gone through.
  for (const include of document.children) {
    const { href = '' } = include.attributes;
    const included = joinPaths(include.path, href);
    if (include.category !== 'include' || seen.has(included)) continue;
    if (seen.add(included).size > MOST_INCLUDES) fail(include, `there are more than ${MOST_INCLUDES} includes`);
    const isBuiltIn = LIBRARY_FILE.test(baseName(href));
    const other = await readOne(files, included).catch((error) =>
      isBuiltIn ? undefined : blame(error, include.where()),
    );
    adopt(document, other?.children ?? []);
  }
  return document;
}
